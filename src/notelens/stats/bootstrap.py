"""Intervals and paired tests that resample whole documents or people."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from notelens.stats.intervals import wilson_of_counts
from notelens.stats.metrics import Counts, count, ratio, sum_by_group

RESAMPLES = 2000
# Random bundles of independent groups are independent too, so resampling bundles bounds the work.
MOST_BUNDLES = 4000


class Comparison(NamedTuple):
    """The second system's F1 less the first's, its 95% interval, and a two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def resample_sums(tables: Sequence[np.ndarray], seed: int) -> list[np.ndarray]:
    """Column sums of each table (groups x columns) under the same resamples: resamples x columns."""
    random = np.random.default_rng(seed)
    table = np.hstack(tables)
    # Bundles of unequal size would add variance, so the few groups left over join every resample once.
    size = -(-len(table) // MOST_BUNDLES)
    spare, bundled = np.split(table[random.permutation(len(table))], [len(table) % size])
    bundles = bundled.reshape(len(table) // size, size, table.shape[1]).sum(axis=1, dtype=float)
    sums = np.vstack([times @ bundles for times in _times_drawn(len(bundles), random)]) + spare.sum(axis=0)
    return np.hsplit(sums, np.cumsum([each.shape[1] for each in tables])[:-1])


def _times_drawn(size: int, random: np.random.Generator, batch: int = 200) -> Iterator[np.ndarray]:
    for _ in range(RESAMPLES // batch):
        drawn = random.integers(size, size=(batch, size)) + size * np.arange(batch)[:, None]
        yield np.bincount(drawn.ravel(), minlength=batch * size).reshape(batch, size).astype(float)


def resample_counts(
    gold: np.ndarray, systems: Sequence[np.ndarray], groups: np.ndarray, seed: int
) -> list[Counts]:
    """Each system's counts under the same resamples of `groups`: resamples x labels."""
    names, member = np.unique(groups, return_inverse=True)
    flags = [gold, *(each for predicted in systems for each in (gold & predicted, predicted))]
    golds, *sums = resample_sums([sum_by_group(each, member, len(names)) for each in flags], seed)
    return [Counts(right, guessed, golds) for right, guessed in zip(sums[::2], sums[1::2], strict=True)]


def percentiles(resampled: np.ndarray) -> np.ndarray:
    """The central 95% along the first axis, ignoring resamples in which the figure is undefined."""
    if not resampled.size:
        return np.zeros((2, 0))
    never_defined = np.isnan(resampled).all(axis=0)
    bounds = np.nanquantile(np.where(never_defined, 0, resampled), [0.025, 0.975], axis=0)
    return np.where(never_defined, np.nan, bounds)


def score_intervals(counts: Counts, resampled: Counts) -> np.ndarray:
    """95% bounds, as [precision, recall, F1] x [low, high] x labels.

    Resampling sees no uncertainty in 0 of 3 or 3 of 3, so no interval is left narrower than Wilson's.
    """
    right, guessed, gold = counts
    floors = (
        wilson_of_counts(right, guessed),
        wilson_of_counts(right, gold),
        f1_floor(right, guessed + gold),
    )
    right, guessed, gold = resampled
    shares = ((right, guessed), (right, gold), (2 * right, guessed + gold))
    bounds = [percentiles(ratio(top, bottom, np.nan)) for top, bottom in shares]
    return np.array(
        [
            (np.fmin(one[0], other[0]), np.fmax(one[1], other[1]))
            for one, other in zip(floors, bounds, strict=True)
        ]
    )


def f1_floor(shared: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Wilson's interval for 2 * shared / total, through the share of all marks that both sides made."""
    overlap = wilson_of_counts(shared, total - shared)
    return 2 * overlap / (1 + overlap)


def paired_bootstrap(
    gold: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    groups: np.ndarray,
    seed: int = 0,
    average: str = "micro",
) -> Comparison:
    """Compare two systems' micro- or macro-F1 on the same rows."""

    def gain(before: Counts, after: Counts) -> np.ndarray:
        return getattr(after, average)().f1 - getattr(before, average)().f1

    observed = float(gain(count(gold, first), count(gold, second)))
    if len(np.unique(groups)) < 2:
        return Comparison(observed, -1.0, 1.0, 1.0)
    gains = gain(*resample_counts(gold, [first, second], groups, seed))
    tail = min(int((gains <= 0).sum()), int((gains >= 0).sum()))
    low, high = percentiles(gains).tolist()
    return Comparison(observed, low, high, min(1.0, 2 * (tail + 1) / (RESAMPLES + 1)))
