"""NRC's one classifier per label: class weights, and one C* for all labels by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.features.catalogue import templates_named
from notelens.features.template import Template
from notelens.models.linear import LinearModel
from notelens.solvers.svm import fit_svm, svm_path
from notelens.stats.metrics import ratio
from notelens.training.examples import Examples, Fitted, Folds
from notelens.training.settings import Setting, Settings, common_settings

SETTINGS = common_settings(("base", "sentence", "thesaurus", "character", "document"), folds=10) | {
    "class_weights": Setting(True),
    "c": Setting(0.0, most=1e9),  # 0: by cross-validation
    "squared_hinge": Setting(False),
}
FIRST_EXPONENTS = range(-4, 2)
_FURTHEST_EXPONENTS = (-12, 7)
# Looser than the final fit's: the search only has to rank values that are a factor of two apart.
SEARCH_TOLERANCE = 0.02


def class_costs(gold: np.ndarray, weighted: bool) -> np.ndarray:
    """[(negative, positive), labels] for C* = 1. A label with no example costs nothing, and is never given."""
    positives = gold.sum(axis=0)
    sizes = np.array([len(gold) - positives, positives])
    return (1 / np.maximum(sizes, 1) if weighted else np.ones(sizes.shape)) * (positives > 0)


@dataclass(frozen=True)
class Search:
    """Out-of-fold predictions [values, rows, labels] for each value of C*, in rising order."""

    values: np.ndarray
    predictions: np.ndarray
    gold: np.ndarray

    def best(self, rows: np.ndarray | slice = slice(None)) -> int:
        """Where micro-F1 on these rows is highest; of equals, the middle one."""
        gold = self.gold[rows]
        counts = np.array(
            [[np.count_nonzero(each[rows] & gold), np.count_nonzero(each[rows])] for each in self.predictions]
        )
        scores = ratio(2 * counts[:, 0], counts[:, 1] + np.count_nonzero(gold))
        equals = np.flatnonzero(scores == scores.max())
        return int(equals[len(equals) // 2])


def search(
    examples: Examples, templates: Sequence[Template], folds: Folds, settings: Settings, seed: int
) -> Search:
    """Try powers of two around the paper's scale, and go further while the best is at an edge."""
    examples.features.counted(templates)
    centre = len(examples) / 2 if settings["class_weights"] else 1.0

    def predict(values: np.ndarray) -> np.ndarray:
        def held_out(fold: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
            train, test = fold
            design, gold = examples.features.design(templates, "nrc", train), examples.gold[train]
            costs, test_rows = class_costs(gold, settings["class_weights"]), design.rows(test)
            wanted = np.bincount(test_rows.columns, minlength=test_rows.width) > 0
            test_rows = test_rows.keep_columns(wanted)
            path = svm_path(design.rows(train), gold, [value * costs for value in values], wanted=wanted,
                            squared=settings["squared_hinge"], tolerance=SEARCH_TOLERANCE, seed=seed)  # fmt: skip
            return [test_rows.times(weights) > 0 for weights in path]

        predictions = np.zeros((len(values), *examples.gold.shape), bool)
        with progress.task("Choosing C", len(folds)) as advance:
            for (_, test), predicted in zip(folds, in_threads(held_out, folds), strict=True):
                predictions[:, test] = predicted
                advance(1)
        return predictions

    if settings["c"]:
        return Search(np.array([settings["c"]]), predict(np.array([settings["c"]])), examples.gold)
    exponents = np.array(FIRST_EXPONENTS)
    predictions = predict(centre * 2.0**exponents)
    while True:
        found = Search(centre * 2.0**exponents, predictions, examples.gold)
        best = exponents[found.best()]
        if exponents[0] < best < exponents[-1] or best in _FURTHEST_EXPONENTS:
            return found
        more = best + np.array([1, 2] if best == exponents[-1] else [-2, -1])
        exponents = np.concatenate([exponents, more])
        predictions = np.concatenate([predictions, predict(centre * 2.0**more)])[np.argsort(exponents)]
        exponents.sort()


def fit_at(
    examples: Examples, templates: Sequence[Template], c: float, settings: Settings, seed: int
) -> LinearModel:
    rows = np.arange(len(examples))
    design = examples.features.design(templates, "nrc", rows)
    costs = c * class_costs(examples.gold, settings["class_weights"])
    weights = fit_svm(design.rows(rows), examples.gold, costs, squared=settings["squared_hinge"], seed=seed)
    return LinearModel.above_floor(design.space, weights)


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    templates, folds = templates_named(settings["features"]), examples.folds(settings["folds"], seed)
    found = search(examples, templates, folds, settings, seed)
    held_out = np.zeros_like(examples.gold)
    for others, own in folds:
        held_out[own] = found.predictions[found.best(others), own]
    c = float(found.values[found.best()])
    return Fitted(fit_at(examples, templates, c, settings, seed), held_out, {"c": c}, search=found)
