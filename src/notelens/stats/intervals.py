"""95% intervals for a share, and the correction of p-values for many tests."""

import numpy as np

from notelens.stats.metrics import ratio

TAIL = 0.025
Z_95 = 1.959963984540054


def wilson(share: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Wilson's [low, high] for a `share` of `size` independent tries. Its coverage averages 95%."""
    spread = Z_95 * np.sqrt(size * share * (1 - share) + Z_95**2 / 4)
    bounds = (size * share + Z_95**2 / 2 + np.array([-spread, spread])) / (size + Z_95**2)
    return np.array([np.clip(bounds[0], 0, share), np.clip(bounds[1], share, 1)])


def clopper_pearson(share: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Clopper and Pearson's [low, high], which covers at least 95% at any count, zero included."""
    from scipy.special import betaincinv  # slow to import, and training never needs it

    hits, misses = size * share, size * (1 - share)
    low = np.where(hits > 1e-9, betaincinv(hits, misses + 1, TAIL), 0)
    return np.array([low, np.where(misses > 1e-9, betaincinv(hits + 1, misses, 1 - TAIL), 1)])


def wilson_of_counts(hits: np.ndarray, tries: np.ndarray) -> np.ndarray:
    """`wilson` for `hits` out of `tries`; 0 to 1 where there were none."""
    return wilson(ratio(hits, tries), tries)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values. They hold however the tests depend on one another."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
