"""Linear support vector machines for all labels at once, by dual coordinate descent.

For each label, with y = +1 or -1 and a cost C for each class, it minimises

    |w|^2 / 2 + sum over rows of C[y] * max(0, 1 - y w.x) ^ p

with p = 1 (hinge) or 2 (squared hinge), and no intercept. Sixteen labels share each pass over the rows.
It stops when the duality gap proves every label's objective to be within `tolerance` of its minimum.

Hsieh, Chang, Lin, Keerthi and Sundararajan, "A Dual Coordinate Descent Method for Large-scale Linear SVM",
ICML 2008.
"""

from collections.abc import Iterator, Sequence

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

MOST_PASSES = 2000
_UNBOUNDED = 1e30
# Stepping past each coordinate's minimum saves passes; any step below 2 converges.
_STEP = 1.25
_WORTH_FOLDING = 0.1  # a smaller share of the columns does not repay a copy of the rows


def fit_svm(
    rows: Rows,
    positive: np.ndarray,
    costs: np.ndarray,
    *,
    squared: bool = False,
    tolerance: float = 1e-3,
    seed: int = 0,
) -> np.ndarray:
    """Weights [columns, labels] for boolean targets [rows, labels] and costs [(negative, positive), labels]."""
    return next(svm_path(rows, positive, [costs], squared=squared, tolerance=tolerance, seed=seed))


def svm_path(
    rows: Rows,
    positive: np.ndarray,
    path: Sequence[np.ndarray],
    *,
    squared: bool = False,
    tolerance: float = 1e-3,
    seed: int = 0,
    wanted: np.ndarray | None = None,
) -> Iterator[np.ndarray]:
    """As `fit_svm` for each costs of `path` in turn, starting each from the solution before.

    With `wanted`, a mask, it gives the weights of those columns only.
    """
    design = _Design(rows, np.ones(rows.width, bool) if wanted is None else wanted)
    blocks = [
        _Block(design, signs, squared, seed) for signs in to_lanes(np.where(positive, 1, -1).astype(np.int8))
    ]
    for costs in path:
        jobs = zip(blocks, to_lanes(np.asarray(costs, np.float32)), strict=True)
        solved = list(in_threads(lambda job: job[0].solve(job[1], tolerance), jobs))
        yield from_lanes(solved, positive.shape[1])


class _Design:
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
        # Each wanted column's place among the kept ones; the place past them holds zeros.
        self.places = np.where(is_kept, np.cumsum(is_kept) - 1, self.rows.width)[wanted]
        self.folded = np.flatnonzero(is_folded[wanted])
        self.owners, self.values = owners[wanted & is_folded], values[wanted & is_folded, None]


class _Block:
    """The dual variables and weights of sixteen labels."""

    def __init__(self, design: _Design, signs: np.ndarray, squared: bool, seed: int) -> None:
        self.design, self.signs, self.squared = design, signs, squared
        self.alphas = aligned_zeros(len(signs))
        self.weights = aligned_zeros(design.rows.width + 1)
        self.random = np.random.default_rng(seed)

    def solve(self, costs: np.ndarray, tolerance: float) -> np.ndarray:
        design = self.design
        # By class: the costs, the ceilings on alpha and the dual's diagonal. Last, 1 / each objective.
        limits = aligned_zeros(7)
        limits[:2] = costs
        limits[2:4] = np.where(costs > 0, _UNBOUNDED, 0) if self.squared else costs
        limits[4:6] = np.divide(0.5, costs, where=costs > 0, out=np.zeros_like(costs)) if self.squared else 0
        everything = np.arange(len(self.signs))
        row_gaps = np.zeros(len(self.signs), np.float32)

        def sweep(order: np.ndarray, step: float) -> np.ndarray:
            totals = np.zeros((2, LANES))
            _sweep(*design.rows[:3], design.norms, design.private, self.signs, limits, self.squared, order, step,
                   self.alphas, self.weights, totals, row_gaps)  # fmt: skip
            return totals

        def is_solved(gap: np.ndarray, objective: np.ndarray) -> bool:
            return bool(np.all(gap <= tolerance * (objective - gap)))

        for _ in range(MOST_PASSES):
            gap, objective = sweep(self.random.permutation(everything), _STEP)
            # A pass that moves only estimates the gap, so confirm with one that stands still.
            if is_solved(gap, objective) and is_solved(*sweep(everything, 0.0)):
                break
            # A few rows hold most of the gap: go over those again before the next full pass.
            busy = np.flatnonzero(row_gaps > row_gaps.mean() / 2)
            for _ in range(min(2, round(0.6 * len(everything) / (len(busy) + 1)))):
                sweep(self.random.permutation(busy), _STEP)
            limits[6] = 1 / (np.abs(objective) + 1e-12)
        else:
            log.warning("The solver stopped short of its tolerance. A smaller cost would converge sooner.")
        weights = self.weights.take(design.places, axis=0)
        weights[design.folded] = (self.alphas * self.signs).take(design.owners, axis=0) * design.values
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
    limits: np.ndarray,
    squared: bool,
    order: np.ndarray,
    step: float,
    alphas: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    row_gaps: np.ndarray,
) -> None:
    """Visit the rows in `order`, and add each label's duality gap and objective to `totals`."""
    sums = np.zeros((2, LANES), np.float32)
    for first in range(0, len(order), 256):
        gap = primal = splat(0)
        for place in range(first, min(first + 256, len(order))):
            row = order[place]
            ahead = order[min(place + 2, len(order) - 1)]
            for at in range(starts[ahead], min(starts[ahead + 1], starts[ahead] + 128), 16):
                prefetch(columns, at)
                prefetch(values, at)
            sign, alpha = load(signs, row), load(alphas, row)
            cost = where_above(sign, 0, load(limits, 1), load(limits, 0))
            ceiling = where_above(sign, 0, load(limits, 3), load(limits, 2))
            diagonal = where_above(sign, 0, load(limits, 5), load(limits, 4))
            margin = sign * dot(columns, values, starts[row], starts[row + 1], weights) + alpha * private[row]
            loss = where_above(1, margin, 1 - margin, 0)
            loss = cost * (loss * loss if squared else loss)
            row_gap = loss + alpha * (margin - 1 + diagonal * alpha * 0.5)
            row_gaps[row] = total(row_gap * load(limits, 6))
            gap += row_gap
            primal += loss + alpha * margin * 0.5
            moved = alpha - (margin - 1 + diagonal * alpha) * step / (diagonal + (norms[row] + 1e-12))
            moved = where_above(moved, ceiling, ceiling, where_above(moved, 0, moved, 0))
            change = (moved - alpha) * sign
            if any_above(change * change, 0):
                store(alphas, row, moved)
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    store(weights, columns[entry], load(weights, columns[entry]) + change * values[entry])
        # Short float32 sums, gathered in float64, keep the gap exact enough on millions of rows.
        store(sums, 0, gap)
        store(sums, 1, primal)
        for lane in range(LANES):
            totals[0, lane] += sums[0, lane]
            totals[1, lane] += sums[1, lane]
