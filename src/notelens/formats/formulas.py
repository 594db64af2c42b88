"""Keeping a spreadsheet from running a text cell as a formula."""

import polars as pl

# Spreadsheets run a cell that begins so, and show it as text if an apostrophe comes first.
_FORMULA = r"'*[=+\-@\t\r]"


def escaped(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with an apostrophe before each text cell that a spreadsheet would run. Numbers stay as they are."""
    risky = [each for each in frame if each.dtype == pl.String and each.str.contains(f"^{_FORMULA}").any()]
    return frame.with_columns(each.str.replace(f"^({_FORMULA})", "'$1") for each in risky)


def unescaped(cells: pl.Series) -> pl.Series:
    """Text cells as they were before `escaped`."""
    return cells.str.replace(f"^'({_FORMULA})", "$1") if cells.str.starts_with("'").any() else cells


def is_bare(cells: pl.Series) -> bool:
    """True if a cell lacks the apostrophe that `escaped` would have given it."""
    return bool(cells.str.contains(r"^[=+\-@\t\r]").any())
