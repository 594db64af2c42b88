"""Out-of-fold scores for each candidate setting of an iterative learner, and honest choices among them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.training.examples import Folds


@dataclass(frozen=True)
class Trials:
    scores: np.ndarray  # [candidates, rows, scores of a row]
    gold: np.ndarray
    folds: Folds
    measure: Callable[[np.ndarray, np.ndarray], float]  # of (gold, scores); higher is better

    @classmethod
    def run(
        cls,
        score_fold: Callable[[np.ndarray, np.ndarray], Iterable[np.ndarray]],
        shape: tuple[int, int],
        gold: np.ndarray,
        folds: Folds,
        measure: Callable[[np.ndarray, np.ndarray], float],
    ) -> Self:
        """`score_fold(training rows, held-out rows)` yields the held-out scores of each candidate in turn.

        `shape` is (candidates, scores of a row).
        """
        candidates = shape[0]
        scores = np.zeros((candidates, len(gold), shape[1]), np.float32)
        with progress.task("Choosing settings", candidates * len(folds)) as advance:

            def fill(fold: tuple[np.ndarray, np.ndarray]) -> None:
                for candidate, found in enumerate(score_fold(*fold)):
                    scores[candidate, fold[1]] = found
                    advance(1)

            list(in_threads(fill, folds))
        return cls(scores, gold, folds, measure)

    def best(self, rows: np.ndarray | slice = slice(None)) -> int:
        """Of equals, the first."""
        return int(np.argmax([self.measure(self.gold[rows], each[rows]) for each in self.scores]))

    def choices(self) -> np.ndarray:
        """For each row, the candidate that is best on the other folds."""
        chosen = np.zeros(len(self.gold), np.int64)
        for others, own in self.folds:
            chosen[own] = self.best(others)
        return chosen
