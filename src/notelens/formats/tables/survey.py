"""What a table's columns hold, learnt in one pass so that every batch is read the same way."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import polars as pl

YES = frozenset(["1", "1.0", "1,0", "1.00", "x", "yes", "y", "true", "✓", "✔", "☑"])
NO = frozenset(["0", "0.0", "0,0", "0.00", "no", "n", "false", "-", "☐"])
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "(unread)"])
_FEW_VALUES = 30
# Only what reads back the same becomes a number: 007, 1.50 and long ids stay text.
_TYPES = {
    pl.Int64: r"^(?:0|-?[1-9][0-9]{0,14})$",
    pl.Float64: r"^-?(?:0|[1-9][0-9]{0,14})(?:\.(?:0|[0-9]*[1-9])(?:e[-+]?[0-9]{1,2})?|e-[0-9]{1,2})?$",
    pl.Boolean: r"^(?i:true|false)$",
}


@dataclass
class Column:
    """`counts` holds each value, stripped, until there are too many (never, with `keep_all`)."""

    keep_all: bool = False
    counts: Counter[str] | None = field(default_factory=Counter)
    types: list[Any] = field(default_factory=lambda: list(_TYPES))
    padded: bool = False

    def add(self, cells: pl.Series) -> None:
        if (
            self.keep_all and self.counts is not None and not cells.dtype.is_nested()
        ):  # only which values occur
            self.counts.update(
                {value.strip() for value in cells.unique().drop_nulls().cast(pl.String).to_list()}
            )
            self.types = []
            return
        if cells.dtype.is_nested() or cells.dtype == pl.Binary:
            self.counts, self.types = None, []
        # The first cells settle most columns as plain text, which spares a look at the rest.
        for part in (cells.head(200), cells.slice(200)):
            if self.counts is None and not self.types:
                return
            found = part.alias("cell").value_counts().drop_nulls()
            raw = found["cell"].cast(pl.String)
            values = raw.str.strip_chars()
            self.padded = self.padded or bool(((values != raw) | (raw == "")).any())
            filled = values.filter(values != "")
            self.types = [kind for kind in self.types if filled.str.contains(_TYPES[kind]).all()]
            if self.counts is not None and max(len(values), len(self.counts)) <= _FEW_VALUES:
                for value, count in zip(values, found["count"], strict=True):
                    self.counts[value] += count
            else:
                self.counts = None

    @property
    def is_empty(self) -> bool:
        return self.counts is not None and not any(self.counts)

    @property
    def is_missing(self) -> bool:
        return self.counts is not None and self.count(MISSING) == self.counts.total()

    def count(self, among: frozenset[str]) -> int:
        return sum(count for value, count in (self.counts or {}).items() if value.lower() in among)

    @property
    def other_cells(self) -> int:
        """How many cells are neither a yes, a no nor missing."""
        return sum((self.counts or {}).values()) - self.count(YES | NO | MISSING)

    @property
    def is_flag(self) -> bool:
        return self.counts is not None and not self.other_cells and self.count(YES | NO) > 0

    def typed(self, cells: pl.Series) -> pl.Series:
        """Text cells as numbers or booleans, where the whole column is so."""
        if self.is_empty:
            return pl.Series(cells.name, [], pl.Null).extend_constant(None, len(cells))
        if self.padded or not self.types:
            cells = stripped(cells)
        if not self.types:
            return cells
        return (
            cells.str.to_lowercase() == "true" if self.types[0] == pl.Boolean else cells.cast(self.types[0])
        )


def is_among(cells: pl.Series, values: frozenset[str]) -> pl.Series:
    distinct = cells.unique().drop_nulls()
    matching = distinct.filter(
        distinct.cast(pl.String).str.strip_chars().str.to_lowercase().is_in(list(values))
    )
    return cells.is_in(matching.implode()).fill_null(False)


def stripped(cells: pl.Series) -> pl.Series:
    """Without stray spaces, and null where nothing is left."""
    cells = cells.str.strip_chars()
    return cells.replace("", None) if (cells == "").any() else cells
