"""JSON lines as a frame, with no key dropped and no value coerced.

Polars is fast when given a schema, but then drops other keys and turns any value into text. So the schema
comes from a few lines, a regular expression made from it finds the lines that don't fit, and those widen it.
"""

import json
from functools import reduce
from typing import Any

import orjson
import polars as pl

from notelens.formats.decoding import decode
from notelens.formats.frames import MIXED, ROW, common_type, mixed_from_json
from notelens.formats.input import Input

MAX_DEPTH = 32
MAX_COLUMNS = 2_000
_GAP = r"[ \t\r]*"
# An escaped surrogate must be one of a pair: Polars would turn half an emoji into a NUL.
_STRING = r'"(?:[^"\\]|\\[^u]|\\u(?:[^dD]|[dD][0-7]|[dD][89abAB]..\\u[dD][c-fC-F]))*"'
_INTEGER = r"-?[0-9]{1,18}"
_SCALARS = {
    pl.Null: "null",
    pl.String: _STRING,
    pl.Boolean: "true|false",
    pl.Int64: _INTEGER,
    pl.Float64: _INTEGER + r"(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?",
}
_NESTED = reduce(lambda inner, _: rf'[\[{{](?:{_STRING}|[^"\[\]{{}}]|{inner})*[\]}}]', range(5), "null")
_ANYTHING = rf"{_STRING}|[-+.0-9a-zE]+|{_NESTED}"


def parse(block: bytes, source: Input, first_line: int = 1) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows, and all the lines as text. Both are numbered in `ROW`."""
    if not block[:1_000].lstrip().startswith(b"{") and block[:1_000].strip():  # Polars would unpack gzip
        start = block[:1_000].decode(errors="replace")
        _load(start.lstrip().splitlines()[0], first_line + start[: -len(start.lstrip())].count("\n"), source)
    try:
        every = pl.read_lines(block, row_index_name=ROW, row_index_offset=first_line)
    except pl.exceptions.ComputeError:
        return parse(decode(block, source.path).encode(), source, first_line)
    schema: dict[str, Any] = {}
    pending, sample, blank = every, 8, []
    while pending.height:
        for number, line in pending.head(sample).iter_rows():
            if line.strip(" \t\r"):
                _widen(schema, _load(line, number, source), number, source)
            else:
                blank.append(number)
        pending, sample = _misfits(pending.slice(sample), schema), sample * 4
    lines = every.filter(~pl.col(ROW).is_in(blank)) if blank else every
    typed = {name: kind for name, kind in schema.items() if kind != MIXED}
    try:
        frame = pl.read_ndjson(block, schema=typed) if typed else lines.select(ROW)
    except pl.exceptions.PolarsError:
        for number, line in lines.iter_rows():
            _load(line, number, source)
        raise source.error("this could not be read as JSON Lines. Export it again.") from None
    frame = frame.with_columns(lines[ROW])
    if len(typed) < len(schema):
        rows = [_load(line, number, source) for number, line in lines.iter_rows()]
        frame = frame.with_columns(_mixed(name, rows) for name in schema if name not in typed)
    return pl.DataFrame([frame[name] for name in (*schema, ROW)]), every


def _load(line: str, number: int, source: Input) -> dict[str, Any]:
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg}, at character {error.colno})."
        raise source.error(f"{cause} Each line must hold one whole object.", f"line {number}") from None
    if not isinstance(row, dict):
        raise source.error('each line must hold one object, such as {"text": "..."}.', f"line {number}")
    return row


def _widen(schema: dict[str, Any], row: dict[str, Any], number: int, source: Input) -> None:
    try:
        for name, value in row.items():
            schema[name] = common_type(schema.get(name, pl.Null), _type_of(value, MAX_DEPTH))
    except RecursionError:
        raise source.error(f"values may nest {MAX_DEPTH} deep. Flatten this one.", f"line {number}") from None
    if len(schema) > MAX_COLUMNS:
        raise source.error(f"a file may use {MAX_COLUMNS:,} keys. Remove some.", f"line {number}")


def _type_of(value: Any, depth: int) -> Any:
    if depth < 0:
        raise RecursionError
    if isinstance(value, list):
        inner = reduce(common_type, [_type_of(item, depth - 1) for item in value], pl.Null)
        return MIXED if inner == MIXED else pl.List(inner)
    if isinstance(value, dict):
        fields = {name: _type_of(item, depth - 1) for name, item in value.items()}
        return pl.Struct(fields) if 0 < len(fields) <= MAX_COLUMNS and MIXED not in fields.values() else MIXED
    if isinstance(value, int) and abs(value) >= 2**63:
        return MIXED
    return {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}.get(type(value), pl.Null)


def _misfits(lines: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    members = "|".join(_member(name, kind) for name, kind in schema.items())
    pattern = rf"^{_GAP}\{{(?:(?:{members}),?)*\}}{_GAP}$"
    try:
        return lines.lazy().filter(~pl.col("line").str.contains(pattern)).collect(engine="streaming")
    except pl.exceptions.ComputeError:  # too many keys for one expression, so each line is looked at
        return lines


def _member(name: str, kind: Any) -> str:
    spellings = dict.fromkeys(
        pl.escape_regex(json.dumps(name, ensure_ascii=plain)) for plain in (False, True)
    )
    return f"{_GAP}(?:{'|'.join(spellings)}){_GAP}:{_value(kind)}"


def _value(kind: Any) -> str:
    if isinstance(kind, pl.List):
        body = rf"\[{_GAP}(?:{_value(kind.inner)},?)*\]"
    elif isinstance(kind, pl.Struct):
        body = r"\{" + ",".join(_member(field.name, field.dtype) for field in kind.fields) + r"\}"
    else:
        body = _ANYTHING if kind == MIXED else _SCALARS[kind.base_type()]
    return f"{_GAP}(?:null|{body}){_GAP}"


def _mixed(name: str, rows: list[dict[str, Any]]) -> pl.Series:
    cells = [None if (value := row.get(name)) is None else orjson.dumps(value).decode() for row in rows]
    frame = pl.DataFrame({"cell": cells}, schema={"cell": pl.String})
    return frame.select(mixed_from_json(pl.col("cell"))).to_series().alias(name)
