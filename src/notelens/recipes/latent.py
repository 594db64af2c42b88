"""The improved latent model: a chain for each label, tuned by cross-validation, under `standard`'s second stage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from notelens.core import progress
from notelens.features.catalogue import templates_named
from notelens.features.template import Template
from notelens.models.latent import LatentModel, chains_of
from notelens.models.linear import LinearModel
from notelens.recipes import standard
from notelens.solvers.latent_svm import best_margins, train_round
from notelens.solvers.svm import fit_svm
from notelens.stats.metrics import micro_f1
from notelens.training import thresholds
from notelens.training.examples import Examples, Fitted
from notelens.training.regions.fitting import SIZES, fit_regions, region_sizes
from notelens.training.regions.spans import marked_tokens
from notelens.training.search import Trials
from notelens.training.settings import Setting, Settings, common_settings

FEATURES = ("base", "sentence", "thesaurus", "character", "document", "prefixes", "edges")
SETTINGS = (
    common_settings(FEATURES, folds=5)
    | thresholds.SETTINGS
    | {
        "aim": replace(thresholds.SETTINGS["aim"], default="micro"),
        "regions": Setting("auto", choices=("auto", *SIZES)),
        # For these three, 0 means by cross-validation.
        "c": Setting(0.0, most=100),  # 1 / (lambda x rows)
        "balance": Setting(0.0, most=1),  # an omission costs this power of the label's odds against
        "rounds": Setting(0, most=100),
    }
)
_GRID: dict[str, tuple[Any, ...]] = {"c": (0.05, 0.025, 0.1), "balance": (0.5, 0.25), "rounds": (1, 2, 3)}
_PASSES, _TOLERANCE = 4, 0.02
_MANY_ROWS = 50_000  # past which the usual values are used, since a search would take too long


class Learner:
    """One training set, with the linear model that makes the first imputation."""

    def __init__(self, examples: Examples, templates: Sequence[Template], seed: int) -> None:
        rows, self.seed = np.arange(len(examples)), seed
        space = examples.features.design(
            templates, "tfidf", rows, standard.LENGTHS, examples.gold
        ).space.pruned()[0]
        self.data, self.targets = chains_of(examples.batch.take(rows), space), _with_any(examples.gold)
        self.given = _given_marks(examples)
        positives = self.targets.sum(axis=0)
        self.odds = (len(rows) - positives).clip(1) / positives.clip(1)
        costs = _GRID["c"][0] * np.array([np.ones(len(positives)), self.odds ** _GRID["balance"][0]])
        weights = fit_svm(self.data.rows, self.targets, costs, squared=True, tolerance=_TOLERANCE, seed=seed)
        self.start = LinearModel(space, weights, np.zeros(len(positives), np.float32))

    def rounds(self, c: float, balance: float, count: int) -> Iterator[LatentModel]:
        weights, regularisation = self.start.matrix, 1 / (c * max(len(self.targets), 1))
        for done in range(count):
            weights = train_round(self.data, self.targets, weights, regularisation, self.odds**balance, _PASSES,
                                  self.seed + done, self.given)  # fmt: skip
            yield LatentModel(self.start.space, weights, self.start.thresholds)


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    templates, folds = templates_named(settings["features"]), examples.folds(settings["folds"], seed)
    usual = slice(None if len(examples) <= _MANY_ROWS else 1)
    grid = {name: [settings[name]] if settings[name] else values[usual] for name, values in _GRID.items()}
    candidates, count = list(product(*grid.values())), len(examples.labels)
    examples.features.counted(templates)
    starts: dict[int, LinearModel] = {}

    def score_fold(train: np.ndarray, test: np.ndarray) -> Iterator[np.ndarray]:
        """Each candidate's margins, and beside them its scores for whole rows."""
        learner = Learner(examples.take(train), templates, seed)
        starts[folds.numbers[test[0]]], data = (
            learner.start,
            chains_of(examples.batch.take(test), learner.start.space),
        )
        for c, balance in product(grid["c"], grid["balance"]):
            for done, model in enumerate(learner.rounds(c, balance, max(grid["rounds"])), 1):
                if done in grid["rounds"]:
                    yield np.hstack(
                        [best_margins(data, model.lanes, count + 1), data.rows.times(model.matrix)]
                    )

    trials = Trials.run(score_fold, (len(candidates), 2 * count + 2), examples.gold, folds, _ranking_f1)
    best = trials.best()
    with progress.task("Training"):
        *_, model = Learner(examples, templates, seed).rounds(*candidates[best])
    if settings["regions"] == "auto":
        sizes = region_sizes(examples, folds, [starts[fold] for fold in range(len(folds))])
    else:
        sizes = [settings["regions"]] * count
    finder = fit_regions(examples, model, trials.scores[best, :, count + 1 :], seed, sizes=sizes)

    def stacked(candidate: int) -> standard.Staged:
        return standard.stack_on(
            examples, folds, model, trials.scores[candidate, :, : count + 1], finder, settings
        )

    staged = stacked(best)
    choices = trials.choices()[staged.rows]
    for other in np.setdiff1d(choices, best):
        staged.logits[choices == other] = stacked(other).logits[choices == other]
    chosen = dict(zip(_GRID, candidates[best], strict=True))
    return replace(standard.fitted(examples, staged, settings), chosen=chosen)


def _with_any(flags: np.ndarray) -> np.ndarray:
    return np.column_stack([flags, flags.any(axis=1)])


def _given_marks(examples: Examples) -> np.ndarray | None:
    """[tokens, labels]: people's markings, and -1 where a row has no span for the label."""
    if not examples.corpus.column("spans").list.len().sum():
        return None
    batch = examples.batch.take(np.arange(len(examples)))
    inside, is_marked = marked_tokens(examples, batch)
    return np.where(_with_any(is_marked)[batch.token_rows], _with_any(inside), np.int8(-1))


def _ranking_f1(gold: np.ndarray, scores: np.ndarray) -> float:
    """Micro-F1, averaged over thresholds near its highest, so that no one threshold's luck decides."""
    margins = scores[:, : gold.shape[1]]
    shares = np.minimum(gold.sum() * np.array([0.85, 1, 1.15, 1.3]) / max(gold.size, 1), 1)
    return (
        sum(micro_f1(gold, margins > bar) for bar in np.quantile(margins, 1 - shares)) / 4
        if gold.size
        else 0.0
    )
