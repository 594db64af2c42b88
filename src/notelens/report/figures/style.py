"""Matplotlib's settings while a figure is drawn, whatever the user's own are."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from matplotlib import font_manager, style

from notelens.report.figures.sheet import FAINT, GRID, INK, SIZE, SMALL

_BUNDLED = "DejaVu Sans"
_SETTINGS = {
    "font.size": SIZE,
    "font.sans-serif": ["Arial", "Liberation Sans", _BUNDLED],  # journals ask for Arial
    "text.color": INK,
    "text.parse_math": False,  # a label's dollar signs are not a formula
    "axes.facecolor": "none",
    "axes.edgecolor": FAINT,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "xtick.labelsize": SMALL,
    "xtick.major.size": 2.5,
    "xtick.major.pad": 2,
    "ytick.labelsize": SMALL,
    "ytick.major.size": 2.5,
    "svg.fonttype": "none",  # text stays text, to find and to edit
    "svg.hashsalt": "notelens",  # else the names of an SVG's parts are random
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
}
# Matplotlib's settings and fonts belong to the process, and the study page draws from several threads.
_LOCK = threading.RLock()


@contextmanager
def drawing(text: str) -> Iterator[bool]:
    """Draw within this, in fonts that have the letters of `text`. Yields whether all were found."""
    with _LOCK, warnings.catch_warnings():
        # Its warnings would quote each missing letter.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        letters = frozenset(ord(letter) for letter in set(text) if letter.isprintable())
        families, is_whole = _fonts_for(letters - _letters_of(_BUNDLED))
        with style.context(["default", _SETTINGS | {"font.family": ["sans-serif", _BUNDLED, *families]}]):
            yield is_whole


@cache
def _fonts_for(missing: frozenset[int]) -> tuple[list[str], bool]:
    families = []
    # Matplotlib's Last Resort font has a placeholder for every letter.
    regular = (
        font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)
    )
    names = {font.name for font in regular if not font.name.startswith("Last Resort")}
    for name in sorted(names, key=lambda name: ("Sans" not in name, name)):
        if missing and (found := missing & _letters_of(name)):
            families.append(name)
            missing -= found
    return families, not missing


def _letters_of(family: str) -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(font_manager.get_font(path).get_charmap())
