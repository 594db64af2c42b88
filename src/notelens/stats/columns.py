"""A metadata column's values as groups, numbers or dates; bands of it; and crosses of several."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError, unknown

MISSING = "(missing)"
CROSS = "*"
PERIODS = {"decade": 120, "year": 12, "quarter": 3, "month": 1}  # in months
# What notelens and coding tools write about the coding itself, and not about the writer or the document.
_BOOKKEEPING = re.compile(
    r"sample_\w+|coder|input_file|queue|offset|(document_)?memo|correction|suggestion|labels_in_doubt"
)
# How a spreadsheet or R says that a number or a date is not known.
_NO_VALUE = r"(?i)^(\(missing\)|n/?a|nan|null|none|unknown|not known|missing|[-.?]+)$"
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y")
# A column with more numbers or dates than this share is one of numbers or dates, with slips in it.
_MOSTLY = 0.8


def column_values(corpus: Corpus, column: str) -> tuple[list[str], np.ndarray]:
    """A metadata column's distinct values in order, and each row's number among them.

    A value written on only some rows of a document, as is usual in spreadsheets, holds for all of them.
    Values that differ only in capitals are one, spelled as they first are.
    """
    if column not in corpus.metadata_columns:
        if not corpus.metadata_columns:
            raise NotelensError(f"There is no column named {column!r}: the input has no metadata columns.")
        raise unknown("metadata column", column, corpus.metadata_columns)
    values = corpus.frame.get_column(column)
    if values.dtype.is_nested() or values.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise NotelensError(f"The column {column!r} holds lists or objects. Choose one with plain values.")
    value = pl.col("value")
    text = value.cast(pl.String).str.strip_chars().replace("", None)
    if values.dtype.is_float():
        text = text.str.strip_suffix(".0").replace("NaN", None)
    only_value = pl.when(value.drop_nulls().n_unique() == 1).then(value.drop_nulls().first())
    frame = pl.DataFrame({"value": values, "doc": corpus.documents}).with_columns(text)
    frame = frame.with_columns(value.first().over(value.str.to_lowercase()))
    if frame["value"].null_count():
        frame = frame.with_columns(value.fill_null(only_value.over("doc")).fill_null(MISSING))
    order = (value == MISSING, value.cast(pl.Float64, strict=False), value)
    names = frame.select(value.unique()).sort(order, nulls_last=True)["value"]
    return names.to_list(), frame["value"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)


def describing_columns(corpus: Corpus) -> dict[str, str]:
    """The columns that can make groups or enter a regression, each with its kind: groups, number or date."""
    kinds = {}
    for column in corpus.metadata_columns:
        kind = corpus.frame.schema[column]
        if not (
            _BOOKKEEPING.fullmatch(column) or kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration)
        ):
            kinds[column] = kind_of(column_values(corpus, column)[0])
    return kinds


def kind_of(names: list[str]) -> str:
    """Whether a column's distinct values are mostly a "number", a "date", or else names of "groups"."""
    given = _given(names).drop_nulls()
    if len(given) and _as_numbers(given).count() > _MOSTLY * len(given):
        return "number"
    if len(given) and max(each.count() for each in _as_dates(given)) > _MOSTLY * len(given):
        return "date"
    return "groups"


def numbers_in(names: list[str], column: str) -> np.ndarray:
    """Each of a column's distinct values as a number, and NaN where it is missing."""
    given = _given(names)
    numbers = _as_numbers(given)
    if wrong := given.count() - numbers.count():
        raise NotelensError(
            f"{wrong:,} of the values of {column!r} are not numbers. Correct them or leave them blank."
        )
    return numbers.to_numpy()


def months_in(names: list[str], column: str, period: int = 1) -> np.ndarray:
    """The first month, counted from year 0, of each date's period of so many months; NaN where missing."""
    given = _given(names)
    readings = [
        ((12 * dates.dt.year() + dates.dt.month() - 1) // period * period).cast(pl.Float64)
        for dates in _as_dates(given)
        if dates.count() == given.count()
    ]
    if not readings:
        raise NotelensError(f"Not every value of {column!r} is a date. Write them all like 2019-03-31.")
    if not readings[0].equals(readings[-1]):
        raise NotelensError(
            f"The dates of {column!r} could begin with the day or with the month. Write them like 2019-03-31, "
            f"or use {column}:year."
        )
    return readings[0].to_numpy()


def grouped_values(corpus: Corpus, by: str) -> tuple[list[str], np.ndarray]:
    """The groups that `by` makes, and each row's number among them.

    `by` is a column; its bands, as in `age:18,30,50`, `age:by10` or `date:year`; or a cross, as in `sex*site`.
    """
    by = by.strip()
    if by in corpus.metadata_columns:
        return column_values(corpus, by)
    if CROSS in by:
        parts = [grouped_values(corpus, part) for part in by.split(CROSS)]
        crosses, rows = np.unique([numbers for _, numbers in parts], axis=1, return_inverse=True)
        pieces = [[part[0][number] for part, number in zip(parts, each, strict=True)] for each in crosses.T]
        return [" / ".join(each) for each in pieces], rows
    column, _, rule = (each.strip() for each in by.rpartition(":"))
    names, rows = column_values(corpus, column or by)
    starts, titles = _bands(names, column, rule.lower())
    kept, firsts, bands = np.unique(starts, return_index=True, return_inverse=True)
    return [
        MISSING if np.isnan(start) else titles[at] for start, at in zip(kept, firsts, strict=True)
    ], bands[rows]


def _bands(names: list[str], column: str, rule: str) -> tuple[np.ndarray, list[str]]:
    """For each distinct value, a number that orders its band, and the band's name."""
    if rule in PERIODS and kind_of(names) != "number":
        starts = months_in(names, column, PERIODS[rule])
        return starts, [_period_name(rule, *divmod(int(start), 12)) for start in np.nan_to_num(starts)]
    rule = {"decade": "by10", "year": "by1"}.get(rule, rule)
    sizes = _as_numbers(pl.Series(rule.removeprefix("by").strip(",").split(",")).str.strip_chars())
    if sizes.null_count() or (rule.startswith("by") and (len(sizes) > 1 or sizes[0] <= 0)):
        raise NotelensError(
            f"{column}:{rule} names no bands. Give the values at which they begin ({column}:18,30,50), their "
            f"width ({column}:by10), or for a date one of: {', '.join(PERIODS)}. To cross columns, use {CROSS}."
        )
    values = numbers_in(names, column)
    whole = not np.nansum(values % 1) and not (sizes % 1).sum()
    if rule.startswith("by"):
        # Rounded first, since 0.3 / 0.1 is just under 3.
        starts = np.floor(np.round(values / sizes[0], 9)) * sizes[0]
        return starts, [_range_name(start, start + sizes[0], whole) for start in starts]
    cuts = [-np.inf, *sizes.unique().sort(), np.inf]
    titles = [_range_name(start, end, whole) for start, end in pairwise(cuts)]
    places = np.searchsorted(cuts[1:-1], values, side="right")
    return np.where(np.isnan(values), np.nan, places), [titles[place] for place in places]


def _range_name(start: float, end: float, whole: bool) -> str:
    if np.isinf(start) or np.isinf(end):
        return f"under {end:.10g}" if np.isinf(start) else f"{start:.10g} or more"
    if whole:
        return f"{start:.10g} to {end - 1:.10g}" if end - start > 1 else f"{start:.10g}"
    return f"{start:.10g} to under {end:.10g}"


def _period_name(period: str, year: int, month: int) -> str:
    endings = {"decade": "s", "year": "", "quarter": f" Q{month // 3 + 1}", "month": f"-{month + 1:02}"}
    return f"{year}{endings[period]}"


def _given(names: list[str]) -> pl.Series:
    values = pl.Series(names, dtype=pl.String)
    return values.set(values.str.contains(_NO_VALUE), None)


def _as_numbers(values: pl.Series) -> pl.Series:
    # A comma before exactly three digits may mark thousands or decimals, so it is no number here.
    numbers = values.str.replace(r"^(-?\d+),(\d\d?|\d{4,})$", "$1.$2").cast(pl.Float64, strict=False)
    return numbers.set(~numbers.is_finite().fill_null(True), None)


def _as_dates(values: pl.Series) -> list[pl.Series]:
    """The values read in each of the usual orders of day, month and year, without any time of day."""
    days = values.str.extract(r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:$|[T ])")
    days = days.str.replace_all("[/.]", "-")
    year_first = days.str.contains(r"^\d{4}").fill_null(False)
    iso = days.set(~year_first, None).str.to_date(_DATE_FORMATS[0], strict=False)
    others = days.set(year_first, None)
    return [iso.fill_null(others.str.to_date(layout, strict=False)) for layout in _DATE_FORMATS[1:]]
