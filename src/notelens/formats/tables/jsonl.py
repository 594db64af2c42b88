"""JSON Lines: the native format, and doccano's."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats import jsonrows
from notelens.formats.annotation import doccano
from notelens.formats.decoding import encoding_for, line_blocks
from notelens.formats.frames import MIXED, ROW, json_lines
from notelens.formats.input import Input
from notelens.formats.tables import flat, layout, native_rows
from notelens.formats.tables.blanks import IN_DOUBT, MEANINGS
from notelens.formats.tables.table import InputTable

Numbered = tuple[Sequence[Any], Sequence[int]]  # some objects, and the place of each
_RECORDS_AT_ONCE = 50_000


def open_tables(infile: Input) -> list[InputTable]:
    """The file's objects as one table."""
    encoding = encoding_for(infile)
    table = _table(lambda: _objects(infile, encoding), infile, "line")
    table.encoding, table.keeps_keys = encoding, True
    return [table]


def read(infile: Input) -> Iterator[pl.DataFrame]:
    """Native rows from JSON Lines under another extension."""
    (table,) = open_tables(infile)
    return native_rows.read(table, layout.settle(table))


def from_records(
    rows: Sequence[Any], infile: Input, unit: str, aliases: bool = False
) -> Iterator[pl.DataFrame]:
    """Native rows from those that another reader has built, which errors call by `unit`, such as "task".

    With `aliases`, keys such as `note_id` are understood as in JSON Lines. Else only reserved keys have a meaning.
    """
    numbers = range(1, len(rows) + 1)
    parts = [slice(at, at + _RECORDS_AT_ONCE) for at in range(0, len(rows), _RECORDS_AT_ONCE)]
    table = _table(lambda: ((rows[part], numbers[part]) for part in parts), infile, unit)
    table.native = not aliases and "text" in table.names
    return native_rows.read(table, layout.settle(table))


def _objects(infile: Input, encoding: str) -> Iterator[Numbered]:
    first = 1
    for block in line_blocks(infile.path, encoding):
        lines = block.removesuffix("\n").split("\n")
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        try:
            yield list(map(orjson.loads, lines)), numbers
        except orjson.JSONDecodeError:  # a blank line, or a broken one
            numbers = [number for number, line in zip(numbers, lines, strict=True) if line.strip()]
            yield [_object(lines[number - first], number, infile) for number in numbers], numbers


def _object(line: str, number: int, infile: Input) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        cause = f"this is not valid JSON ({error.msg}, at character {error.colno})."
        raise infile.error(f"{cause} Each line must hold one whole object.", f"line {number}") from None


def _table(objects: Callable[[], Iterable[Numbered]], infile: Input, unit: str) -> InputTable:
    first_with: dict[tuple[str, ...], int] = {}  # where each set of keys is first used

    def block_of(rows: Sequence[Any], numbers: Sequence[int]) -> pl.DataFrame:
        if set(map(type, rows)) - {dict}:
            number = next(number for row, number in zip(rows, numbers, strict=True) if type(row) is not dict)
            raise infile.error('each must be one object, such as {"text": "..."}.', f"{unit} {number}")
        for keys, number in dict(zip(map(tuple, reversed(rows)), reversed(numbers), strict=True)).items():
            first_with.setdefault(keys, number)
        return pl.DataFrame(
            [*jsonrows.frame_of(rows, infile, numbers, unit), pl.Series(ROW, numbers, pl.UInt32)]
        )

    def parse() -> Iterator[pl.DataFrame]:
        blocks = _uncollected(filter(len, starmap(block_of, objects())))
        yield next(blocks, pl.DataFrame(schema={"text": pl.String, ROW: pl.UInt32}))
        yield from blocks

    def adapt(block: pl.DataFrame, text: str) -> pl.DataFrame:
        # A null text is an empty one, but a missing key is a mistake.
        if text and (lacking := [number for keys, number in first_with.items() if text not in keys]):
            raise infile.error(f"there is no {text!r} key. Every row needs one.", f"{unit} {min(lacking)}")
        return _from_doccano(block, infile)

    return InputTable(infile, parse, typed=True, keyed=True, place=unit, adapt=adapt)


def _uncollected(blocks: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Make each block with the garbage collector paused: its objects have no cycles, and looking doubles the time."""
    while True:
        was_on = gc.isenabled()
        gc.disable()
        try:
            block = next(blocks, None)
        finally:
            if was_on:
                gc.enable()
        if block is None:
            return
        yield block


def _from_doccano(block: pl.DataFrame, infile: Input) -> pl.DataFrame:
    """doccano exports rows that nobody confirmed with an empty list, so that is a blank as in a table."""
    adapted, unconfirmed = doccano.adapt(block, infile)
    if not unconfirmed or doccano.NOTHING_APPLIES in block.columns:
        return adapted
    is_blank = adapted["labels"].is_null()
    is_amid = is_blank & (~is_blank).cum_max() & (~is_blank).cum_max(reverse=True)
    if not is_amid.any():
        return adapted
    cause = f"{is_blank.sum():,} rows among the coded ones have an empty list, as doccano also exports unread ones."
    infile.doubt = infile.ask(cause, "empty_labels", MEANINGS)
    return adapted.with_columns(pl.when(is_blank).then(True).alias(IN_DOUBT))


def write(batches: Iterable[Corpus], path: Path) -> None:
    """One object a line, in UTF-8."""
    with path.open("wb") as file:
        for batch in batches:
            frame = flat.shielded(batch.frame, ("doc", "person", "coder", "labels"))
            if MIXED in frame.dtypes:
                json_lines(frame).to_frame().write_csv(file, include_header=False, quote_style="never")
            else:
                frame.write_ndjson(file)
