"""NRC's one classifier per label: class weights, and one C* for all labels by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from notelens.features.catalogue import templates_named
from notelens.features.template import Template
from notelens.models.linear import LinearModel
from notelens.solvers.svm import fit_svm, svm_path
from notelens.training.examples import Examples, Fitted, Folds
from notelens.training.search import Trials
from notelens.training.settings import Setting, Settings, common_settings

SETTINGS = common_settings(("base", "sentence", "thesaurus", "character", "document"), folds=10) | {
    "class_weights": Setting(True),
    "c": Setting(0.0, most=1e9),  # 0: by cross-validation
    "squared_hinge": Setting(False),
}
# The values of C* are these powers of two times the paper's scale. Public corpora choose -3 to -1.
FIRST_EXPONENTS = range(-4, 2)
_LOWEST_EXPONENT, _HIGHEST_EXPONENT = -12, 7
# A search only has to rank values that are a factor of two apart, so it solves more roughly than the final fit.
SEARCH_TOLERANCE = 0.02
# From the solution at half the cost, these rounds of passes give 98 to 99% of the exact solution's predictions.
_SEARCH_ROUNDS = 3
# Past the first grid, a doubling of C* doubles the final fit's time, so it must gain this much micro-F1.
_WORTH_DOUBLING = 0.0025


def class_costs(gold: np.ndarray, weighted: bool, weights: np.ndarray | None = None) -> np.ndarray:
    """[(negative, positive), labels] for C* = 1: one over the size of each class, or ones if not `weighted`.

    `weights` [rows, labels] is what each pair counts for. A label with no example costs nothing, and is never given.
    """
    sizes = np.array(
        [(each if weights is None else each * weights).sum(axis=0) for each in (~gold, gold)], float
    )
    return (1 / np.maximum(sizes, 1) if weighted else np.ones(sizes.shape)) * (sizes[1] > 0)


def pair_weights(examples: Examples, rows: np.ndarray) -> np.ndarray | None:
    """These rows' weights as the solvers take them: None where every pair counts once."""
    return examples.weights[rows] if examples.is_weighted else None


def search(
    examples: Examples, templates: Sequence[Template], folds: Folds, settings: Settings, seed: int
) -> Trials:
    """Predictions for rising values of C*: the first grid, and all beyond an edge if the best is at that edge."""
    examples.features.counted(templates)

    def tried(values: np.ndarray) -> Trials:
        def predict(train: np.ndarray, test: np.ndarray) -> Iterator[np.ndarray]:
            fitted, gold = examples.features.fit_space(templates, "nrc", train), examples.gold[train]
            weights, test_rows = pair_weights(examples, train), fitted.rows(test)
            costs = class_costs(gold, settings["class_weights"], weights)
            wanted = np.bincount(test_rows.columns, minlength=test_rows.width) > 0
            test_rows = test_rows.keep_columns(wanted)
            for matrix in svm_path(
                fitted.rows(train), gold, [value * costs for value in values], weights=weights, wanted=wanted,
                squared=settings["squared_hinge"], tolerance=SEARCH_TOLERANCE, seed=seed,
                rounds=_SEARCH_ROUNDS if len(values) > 1 else None,
            ):  # fmt: skip
                yield test_rows.times(matrix) > 0

        return Trials.run(predict, values.tolist(), examples, folds, kind=bool, is_ordered=True)

    if settings["c"]:
        return tried(np.array([settings["c"]]))
    scale = len(examples) / 2 if settings["class_weights"] else 1.0
    low, high = FIRST_EXPONENTS[0], FIRST_EXPONENTS[-1]
    found = tried(scale * 2.0 ** np.arange(low, high + 1))
    if found.best() == 0:
        return tried(scale * 2.0 ** np.arange(_LOWEST_EXPONENT, high + 1))
    if found.best() == high - low:
        return _while_gaining(tried(scale * 2.0 ** np.arange(low, _HIGHEST_EXPONENT + 1)), high - low)
    return found


def _while_gaining(found: Trials, edge: int) -> Trials:
    """Without the values past `edge` that gain next to nothing. With near-copies, F1 creeps up for ever."""
    f1 = np.array([found.measure(found.gold, each, found.judged) for each in found.scores])
    last = edge + int(np.argmax((f1 - _WORTH_DOUBLING * np.arange(len(f1)))[edge:]))
    return replace(found, candidates=found.candidates[: last + 1], scores=found.scores[: last + 1])


def fit_at(
    examples: Examples, templates: Sequence[Template], c: float, settings: Settings, seed: int
) -> LinearModel:
    """The model of all the examples at one value of C*."""
    rows = np.arange(len(examples))
    fitted, weights = examples.features.fit_space(templates, "nrc", rows), pair_weights(examples, rows)
    costs = c * class_costs(examples.gold, settings["class_weights"], weights)
    matrix = fit_svm(
        fitted.rows(rows), examples.gold, costs, weights=weights, squared=settings["squared_hinge"], seed=seed
    )
    return LinearModel.above_floor(fitted.space, matrix)


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    """Choose C* by micro-F1 over the folds, and train on all the examples with it."""
    templates = templates_named(settings["features"])
    found = search(examples, templates, examples.folds(settings["folds"], seed), settings, seed)
    c = found.candidates[found.best()]
    return Fitted(fit_at(examples, templates, c, settings, seed), found.held_out(), {"c": c}, search=found)
