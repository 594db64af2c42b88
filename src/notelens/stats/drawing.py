"""Random draws with known chances, on arrays.

Each unit has a lasting random number u, from its id. A draw takes the units with the lowest u / size, where
size is 1, or the model's doubt in a focused draw: Ohlsson's sequential Poisson sampling (1998). A unit is then
in the sample when u is under the highest chance that any draw gave it. So a sample can be extended, by another
focus or after new documents arrive, and every chance is still known.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

from notelens.core.errors import NotelensError

# The part of a focused draw that is spread evenly. It finds what the model is blind to, and bounds the weights.
EVEN_PART = 0.2


def lasting_numbers(ids: Iterable[str], key: str) -> np.ndarray:
    """A number from 0 to 1 for each id, which depends on nothing but the id and the key."""
    digests = b"".join(hashlib.blake2b(f"{key}\0{each}".encode(), digest_size=8).digest() for each in ids)
    return np.frombuffer(digests, "<u8") / 2.0**64


def doubt(scores: np.ndarray) -> np.ndarray:
    """Each unit's size in a focused draw, from its scores (units x labels). The mean is 1.

    The variance is least when chances follow the standard deviation of the model's error, sqrt(p (1 - p))
    (Zrnic and Candès, "Active statistical inference", 2024). Several labels count equally.
    """
    variance = scores.astype(float) * (1 - scores)
    if not variance.any():
        raise NotelensError(
            "The scores are all 0 or 1, so they show no doubt to draw by. Name a model with -m."
        )
    spread = np.sqrt(variance[:, variance.any(axis=0)] @ (1 / variance.mean(axis=0)[variance.any(axis=0)]))
    return EVEN_PART + (1 - EVEN_PART) * spread / spread.mean()


def draw(
    numbers: np.ndarray, sizes: np.ndarray, earlier: np.ndarray, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """Which `wanted` units join one stratum's sample, and every unit's chance of being in it by now.

    `earlier` holds the chances of the units drawn before, and 0 for the rest.
    """
    priority, waiting = numbers / sizes, np.flatnonzero(earlier == 0)
    new = np.zeros(len(sizes), bool)
    new[waiting[np.argsort(priority[waiting], kind="stable")[:wanted]]] = True
    # A first draw of this many units would have stopped at the same place.
    within = (priority <= priority[new].max()) | (wanted == len(waiting))
    chance = _in_proportion(sizes, int(within.sum()))
    as_if_first = within[earlier > 0].all() and not np.ptp(sizes) and len(np.unique(earlier)) <= 2
    return new, chance if as_if_first else np.maximum(chance, earlier)


def _in_proportion(sizes: np.ndarray, total: int) -> np.ndarray:
    """Chances that follow `sizes` and sum to `total`, with none above 1."""
    certain = np.zeros(len(sizes), bool)
    while True:
        chance = np.where(certain, 1, sizes * (total - certain.sum()) / (sizes[~certain].sum() or 1))
        if chance.max() <= 1:
            return chance
        certain |= chance > 1


def allocate(size: int, available: np.ndarray, taken: np.ndarray, equal: bool, has_grown: bool) -> np.ndarray:
    """How many more from each stratum: up to two first, then one at a time to the furthest below its share."""
    if len(available) == 1:
        return np.array([size])
    # New documents may be in any stratum, and must have a chance.
    start = np.minimum(available, taken + 2 if has_grown else np.maximum(taken, 2))
    if (needed := (start - taken).sum()) > size:
        raise NotelensError(
            f"There are {np.count_nonzero(available):,} strata, and each needs two in the sample. "
            f"Raise -n to at least {needed:,}, or stratify by a column with fewer values."
        )
    stratum = np.repeat(np.arange(len(available)), available - start)
    turn = np.concatenate([np.arange(*bounds) for bounds in zip(start, available, strict=True)]) + 0.5
    first = np.argsort(turn if equal else turn / available[stratum], kind="stable")[: size - needed]
    return start - taken + np.bincount(stratum[first], minlength=len(available))
