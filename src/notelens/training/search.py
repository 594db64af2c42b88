"""The search over settings: out-of-fold scores for each candidate, and honest choices among them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.stats.metrics import Counts, count, ratio
from notelens.training.examples import Examples, Folds

Split = tuple[np.ndarray, np.ndarray]  # the numbers of the training rows, and of the held-out rows
# Trains on a split's first rows, and yields the scores of its second under each candidate in turn.
ScoreSplit = Callable[[np.ndarray, np.ndarray], Iterable[np.ndarray]]
Measure = Callable[[np.ndarray, np.ndarray, np.ndarray], float]  # of (gold, scores, judged); higher is better


def try_candidates(
    score_split: ScoreSplit,
    splits: Sequence[Split],
    candidates: int,
    record: Callable[[int, int, np.ndarray], None],
) -> None:
    """Call `record(split's number, candidate's number, held-out scores)` for every pair of the two.

    Splits run in threads, so `record` must write each split's results to a place of their own.
    """
    with progress.task("Choosing settings", candidates * sum(len(train) for train, _ in splits)) as advance:

        def run(split: int) -> None:
            for candidate, scores in enumerate(score_split(*splits[split])):
                record(split, candidate, scores)
                advance(len(splits[split][0]))

        list(in_threads(run, range(len(splits))))


def f1_above_zero(gold: np.ndarray, scores: np.ndarray, judged: np.ndarray) -> float:
    """Micro-F1 on the judged pairs, where a score above zero gives the label."""
    predicted = (scores > 0) & judged
    return float(
        ratio(2 * np.count_nonzero(predicted & gold), np.count_nonzero(predicted) + np.count_nonzero(gold))
    )


@dataclass(frozen=True)
class Trials:
    """Every candidate's scores for every row, each from a model that was trained without the row's fold."""

    candidates: Sequence[Any]
    scores: np.ndarray  # [candidates, rows, scores of a row]
    gold: np.ndarray
    judged: np.ndarray
    folds: Folds
    measure: Measure
    is_ordered: bool  # the candidates lie along a scale

    @classmethod
    def run(
        cls,
        score_split: ScoreSplit,
        candidates: Sequence[Any],
        examples: Examples,
        folds: Folds,
        *,
        measure: Measure = f1_above_zero,
        width: int | None = None,
        kind: DTypeLike = np.float32,
        is_ordered: bool = False,
    ) -> Self:
        """Try the candidates on the folds. A row has `width` scores of type `kind`: by default, one a label."""
        scores = np.zeros((len(candidates), len(examples), width or len(examples.labels)), kind)
        splits = list(folds)

        def record(split: int, candidate: int, found: np.ndarray) -> None:
            scores[candidate, splits[split][1]] = found

        try_candidates(score_split, splits, len(candidates), record)
        return cls(candidates, scores, examples.gold, examples.judged, folds, measure, is_ordered)

    def best(self, rows: np.ndarray | slice = slice(None)) -> int:
        """The number of the best candidate on these rows. Of equals, the first, or on a scale the middle one."""
        gold, judged = self.gold[rows], self.judged[rows]
        measured = np.array([self.measure(gold, each[rows], judged) for each in self.scores])
        equals = np.flatnonzero(measured == measured.max())
        return int(equals[len(equals) // 2 if self.is_ordered else 0])

    def choices(self) -> np.ndarray:
        """For each row, the number of the candidate that is best on the other folds."""
        chosen = np.zeros(len(self.gold), np.int64)
        for others, own in self.folds:
            chosen[own] = self.best(others)
        return chosen

    def held_out(self) -> np.ndarray:
        """Booleans [rows, labels], each row predicted under the candidate that the other folds chose."""
        return self.scores[self.choices(), np.arange(len(self.gold))] > 0

    def tuning_counts(self) -> Counts:
        """The best candidate's counts on the rows that chose it, which flatter it."""
        return count(self.gold, (self.scores[self.best()] > 0) & self.judged)
