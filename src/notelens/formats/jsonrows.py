"""JSON objects as a frame, with no key dropped and no value coerced.

Polars' own inference turns a column of mixed values into text, so the types are found here and given to it.
"""

from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any

import orjson
import polars as pl

from notelens.formats.frames import MAX_COLUMNS, MIXED, mixed_from_json
from notelens.formats.input import Input

MAX_DEPTH = 32
_SCALARS = {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}


def frame_of(
    rows: Sequence[dict[str, Any]], infile: Input, numbers: Sequence[int] = (), unit: str = "line"
) -> pl.DataFrame:
    """A column for each key, in order of first use. `numbers` gives each row's place, for errors."""
    keys = dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, rows))))
    if len(keys) > MAX_COLUMNS:
        raise infile.error(f"a file may use {MAX_COLUMNS:,} keys. Remove some.")
    try:
        return pl.DataFrame([_column(key, [row.get(key) for row in rows]) for key in keys])
    except RecursionError:
        at = next(
            at for at, row in enumerate(rows) if any(_is_deep(value, MAX_DEPTH) for value in row.values())
        )
        place = f"{unit} {numbers[at] if numbers else at + 1}"
        raise infile.error(f"values may nest {MAX_DEPTH} deep. Flatten this one.", place) from None
    except (orjson.JSONEncodeError, UnicodeEncodeError):
        raise infile.error("a value is too large a number, or is not valid text. Remove it.") from None


def _column(name: str, values: list[Any]) -> pl.Series:
    kind = _type_of(values, MAX_DEPTH)
    if kind == MIXED:
        if any(_is_deep(value, MAX_DEPTH) for value in values):
            raise RecursionError
        cells = [None if value is None else orjson.dumps(value).decode() for value in values]
        return pl.select(mixed_from_json(pl.lit(pl.Series(cells, dtype=pl.String))).alias(name)).to_series()
    if not kind.is_nested():
        return pl.Series(name, values, kind)
    # Polars builds nested values from JSON ten times as fast as from Python's lists.
    return pl.Series([orjson.dumps(values).decode()]).str.json_decode(pl.List(kind)).explode().alias(name)


def _type_of(values: list[Any], depth: int) -> Any:
    """The one type that holds all these values unchanged, or `MIXED`."""
    kinds = set(map(type, values)) - {NoneType}
    if not kinds:
        return pl.Null
    if depth < 0:
        raise RecursionError
    if kinds == {list}:
        inner = _type_of(list(chain.from_iterable(filter(None, values))), depth - 1)
        return MIXED if inner == MIXED else pl.List(inner)
    if kinds == {dict}:
        objects = [value for value in values if value is not None]
        keys, *others = set(map(tuple, objects))
        if others or not 0 < len(keys) <= MAX_COLUMNS:
            return MIXED
        fields = {key: _type_of([each[key] for each in objects], depth - 1) for key in keys}
        return MIXED if MIXED in fields.values() else pl.Struct(fields)
    if int in kinds and kinds <= {int, float}:
        exact = 2**53 if float in kinds else 2**63  # the whole numbers that the type holds
        if any(type(value) is int and not -exact <= value < exact for value in values):
            return MIXED
        return pl.Float64 if float in kinds else pl.Int64
    return _SCALARS.get(kinds.pop(), MIXED) if len(kinds) == 1 else MIXED


def _is_deep(value: Any, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return depth < 0 and value is not None
    items = value.values() if isinstance(value, dict) else value
    return depth < 0 or any(_is_deep(item, depth - 1) for item in items)
