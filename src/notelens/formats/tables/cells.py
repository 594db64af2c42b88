"""What a column's cells are: writing, ids, numbers, or nothing."""

from typing import Any

import polars as pl

from notelens.formats.frames import MIXED, to_json

MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "null"])  # as R, pandas and Excel write a blank
EXCEL_ERRORS = ("#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#N/A")
_NO_NUMBER = MISSING | {error.lower() for error in EXCEL_ERRORS} | {"."}
_LOOKED_AT = 2_000  # cells that tell what kind a column is
# Three words, a word and a sentence's end, or four characters of a script that has no spaces.
_PROSE = r"\pL\S*\s+\S+\s+\S*\pL|\pL{2}[.!?…。！？]+\W?\s*$|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"
# Only what reads back the same becomes a number: 007, 1.50 and long ids stay text.
_TYPES = {
    pl.Int64: r"^(?:0|-?[1-9][0-9]{0,14})$",
    pl.Float64: r"^-?(?:0|[1-9][0-9]{0,14})(?:\.(?:0|[0-9]*[1-9])(?:e[-+]?[0-9]{1,2})?|e-[0-9]{1,2})?$",
    pl.Boolean: r"^(?i:true|false)$",
}


def as_text(cells: pl.Series) -> pl.Series:
    """Cells of any type as a spreadsheet would show them. Nested values become JSON."""
    if cells.dtype == pl.String:
        return cells
    cell = pl.first()
    if cells.dtype.is_nested():
        text = to_json(cell)
    elif cells.dtype == MIXED:
        text = cell.cast(pl.String).str.strip_prefix('"').str.strip_suffix('"')
    elif cells.dtype.is_float():
        text = cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype in (pl.Binary, pl.Duration):
        text = cell.bin.encode("hex") if cells.dtype == pl.Binary else cell.dt.to_string()
    else:
        text = cell.cast(pl.String)
    return cells.to_frame().select(text.alias(cells.name)).to_series()


def stripped(cells: pl.Series) -> pl.Series:
    """Without stray spaces, and null where nothing is left."""
    cells = cells.str.strip_chars()
    return cells.replace("", None) if (cells == "").any() else cells


def is_among(cells: pl.Series, words: frozenset[str]) -> pl.Series:
    """For each text cell, whether it is one of these words, whatever its case and the spaces around it."""
    return cells.str.strip_chars().str.to_lowercase().is_in(list(words)).fill_null(False)


def without(cells: pl.Series, words: frozenset[str] = MISSING) -> pl.Series:
    """Text cells, with null for each of these words."""
    found = is_among(cells, words)
    return cells.set(found, None) if found.any() else cells


def examples(cells: pl.Series) -> pl.Series:
    """Some filled cells from all through a column, as text."""
    filled = cells.drop_nulls()
    return without(as_text(filled.gather_every(len(filled) // _LOOKED_AT + 1))).drop_nulls().str.strip_chars()


def filled_share(cells: pl.Series) -> float:
    """The share of cells that hold something."""
    some = without(as_text(cells.gather_every(len(cells) // (10 * _LOOKED_AT) + 1)))
    return some.count() / max(len(some), 1)


def is_prose(cells: pl.Series) -> bool:
    """True if most filled cells read as writing, and not as ids, dates or names of categories."""
    some = examples(cells)
    return not cells.dtype.is_nested() and some.str.contains(_PROSE).sum() * 2 > len(some)


def is_varied(cells: pl.Series) -> bool:
    """True if most filled cells differ from the rest, as the answers on a rating scale don't."""
    some = examples(cells)
    return some.n_unique() * 2 > len(some)


class Types:
    """Finds the type of a column of text cells over all its blocks, so that each is read the same way."""

    def __init__(self) -> None:
        self.possible: list[Any] = list(_TYPES)
        self.is_empty = self.is_missing = True

    def add(self, cells: pl.Series) -> None:
        """Rule out the types that these cells don't fit."""
        for part in (cells.head(200), cells.slice(200)):  # the first cells settle most columns as text
            if self.possible:
                values = stripped(part.unique()).drop_nulls()
                filled = without(values, _NO_NUMBER).drop_nulls()
                self.is_empty &= values.is_empty()
                self.is_missing &= filled.is_empty()
                self.possible = [kind for kind in self.possible if filled.str.contains(_TYPES[kind]).all()]

    def typed(self, cells: pl.Series) -> pl.Series:
        """Numbers or booleans where the whole column is so, with null for `NA` among them; else text."""
        if self.is_empty:
            return pl.Series(cells.name, [], pl.Null).extend_constant(None, len(cells))
        if self.is_missing or not self.possible:
            return stripped(cells)
        cells = without(cells, _NO_NUMBER).str.strip_chars()
        kind = self.possible[0]
        return cells.str.to_lowercase() == "true" if kind == pl.Boolean else cells.cast(kind)
