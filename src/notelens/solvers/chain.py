"""One on/off chain for each label, sixteen labels at a time.

A marking's score is the sum of the scores of the tokens that are on, less the cost of each gap at which a
region opens or closes. The search is over the markings with at least one token on, in time linear in the
number of tokens. The chains are independent, so one clause can carry several labels.
"""

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.lanes import load, splat, store, where_above

IMPOSSIBLE = -1e30  # finite, so that sums of it stay ordered
# What the trail records at each token.
_STAYED_ON, _REOPENED, _JUST_CLOSED = range(3)


@kernel
def best_marking(
    scores: np.ndarray, size: int, kinds: np.ndarray, first: int, costs: np.ndarray, trail: np.ndarray
) -> object:
    """The best score for `scores[:size]`, where the gap before token t costs `costs[kinds[first + t]]`.

    `trail` needs 3 * size + 1 rows, and is filled for `trace_marking`. Ties go to the shorter regions.

        on[t] = score[t] + max(on[t - 1], max(closed[t - 1], 0) - cost[t])
        closed[t] = max(closed[t - 1], on[t - 1] - cost[t])
    """
    on = closed = splat(IMPOSSIBLE)
    for token in range(size):
        cost = costs[kinds[first + token]]
        opening, closing = where_above(closed, 0, closed, 0) - cost, on - cost
        store(trail, 3 * token + _STAYED_ON, where_above(on, opening, 1, 0))
        store(trail, 3 * token + _REOPENED, where_above(closed, 0, 1, 0))
        store(trail, 3 * token + _JUST_CLOSED, where_above(closing, closed, 1, 0))
        on = where_above(on, opening, on, opening) + load(scores, token)
        closed = where_above(closing, closed, closing, closed)
    on = on - costs[kinds[first + size]]
    store(trail, 3 * size, where_above(on, closed, 1, 0))
    return where_above(on, closed, on, closed)


@kernel
def trace_marking(trail: np.ndarray, size: int, marks: np.ndarray, first: int) -> None:
    """Write 1 for on and 0 for off into `marks[first : first + size]`."""
    on = load(trail, 3 * size)
    closed = 1 - on
    for token in range(size - 1, -1, -1):
        store(marks, first + token, on)
        stayed, reopened = load(trail, 3 * token + _STAYED_ON), load(trail, 3 * token + _REOPENED)
        just_closed = load(trail, 3 * token + _JUST_CLOSED)
        on, closed = (
            on * stayed + closed * just_closed,
            on * (1 - stayed) * reopened + closed * (1 - just_closed),
        )
