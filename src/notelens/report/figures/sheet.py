"""A Matplotlib figure of a journal's full width, laid out in points from its top left corner."""

import re
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from notelens.report.figures.chart import Box, Chart, Series

WIDTH = 482  # 170 mm, two columns of most journals
TALLEST = 660  # an A4 or Letter page within its margins, less a heading and a caption
MARGIN = 4
SIZE, SMALL, LINE = 8, 7, 9.5  # type sizes, and the distance between lines
INK, FAINT, GRID = "#1a1d21", "#555c66", "#d9dde2"
_SAMPLE = 16  # the width of a series' sample in the key
_MOST_LINES = 8
# XML can't hold control characters, and marks that override direction would reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def width_of(text: str, size: float = SIZE, weight: str = "normal") -> float:
    """The text's width in points, on one line."""
    font = FontProperties(size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(_UNPRINTABLE.sub(" ", text), font, False)[0]


def wrapped(text: str, width: float, size: float = SIZE, weight: str = "normal") -> list[str]:
    """Lines that fit the width. Only a word that is wider than a whole line is broken."""

    def fits(line: str) -> bool:
        return width_of(line.rstrip(), size, weight) <= width

    text = _UNPRINTABLE.sub(" ", text)
    if fits(text):
        return [text]
    lines = [""]
    for word in re.split(r"(?<=[ _/\\-])", text):
        for piece in [word] if fits(word) else word:
            if fits(lines[-1] + piece):
                lines[-1] += piece
            elif len(lines) == _MOST_LINES:
                return [*lines[:-1], lines[-1][:-1] + "…"]
            else:
                lines.append(piece)
    return [line.rstrip() for line in lines]


def dot_style(series: Series) -> dict[str, Any]:
    """Matplotlib's arguments for a series' dots."""
    return {
        "color": series.colour,
        "marker": series.shape,
        "markersize": 4 if series.shape == "o" else 3.6,
        "markeredgewidth": 0.8,
        "markerfacecolor": "white" if series.is_hollow else series.colour,
    }


class Margins:
    """The key above a figure and the note under it, which every page of it repeats."""

    def __init__(self, chart: Chart) -> None:
        self.entries: list[tuple[float, float, Series, list[str]]] = []
        left, top, bottom = float(MARGIN), float(MARGIN), float(MARGIN)
        for series in chart.key:
            lines = wrapped(series.name, WIDTH - 3 * MARGIN - _SAMPLE)
            width = _SAMPLE + MARGIN + max(map(width_of, lines))
            if left > MARGIN and left + width > WIDTH - MARGIN:
                left, top = MARGIN, bottom
            self.entries.append((left, top, series, lines))
            left, bottom = left + width + 14, max(bottom, top + LINE * len(lines) + 2)
        self.note = wrapped(chart.note, WIDTH - 4 * MARGIN, SMALL) if chart.note else []
        self.above, self.below = bottom + 2, LINE * len(self.note) + MARGIN


class Sheet:
    """`height` is that of the plots alone. They begin at `top`, under the key."""

    def __init__(self, margins: Margins, height: float) -> None:
        self.top, self.height = margins.above, margins.above + height + margins.below
        self.figure = Figure(figsize=(WIDTH / 72, self.height / 72))
        self.boxes: list[Box] = []
        self._points = Affine2D().scale(1 / WIDTH, -1 / self.height).translate(0, 1) + self.figure.transFigure
        for left, top, series, lines in margins.entries:
            across = [left, left + _SAMPLE / 2, left + _SAMPLE]
            sample = Line2D(across, [top + LINE / 2] * 3, linewidth=1, markevery=[1], **dot_style(series))
            sample.set_transform(self._points)
            self.figure.add_artist(sample)
            self.write(lines, left + _SAMPLE + MARGIN, top)
        self.write(margins.note, MARGIN, self.top + height, size=SMALL, color=FAINT)

    def write(self, lines: Sequence[str], left: float, top: float, **style: Any) -> None:
        """Each line is its own text, so that a viewer with other fonts still aligns it."""
        for number, line in enumerate(lines):
            baseline = top + LINE * (number + 0.5) + 0.35 * style.get("size", SIZE)
            self.figure.text(left, baseline, line, transform=self._points, **style)

    def shade(self, top: float, height: float, right: float) -> None:
        """A pale band behind a row, which leads the eye from its name to its marks."""
        style: dict[str, Any] = {"facecolor": "#f3f4f6", "linewidth": 0, "zorder": -1}
        self.figure.add_artist(Rectangle((0, top), right, height, transform=self._points, **style))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """A plot at this place."""
        bottom = 1 - (top + height) / self.height
        return self.figure.add_axes((left / WIDTH, bottom, width / WIDTH, height / self.height))
