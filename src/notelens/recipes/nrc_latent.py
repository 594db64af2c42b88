"""NRC's latent sequence model: impute tags from the labels, retrain the tagger, and repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.features.catalogue import templates_named
from notelens.features.sequences import sequences_of
from notelens.features.template import Template
from notelens.models.tagger import Tagger
from notelens.recipes.nrc import SEARCH_TOLERANCE, class_costs, pair_weights
from notelens.solvers.decode import MOST_TRACKED
from notelens.solvers.pegasos import Costs, fit_tagger, impute
from notelens.solvers.svm import fit_svm
from notelens.training.examples import Examples, Fitted
from notelens.training.search import Trials
from notelens.training.settings import Setting, Settings, common_settings


class Grid(NamedTuple):
    """The values to try. Those of the two fixed systems are the paper's."""

    regularisation: Sequence[float]
    costs: Sequence[tuple[float, float]]  # omission, commission
    rounds: Sequence[int]


SYSTEMS = {
    "tuned": Grid((0.03, 0.01, 0.003), ((5 / 15, 1 / 15), (10 / 15, 1 / 45)), (1, 2)),
    "submitted": Grid((0.01,), ((5 / 15, 1 / 15),), (1,)),
    "post-evaluation": Grid((0.03,), ((5 / 15, 1 / 15),), (2,)),
}
SETTINGS = common_settings(("base", "thesaurus"), folds=5) | {
    "system": Setting("tuned", choices=tuple(SYSTEMS)),
    "cost": Setting("published", choices=("published", "corrected")),
    # For these four, 0 leaves the value to the system.
    "lambda": Setting(0.0, most=1000),
    "omission": Setting(0.0, most=1000),
    "commission": Setting(0.0, most=1000),
    "rounds": Setting(0, most=100),
}
_PASSES = 10  # of Pegasos in each round
_STARTING_COST = 1 / 8  # C* over the rows, for the first imputation: what `nrc`'s search usually chooses
_MOST_STATES = 50_000_000  # of one row's search, at four bytes each


class TaggerTrainer:
    """One training set, with the per-label model that makes the first imputation."""

    def __init__(self, examples: Examples, templates: Sequence[Template], by_set: bool, seed: int) -> None:
        rows, self.gold, self.by_set, self.seed = np.arange(len(examples)), examples.gold, by_set, seed
        fitted, weights = examples.features.fit_space(templates, "nrc", rows), pair_weights(examples, rows)
        self.judged = examples.judged
        costs = len(rows) * _STARTING_COST * class_costs(self.gold, True, weights)
        start = fit_svm(
            fitted.rows(rows), self.gold, costs, weights=weights, tolerance=SEARCH_TOLERANCE, seed=seed
        )
        # The bias becomes the price of a segment. Above zero, it would cut rows into as many as it could.
        start[0] = np.minimum(start[0], -1)
        space, kept = fitted.space.pruned()
        # The paper's values of lambda suit plain counts; scaled features would need far smaller ones.
        self.space, self.start = replace(space, scheme="counts"), np.pad(start[kept], ((0, 0), (1, 0)))
        self.data = sequences_of(examples.batch.take(rows), self.space)
        sizes, labels = np.diff(self.data.starts), self.gold.sum(axis=1)
        states = (
            sizes
            * 2.0 ** np.minimum(labels, MOST_TRACKED + 1)
            * (self.gold.shape[1] + 1 if by_set else labels + 1)
        )
        self.is_too_short = labels > sizes
        self.is_too_large = ~self.is_too_short & ((labels > MOST_TRACKED) | (states > _MOST_STATES))
        self.rows = np.flatnonzero(~self.is_too_short & ~self.is_too_large & (sizes > 0))

    def rounds(
        self, regularisation: float, omission: float, commission: float, count: int
    ) -> Iterator[Tagger]:
        """The model after each round. Once no imputed tag changes, neither does the model."""
        weights, tags, costs = self.start, None, Costs(omission, commission, self.by_set)
        for _ in range(count):
            before, tags = tags, impute(self.data, self.gold, self.rows, weights)
            if before is None or not np.array_equal(before, tags):
                weights = fit_tagger(
                    self.data,
                    self.gold,
                    self.rows,
                    tags,
                    regularisation,
                    costs,
                    _PASSES,
                    self.seed,
                    self.judged,
                )
            yield Tagger(self.space, weights)

    def notes(self) -> tuple[str, ...]:
        """For the model card: how many rows could not be used, and why."""
        reasons = {
            "more labels than tokens": self.is_too_short,
            f"more than {MOST_TRACKED} labels, or too many for so long a text": self.is_too_large,
        }
        return tuple(
            f"Rows left out of training for having {reason}: {rows.sum():,}. The recipe `latent` can use them."
            for reason, rows in reasons.items()
            if rows.any()
        )


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    """Choose lambda, the costs and the rounds by micro-F1 over the folds, and train on all the examples."""
    templates, by_set = templates_named(settings["features"]), settings["cost"] == "corrected"
    trainer = TaggerTrainer(examples, templates, by_set, seed)
    if not examples.gold[trainer.rows].any():
        raise NotelensError(" ".join(["No row with a label can train this recipe.", *trainer.notes()]))
    system = SYSTEMS[settings["system"]]
    costs = dict.fromkeys(
        (settings["omission"] or miss, settings["commission"] or extra) for miss, extra in system.costs
    )
    points: list[tuple[float, float, float]] = [
        (each, *pair)
        for each in ([settings["lambda"]] if settings["lambda"] else system.regularisation)
        for pair in costs
    ]
    rounds = [settings["rounds"]] if settings["rounds"] else system.rounds

    def score_fold(train: np.ndarray, test: np.ndarray) -> Iterator[np.ndarray]:
        own, batch = TaggerTrainer(examples.take(train), templates, by_set, seed), examples.batch.take(test)
        for point in points:
            for done, model in enumerate(own.rounds(*point, max(rounds)), 1):
                if done in rounds:
                    yield model.tag(batch).margins

    trials = Trials.run(
        score_fold, list(product(points, rounds)), examples, examples.folds(settings["folds"], seed)
    )
    (regularisation, omission, commission), count = trials.candidates[trials.best()]
    with progress.task("Training"):
        *_, model = trainer.rounds(regularisation, omission, commission, count)
    chosen = {"lambda": regularisation, "omission": omission, "commission": commission, "rounds": count}
    return Fitted(model, trials.held_out(), chosen, trainer.notes())
