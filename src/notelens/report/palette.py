"""A colour for each label, with a line style as a second cue for readers who can't tell two apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# Okabe and Ito's palette for colour-blind readers, less its yellow, which is too faint on white as a line.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
LINES = ("solid", "dashed", "dotted", "double")
MAIN, SECOND, MUTED = COLOURS[0], COLOURS[5], "#6B7280"
# Ottosson's Oklab, in which distance follows how different two colours look: RGB to cones, cones to Lab.
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
_TO_LAB = np.array([[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
_DARKEST, _LIGHTEST = 0.38, 0.8  # beyond these, a line looks black or fades into the page


class Style(NamedTuple):
    colour: str
    tint: str  # pale enough to stand behind black text
    line: str  # a CSS border style


def colours(labels: Sequence[str]) -> dict[str, Style]:
    """Each label's own colour. The line changes after every seven, which colour-blind readers tell apart."""
    return {
        label: Style(
            colour,
            tint(colour, 0.1 if colour == "#000000" else 0.2),
            LINES[number // len(COLOURS) % len(LINES)],
        )
        for number, (label, colour) in enumerate(zip(labels, _distinct(len(labels)), strict=True))
    }


def tint(colour: str, strength: float) -> str:
    """The colour mixed with white: 0 is white and 1 the colour itself."""
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()


def _distinct(count: int) -> list[str]:
    """Okabe and Ito's colours, then each time the one furthest from all so far (Glasbey's method)."""
    chosen = list(COLOURS[:count])
    grid = 17 * np.indices((14, 14, 14)).reshape(3, -1).T
    grid = grid[(_oklab(grid)[:, 0] > _DARKEST) & (_oklab(grid)[:, 0] < _LIGHTEST)]
    places = _oklab(grid)
    taken = _oklab(np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS]))
    nearest = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
    while len(chosen) < count:
        best = nearest.argmax()
        chosen.append("#" + bytes(grid[best].tolist()).hex())
        nearest = np.minimum(nearest, np.linalg.norm(places - places[best], axis=1))
    return chosen


def _oklab(rgb: np.ndarray) -> np.ndarray:
    return np.cbrt((rgb / 255) ** 2.2 @ _TO_CONES.T) @ _TO_LAB.T
