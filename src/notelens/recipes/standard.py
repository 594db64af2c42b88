"""The `standard` recipe. Its constants were chosen once, by cross-validation on four public corpora."""

from typing import NamedTuple

import numpy as np

from notelens.core import progress
from notelens.features.catalogue import templates_named
from notelens.features.extraction import FittedSpace
from notelens.models.linear import LinearModel
from notelens.models.regions.finder import RegionFinder
from notelens.models.stack import Stack
from notelens.solvers.svm import fit_svm
from notelens.training import thresholds
from notelens.training.examples import Examples, Fitted, Folds
from notelens.training.regions.fitting import fit_regions
from notelens.training.second_stage import fit_second_stage
from notelens.training.settings import Settings, common_settings
from notelens.training.stacking import Source

FEATURES = ("base", "four-grams", "prefixes", "edges", "shape", "near-synonyms")
SETTINGS = common_settings(FEATURES, folds=10) | thresholds.SETTINGS
LENGTHS = {
    "bias": 0.6, "bigrams": 0.6, "prefixes": 0.8, "edges": 0.3, "shape": 0.3, "near-synonyms": 0.35,
    "document": 0.3, "roget": 0.4, "affect": 0.3, "skip-grams": 0.5, "lexicon": 1.0, "sentence": 0.3,
}  # fmt: skip
_COST, _TOLERANCE = 0.05, 0.01
# With fewer coded labels than this, the rows from a codebook or a teacher help to calibrate too.
_FEWEST_CODED_LABELS = 150
# Past so many rows, more folds than this change nothing.
_ENOUGH_FOLDS = {20_000: 5, 200_000: 3}


class Staged(NamedTuple):
    stack: Stack
    folds: Folds
    rows: np.ndarray  # those that fitted the second stage
    logits: np.ndarray  # theirs, held out


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    return fitted(examples, fit_stages(examples, settings, seed), settings)


def as_source(examples: Examples, settings: Settings, seed: int) -> Source:
    """The whole model, as one source of a larger stack."""
    staged, held_out = fit_stages(examples, settings, seed), np.zeros(examples.gold.shape, np.float32)
    held_out[staged.rows] = staged.logits
    return Source(staged.stack, held_out)


def fit_stages(examples: Examples, settings: Settings, seed: int) -> Staged:
    enough = [count for rows, count in _ENOUGH_FOLDS.items() if len(examples) > rows]
    folds = examples.folds(min([settings["folds"], *enough]), seed)
    linear, margins = _first_stage(examples, folds, settings, seed)
    return stack_on(examples, folds, linear, margins, fit_regions(examples, linear, margins, seed), settings)


def stack_on(
    examples: Examples,
    folds: Folds,
    linear: LinearModel,
    margins: np.ndarray,
    finder: RegionFinder,
    settings: Settings,
) -> Staged:
    """Add the second stage and thresholds to a first stage, from its out-of-fold `margins`."""
    is_coded = examples.is_coded
    rows = np.flatnonzero(is_coded | (examples.gold[is_coded].sum() < _FEWEST_CODED_LABELS))
    stage, logits = fit_second_stage([margins], examples, folds, rows)
    chosen = thresholds.choose_thresholds(
        thresholds.judged_only(logits, examples.judged[rows]), examples.gold[rows], settings
    )
    return Staged(Stack([linear], stage, chosen, finder), folds, rows, logits)


def fitted(examples: Examples, staged: Staged, settings: Settings) -> Fitted:
    stack, folds, rows, logits = staged
    gold = examples.gold[rows]
    predicted = thresholds.held_out_predictions(
        thresholds.judged_only(logits, examples.judged[rows]), gold, folds.numbers[rows], settings
    )
    notes = thresholds.never_found(examples.labels, gold, predicted)
    return Fitted(stack, predicted, notes=notes, held_out_rows=rows)


def _first_stage(
    examples: Examples, folds: Folds, settings: Settings, seed: int
) -> tuple[LinearModel, np.ndarray]:
    """The model of all rows, and each row's margins from a model without its fold, under the same floor."""
    templates = templates_named(settings["features"])
    targets, weights = examples.with_any_label
    judged = examples.judged if examples.is_weighted else None
    # A positive costs this power of the class ratio. With more data, less balancing is needed.
    power = np.interp(np.log(len(examples)), np.log([10_000, 50_000]), [0.55, 0.3])

    splits = [(np.arange(len(examples)), None), *folds]

    def train(split: int, fitted: FittedSpace) -> LinearModel | np.ndarray:
        rows, held_out = splits[split]
        positives = (targets[rows] * weights[rows]).sum(axis=0, dtype=float)
        balancing = (
            (weights[rows].sum(axis=0, dtype=float) - positives).clip(1) / positives.clip(1)
        ) ** power
        costs = _COST * np.array([np.ones(len(positives)), balancing])
        matrix = fit_svm(fitted.rows(rows), targets[rows], costs, squared=True, tolerance=_TOLERANCE, seed=seed,
                         weights=weights[rows] if examples.is_weighted else None)  # fmt: skip
        return (
            LinearModel.above_floor(fitted.space, matrix)
            if held_out is None
            else fitted.rows(held_out).times(matrix)
        )

    results = examples.features.with_spaces(
        train,
        [rows for rows, _ in splits],
        templates,
        "tfidf",
        lengths=LENGTHS,
        gold=examples.gold,
        judged=judged,
    )
    margins = np.empty(targets.shape, np.float32)
    with progress.task("Training", len(splits)) as advance:
        for (_, held_out), result in zip(splits, results, strict=True):
            if isinstance(result, LinearModel):
                linear = result
            else:
                margins[held_out] = result
            advance(1)
    return linear, margins
