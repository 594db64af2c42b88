"""What a figure shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from notelens.report.palette import COLOURS, MAIN

# Shapes tell series apart in greyscale print too.
SHAPES = "osD^vPX"


class Series(NamedTuple):
    """An entry in the key."""

    name: str
    colour: str = MAIN
    shape: str = "o"
    is_hollow: bool = False

    @classmethod
    def numbered(cls, name: str, number: int, is_hollow: bool = False) -> "Series":
        """With the palette's colour and shape for its place in the key."""
        turn, place = divmod(number, len(COLOURS))
        return cls(name, COLOURS[place], SHAPES[(place + turn) % len(SHAPES)], is_hollow)


class Mark(NamedTuple):
    """A dot on its interval. With no value, `text` stands in its place and says why."""

    series: Series
    value: float | None
    low: float | None = None
    high: float | None = None
    text: str = ""
    subject: tuple[str, str | None] | None = None  # the label, and the group or term


class Row(NamedTuple):
    name: str
    depth: int = 0  # how many codes lie above it


class Panel(NamedTuple):
    title: str
    marks: Sequence[Sequence[Mark]]  # for each row, its marks from top to bottom


@dataclass(frozen=True, kw_only=True)
class Chart:
    """`description` is for those who can't see the figure, and `note` is printed under it."""

    description: str
    axis: str
    key: Sequence[Series]
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Forest(Chart):
    """Named rows of dots and intervals, in panels side by side. A lone panel prints its marks' texts too."""

    rows: Sequence[Row]
    panels: Sequence[Panel]
    column: str = ""  # the heading of those texts; none are printed without one
    is_ratio: bool = False  # a logarithmic axis around 1, which each panel scales for itself

    @property
    def is_blank(self) -> bool:
        """True if every mark is hidden or missing."""
        return all(mark.value is None for panel in self.panels for row in panel.marks for mark in row)


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    """A line for each series of the key, against a logarithmic axis named `across`."""

    across: str
    points: Sequence[Sequence[tuple[float, Mark]]]


class Box(NamedTuple):
    """Where a mark's lane lies, in fractions of the figure from its top left corner."""

    label: str
    group: str | None
    left: float
    top: float
    width: float
    height: float
