"""Sparse rows, and their product with weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.lanes import aligned_zeros, from_lanes, load, splat, store, to_lanes


class Rows(NamedTuple):
    """Compressed sparse rows. Columns are distinct within a row, in any order."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # uint32
    values: np.ndarray  # float32, or uint8 counts from `GrowingRows`
    width: int

    @classmethod
    def from_dense(cls, matrix: np.ndarray) -> "Rows":
        """Every entry of a matrix, zeros too."""
        height, width = matrix.shape
        columns = np.tile(np.arange(width, dtype=np.uint32), height)
        return cls(
            np.arange(height + 1) * width, columns, matrix.astype(np.float32, copy=False).ravel(), width
        )

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.starts) - 1

    def take(self, rows: np.ndarray) -> "Rows":
        """The rows with these numbers, in that order."""
        lengths = np.diff(self.starts)[rows]
        entries = runs(self.starts[rows], lengths)
        return Rows(starts_of(lengths), self.columns[entries], self.values[entries], self.width)

    def keep_columns(self, kept: np.ndarray) -> "Rows":
        """Drop the columns that are False in `kept`, and renumber the rest."""
        starts, columns, values = (np.empty_like(array) for array in self[:3])
        _keep(*self[:3], _renumbered(kept), starts, columns, values)
        return Rows(starts, columns[: starts[-1]], values[: starts[-1]], int(kept.sum()))

    def times(self, weights: np.ndarray) -> np.ndarray:
        """The product with dense [columns, labels] weights."""
        lanes = to_lanes(weights)
        product = aligned_zeros(len(lanes), self.height)
        add_product(self.starts, self.columns, self.values, lanes, product)
        return from_lanes(product, weights.shape[1])


class GrowingRows:
    """Rows that arrive in parts, and are never held twice. Whole numbers take a byte each while they fit one.

    The arrays grow and shrink in place. A list of parts would leave its memory with the allocator once joined.
    """

    def __init__(self, *, are_whole: bool) -> None:
        self.width = 0
        self.lengths: list[np.ndarray] = []
        self.columns, self.values = np.empty(0, np.uint32), np.empty(0, np.uint8 if are_whole else np.float32)

    def append(self, part: Rows) -> None:
        """Add rows below those so far."""
        self.width = max(self.width, part.width)
        if self.values.dtype == np.uint8 and part.values.max(initial=0) > np.iinfo(np.uint8).max:
            self.values = self.values.astype(np.float32)
        self.lengths.append(np.diff(part.starts).astype(np.int32))
        size = len(self.columns)
        self._resize(size + len(part.columns))
        self.columns[size:], self.values[size:] = part.columns, part.values

    def finish(self, kept: np.ndarray | None = None) -> Rows:
        """All the rows, with only the columns that are True in `kept`. Nothing may be appended afterwards."""
        before = starts_of(np.concatenate(self.lengths))
        if kept is None:
            return Rows(before, self.columns, self.values, self.width)
        starts = np.empty_like(before)
        _keep(before, self.columns, self.values, _renumbered(kept), starts, self.columns, self.values)
        self._resize(starts[-1])
        return Rows(starts, self.columns, self.values, int(kept.sum()))

    def _resize(self, size: int) -> None:
        for array in (self.columns, self.values):
            array.resize(size, refcheck=False)  # no view of either is out


def _renumbered(kept: np.ndarray) -> np.ndarray:
    return np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each run begins when they are laid end to end, and last their total."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def runs(firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(first, first + length)` for each pair, end to end."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])


def stacked(parts: Sequence[Rows]) -> Rows:
    """Join matrices one below the other."""
    return Rows(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
        max(part.width for part in parts),
    )


def side_by_side(parts: Sequence[Rows]) -> Rows:
    """Join matrices along their columns."""
    from scipy.sparse import csr_array, hstack

    matrices = [
        csr_array((part.values, part.columns, part.starts), (part.height, part.width)) for part in parts
    ]
    joined = hstack(matrices, format="csr")
    return Rows(
        joined.indptr.astype(np.int64), joined.indices.astype(np.uint32), joined.data, joined.shape[1]
    )


@kernel
def _keep(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    numbers: np.ndarray,
    out_starts: np.ndarray,
    out_columns: np.ndarray,
    out_values: np.ndarray,
) -> None:
    """The entries may be written over themselves."""
    size = out_starts[0] = np.uint64(0)
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            number = numbers[columns[at]]
            out_columns[size], out_values[size] = number, values[at]
            size += np.uint64(number >= 0)
        out_starts[row + 1] = size


@kernel
def dot(columns: np.ndarray, values: np.ndarray, start: int, end: int, weights: np.ndarray) -> object:
    """One row times one block of lanes. Four running sums hide the latency of each addition."""
    first = second = third = fourth = splat(0)
    one = np.uint64(1)
    at = np.uint64(start)
    for _ in range((end - start) >> 2):
        first += load(weights, columns[at]) * values[at]
        at += one
        second += load(weights, columns[at]) * values[at]
        at += one
        third += load(weights, columns[at]) * values[at]
        at += one
        fourth += load(weights, columns[at]) * values[at]
        at += one
    for rest in range(at, np.uint64(end)):
        first += load(weights, columns[rest]) * values[rest]
    return (first + second) + (third + fourth)


@kernel
def add_product(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, weights: np.ndarray, product: np.ndarray
) -> None:
    """Add rows x weights to `product`; both are laid out as `to_lanes` does."""
    for block in range(len(weights)):
        source, target = weights[block], product[block]
        for row in range(len(starts) - 1):
            store(target, row, load(target, row) + dot(columns, values, starts[row], starts[row + 1], source))
