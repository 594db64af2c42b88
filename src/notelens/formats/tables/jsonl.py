"""JSON Lines: the native format, and doccano's."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats import native
from notelens.formats.annotation import doccano
from notelens.formats.decoding import line_blocks, one_ahead
from notelens.formats.frames import MIXED, ROW, json_lines
from notelens.formats.input import Input
from notelens.formats.tables import columns, jsonshape


def read(source: Input) -> Iterator[pl.DataFrame]:
    return from_blocks(one_ahead(line_blocks(source.path)), source, "line")


def from_records(
    rows: Sequence[Any], source: Input, unit: str, aliases: bool = False
) -> Iterator[pl.DataFrame]:
    """Rows that another reader has built. With `aliases`, keys such as `note_id` are understood as in a table."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise source.error('each must be an object, such as {"text": "..."}.', f"{unit} {number}")
    blocks = (b"\n".join(map(orjson.dumps, rows[at : at + 50_000])) for at in range(0, len(rows), 50_000))
    try:
        yield from from_blocks(blocks, source, unit, aliases)
    except orjson.JSONEncodeError:
        raise source.error("a value is nested too deeply, or is too large a number. Remove it.") from None


def from_blocks(
    blocks: Iterable[bytes], source: Input, unit: str, aliases: bool = False
) -> Iterator[pl.DataFrame]:
    first_line, unconfirmed = 1, 0
    roles: dict[str, str] = {}
    for block in blocks:
        frame, lines = jsonshape.parse(block, source, first_line)
        first_line += lines.height
        if frame.is_empty():
            continue
        roles = roles or columns.find_keys([name for name in frame.columns if name != ROW], source, aliases)
        _require_text(frame, lines, roles["text"], source, unit)
        frame, empty = doccano.adapt(columns.rename(frame, roles), source)
        unconfirmed += empty
        yield native.finish(frame, source, unit)
    source.empty_documents(unconfirmed, "this doccano export with no label")


def _require_text(frame: pl.DataFrame, lines: pl.DataFrame, key: str, source: Input, unit: str) -> None:
    """A null text is an empty one, but a missing key is a mistake."""
    if key in frame.columns and not frame[key].has_nulls():
        return
    doubtful = frame[ROW].filter(frame[key].is_null()) if key in frame.columns else frame[ROW]
    for number, line in lines.filter(pl.col(ROW).is_in(doubtful.implode())).iter_rows():
        if key not in orjson.loads(line):
            raise source.error(f"there is no {key!r} key. Every row needs one.", f"{unit} {number}")


def write(batches: Iterable[Corpus], path: Path) -> None:
    with path.open("wb") as file:
        for batch in batches:
            if MIXED in batch.frame.dtypes:
                json_lines(batch.frame).to_frame().write_csv(file, include_header=False, quote_style="never")
            else:
                batch.frame.write_ndjson(file)
