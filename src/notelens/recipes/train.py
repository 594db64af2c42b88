"""Train a model from a corpus, or cross-validate a recipe on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from notelens.core import progress
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.features.binding import bind
from notelens.models.model import Model
from notelens.models.narratives import narrative_length
from notelens.recipes import DEFAULT, recipe_named
from notelens.stats.coders import merge_coders
from notelens.stats.folds import grouped_folds
from notelens.training.card import model_card
from notelens.training.codebook_rows import codes_to_learn, cue_lexicon, with_codebook
from notelens.training.examples import FROM_CODEBOOK, Examples, Folds

MOST_LABELS = 2000


def train(
    corpus: Corpus, recipe: str = DEFAULT, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> Model:
    """Learn from the rows that people read. `settings` are those of `--set`."""
    resolved = recipe_named(recipe).resolve(settings)
    return _fit(examples_of(corpus, resolved["min_documents"], seed), recipe, resolved, seed)


def cross_label(
    corpus: Corpus,
    recipe: str = DEFAULT,
    settings: Mapping[str, Any] | None = None,
    folds: int = 10,
    seed: int = 0,
) -> Corpus:
    """The read rows, each labelled by a model that was tuned and trained without its document or person."""
    resolved = recipe_named(recipe).resolve(settings)
    coded = coded_rows(corpus)
    examples = examples_of(coded, resolved["min_documents"], seed)
    numbers = np.full(len(examples), -1)
    if len(coded):
        numbers[: len(coded)] = grouped_folds(
            examples.gold[: len(coded)], examples.groups[: len(coded)], folds, seed
        )
    splits = Folds(numbers)
    if len(splits) < 2:
        raise NotelensError(f"Cross-validation needs at least 2 folds and 2 coded {examples.unit}.")
    parts, places = [], []
    with progress.task("Cross-validating", len(splits)) as advance:
        for train_rows, test_rows in splits:
            model = _fit(examples.take(train_rows), recipe, resolved, seed)
            parts.append(model.label(examples.corpus.take(test_rows)).frame.drop(FROM_CODEBOOK, strict=False))
            places.append(test_rows)
            advance(1)
    order = np.argsort(coded.documents, kind="stable")[np.concatenate(places)]
    return coded.with_frame(pl.concat(parts)[np.argsort(order)])


def coded_rows(corpus: Corpus) -> Corpus:
    """The rows that people read, with several coders' decisions merged."""
    if not isinstance(corpus, Corpus):
        raise NotelensError(
            "Give a corpus: notelens.read(path), or notelens.Corpus.from_texts(texts, labels=...)."
        )
    merged = merge_coders(corpus)
    if merged.is_read.all():
        return merged
    coded = merged.take(merged.is_read)
    if len(coded):
        progress.log.info(
            f"Using the {len(coded):,} coded rows, in {coded.documents.max() + 1:,} documents. "
            f"{len(merged) - len(coded):,} rows that nobody read are left out."
        )
    return coded


def examples_of(corpus: Corpus, floor: int, seed: int = 0) -> Examples:
    """The read rows in document order, then any rows made from the corpus's codebook."""
    coded = coded_rows(corpus)
    coded = coded.take(np.argsort(coded.documents, kind="stable"))
    codes = codes_to_learn(corpus.codebook, bool(coded.label_names()))
    if codes:
        coded = with_codebook(coded, codes, floor, seed)
    labels = coded.label_names()
    if not labels:
        raise NotelensError(
            "No row has a label, so there is nothing to learn. See what was read with `notelens inspect`; "
            "a model's `predicted` labels are never trained on."
        )
    if len(labels) > MOST_LABELS:
        raise NotelensError(
            f"There are {len(labels):,} labels; the limit is {MOST_LABELS:,}. Check the label column."
        )
    return Examples.of(coded, tuple(labels), floor)


def _fit(examples: Examples, recipe: str, settings: dict[str, Any], seed: int) -> Model:
    cues = [] if examples.is_coded.all() else [cue_lexicon(examples.corpus.codebook)]
    bound = bind([*settings["features"], *cues], examples.features)
    fitted = recipe_named(recipe).fit(examples, settings | {"features": bound.features}, seed)
    card = model_card(examples, fitted, recipe, settings | {"features": bound.public} | fitted.settings, seed)
    return Model(
        list(examples.labels), card, fitted.predictor, narrative_length(examples.batch), bound.word_lists
    )
