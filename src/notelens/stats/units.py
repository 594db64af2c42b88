"""What is counted (documents, people or sentences), and the groups that a metadata column makes."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError, unknown
from notelens.stats.disclosure import POOLED, SMALLEST_SHOWN, is_small, small_groups

UNITS = ("documents", "people", "sentences")
MISSING = "(missing)"
MOST_GROUPS = 200
_ADDRESS = re.compile(r"\w@\w")


def unit_numbers(corpus: Corpus, unit: str) -> np.ndarray:
    """Each row's document, person or sentence, numbered from 0."""
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    if unit == "people" and corpus.column("person").null_count() == len(corpus):
        raise NotelensError(
            "The input does not say who wrote each document. Name that column with --person-column, "
            "or use --unit documents."
        )
    if unit == "sentences":
        return np.arange(len(corpus))
    return corpus.groups if unit == "people" else corpus.documents


def column_values(corpus: Corpus, column: str) -> tuple[list[str], np.ndarray]:
    """A metadata column's distinct values in order, and each row's number among them.

    A value written on only some rows of a document, as is usual in spreadsheets, holds for all of them.
    """
    if column not in corpus.metadata_columns:
        if not corpus.metadata_columns:
            raise NotelensError(f"There is no column named {column!r}: the input has no metadata columns.")
        raise unknown("metadata column", column, corpus.metadata_columns)
    values = corpus.frame[column]
    if values.dtype.is_nested() or values.dtype == pl.Object:
        raise NotelensError(f"The column {column!r} holds lists or objects. Choose one with plain values.")
    value = pl.col("value")
    text = value.cast(pl.String).str.strip_chars().replace("", None)
    if values.dtype.is_float():
        text = text.str.strip_suffix(".0").replace("NaN", None)
    only_value = pl.when(value.drop_nulls().n_unique() == 1).then(value.drop_nulls().first())
    frame = pl.DataFrame({"value": values, "doc": corpus.documents}).with_columns(text)
    if frame["value"].null_count():
        frame = frame.with_columns(value.fill_null(only_value.over("doc")).fill_null(MISSING))
    order = (value == MISSING, value.cast(pl.Float64, strict=False), value)
    names = frame.select(value.unique()).sort(order, nulls_last=True)["value"]
    return names.to_list(), frame["value"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)


@dataclass(frozen=True)
class Grouping:
    column: str
    names: list[str]
    rows: np.ndarray  # each row's group; -1 throughout where no group can be shown
    notes: list[str]


def group_rows(corpus: Corpus, column: str, unit: str, coded: np.ndarray, show_small: bool) -> Grouping:
    """Group by a column. Unless `show_small`, groups with under 10 units, or coded units, are pooled."""
    names, rows = column_values(corpus, column)
    if len(names) > MOST_GROUPS:
        raise NotelensError(
            f"The column {column!r} has {len(names):,} values, and at most {MOST_GROUPS} groups can be compared. "
            "Add a column that puts them in bands."
        )
    numbers, notes = unit_numbers(corpus, unit), []

    def sizes(groups: np.ndarray) -> np.ndarray:
        firsts = np.unique(numbers * (len(names) + 1) + groups, return_index=True)[1]
        return np.c_[np.bincount(groups[firsts]), np.bincount(groups[firsts], coded[firsts])]

    counted = sizes(rows)
    if counted[:, 0].sum() > numbers.max() + 1:
        notes.append(f"Some {unit} fall in several groups, and count in each for what they say there.")
    pooled = np.zeros(len(names), bool) if show_small else small_groups(counted)
    if pooled.any():
        rows = np.where(pooled, (~pooled).sum(), np.cumsum(~pooled) - 1)[rows]
        names = [*compress(names, ~pooled), POOLED]
        if pooled.all() or is_small(sizes(rows)).any():
            note = (
                f"The groups of {column!r} can't be shown without revealing a count under {SMALLEST_SHOWN}."
            )
            return Grouping(column, [], np.full(len(corpus), -1), [note])
        notes.append(
            f"The smallest groups are pooled, so that none has under {SMALLEST_SHOWN} {unit}, or coded ones."
        )
    return Grouping(column, without_addresses(names), rows, notes)


def without_addresses(names: list[str]) -> list[str]:
    """Coding tools name people by e-mail address, which no output should carry."""
    return [f"(address {number})" if _ADDRESS.search(name) else name for number, name in enumerate(names, 1)]
