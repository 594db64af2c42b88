"""Checks and conversions that give the reserved columns their types, whatever the format."""

from collections.abc import Callable
from typing import Any

import orjson
import polars as pl

from notelens.core.corpus import NAMES, RESERVED, SPANS
from notelens.formats.frames import MIXED, ROW, mixed_to_json, to_json
from notelens.formats.input import Input

_EXPECTED = {
    "text": "a string",
    "doc": "a string or a number",
    "person": "a string or a number",
    "labels": 'a list of names, such as ["love"]',
    "unknown": 'a list of names, such as ["love"]',
    "predicted": 'a list of names, such as ["love"]',
    "spans": 'a list such as [{"start": 0, "end": 4, "label": "love"}]',
    "regions": 'a list such as [{"start": 0, "end": 4, "label": "love"}]',
    "scores": 'an object such as {"love": 0.9}',
}


def finish(frame: pl.DataFrame, infile: Input, unit: str) -> pl.DataFrame:
    """Check the reserved columns, naming the `unit` (line, row, task) of a fault, and drop `ROW`."""
    for name in RESERVED:
        if name in frame.columns:
            frame = frame.with_columns(_typed(frame, name, infile, unit).alias(name))
    if frame["text"].has_nulls():
        frame = frame.with_columns(pl.col("text").fill_null(""))
    if "spans" in frame.columns:
        _refuse(_misplaced(frame, "spans"), "spans", infile, unit)
    if "regions" in frame.columns and (wrong := _misplaced(frame, "regions")).height:
        if unit != "row":
            _refuse(wrong, "regions", infile, unit)
        # In a table, someone has mended a text, and the model's evidence no longer fits it.
        infile.warn("some texts were changed after they were labelled, so their regions were dropped.")
        frame = frame.with_columns(pl.when(~pl.col(ROW).is_in(wrong[ROW].implode())).then("regions"))
    return frame.drop(ROW)


def json_values(cells: pl.Series) -> list[Any]:
    """A column's values as Python's JSON module would give them."""
    convert = mixed_to_json if cells.dtype == MIXED else to_json
    encoded = cells.to_frame("cell").select(convert(pl.col("cell"))).to_series()
    return [None if cell is None else orjson.loads(cell) for cell in encoded]


def _typed(frame: pl.DataFrame, name: str, infile: Input, unit: str) -> pl.Series:
    cells = frame[name]
    convert, kind = _CONVERSIONS[name]
    if name == "scores" and isinstance(cells.dtype, pl.Struct):
        if all(field.dtype.is_numeric() or field.dtype == pl.Null for field in cells.dtype.fields):
            return cells.cast(pl.Struct({field.name: pl.Float64 for field in cells.dtype.fields}))
    elif cells.dtype == kind and not (kind == NAMES and cells.explode(keep_nulls=False).has_nulls()):
        return cells
    elif cells.null_count() == len(cells):
        return pl.Series(name, [], kind).extend_constant(None, len(cells))
    elif cells.dtype.is_integer() if kind == pl.String else name != "scores" and _are_empty_lists(cells):
        return cells.cast(kind)
    values = []
    for number, value in zip(frame[ROW], json_values(cells), strict=True):
        try:
            values.append(None if value is None else convert(value))
        except (TypeError, KeyError, ValueError, AttributeError):
            message = f"{name!r} must be {_EXPECTED[name]}. Correct it, or rename it if it is something else."
            raise infile.error(message, f"{unit} {number}") from None
    if name == "scores":
        fields = {label: pl.Float64 for scores in values for label in scores or ()}
        kind = pl.Struct(fields) if fields else pl.Null
    return pl.Series(name, [None] * len(values) if kind == pl.Null else values, kind)


def _are_empty_lists(cells: pl.Series) -> bool:
    return cells.dtype == pl.List(pl.Null) and not cells.list.len().sum()


def _string(value: Any) -> str:
    if type(value) not in (str, int, float):
        raise TypeError
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _names(value: Any) -> list[str]:
    if isinstance(value, list):
        return [_string(name) for name in value]
    return [name.strip() for name in _string(value).split(";") if name.strip()]


def _spans(value: Any) -> list[dict[str, Any]]:
    triples = [
        span if isinstance(span, list) else (span["start"], span["end"], span["label"]) for span in value
    ]
    if any(type(offset) is not int or abs(offset) > 2**62 for triple in triples for offset in triple[:2]):
        raise TypeError
    return [{"start": start, "end": end, "label": _string(label)} for start, end, label in triples]


def _scores(value: Any) -> dict[str, float | None]:
    return {label: None if score is None else float(score) for label, score in value.items()}


_CONVERSIONS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    **dict.fromkeys(("text", "doc", "person"), (_string, pl.String)),
    **dict.fromkeys(("labels", "unknown", "predicted"), (_names, NAMES)),
    **dict.fromkeys(("spans", "regions"), (_spans, SPANS)),
    "scores": (_scores, pl.Null),
}


def _misplaced(frame: pl.DataFrame, name: str) -> pl.DataFrame:
    start, end, label = (pl.col(name).struct.field(part) for part in ("start", "end", "label"))
    fits = (start >= 0) & (start <= end) & (end <= pl.col("length")) & label.is_not_null()
    return (
        frame.select(ROW, name, length=pl.col("text").str.len_chars())
        .explode(name, keep_nulls=False)
        .filter(~fits.fill_null(False))
    )


def _refuse(wrong: pl.DataFrame, name: str, infile: Input, unit: str) -> None:
    if wrong.height:
        number, span, length = wrong.row(0)
        span = span or {}
        raise infile.error(
            f"{name!r} holds {span.get('start')} to {span.get('end')}, in a text of {length} characters. Each needs "
            "a label and 0 <= start <= end <= length, in code points. If the text was edited, correct or remove it.",
            f"{unit} {number}",
        )


def metadata_name(name: str) -> str:
    """A name for someone else's field that can't be taken for a reserved one."""
    return f"{name} (metadata)" if name in RESERVED else name
