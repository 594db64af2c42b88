"""A table of results. Scores are in per cent, as the papers give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from notelens.stats.metrics import Counts

# A score's column begins with one of these, so that a CSV file tells them apart too.
TUNING, HELD_OUT, PUBLISHED = "tuning", "held-out", "published"
SUMMARY_ROWS = ALL_LABELS, NO_LABEL, AFTER_DROPPING = "(all labels)", "(no label)", "(after dropping)"
Cell = str | int | float | None


class Plot(NamedTuple):
    """Dots for each row, named by the format `by`; or lines against the column `by`, one for each `series`."""

    kind: Literal["dots", "lines"]
    by: str
    columns: Sequence[str]
    axis: str = "F1, %"
    series: str | None = None


@dataclass(frozen=True)
class ResultTable:
    name: str
    title: str
    caption: str  # the question that it answers, and how to read it
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    plot: Plot | None = None
    most_shown: int | None = None  # on the page and in the terminal; the CSV file has every row
    finding: str = ""  # the answer, on this corpus

    @property
    def shown_rows(self) -> Sequence[Sequence[Cell]]:
        return self.rows[: self.most_shown]

    @property
    def rest(self) -> str:
        hidden = len(self.rows) - len(self.shown_rows)
        return f"The other {hidden:,} rows are in the CSV file." if hidden else ""

    def column(self, name: str) -> list[Cell]:
        return [row[self.header.index(name)] for row in self.rows]


def shown(cell: Cell) -> str:
    """A cell as the page and the terminal print it."""
    if cell is None:
        return "–"
    return f"{cell:.2f}" if isinstance(cell, float) else f"{cell:,}" if isinstance(cell, int) else cell


def ranked(table: ResultTable, column: str = f"{HELD_OUT} F1") -> ResultTable:
    """The table, with its highest and lowest row in this column as its finding."""
    cells = zip(table.column(column), table.column(table.header[0]), strict=True)
    rows = [(cell, name) for cell, name in cells if isinstance(cell, float) and name not in SUMMARY_ROWS]
    if len({cell for cell, _ in rows}) < 2:
        return table
    (most, best), (least, worst) = (pick(rows, key=itemgetter(0)) for pick in (max, min))
    said = f"The {column} is highest for “{best}” ({most:.2f}) and lowest for “{worst}” ({least:.2f})."
    return replace(table, finding=said)


def kind_of(column: str) -> str:
    return next((kind for kind in (TUNING, HELD_OUT, PUBLISHED) if column.startswith(kind + " ")), "")


def per_cent(share: float | np.ndarray) -> float:
    return round(100 * float(share), 2) + 0.0


def score_names(kind: str) -> list[str]:
    return [f"{kind} {score}" for score in ("precision", "recall", "F1")]


def scores(counts: Counts) -> list[Cell]:
    """Micro precision, recall and F1; None where one is undefined."""
    guessed, gold = int(np.sum(counts.guessed)), int(np.sum(counts.gold))
    found = Counts(*map(np.atleast_1d, counts)).micro()
    return [
        per_cent(score) if size else None
        for score, size in zip(found, (guessed, gold, guessed + gold), strict=True)
    ]


def label_table(name: str, title: str, caption: str, labels: Sequence[str], counts: Counts) -> ResultTable:
    """Held-out counts and scores for each label, and for all together."""
    each = [Counts(*label) for label in zip(*counts, strict=True)]
    rows = [
        [label, *(int(np.sum(size)) for size in own), *scores(own)]
        for label, own in zip([*labels, ALL_LABELS], [*each, counts], strict=True)
    ]
    caption += f" Macro-F1 is {per_cent(counts.macro().f1):.2f}."
    header = ["label", "right", "guessed", "gold", *score_names(HELD_OUT)]
    return ranked(ResultTable(name, title, caption, header, rows, Plot("dots", "{label}", header[-1:])))
