"""A structured SVM for the tagger, by Pegasos. It minimises

    lambda |w|^2 / 2 + mean over rows of max over h of [cost(h_i, h) + w.f(x_i, h)] - w.f(x_i, h_i)

Step t has the size 1 / (lambda t), so w is the plain sum of the updates over lambda t, and updates are sparse.

Shalev-Shwartz, Singer and Srebro, "Pegasos: Primal Estimated sub-GrAdient SOlver for SVM", ICML 2007.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.decode import augmented, constrained
from notelens.solvers.sparse import Rows

_SAMPLES_A_PASS = 6  # of w for its mean: each costs a sweep over every weight
_FORBIDDEN = -1e18  # for a segment's opening; finite, so that sums of it stay ordered


class Sequences(NamedTuple):
    """Sequence i holds the tokens from `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    tokens: Rows  # each token's features
    wholes: Rows  # each sequence's own features; the tagger adds them once a segment


class Costs(NamedTuple):
    """What a missed and a spurious label cost; `by_set` refunds an omission once a label, not once a segment."""

    omission: float
    commission: float
    by_set: bool


def impute(data: Sequences, gold: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For these rows, the best tags that use exactly their labels. `weights` is [features, tags], O first."""
    tags = np.zeros(data.tokens.height, np.int64)
    scores = data.tokens.times(weights)
    openings = data.wholes.times(weights)
    _impute(scores, data.starts, openings.astype(np.float64), *_gold_tags(gold), rows, tags)
    return tags


def fit_tagger(
    data: Sequences,
    gold: np.ndarray,
    rows: np.ndarray,
    tags: np.ndarray,
    regularisation: float,
    costs: Costs,
    passes: int,
    seed: int,
    judged: np.ndarray | None = None,
) -> np.ndarray:
    """Weights [features, tags] that prefer `tags` on these rows.

    A label that is False in a row of `judged` [rows, labels] is no rival there, so it learns nothing from the row.
    """
    gold_tags = _gold_tags(gold)
    judged = np.ascontiguousarray(np.ones(gold.shape, bool) if judged is None else judged)

    def sweep(order: np.ndarray, steps: int, sums: np.ndarray) -> None:
        _sweep(data.starts, *data.tokens[:3], *data.wholes[:3], *gold_tags, judged, tags, order, steps,
               regularisation, *costs, sums)  # fmt: skip

    sums = np.zeros((data.tokens.width, gold.shape[1] + 1), np.float32)
    return descend(sweep, sums, rows, regularisation, passes, seed, len(rows))


def descend(
    sweep: Callable[[np.ndarray, int, np.ndarray], None],
    sums: np.ndarray,
    rows: np.ndarray,
    regularisation: float,
    passes: int,
    seed: int,
    steps: int,
) -> np.ndarray:
    """Call `sweep(rows, steps so far, sums)` over shuffled rows, and return the mean w of the later half.

    `steps` count as already made, which keeps the first ones small. The last w alone would carry the noise of its
    last few steps, above all in the features of every row.
    """
    random, mean, taken = np.random.default_rng(seed), np.zeros_like(sums), 0
    for done in range(passes):
        for order in np.array_split(random.permutation(rows), _SAMPLES_A_PASS):
            sweep(order, steps, sums)
            steps += len(order)
            if done >= passes // 2:
                mean += sums * np.float32(1 / (regularisation * max(steps, 1)))
                taken += 1
    return mean / np.float32(taken)


def _gold_tags(gold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, labels = np.nonzero(gold)
    return np.searchsorted(rows, np.arange(len(gold) + 1)), labels + 1


@kernel
def _impute(
    scores: np.ndarray,
    starts: np.ndarray,
    openings: np.ndarray,
    gold_starts: np.ndarray,
    gold: np.ndarray,
    rows: np.ndarray,
    tags: np.ndarray,
) -> None:
    for row in rows:
        first, last = starts[row], starts[row + 1]
        constrained(
            scores[first:last], openings[row], gold[gold_starts[row] : gold_starts[row + 1]], tags[first:last]
        )


@kernel
def _sweep(
    starts: np.ndarray,
    token_starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    whole_starts: np.ndarray,
    whole_columns: np.ndarray,
    whole_values: np.ndarray,
    gold_starts: np.ndarray,
    gold: np.ndarray,
    judged: np.ndarray,
    tags: np.ndarray,
    order: np.ndarray,
    steps: int,
    regularisation: float,
    omission: float,
    commission: float,
    by_set: bool,
    sums: np.ndarray,
) -> None:
    """With w = sums / (lambda t), each row adds f(x, its tags) - f(x, the best rival with its cost) to `sums`."""
    width = sums.shape[1]
    for place, row in enumerate(order):
        first, size = starts[row], starts[row + 1] - starts[row]
        scale = np.float32(1 / (regularisation * (steps + place)))
        scores = np.zeros((size, width), np.float32)
        openings = np.zeros(width)
        rival = np.empty(size, np.int64)
        for token in range(size):
            for at in range(token_starts[first + token], token_starts[first + token + 1]):
                column, value = columns[at], values[at] * scale
                for tag in range(width):
                    scores[token, tag] += sums[column, tag] * value
        for at in range(whole_starts[row], whole_starts[row + 1]):
            for tag in range(width):
                openings[tag] += sums[whole_columns[at], tag] * whole_values[at] * scale
        for tag in range(1, width):
            if not judged[row, tag - 1]:
                openings[tag] = _FORBIDDEN
        augmented(
            scores,
            openings,
            gold[gold_starts[row] : gold_starts[row + 1]],
            omission,
            commission,
            by_set,
            rival,
        )
        for token in range(size):
            wanted, found = tags[first + token], rival[token]
            if wanted != found:
                for at in range(token_starts[first + token], token_starts[first + token + 1]):
                    sums[columns[at], wanted] += values[at]
                    sums[columns[at], found] -= values[at]
            opens_wanted = token == 0 or wanted != tags[first + token - 1]
            opens_found = token == 0 or found != rival[token - 1]
            for at in range(whole_starts[row], whole_starts[row + 1]):
                sums[whole_columns[at], wanted] += whole_values[at] * opens_wanted
                sums[whole_columns[at], found] -= whole_values[at] * opens_found
