"""Linear support vector machines for all labels at once, by dual coordinate descent.

For each label, with y = +1 or -1, a cost C for each class and a weight u for each row, it minimises

    |w|^2 / 2 + sum over rows of u * C[y] * max(0, 1 - y w.x) ^ p

with p = 1 (hinge) or 2 (squared hinge), and no intercept. Sixteen labels share each pass over the rows.
It stops when the duality gap proves every label's objective to be within `tolerance` of its minimum.

Hsieh, Chang, Lin, Keerthi and Sundararajan, "A Dual Coordinate Descent Method for Large-scale Linear SVM",
ICML 2008.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from notelens.core.compute import in_threads, kernel
from notelens.core.progress import log
from notelens.solvers.lanes import (
    LANES,
    aligned_zeros,
    any_above,
    from_lanes,
    load,
    prefetch,
    splat,
    store,
    to_lanes,
    total,
    where_above,
)
from notelens.solvers.sparse import Rows, dot

MOST_PASSES = 2000  # text needs tens; a cost far too large for its rows could take for ever
_UNBOUNDED = 1e30  # the squared hinge's ceiling on alpha: finite, so that a weight of 0 makes it 0
_TINY = 1e-12  # keeps an empty row, or a label with no cost, from dividing by zero
# Stepping past each coordinate's minimum saves passes; any step below 2 converges. Cut short, it only adds noise.
_STEP = 1.25
_WORTH_FOLDING = 0.1  # a smaller share of the columns does not repay a copy of the rows
# Between full passes, the rows with most of the gap get up to two more, costing up to 0.6 of a full one.
_MOST_BUSY_PASSES, _BUSY_BUDGET = 2, 0.6
_SHORT_SUM = 256  # rows summed in float32 before the sum moves to float64: exact enough on millions of rows
# Shuffled rows defeat the processor's own prefetching: ask for the first 8 cache lines of the row after next.
_ROWS_AHEAD, _ENTRIES_AHEAD, _ENTRIES_A_LINE = 2, 128, 16


class _Limits(NamedTuple):
    """What bounds sixteen labels' dual variables. The first three are [(negative, positive), LANES]."""

    costs: np.ndarray
    ceilings: np.ndarray  # the most that alpha may be
    diagonals: np.ndarray  # what the squared hinge adds to the dual's diagonal: 1 / (2 cost)
    gap_scale: np.ndarray  # [1, LANES]: 1 / objective, so that the labels' gaps can be added

    @classmethod
    def of(cls, costs: np.ndarray, squared: bool) -> "_Limits":
        limits = cls(costs, aligned_zeros(2), aligned_zeros(2), aligned_zeros(1))
        limits.ceilings[:] = np.where(costs > 0, _UNBOUNDED, 0) if squared else costs
        np.divide(0.5, costs, where=(costs > 0) & squared, out=limits.diagonals)
        return limits


def fit_svm(
    rows: Rows,
    positive: np.ndarray,
    costs: np.ndarray,
    *,
    weights: np.ndarray | None = None,
    squared: bool = False,
    tolerance: float = 1e-3,
    seed: int = 0,
) -> np.ndarray:
    """Coefficients [columns, labels] for boolean targets [rows, labels] and costs [(negative, positive), labels].

    `weights` [rows, labels] multiplies each pair's cost, and 0 leaves the pair out.
    """
    path = svm_path(rows, positive, [costs], weights=weights, squared=squared, tolerance=tolerance, seed=seed)
    return next(path)


def svm_path(
    rows: Rows,
    positive: np.ndarray,
    path: Sequence[np.ndarray],
    *,
    weights: np.ndarray | None = None,
    squared: bool = False,
    tolerance: float = 1e-3,
    seed: int = 0,
    wanted: np.ndarray | None = None,
    rounds: int | None = None,
) -> Iterator[np.ndarray]:
    """As `fit_svm` for each costs of `path` in turn, starting each from the solution before.

    With `wanted`, a mask, it gives the coefficients of those columns only. With `rounds`, it stops after that
    many full passes at each costs even if short of the tolerance, so its time does not depend on the costs.
    """
    problem = _Folded(rows, np.ones(rows.width, bool) if wanted is None else wanted)
    signs = to_lanes(np.where(positive, np.int8(1), np.int8(-1)))
    factors = aligned_zeros(len(signs), 0) if weights is None else to_lanes(weights * (weights > _TINY))
    blocks = [_Block(problem, *each, squared, seed) for each in zip(signs, factors, strict=True)]
    for costs in path:
        jobs = zip(blocks, to_lanes(np.asarray(costs, np.float32)), strict=True)
        solved = list(in_threads(lambda job: job[0].solve(job[1], tolerance, rounds), jobs))
        yield from_lanes(solved, positive.shape[1])


class _Folded:
    """The rows without the columns that only one row uses. Those fold exactly into that row's diagonal."""

    def __init__(self, rows: Rows, wanted: np.ndarray) -> None:
        self.norms, self.private = np.zeros(rows.height, np.float32), np.zeros(rows.height, np.float32)
        owners, values = np.zeros(rows.width, np.int64), np.zeros(rows.width, np.float32)
        uses = np.zeros(rows.width, np.int32)
        _survey(*rows[:3], uses, self.norms, owners, values)
        is_folded = uses == 1
        if is_folded.sum() < _WORTH_FOLDING * rows.width:
            is_folded[:] = False
        np.add.at(self.private, owners[is_folded], values[is_folded] ** 2)
        is_kept = (uses > 1) if is_folded.any() else np.ones(rows.width, bool)
        self.rows = rows if is_kept.all() else rows.keep_columns(is_kept)
        self.is_whole = bool(is_kept.all() and wanted.all())
        # Each wanted column's place among the kept ones; the place past them holds zeros.
        self.places = np.where(is_kept, np.cumsum(is_kept) - 1, self.rows.width)[wanted]
        self.folded = np.flatnonzero(is_folded[wanted])
        self.owners, self.values = owners[wanted & is_folded], values[wanted & is_folded, None]


class _Block:
    """The dual variables and weights of sixteen labels."""

    def __init__(
        self, problem: _Folded, signs: np.ndarray, factors: np.ndarray, squared: bool, seed: int
    ) -> None:
        self.problem, self.signs, self.factors, self.squared = problem, signs, factors, squared
        self.alphas = aligned_zeros(len(signs))
        self.weights = aligned_zeros(problem.rows.width + 1)
        self.random = np.random.default_rng(seed)

    def solve(self, costs: np.ndarray, tolerance: float, rounds: int | None) -> np.ndarray:
        problem = self.problem
        limits = _Limits.of(costs, self.squared)
        everything = np.arange(len(self.signs))
        row_gaps = np.zeros(len(self.signs), np.float32)

        def sweep(order: np.ndarray, step: float) -> np.ndarray:
            totals = np.zeros((2, LANES))
            _sweep(*problem.rows[:3], problem.norms, problem.private, self.signs, self.factors, *limits,
                   self.squared, order, step, self.alphas, self.weights, totals, row_gaps)  # fmt: skip
            return totals

        def is_solved(gap: np.ndarray, objective: np.ndarray) -> bool:
            return bool(np.all(gap <= tolerance * (objective - gap)))

        step = 1.0 if rounds else _STEP
        for _ in range(rounds or MOST_PASSES):
            gap, objective = sweep(self.random.permutation(everything), step)
            # A pass that moves only estimates the gap, so confirm with one that stands still.
            if is_solved(gap, objective) and is_solved(*sweep(everything, 0.0)):
                break
            # A few rows hold most of the gap: go over those again before the next full pass.
            busy = np.flatnonzero(row_gaps > row_gaps.mean() / 2)
            for _ in range(min(_MOST_BUSY_PASSES, round(_BUSY_BUDGET * len(everything) / (len(busy) + 1)))):
                sweep(self.random.permutation(busy), step)
            limits.gap_scale[:] = 1 / (np.abs(objective) + _TINY)
        else:
            if not rounds:
                log.warning(
                    "The solver stopped short of its tolerance. A smaller cost would converge sooner."
                )
        if problem.is_whole:
            return self.weights[:-1]
        weights = self.weights.take(problem.places, axis=0)
        owners = problem.owners
        weights[problem.folded] = (
            self.alphas.take(owners, axis=0) * self.signs.take(owners, axis=0) * problem.values
        )
        return weights


@kernel
def _survey(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    uses: np.ndarray,
    norms: np.ndarray,
    owners: np.ndarray,
    own_values: np.ndarray,
) -> None:
    for row in range(len(norms)):
        norm = np.float32(0)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = columns[at]
            uses[column] += 1
            owners[column], own_values[column] = row, values[at]
            norm += values[at] * values[at]
        norms[row] = norm


@kernel
def _sweep(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    norms: np.ndarray,
    private: np.ndarray,
    signs: np.ndarray,
    factors: np.ndarray,
    costs: np.ndarray,
    ceilings: np.ndarray,
    diagonals: np.ndarray,
    gap_scale: np.ndarray,
    squared: bool,
    order: np.ndarray,
    step: float,
    alphas: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    row_gaps: np.ndarray,
) -> None:
    """Visit the rows in `order`, and add each label's duality gap and objective to `totals`.

    Each visit is  alpha <- clip(alpha - step * (y w.x - 1 + diagonal * alpha) / (|x|^2 + diagonal), 0, ceiling).
    `factors` holds each pair's weight, or no rows where all are 1.
    """
    sums = np.zeros((2, LANES), np.float32)
    for first in range(0, len(order), _SHORT_SUM):
        gap = primal = splat(0)
        for place in range(first, min(first + _SHORT_SUM, len(order))):
            row = order[place]
            ahead = order[min(place + _ROWS_AHEAD, len(order) - 1)]
            for at in range(
                starts[ahead], min(starts[ahead + 1], starts[ahead] + _ENTRIES_AHEAD), _ENTRIES_A_LINE
            ):
                prefetch(columns, at)
                prefetch(values, at)
            sign, alpha = load(signs, row), load(alphas, row)
            cost = where_above(sign, 0, load(costs, 1), load(costs, 0))
            ceiling = where_above(sign, 0, load(ceilings, 1), load(ceilings, 0))
            diagonal = where_above(sign, 0, load(diagonals, 1), load(diagonals, 0))
            if len(factors):
                factor = load(factors, row)
                cost, ceiling = cost * factor, ceiling * factor
                diagonal = where_above(factor, 0, diagonal / factor, 0)
            margin = sign * dot(columns, values, starts[row], starts[row + 1], weights) + alpha * private[row]
            loss = where_above(1, margin, 1 - margin, 0)
            loss = cost * (loss * loss if squared else loss)
            row_gap = loss + alpha * (margin - 1 + diagonal * alpha * 0.5)
            row_gaps[row] = total(row_gap * load(gap_scale, 0))
            gap += row_gap
            primal += loss + alpha * margin * 0.5
            moved = alpha - (margin - 1 + diagonal * alpha) * step / (diagonal + (norms[row] + _TINY))
            moved = where_above(moved, ceiling, ceiling, where_above(moved, 0, moved, 0))
            change = (moved - alpha) * sign
            if any_above(change * change, 0):
                store(alphas, row, moved)
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    store(weights, columns[entry], load(weights, columns[entry]) + change * values[entry])
        store(sums, 0, gap)
        store(sums, 1, primal)
        for lane in range(LANES):
            totals[0, lane] += sums[0, lane]
            totals[1, lane] += sums[1, lane]
