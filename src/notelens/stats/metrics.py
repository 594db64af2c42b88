"""Precision, recall and F1, from 0 to 1. A score whose denominator is zero is 0, as in the i2b2 challenge."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array


class Scores(NamedTuple):
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray


class Counts(NamedTuple):
    """One count a label along the last axis. Leading axes, such as resamples, carry through."""

    right: np.ndarray
    guessed: np.ndarray
    gold: np.ndarray

    def per_label(self) -> Scores:
        return Scores(
            ratio(self.right, self.guessed),
            ratio(self.right, self.gold),
            ratio(2 * self.right, self.guessed + self.gold),
        )

    def micro(self) -> Scores:
        return Counts(*(each.sum(axis=-1) for each in self)).per_label()

    def macro(self) -> Scores:
        """The mean over the labels that were coded or predicted at least once."""
        present = np.count_nonzero(self.guessed + self.gold, axis=-1)
        return Scores(*(ratio(each.sum(axis=-1), present) for each in self.per_label()))


def count(gold: np.ndarray, predicted: np.ndarray) -> Counts:
    """Counts from two boolean matrices, rows x labels."""
    return Counts(*(np.count_nonzero(each, axis=0) for each in (gold & predicted, predicted, gold)))


def micro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    """F1 over all pairs of two boolean matrices, rows x labels."""
    return float(count(gold, predicted).micro().f1)


def macro_f1(gold: np.ndarray, predicted: np.ndarray) -> float:
    """The mean of the labels' F1, over those that were coded or predicted at least once."""
    return float(count(gold, predicted).macro().f1)


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> np.ndarray:
    """`top / bottom` as floats, and `otherwise` where `bottom` is 0."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise, float)
    return np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))


def sum_by_group(flags: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """How many of each group's rows have each flag: groups x columns."""
    rows, columns = np.nonzero(flags)
    sums = np.zeros((flags.shape[1], size), np.int32)
    np.add.at(sums, (columns, groups[rows]), np.int32(1))
    return sums.T


def summing(member: np.ndarray, size: int) -> csr_array:
    """The matrix that sums rows into `size` groups, given each row's `member` number."""
    return csr_array((np.ones(len(member)), (member, np.arange(len(member)))), (size, len(member)))
