"""Frames whose columns differ, joined without changing a value."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import orjson
import polars as pl

from notelens.core.corpus import COLUMN_TYPES

MAX_COLUMNS = 2_000
GUARD = "\u2060"  # a word joiner, which is not seen
ROW = "\0row"  # while reading: the line or row of the file that a row came from
# Metadata with no one type, such as 2020 beside "unknown". It acts as text, and JSON gets it back as it was:
# a cell holds its value's JSON, except that a string that can't be taken for JSON is held bare.
MIXED = pl.Categorical(pl.Categories("notelens.mixed"))
_LIKE_JSON = r'^(?:["\[{]|(?:true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)$)'


def to_json(column: pl.Expr) -> pl.Expr:
    """Each value as JSON text. Nulls stay null."""
    encoded = (
        pl.struct(column.alias("v")).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
    )
    return pl.when(column.is_not_null()).then(encoded)


def mixed_from_json(cells: pl.Expr) -> pl.Expr:
    """A `MIXED` column from each value's JSON text."""
    bare = pl.when(cells.str.starts_with('"')).then(cells).str.json_decode(pl.String)
    return pl.when(~bare.str.contains(_LIKE_JSON)).then(bare).otherwise(cells).cast(MIXED)


def mixed_to_json(column: pl.Expr) -> pl.Expr:
    """Each value of a `MIXED` column as JSON text."""
    cells = column.cast(pl.String)
    return pl.when(cells.str.contains(_LIKE_JSON)).then(cells).otherwise(to_json(cells))


def json_lines(frame: pl.DataFrame) -> pl.Series:
    """Each row as a JSON object."""
    mixed = [name for name, kind in frame.schema.items() if kind == MIXED]
    parts = [pl.struct(pl.exclude(MIXED)).struct.json_encode().str.strip_suffix("}")]
    for name in mixed:
        parts += [pl.lit(f",{orjson.dumps(name).decode()}:"), mixed_to_json(column(name)).fill_null("null")]
    return frame.select(pl.concat_str(*parts, pl.lit("}"))).to_series()


def records(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON values."""
    return [orjson.loads(line) for line in json_lines(frame)]


def column(name: str) -> pl.Expr:
    """`pl.col`, which would take the names `*` and `^...$` for patterns."""
    return pl.col(f"^{pl.escape_regex(name)}$" if guarded(name) != name else name)


def guarded(name: str) -> str:
    """A name under which Polars can work on a column: `GUARD` goes before one that it would take for a pattern."""
    return GUARD + name if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def common_type(first: Any, second: Any) -> Any:
    """The type that holds both kinds of value unchanged."""
    if first == second or second == pl.Null:
        return first
    if first == pl.Null:
        return second
    if first.is_numeric() and second.is_numeric():
        return pl.Int64 if first.is_integer() and second.is_integer() else pl.Float64
    if isinstance(first, pl.List) and isinstance(second, pl.List):
        inner = common_type(first.inner, second.inner)
        return MIXED if inner == MIXED else pl.List(inner)
    if isinstance(first, pl.Struct) and isinstance(second, pl.Struct):
        ours, theirs = first.to_schema(), second.to_schema()
        if list(ours) == list(theirs):
            fields = {name: common_type(kind, theirs[name]) for name, kind in ours.items()}
            return MIXED if MIXED in fields.values() else pl.Struct(fields)
    return MIXED


def common_schema(schemas: Iterable[pl.Schema], native: bool = True) -> dict[str, Any]:
    """Every column of these schemas, with a type that fits all. In `native` rows the reserved types are fixed."""
    kinds: dict[str, list[Any]] = {}
    for schema in schemas:
        for name, kind in schema.items():
            kinds.setdefault(name, []).append(kind)
    fixed = COLUMN_TYPES if native else {}
    common = {name: fixed.get(name) or reduce(common_type, each) for name, each in kinds.items()}
    if native and common.get("scores") == MIXED:
        structs = [kind for kind in kinds["scores"] if kind != pl.Null]
        common["scores"] = pl.Struct({field.name: pl.Float64 for kind in structs for field in kind.fields})
    return common


def conform(frame: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    """The frame with the columns of a schema from `common_schema`."""
    own = frame.schema
    if list(own.items()) == list(schema.items()):
        return frame

    def converted(name: str, kind: Any) -> pl.Expr:
        if own.get(name, pl.Null) == pl.Null:
            return pl.repeat(None, pl.len(), dtype=kind)
        if own[name] == kind:
            return column(name)
        if name == "scores" and isinstance(kind, pl.Struct):
            held = own[name].to_schema()  # type: ignore[attr-defined]
            fields = [
                (pl.col(name).struct.field(label) if label in held else pl.lit(None)).cast(to).alias(label)
                for label, to in kind.to_schema().items()
            ]
            return pl.when(pl.col(name).is_not_null()).then(pl.struct(fields))
        return mixed_from_json(to_json(column(name))) if kind == MIXED else column(name).cast(kind)

    return frame.select(converted(name, kind).alias(name) for name, kind in schema.items())


def stack(frames: Sequence[pl.DataFrame], native: bool = True) -> pl.DataFrame:
    """The frames one under another, with every column of any. Unless `native`, no name is reserved."""
    if not frames:
        return pl.DataFrame(schema={"text": pl.String})
    schema = common_schema((frame.schema for frame in frames), native)
    return pl.concat([conform(frame, schema) for frame in frames], rechunk=False)
