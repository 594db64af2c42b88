"""Draw rows of dots and intervals. A tall figure is cut into strips, and each strip has its own axis."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from notelens.report.figures.chart import Box, Forest, Mark, Panel
from notelens.report.figures.sheet import (
    FAINT,
    LINE,
    MARGIN,
    SMALL,
    TALLEST,
    WIDTH,
    Margins,
    Sheet,
    dot_style,
    width_of,
    wrapped,
)

MOST_ACROSS = 3
_WIDEST_NAMES, _INDENT, _GAP = 165, 9, 20
_LANE, _PADDING = 8.5, 4.5  # a mark's height, and the space between rows
_TICKS, _AXIS = 13, 30  # the height of an axis' numbers, and of those with its title
_TALL = 260  # a strip that is taller has numbers along its top as well
_POINTS_A_TICK = 34
_OVER_LINES = {
    "facecolor": "white",
    "linewidth": 0,
    "pad": 0.5,
}  # so that no grid line strikes a word through


class _Strip(NamedTuple):
    rows: Sequence[int]
    panels: Sequence[Panel]
    heading: float  # the height above its rows
    body: float

    @property
    def height(self) -> float:
        return self.heading + self.body + _AXIS


def sheets(chart: Forest, paged: bool) -> Iterator[Sheet]:
    """The figure whole, or as pages that each fit A4."""
    layout = _Layout(chart)
    pages: list[list[_Strip]] = [[]]
    for strip in layout.strips(paged):
        if paged and pages[-1] and sum(each.height for each in [*pages[-1], strip]) > layout.room:
            pages.append([])
        pages[-1].append(strip)
    for strips in pages:
        sheet = Sheet(layout.margins, sum(strip.height for strip in strips))
        for strip, top in zip(
            strips, accumulate((s.height for s in strips), initial=sheet.top), strict=False
        ):
            layout.draw(sheet, strip, top + strip.heading)
        yield sheet


class _Layout:
    def __init__(self, chart: Forest) -> None:
        self.chart, self.margins = chart, Margins(chart)
        self.room = TALLEST - self.margins.above - self.margins.below
        self.indents = [MARGIN + _INDENT * min(row.depth, 5) for row in chart.rows]
        self.names = [
            wrapped(row.name, _WIDEST_NAMES - indent)
            for row, indent in zip(chart.rows, self.indents, strict=True)
        ]
        ends = (
            indent + max(map(width_of, name)) for indent, name in zip(self.indents, self.names, strict=True)
        )
        self.left = max(ends, default=0) + _GAP
        self.heights = [
            max(LINE * len(name), *(_LANE * len(panel.marks[row]) for panel in chart.panels)) + _PADDING
            for row, name in enumerate(self.names)
        ]
        self.has_texts = bool(chart.column) and len(chart.panels) == 1
        texts = [mark.text for mark in _drawn(chart.panels)] if self.has_texts else []
        widths = [width_of(chart.column, SMALL, "bold"), *(width_of(text, SMALL) for text in texts)]
        right = WIDTH - MARGIN - (max(widths) if self.has_texts else -_GAP / 2)
        bands = math.ceil(len(chart.panels) / MOST_ACROSS)
        self.across = math.ceil(len(chart.panels) / bands)
        self.step = (right - self.left) / self.across
        self.width = self.step - _GAP

    def title(self, panel: Panel) -> list[str]:
        return wrapped(panel.title, self.width + _GAP / 2, weight="bold") if panel.title else []

    def strips(self, paged: bool) -> Iterator[_Strip]:
        for first in range(0, len(self.chart.panels), self.across):
            panels = self.chart.panels[first : first + self.across]
            titles = max(LINE * len(self.title(panel)) for panel in panels)
            room = self.room - titles - _TICKS - _AXIS - MARGIN
            # One picture may be half as tall again as a page before it repeats its axis.
            for rows in _even_parts(self.heights, room if paged else 1.5 * room):
                body = sum(self.heights[row] for row in rows)
                heading = max(titles + _TICKS * (body > _TALL), LINE * self.has_texts) + MARGIN
                yield _Strip(rows, panels, heading, body)

    def draw(self, sheet: Sheet, strip: _Strip, top: float) -> None:
        edges = list(accumulate((self.heights[row] for row in strip.rows), initial=top))
        right = WIDTH if len(strip.panels) == self.across else self.left + self.step * len(strip.panels)
        for row, edge in zip(strip.rows, edges, strict=False):
            if row % 2 == 0:
                sheet.shade(edge, self.heights[row], right)
            spare = self.heights[row] - LINE * len(self.names[row])
            sheet.write(self.names[row], self.indents[row], edge + spare / 2)
        if self.has_texts:
            style = {"size": SMALL, "weight": "bold", "ha": "right"}
            sheet.write([self.chart.column], WIDTH - MARGIN, top - LINE - 2, **style)
        for number, panel in enumerate(strip.panels):
            left = self.left + number * self.step
            sheet.write(self.title(panel), left, top - strip.heading + 2, weight="bold")
            lanes = [
                (edge + self.heights[row] / 2 + _LANE * (lane - (len(panel.marks[row]) - 1) / 2), mark)
                for row, edge in zip(strip.rows, edges, strict=False)
                for lane, mark in enumerate(panel.marks[row])
            ]
            axes = sheet.axes(left, top, self.width, strip.body)
            axes.set(ylim=(top + strip.body, top), yticks=[])
            axes.tick_params(labeltop=strip.body > _TALL)
            self._scale(axes, panel)
            _plot(axes, lanes)
            self._annotate(sheet, left, lanes)
        middle = self.left + (self.step * len(strip.panels) - _GAP) / 2
        sheet.write([self.chart.axis], middle, top + strip.body + _TICKS, ha="center")

    def _scale(self, axes: Axes, panel: Panel) -> None:
        marks = _drawn([panel] if self.chart.is_ratio else self.chart.panels)
        ends = [end for mark in marks for end in (mark.value, mark.low, mark.high) if end is not None]
        most = max(3, min(7, int(self.width / _POINTS_A_TICK)))
        if self.chart.is_ratio:
            axes.set_xscale("log")
        limits, ticks = (ratio_scale if self.chart.is_ratio else linear_scale)(ends, most)
        axes.set_xticks(ticks, [f"{tick:z.6g}".replace("-", "−") for tick in ticks])
        axes.minorticks_off()
        axes.set_xlim(*limits)
        axes.grid(axis="x")
        axes.axvline(int(self.chart.is_ratio), color=FAINT, linewidth=0.7, clip_on=False)
        axes.spines["left"].set_visible(False)

    def _annotate(self, sheet: Sheet, left: float, lanes: Sequence[tuple[float, Mark]]) -> None:
        for middle, mark in lanes:
            colour = {"color": FAINT} if mark.value is None or mark.series.is_hollow else {}
            if self.has_texts:
                style = {"size": SMALL, "ha": "right", **colour}
                sheet.write([mark.text], WIDTH - MARGIN, middle - LINE / 2, **style)
            elif mark.value is None:
                style = {"size": SMALL, "style": "italic", "bbox": _OVER_LINES, **colour}
                sheet.write([mark.text], left + 3, middle - LINE / 2, **style)
            if mark.subject and mark.value is not None:
                place = (left / WIDTH, (middle - _LANE / 2) / sheet.height)
                sheet.boxes.append(Box(*mark.subject, *place, self.width / WIDTH, _LANE / sheet.height))


def linear_scale(values: Sequence[float], most: int) -> tuple[tuple[float, float], list[float]]:
    """The limits and round ticks of an axis that spans 0 and every value."""
    least, greatest = min(0, min(values, default=0)), max(0, max(values, default=0))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10])
    ticks = np.round(locator.tick_values(least, greatest if greatest > least else 1), 9).tolist()
    ticks = [tick for tick in ticks if tick >= 0 or least < 0]
    return (ticks[0], ticks[-1]), ticks


def ratio_scale(values: Sequence[float], most: int) -> tuple[tuple[float, float], list[float]]:
    """The limits and round ticks of a logarithmic axis that spans 1 and every value."""
    least, greatest = min([*values, 1]), max([*values, 1])
    spare = (greatest / least) ** 0.05 if greatest > least else 2
    least, greatest = least / spare, greatest * spare
    even = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(least - 1, greatest - 1)
    choices = [1 + np.asarray(even)] if greatest / least < 4 else []
    choices += [
        np.asarray(LogLocator(base, steps, numticks=999).tick_values(least, greatest))
        for base, steps in [(10, (1, 2, 5)), (2, (1,)), (10, (1, 3)), (10, (1,)), (1000, (1,))]
    ]
    within = [np.round(ticks[(ticks >= least) & (ticks <= greatest)], 12).tolist() for ticks in choices]
    return (least, greatest), next((ticks for ticks in within if len(ticks) <= most + 1), within[-1])


def _drawn(panels: Sequence[Panel]) -> list[Mark]:
    return [mark for panel in panels for marks in panel.marks for mark in marks]


def _plot(axes: Axes, lanes: Sequence[tuple[float, Mark]]) -> None:
    for series in dict.fromkeys(mark.series for _, mark in lanes):
        own = [(y, mark) for y, mark in lanes if mark.series == series and mark.value is not None]
        places = np.array([(y, mark.value, mark.low, mark.high) for y, mark in own], float).reshape(-1, 4)
        heights, values, lows, highs = places.T
        axes.hlines(heights, lows, highs, series.colour, linewidth=0.8 if series.is_hollow else 1.2)
        axes.plot(values, heights, linestyle="none", clip_on=False, zorder=3, **dot_style(series))


def _even_parts(heights: Sequence[float], room: float) -> list[list[int]]:
    """The rows' numbers, in the fewest runs of about equal height that each fit the room."""
    tallest = max(heights, default=0)
    parts = 1 if sum(heights) <= room else math.ceil(sum(heights) / max(room - tallest, tallest))
    part_of = (np.cumsum(heights) - np.divide(heights, 2)) * parts // max(sum(heights), 1)
    return [np.flatnonzero(part_of == part).tolist() for part in np.unique(part_of)]
