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

FEATURES = ("base", "shape", "thesaurus", "four-grams", "document", "prefixes", "edges")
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
# The first of each is the usual best.
_GRID: dict[str, tuple[Any, ...]] = {"c": (0.05, 0.025, 0.1), "balance": (0.5, 0.25), "rounds": (1, 2, 3)}
_PASSES = 4  # of Pegasos in each round: few, since it starts from the linear model's weights
_TOLERANCE = 0.02  # of that linear model, which is only a start
# Micro-F1 peaks where a model gives about as many labels as people did, or somewhat more.
_PREDICTED_OVER_GOLD = np.array([0.85, 1, 1.15, 1.3])
_MANY_ROWS = 50_000  # past which the usual values are used, since a search would take too long


class ChainTrainer:
    """One training set, with the linear model that makes the first imputation."""

    def __init__(self, examples: Examples, templates: Sequence[Template], seed: int) -> None:
        rows, self.seed = np.arange(len(examples)), seed
        judged = examples.judged if examples.is_weighted else None
        fitted = examples.features.fit_space(
            templates, "tfidf", rows, standard.LENGTHS, examples.gold, judged
        )
        space = fitted.space.pruned()[0]
        self.data = chains_of(examples.batch.take(rows), space)
        self.targets, self.weights = examples.with_any_label
        self.given = _given_marks(examples)
        negatives, positives = (
            (each * self.weights).sum(axis=0, dtype=float) for each in (~self.targets, self.targets)
        )
        self.odds = negatives.clip(1) / positives.clip(1)
        costs = _GRID["c"][0] * np.array([np.ones(len(positives)), self.odds ** _GRID["balance"][0]])
        weights = fit_svm(
            self.data.rows,
            self.targets,
            costs,
            weights=self.weights,
            squared=True,
            tolerance=_TOLERANCE,
            seed=seed,
        )
        self.start = LinearModel(space, weights, np.zeros(len(positives), np.float32))

    def rounds(self, c: float, balance: float, count: int) -> Iterator[LatentModel]:
        """The model after each of `count` rounds of imputing and retraining."""
        weights, regularisation = self.start.matrix, 1 / (c * max(len(self.targets), 1))
        for done in range(count):
            weights = train_round(self.data, self.targets, weights, regularisation, self.odds**balance, _PASSES,
                                  self.seed + done, self.given, self.weights)  # fmt: skip
            yield LatentModel(self.start.space, weights, self.start.thresholds)


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    """Choose c, the balance and the rounds over the folds, train the chains, and add the second stage."""
    templates, folds = templates_named(settings["features"]), examples.folds(settings["folds"], seed)
    usual = slice(None if len(examples) <= _MANY_ROWS else 1)
    grid = {name: [settings[name]] if settings[name] else values[usual] for name, values in _GRID.items()}
    candidates, count = list(product(*grid.values())), len(examples.labels)
    examples.features.counted(templates)
    starts: dict[int, LinearModel] = {}

    def score_fold(train: np.ndarray, test: np.ndarray) -> Iterator[np.ndarray]:
        """Each candidate's margins, and beside them its scores for whole rows."""
        trainer = ChainTrainer(examples.take(train), templates, seed)
        starts[folds.numbers[test[0]]] = trainer.start
        data = chains_of(examples.batch.take(test), trainer.start.space)
        for c, balance in product(grid["c"], grid["balance"]):
            for done, model in enumerate(trainer.rounds(c, balance, max(grid["rounds"])), 1):
                if done in grid["rounds"]:
                    yield np.hstack(
                        [best_margins(data, model.lanes, count + 1), data.rows.times(model.matrix)]
                    )

    trials = Trials.run(score_fold, candidates, examples, folds, measure=_ranking_f1, width=2 * (count + 1))
    best = trials.best()
    with progress.task("Training"):
        *_, model = ChainTrainer(examples, templates, seed).rounds(*candidates[best])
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


def _ranking_f1(gold: np.ndarray, scores: np.ndarray, judged: np.ndarray) -> float:
    """Micro-F1, averaged over thresholds near its highest, so that no one threshold's luck decides."""
    margins, gold = scores[:, : gold.shape[1]][judged][:, None], gold[judged][:, None]
    if not gold.size:
        return 0.0
    bars = np.quantile(margins, 1 - np.minimum(gold.mean() * _PREDICTED_OVER_GOLD, 1))
    return float(np.mean([micro_f1(gold, margins > bar) for bar in bars]))
