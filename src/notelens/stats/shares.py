"""Prediction-powered estimates of a share, from a coded sample and a model's scores on everything.

    estimate = slope * mean(score, all units) + weighted mean(truth - slope * score, coded units)

The second term measures the model's bias and removes it, so a poor model costs width, never validity
(Angelopoulos, Duchi and Zrnic, "PPI++", 2023). A slope of 0 gives the coded sample's own estimate.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from notelens.stats.intervals import TAIL, Z_95, clopper_pearson, wilson
from notelens.stats.metrics import ratio, summing

# With fewer coded clusters than this on either side of a label, the model's errors can't be measured.
FEWEST_POSITIVES = 5
# One cluster that all but fixes a fit would otherwise have its residual inflated without limit.
MOST_LEVERAGE = 0.75
# Writers in both groups at which their correlation counts half: among a few, a high one is luck.
_SHARED_FOR_HALF = 10
# Clusters with a label at which a heavier one is half as much feared. It holds 94% under unequal chances.
_HOLDERS_FOR_HALF = 20
# A model that leaves this share of the variance unexplained may be wrong about the heaviest unit of all.
_POOR_MODEL = 0.5


@dataclass(frozen=True)
class Units:
    """Every document, person or sentence that a share is about."""

    truth: np.ndarray  # booleans, units x labels; only those of the sample are used
    # 1 / chance of selection in the random sample, and 0 outside it: one a unit, or units x labels
    weights: np.ndarray
    clusters: np.ndarray  # units that share a number, such as one writer's, are not independent
    scores: np.ndarray | None = None  # units x labels, from a model that never saw that unit's cluster

    @property
    def label_weights(self) -> np.ndarray:
        """The weights as units x labels."""
        return np.broadcast_to(self.weights.reshape(len(self.truth), -1), self.truth.shape)

    def take(self, chosen: np.ndarray) -> "Units":
        scores = None if self.scores is None else self.scores[chosen]
        return Units(self.truth[chosen], self.weights[chosen], self.clusters[chosen], scores)


@dataclass(frozen=True)
class Share:
    """One figure a label, with its 95% interval."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    slope: np.ndarray
    clusters: np.ndarray
    influence: np.ndarray  # clusters x labels: each one's part in the estimate's error


class Difference(NamedTuple):
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def estimate_share(units: Units, finite: bool = False) -> Share:
    """Each label's share of `units`. `finite` makes the interval about them alone, not a wider population.

    The variance is the sum of the clusters' squared influences, which is what resampling whole clusters
    converges to, without its noise.
    """
    coded = np.flatnonzero(units.label_weights.any(axis=1))
    stands_for = units.label_weights[coded]
    weights = ratio(stands_for, stands_for.sum(axis=0))
    truth, judged = units.truth[coded].astype(float), stands_for > 0
    clusters, member = np.unique(units.clusters, return_inverse=True)
    by_coded = summing(member[coded], len(clusters))
    unseen = np.clip(1 - ratio(1, stands_for), 0, 1) if finite else np.ones(weights.shape)
    scarcer = np.minimum(*(np.count_nonzero(by_coded @ (judged * y), axis=0) for y in (truth, 1 - truth)))

    estimate = (weights * truth).sum(axis=0)
    influence = by_coded @ (weights * np.sqrt(unseen) * (truth - estimate))
    slope, unexplained = np.zeros(len(estimate)), np.ones(len(estimate))
    if units.scores is not None and judged.sum(axis=0).min() < len(member):
        centred = units.scores - units.scores.mean(axis=0, dtype=float)
        drift = (weights * centred[coded]).sum(axis=0)
        guide = by_coded @ (weights * np.sqrt(unseen) * (centred[coded] - drift))
        spread = (guide**2).sum(axis=0)
        # The slope with the least variance, bounded so that fitted shares never span more than 0 to 1.
        slope = np.clip(ratio((influence * guide).sum(axis=0), spread), 0, ratio(1, np.ptp(centred, axis=0)))
        slope[scarcer < FEWEST_POSITIVES] = 0
        estimate = estimate - slope * drift
        unexplained = ratio(((influence - slope * guide) ** 2).sum(axis=0), (influence**2).sum(axis=0), 1)
        # A cluster that helped to fit the slope looks better fitted than a new one would.
        leverage = np.minimum(ratio(guide**2, spread), MOST_LEVERAGE) * (slope > 0)
        influence = (influence - slope * guide) / np.sqrt(1 - leverage)
        if not finite:
            influence += slope * (summing(member, len(clusters)) @ centred) / len(member)

    estimate = np.clip(estimate, 0, 1)
    rarer = by_coded @ (weights * np.where(estimate < 0.5, truth, 1 - truth))
    cluster_weights = by_coded @ weights
    # The worse the model, the likelier it is to be blind just where it made the chances lowest.
    usual = (weights**2).sum(axis=0)
    heavy = usual + np.minimum(unexplained / _POOR_MODEL, 1) ** 2 * (weights.max(axis=0, initial=0) - usual)
    typical = _typical_cluster(rarer, cluster_weights, heavy)
    size = _effective_size(estimate, (influence**2).sum(axis=0), typical, (weights * unseen).sum(axis=0))
    # Anything but a simple random sample estimates its variance from the clusters, as Student's t allows for.
    sampled = np.count_nonzero(cluster_weights, axis=0)
    is_simple = np.isclose(weights.max(axis=0, initial=0) * sampled, 1)
    size *= np.where(is_simple, 1, (Z_95 / stdtrit(np.maximum(sampled - 1, 1), TAIL)) ** 2)
    low, high = _interval(estimate, size, scarcer)
    return Share(estimate, low, high, slope, clusters, influence)


def _typical_cluster(rarer: np.ndarray, cluster_weights: np.ndarray, heavy: np.ndarray) -> np.ndarray:
    """How much of a label's rarer side one more cluster might hold, from the `rarer` that each one does.

    Before any is seen, it may fill a whole cluster; each cluster seen to hold some halves that doubt. It may also
    lie in a unit whose weight is `heavy`, since such units are seldom drawn; that doubt fades slowly.
    """
    holders = np.count_nonzero(rarer, axis=0)
    seen = ratio((rarer**2).sum(axis=0), rarer.sum(axis=0))
    whole = ((cluster_weights**2).sum(axis=0) - seen) * 0.5**holders
    heavier = (heavy - seen) * _HOLDERS_FOR_HALF / (_HOLDERS_FOR_HALF + holders)
    return seen + np.maximum(whole, heavier).clip(min=0)


def _effective_size(
    estimate: np.ndarray, variance: np.ndarray, typical: np.ndarray, unseen: np.ndarray
) -> np.ndarray:
    """How large a simple random sample would be as precise (Korn and Graubard, 1998).

    One imagined cluster of `typical` weight, in which the model was wholly wrong, joins the variance. It keeps
    a sample that happened to show few positives or few errors from claiming certainty, and it leaves the size
    of a simple random sample exactly as it is.
    """
    return ratio(estimate * (1 - estimate) + typical, variance + unseen * typical**2, np.inf)


def _interval(estimate: np.ndarray, size: np.ndarray, scarcer: np.ndarray) -> np.ndarray:
    """Wilson's interval; but Clopper and Pearson's for the few counts at which Wilson's covers too little."""
    known = np.isinf(size)
    size = np.where(known, 1, size)
    bounds = np.where(scarcer < FEWEST_POSITIVES, clopper_pearson(estimate, size), wilson(estimate, size))
    return np.where(known, estimate, bounds)


def difference(first: Share, second: Share) -> Difference:
    """First less second, with an interval adapted from Newcombe's to allow for writers who are in both.

    The two-sided p-value is the one that the interval's margin towards zero implies.
    """
    _, here, there = np.intersect1d(first.clusters, second.clusters, assume_unique=True, return_indices=True)
    scale = np.linalg.norm(first.influence, axis=0) * np.linalg.norm(second.influence, axis=0)
    correlation = ratio((first.influence[here] * second.influence[there]).sum(axis=0), scale)
    correlation = np.minimum(correlation, correlation * len(here) / (len(here) + _SHARED_FOR_HALF))

    def margin(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))

    gap = first.estimate - second.estimate
    below = margin(first.estimate - first.low, second.high - second.estimate)
    above = margin(first.high - first.estimate, second.estimate - second.low)
    errors = ratio(Z_95 * np.abs(gap), np.where(gap > 0, below, above), np.inf)
    return Difference(gap, gap - below, gap + above, np.where(gap == 0, 1, 2 * ndtr(-errors)))
