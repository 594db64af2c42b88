"""How much more coding a wanted width of interval takes."""

import numpy as np

from notelens.stats.intervals import Z_95

# A forecast is no finer than this, and a finer one could give a hidden count away.
STEP = 10


def units_needed(
    sampling: np.ndarray, lasting: np.ndarray, coded: np.ndarray, total: float, width: float
) -> np.ndarray:
    """How many more units to code, rounded up to tens, for an interval `width` wide; NaN if all won't do.

        width² at n coded = lasting² + sampling² * (1 / n - 1 / total) / (1 / coded - 1 / total)

    `sampling` is today's width about this input alone. `lasting` is what coding it all would leave, since the
    input is itself a sample of a wider population. The model and the way of drawing are taken to stay as they are.
    """
    room = width**2 - lasting**2
    with np.errstate(divide="ignore", invalid="ignore"):
        needed = 1 / (1 / total + room / sampling**2 * (1 / coded - 1 / total))
    more = np.minimum(np.ceil((needed - coded) / STEP) * STEP, total - coded)
    return np.where(sampling**2 <= room, 0, np.where(room > 0, more, np.nan))


def width_unaided(size: float) -> float:
    """The widest interval that a simple sample of this size can have with no model: that of a share of a half."""
    return float(Z_95 / np.sqrt(size))
