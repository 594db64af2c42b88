"""Hide what 1 to 9 writers said, and every further cell from which it could be worked out.

An output's cells are sums of atoms: the crosses of all its groupings. What a reader can know of an atom is
then a linear programme over the cells that are shown, and cells are hidden until that leaves enough doubt.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import linprog

from notelens.stats.metrics import ratio, summing

SMALLEST_SHOWN = 10
POOLED = "(smaller groups)"
# A reader who knows which cells hold 1 to 9 must still be unable to tell a count from one this far away.
LEAST_DOUBT = 2
_SLACK = 1e-6


def is_small(counts: ArrayLike) -> np.ndarray:
    """Whether each count is from 1 to 9."""
    return np.greater(counts, 0) & np.less(counts, SMALLEST_SHOWN)


def writers_with(flags: np.ndarray, writers: np.ndarray) -> np.ndarray:
    """For each column of `flags` (rows x columns), how many distinct `writers` have a row with it."""
    names, member = np.unique(writers, return_inverse=True)
    return np.count_nonzero(summing(member, len(names)) @ flags, axis=0)


@dataclass(frozen=True)
class Side:
    """The units on one side of a label, with it or without it, in each atom."""

    counts: np.ndarray
    writers: np.ndarray
    # Writers, but one who is in several small atoms is shared among them, so that no sum overstates.
    shares: np.ndarray

    def column(self, label: int) -> "Side":
        return Side(self.counts[:, label], self.writers[:, label], self.shares[:, label])


def side_of(flags: np.ndarray, writers: np.ndarray, atoms: np.ndarray, size: int) -> Side:
    """Tally `flags` (units x labels) into `size` atoms; `writers` and `atoms` give each unit's."""
    pairs, pair = np.unique(writers * size + atoms, return_inverse=True)
    writer, atom = np.divmod(pairs, size)
    counts = summing(pair, len(pairs)) @ flags
    by_atom, by_writer = summing(atom, size), summing(writer, writers.max() + 1)
    distinct = by_atom @ (counts > 0)
    in_small = (counts > 0) & is_small(distinct)[atom]
    shares = np.where(in_small, ratio(1, (by_writer @ in_small)[writer]), counts > 0)
    return Side(by_atom @ counts, distinct, by_atom @ shares)


def protect(cells: np.ndarray, sides: Sequence[Side], hidden: np.ndarray) -> np.ndarray:
    """Which cells to hide for one label, given those `hidden` already, which include all the small ones.

    `cells` is booleans, cells x atoms, and the first is the whole study. Afterwards every atom with few
    writers could have 10 for all that the shown cells say, so no sum of such atoms can be found either. The
    smallest cell that stands in the way goes first, and the whole study's last. Zeros stay shown.
    """
    hidden = hidden.copy()
    while True:
        for side in sides:
            if len(telling := _telling_cells(cells, side, hidden)):
                sizes = np.where(telling == 0, np.inf, cells[telling] @ side.counts)
                hidden[telling[sizes.argmin()]] = True
                break
        else:
            return hidden


def _telling_cells(cells: np.ndarray, side: Side, hidden: np.ndarray) -> np.ndarray:
    """Shown cells that together pin down a small count on this side; none if it is safe."""
    shown, small = np.flatnonzero(~hidden), is_small(side.writers)
    known, no_limits = cells[shown].astype(float), (np.zeros((0, len(small))), np.zeros(0))
    atoms = sparse.eye_array(len(small), format="csr")[np.flatnonzero(small)]
    binding = _obstacles(known, side.shares, atoms, np.full(small.sum(), SMALLEST_SHOWN), *no_limits)
    if not binding.any():
        # Zeros are shown, so ten hidden cells that sum to 10 are ten ones. Nines can be found likewise.
        few = cells[hidden & is_small(cells @ side.counts)].astype(float)
        counts, largest = few @ side.counts, SMALLEST_SHOWN - 1
        low, high = counts < 1 + LEAST_DOUBT, counts > largest - LEAST_DOUBT
        goals = np.r_[np.full(low.sum(), 1 + LEAST_DOUBT), np.full(high.sum(), LEAST_DOUBT - largest)]
        limits = np.r_[few, -few], np.repeat([largest, -1], len(few))
        binding = _obstacles(
            known, side.counts, sparse.csr_array(np.r_[few[low], -few[high]]), goals, *limits
        )
    return shown[binding]


def _obstacles(
    known: np.ndarray,
    truth: np.ndarray,
    targets: sparse.csr_array,
    goals: np.ndarray,
    limited: np.ndarray,
    limits: np.ndarray,
) -> np.ndarray:
    """Which `known` sums keep some target from its goal, over all x >= 0 with `limited @ x <= limits`.

    One programme tries all the waiting targets at once, and usually clears most. Where it clears none, the
    first is tried alone, and if that fails its dual values name the sums in the way.
    """
    waiting, alone = np.arange(len(goals)), False
    while len(waiting):
        tried = waiting[:1] if alone else waiting
        reached = sparse.eye_array(len(tried))
        found = linprog(
            np.r_[np.zeros(len(truth)), -np.ones(len(tried))],
            sparse.block_array([[-targets[tried], reached], [sparse.csr_array(limited), None]]),
            np.r_[np.zeros(len(tried)), limits],
            np.c_[known, np.zeros((len(known), len(tried)))],
            known @ truth,
            [(0, None)] * len(truth) + [(None, goal) for goal in goals[tried]],
        )
        cleared = targets[waiting] @ found.x[: len(truth)] > goals[waiting] - _SLACK
        if len(tried) == 1 and not cleared[0]:
            binding = (np.abs(found.eqlin.marginals) > _SLACK) & (known @ truth > 0)
            if binding.any():
                return binding
            cleared[0] = True  # nothing that is shown says so
        waiting, alone = waiting[~cleared], not cleared.any()
    return np.zeros(len(known), bool)


def small_groups(sizes: np.ndarray, together: Callable[[np.ndarray], ArrayLike]) -> np.ndarray:
    """Which groups (rows) to pool, so that no size in any column is small. Their names go with them.

    `together` gives the sizes of the pool that a boolean choice of groups makes.
    """
    pooled = np.count_nonzero(is_small(sizes), axis=1) > 0
    while not pooled.all() and (exposed := np.flatnonzero(is_small(together(pooled)))).size:
        column = sizes[:, exposed[0]]
        pooled[np.where(pooled, np.inf, np.where(column > 0, column, sizes.sum() + 1)).argmin()] = True
    return pooled
