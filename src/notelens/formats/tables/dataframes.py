"""pandas and Polars frames, read by the same rules as a table in a file."""

from types import NoneType
from typing import Any

import polars as pl

from notelens.core.values import python_values
from notelens.formats import jsonrows
from notelens.formats.frames import MIXED, ROW
from notelens.formats.input import Input
from notelens.formats.tables import header
from notelens.formats.tables.table import InputTable

_OF_JSON = {NoneType, bool, int, float, str, list, dict}


def open_tables(infile: Input) -> list[InputTable]:
    """The frame in `infile.frame` as one table. Errors count its rows from 0, as its owner does."""
    frame = infile.frame
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        categories = [
            name
            for name, kind in frame.schema.items()
            if isinstance(kind, pl.Categorical | pl.Enum) and kind != MIXED
        ]
        frame = frame.cast(dict.fromkeys(categories, pl.String))
    else:
        if all(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        names = header.names_in([str(name) for name in frame.columns], infile)
        frame = pl.DataFrame([_series(name, frame.iloc[:, at], infile) for at, name in enumerate(names)])
    return [InputTable(infile, lambda: iter([frame.with_row_index(ROW)]), typed=True)]


def _series(name: str, cells: Any, infile: Input) -> pl.Series:
    """By way of Python's values, since Polars' own conversion needs PyArrow and refuses mixed columns."""
    values = python_values(cells)
    if values and set(map(type, values)) <= _OF_JSON:
        return jsonrows.frame_of([{name: value} for value in values], infile, unit="row")[name]
    found = pl.Series(name, values, strict=False)
    if found.dtype == pl.Object or found.null_count() > sum(value is None for value in values):
        return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)
    return found
