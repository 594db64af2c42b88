"""A latent SVM with one on/off chain a label, trained by Pegasos on sixteen labels at a time.

A label's margin is ROW_SHARE x (the row's score) + REGION_SHARE x (the score of its best marking). A token adds
its features' score times its gain, less its price. The cost counts labels by set, so it splits by label: a row
with the label pays `omission` x loss(margin of its imputed marking), and any other pays loss(-best margin).
The loss is the squared hinge, continued as a line from a margin of -1.

Yu and Joachims, "Learning Structural SVMs with Latent Variables", ICML 2009.
"""

from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.chain import best_marking, trace_marking
from notelens.solvers.lanes import (
    LANES,
    aligned_zeros,
    any_above,
    from_lanes,
    load,
    splat,
    store,
    to_lanes,
    where_above,
)
from notelens.solvers.pegasos import descend
from notelens.solvers.sparse import Rows, dot

ROW_SHARE, REGION_SHARE = 0.5, 0.8  # saved models rely on these
# The loss's slope from a margin of -1 down, so that one wrong label can't throw the weights far.
_STEEPEST = 2
_BLANK_MARGIN = -3.0  # a row with no token has no marking
# Pegasos's first steps would erase the starting weights, so they count as this many passes already made.
_HEAD_START = 3


class Chains(NamedTuple):
    """Row i holds the tokens from `starts[i]` to `starts[i + 1]`."""

    rows: Rows
    tokens: Rows
    starts: np.ndarray
    gains: np.ndarray  # float32, for each token
    prices: np.ndarray
    kinds: np.ndarray  # of the gap before each token, and of one more
    costs: np.ndarray  # float32, for opening or closing a region at each kind of gap

    def arguments(self) -> tuple[np.ndarray, ...]:
        """What the kernels take, with room to work in."""
        longest = int(np.diff(self.starts).max(initial=0))
        return (
            *self.rows[:3],
            *self.tokens[:3],
            *self[2:],
            aligned_zeros(longest),
            aligned_zeros(3 * longest + 1),
        )


def best_margins(data: Chains, lanes: np.ndarray, labels: int) -> np.ndarray:
    """Float32 [rows, labels], for weights laid out by `to_lanes`."""
    return from_lanes([_decode(data, block, aligned_zeros(0)) for block in lanes], labels)


def best_marks(data: Chains, block: np.ndarray) -> np.ndarray:
    """[tokens, lanes]: 1 where the token is on in the label's best marking."""
    marks = aligned_zeros(data.tokens.height)
    _decode(data, block, marks)
    return marks


def train_round(
    data: Chains,
    positive: np.ndarray,
    start: np.ndarray,
    regularisation: float,
    omission: np.ndarray,
    passes: int,
    seed: int,
    given: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Impute each label's markings with the weights `start` [features, labels], and fit new weights to them.

    `given` [tokens, labels] is 1 or 0 where the marking is known, and -1 where it is to be imputed.
    `weights` [rows, labels] multiplies each pair's loss, and 0 leaves the pair out.
    """
    arguments, rows = data.arguments(), np.flatnonzero(np.diff(data.starts))
    steps = _HEAD_START * max(len(rows), 1)

    def solve(first: int, block: np.ndarray, factors: np.ndarray) -> np.ndarray:
        marks = best_marks(data, block)
        if given is not None:
            known = given[:, first : first + LANES]
            np.copyto(marks[:, : known.shape[1]], known, where=known >= 0)
        block *= regularisation * steps
        return descend(
            lambda order, done, sums: _sweep(*arguments, marks, factors, order, done, regularisation, sums),
            block, rows, regularisation, passes, seed, steps,
        )  # fmt: skip

    # What a pair's loss is multiplied by, with the sign of its class.
    factors = np.where(positive, omission.astype(np.float32), np.float32(-1)) * (
        1 if weights is None else weights
    )
    firsts = range(0, positive.shape[1], LANES)
    blocks = map(solve, firsts, to_lanes(start), to_lanes(factors))
    return from_lanes(blocks, positive.shape[1])


def _decode(data: Chains, block: np.ndarray, marks: np.ndarray) -> np.ndarray:
    margins = aligned_zeros(data.rows.height)
    _decode_rows(*data.arguments(), block, margins, marks)
    return margins


@kernel
def _score_tokens(
    token_starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    gains: np.ndarray,
    prices: np.ndarray,
    first: int,
    size: int,
    weights: np.ndarray,
    scale: float,
    scores: np.ndarray,
) -> None:
    for token in range(first, first + size):
        score = dot(columns, values, token_starts[token], token_starts[token + 1], weights)
        store(scores, token - first, score * (scale * gains[token]) - prices[token])


@kernel
def _decode_rows(
    row_starts: np.ndarray, row_columns: np.ndarray, row_values: np.ndarray,
    token_starts: np.ndarray, columns: np.ndarray, values: np.ndarray,
    starts: np.ndarray, gains: np.ndarray, prices: np.ndarray, kinds: np.ndarray, costs: np.ndarray,
    scores: np.ndarray, trail: np.ndarray,
    weights: np.ndarray, margins: np.ndarray, marks: np.ndarray,
) -> None:  # fmt: skip
    for row in range(len(margins)):
        first, size = starts[row], starts[row + 1] - starts[row]
        _score_tokens(token_starts, columns, values, gains, prices, first, size, weights, 1.0, scores)
        whole = dot(row_columns, row_values, row_starts[row], row_starts[row + 1], weights)
        best = best_marking(scores, size, kinds, first, costs, trail)
        store(margins, row, whole * ROW_SHARE + best * REGION_SHARE if size else splat(_BLANK_MARGIN))
        if len(marks):
            trace_marking(trail, size, marks, first)


@kernel
def _sweep(
    row_starts: np.ndarray, row_columns: np.ndarray, row_values: np.ndarray,
    token_starts: np.ndarray, columns: np.ndarray, values: np.ndarray,
    starts: np.ndarray, gains: np.ndarray, prices: np.ndarray, kinds: np.ndarray, costs: np.ndarray,
    scores: np.ndarray, trail: np.ndarray,
    marks: np.ndarray, factors: np.ndarray,
    order: np.ndarray, steps: int, regularisation: float, sums: np.ndarray,
) -> None:  # fmt: skip
    """With w = sums / (lambda t), each row adds  factor * clip(1 - y margin, 0, 2) * d margin / d w  to `sums`."""
    for place, row in enumerate(order):
        first, size = starts[row], starts[row + 1] - starts[row]
        scale, factor = 1 / (regularisation * (steps + place)), load(factors, row)
        sign = where_above(factor, 0, 1, -1)
        _score_tokens(token_starts, columns, values, gains, prices, first, size, sums, scale, scores)
        imputed = before = splat(0)
        for token in range(first, first + size):
            on = load(marks, token)
            imputed += on * load(scores, token - first) - (on - before) * (on - before) * costs[kinds[token]]
            before = on
        imputed = imputed - before * costs[kinds[first + size]]
        region = where_above(sign, 0, imputed, best_marking(scores, size, kinds, first, costs, trail))
        whole = dot(row_columns, row_values, row_starts[row], row_starts[row + 1], sums)
        short = 1 - sign * (whole * (scale * ROW_SHARE) + region * REGION_SHARE)
        step = where_above(short, _STEEPEST, _STEEPEST, where_above(short, 0, short, 0)) * factor
        if not any_above(step * step, 0):
            continue
        for at in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + 1])):
            store(sums, row_columns[at], load(sums, row_columns[at]) + step * (row_values[at] * ROW_SHARE))
        trace_marking(trail, size, scores, np.int64(0))
        for token in range(first, first + size):
            on = where_above(sign, 0, load(marks, token), load(scores, token - first))
            change = step * on * (gains[token] * REGION_SHARE)
            for at in range(np.uint64(token_starts[token]), np.uint64(token_starts[token + 1])):
                store(sums, columns[at], load(sums, columns[at]) + change * values[at])
