"""Learn regions from people's spans: which features lie inside them, and where they start and end."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from notelens.core import progress
from notelens.models.linear import LinearModel
from notelens.models.regions import splits
from notelens.models.regions.cues import Pairs, cues_of
from notelens.models.regions.evidence import token_scores
from notelens.models.regions.finder import RegionFinder, pairs_of
from notelens.solvers.sparse import Rows, runs, stacked, starts_of
from notelens.solvers.svm import fit_svm
from notelens.text.batch import Batch
from notelens.text.tokens import WORD
from notelens.training.examples import Examples
from notelens.training.regions.marking import fit_marking

FEWEST_MARKED_ROWS = 5
_MOST_ROWS = 10_000  # with spans, and as many without
_ENOUGH_FOUND = 200
_FOLDS, _COST = 5, 0.07


class Marked(NamedTuple):
    tokens: np.ndarray  # bool [tokens, labels]: it overlaps a span
    rows: np.ndarray  # bool [rows, labels]: some token of it does


def marked_tokens(examples: Examples, batch: Batch) -> Marked:
    """`batch` holds the examples' texts. A span counts only if its row has its label."""
    spans = examples.corpus.column("spans").to_frame().with_row_index("row").explode("spans").unnest("spans")
    number = pl.col("label").cast(pl.Enum(examples.labels), strict=False).to_physical()
    spans = spans.select("row", number, "start", "end").drop_nulls().filter(pl.col("start") < pl.col("end"))
    rows, labels, start, end = spans.cast(pl.Int64).to_numpy().T
    tokens, places = batch.tokens, batch.encoded[1]
    start, end = (places[rows] + each.clip(0, np.diff(places)[rows]) for each in (start, end))
    firsts = (tokens.end + places[batch.token_rows]).searchsorted(start, "right")
    lengths = (tokens.begin + places[batch.token_rows]).searchsorted(end) - firsts
    kept = examples.gold[rows, labels] & (lengths > 0)
    marked = Marked(np.zeros((len(tokens.keys), len(examples.labels)), bool), np.zeros_like(examples.gold))
    marked.tokens[runs(firsts[kept], lengths[kept]), np.repeat(labels[kept], lengths[kept])] = True
    marked.rows[rows[kept], labels[kept]] = True
    return marked


def textless_scores(batch: Batch, linear: LinearModel) -> np.ndarray:
    """The mean score that each label gets from the features that belong to no token."""
    space, vectors = linear.space, batch.analysis(linear.space.vectors).rows
    usual = np.bincount(vectors.columns, vectors.values, space.width) / max(len(batch), 1)
    for vocabulary, start, end in zip(space.vocabularies, space.offsets, space.offsets[1:], strict=False):
        if np.any(batch.analysis(vocabulary.template.extract).tokens >= 0):
            usual[start:end] = 0
    used = np.flatnonzero(usual)
    return (usual[used, None] * linear.matrix[used]).sum(axis=0).astype(np.float32)


def learn_from_spans(
    examples: Examples, linear: LinearModel, held_out: np.ndarray, finder: RegionFinder, seed: int
) -> RegionFinder:
    """`finder`, refitted for the labels that have spans in enough rows. `held_out` is the out-of-fold labels."""
    has_spans = examples.corpus.column("spans").list.len().fill_null(0).to_numpy() > 0
    if has_spans.sum() < FEWEST_MARKED_ROWS:
        return finder
    random = np.random.default_rng(seed)
    drawn = [random.permutation(np.flatnonzero(kind))[:_MOST_ROWS] for kind in (has_spans, ~has_spans)]
    chosen = np.sort(np.concatenate(drawn))
    examples, held_out = examples.take(chosen), held_out[chosen]
    batch, marked = examples.batch, marked_tokens(examples, examples.batch)
    learned = marked.rows.sum(axis=0) >= FEWEST_MARKED_ROWS
    if not learned.any():
        return finder
    # A row whose label has no span says nothing of where it lies. Rows with no label are thinned to match.
    has_label = examples.gold[:, learned].any(axis=1)
    is_complete = (marked.rows == examples.gold)[:, learned].all(axis=1)
    known = np.where(has_label, is_complete, random.random(len(examples)) < is_complete[has_label].mean())
    vectors, targets, owners = _stretches(examples, linear, marked.tokens, known)

    def trained(rows: np.ndarray) -> LinearModel:
        own, matrix = np.flatnonzero(np.isin(owners, rows)), linear.matrix.copy()
        matrix[:, learned] = fit_svm(vectors.take(own), targets[own][:, learned], np.full((2, learned.sum()), _COST),
                                     squared=True, tolerance=0.01, seed=seed)  # fmt: skip
        return replace(linear, matrix=matrix)

    # The pairs are those predicted, false alarms too, since a doubtful label is better given a small region.
    # A label that is seldom found adds its missed rows.
    is_seldom_found = (held_out & marked.rows).sum(axis=0) < _ENOUGH_FOUND
    wanted = (held_out | (marked.rows & is_seldom_found)) & learned & known[:, None]
    folds, parts, cues = examples.folds(_FOLDS, seed), [], []
    with progress.task("Learning from spans", len(folds)) as advance:
        for fold, (train, _) in enumerate(folds):
            model, own = trained(train), wanted & (folds.numbers == fold)[:, None]
            parts.append(pairs_of(batch, token_scores(batch, model.space, model.lanes, own)))
            cues.append(cues_of(parts[-1], textless_scores(batch, model)))
            advance(1)
    model = trained(np.arange(len(examples)))
    offsets = np.where(learned, textless_scores(batch, model), finder.offsets)
    finder = replace(finder, offsets=offsets, matrix=model.matrix)
    is_word = batch.tokens.shape & WORD > 0
    gold_words = int(marked.tokens[is_word & known[batch.token_rows]][:, learned].sum())
    return fit_marking(
        finder, learned, _joined(parts), np.concatenate(cues), marked.tokens, is_word, gold_words
    )


def _joined(parts: list[Pairs]) -> Pairs:
    lengths = np.concatenate([np.diff(part.starts) for part in parts])
    scores, firsts, labels = map(np.concatenate, zip(*(part[1:4] for part in parts), strict=True))
    return Pairs(starts_of(lengths), scores, firsts, labels, parts[0].kinds)


def _stretches(
    examples: Examples, linear: LinearModel, inside: np.ndarray, known: np.ndarray
) -> tuple[Rows, np.ndarray, np.ndarray]:
    """Vectors, labels and row numbers: every row whole, and the known ones cut at each sentence and span."""
    batch = examples.batch
    is_cut = batch.analysis(splits.split_kinds) >= splits.SENTENCE
    is_cut[1:-1] |= (inside[1:] != inside[:-1]).any(axis=1)
    cuts = np.flatnonzero(is_cut)
    rows = batch.token_rows[cuts[:-1]]
    kept = known[rows] & (np.diff(cuts) < np.diff(batch.tokens.starts)[rows])
    rows, firsts, lasts = rows[kept], cuts[:-1][kept], cuts[1:][kept] - 1
    places = np.column_stack([rows, batch.tokens.begin[firsts], batch.tokens.end[lasts]]).tolist()
    pieces = Batch([batch.texts[row][begin:end] for row, begin, end in places])
    vectors = stacked([batch.analysis(linear.space.vectors).rows, linear.space.vectors(pieces).rows])
    return (
        vectors,
        np.concatenate([examples.gold, inside[firsts]]),
        np.concatenate([np.arange(len(batch)), rows]),
    )
