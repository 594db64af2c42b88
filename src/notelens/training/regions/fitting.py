"""Fit a region finder: from people's spans where there are some, else from the size of the coded unit."""

from collections.abc import Sequence

import numpy as np

from notelens.models.linear import LinearModel
from notelens.models.regions import cues as cue
from notelens.models.regions.evidence import token_scores
from notelens.models.regions.finder import RegionFinder, pairs_of
from notelens.models.regions.splits import SENTENCE, split_kinds
from notelens.stats.metrics import micro_f1
from notelens.text.batch import Batch
from notelens.training.examples import Examples, Folds
from notelens.training.regions.spans import learn_from_spans, textless_scores

SIZES = ("words", "clauses", "sentences")
_SAMPLE = 2000
# F1 is highest at about the threshold midway between those that give so many labels for each true one.
_GUESSED_PER_GOLD = np.array([0.9, 1.4])
_EVEN_F1 = 0.76
_LEAST_EVIDENCE = 0.15  # that the words must add: how common a label is says nothing of where it lies
_COSTS = np.array([1, 0.2, 0.2, 0.2, 0, 0], np.float32)
_WEIGHTS = {
    "clauses": {cue.CLAUSE: 1.0},
    "sentences": {
        cue.CLAUSE: 0.15,
        cue.OWN: 0.4,
        cue.BEFORE: 0.15,
        cue.AFTER: 0.15,
        cue.ROW: 0.15,
        cue.ROW_LENGTH: -0.1,
    },
}


def fit_regions(
    examples: Examples,
    linear: LinearModel,
    margins: np.ndarray,
    seed: int = 0,
    *,
    sizes: Sequence[str] | None = None,
) -> RegionFinder:
    """`margins` are `linear`'s out-of-fold scores, on an SVM's scale. Columns past the labels are ignored.

    For a label without spans, `sizes` names its regions' size: by default words where most rows are one
    sentence, and otherwise sentences. A clause or sentence is marked where it would get the label on its own.
    """
    count, sample = len(examples.labels), _sample(examples)
    linear = LinearModel(linear.space, linear.matrix[:, :count], np.zeros(count))
    step = 1 + len(examples) // (5 * _SAMPLE)
    some_margins, gold = margins[::step, :count], examples.gold[::step]
    threshold = np.quantile(some_margins, np.maximum(1 - _GUESSED_PER_GOLD * gold.mean(), 0)).mean()
    # It pays to mark a word whose chance is above half the F1, so a weaker model has a lower bar.
    bar = threshold + min(micro_f1(gold, some_margins > threshold) - _EVEN_F1, 0.05)
    offsets = np.minimum(textless_scores(sample, linear), bar - _LEAST_EVIDENCE).astype(np.float32)
    sizes = sizes or ["sentences" if _has_passages(sample) else "words"] * count
    weights = [
        cue.cue_weights(_WEIGHTS[size] | {cue.ALWAYS: -bar} if size in _WEIGHTS else {}) for size in sizes
    ]
    finder = RegionFinder(offsets, np.array(weights), _COSTS)
    return learn_from_spans(examples, linear, margins[:, :count] > threshold, finder, seed)


def region_sizes(examples: Examples, folds: Folds, models: Sequence[LinearModel]) -> list[str]:
    """Words for a label that its strongest word predicts well, and no worse than its strongest clause.

    Any other label gets the size below the coded unit. Each fold is scored by the model trained without it.
    """
    strongest, gold = [], []
    for (_, rows), model in zip(folds, models, strict=True):
        for piece, part in _pieces(examples, rows[: 2 * _SAMPLE]):
            pairs = pairs_of(piece, token_scores(piece, model.space, model.lanes, np.ones_like(part)))
            cues = cue.cues_of(pairs, np.zeros(part.shape[1], np.float32))[:, [cue.WORD, cue.CLAUSE]]
            highest, filled = np.zeros((part.size, 2)), np.diff(pairs.starts) > 0
            highest[filled] = np.maximum.reduceat(cues, pairs.starts[:-1][filled])
            strongest.append(highest.reshape(*part.shape, 2))
            gold.append(part)
    word, clause = _precision_gain(np.concatenate(strongest), np.concatenate(gold)).T
    larger = "sentences" if _has_passages(_sample(examples)) else "clauses"
    return np.where((word >= 0.5) & (word >= 0.95 * clause), "words", larger).tolist()


def _pieces(examples: Examples, rows: np.ndarray) -> list[tuple[Batch, np.ndarray]]:
    parts = np.array_split(rows, 1 + len(rows) * len(examples.labels) // 20_000)
    return [(examples.batch.take(part), examples.gold[part]) for part in parts]


def _precision_gain(scores: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Average precision [labels, kinds of score], rescaled so that chance is 0."""
    hits = np.take_along_axis(gold[:, :, None], np.argsort(-scores, axis=0, kind="stable"), axis=0)
    precision = np.cumsum(hits, axis=0) / np.arange(1, len(gold) + 1)[:, None, None]
    average = (precision * hits).sum(axis=0) / np.maximum(hits.sum(axis=0), 1)
    chance = gold.mean(axis=0)[:, None]
    return (average - chance) / np.maximum(1 - chance, 1e-9)


def _sample(examples: Examples) -> Batch:
    return examples.batch.take(np.arange(0, len(examples), 1 + len(examples) // _SAMPLE))


def _has_passages(batch: Batch) -> bool:
    """Whether most rows hold several sentences."""
    rows = batch.token_rows[batch.analysis(split_kinds)[:-1] == SENTENCE]
    return 2 * len(np.unique(rows)) > len(batch)
