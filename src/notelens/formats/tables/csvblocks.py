"""Blocks of CSV bytes as frames of text cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import polars as pl

from notelens.formats.decoding import MAX_LINE_BYTES, decode, one_ahead
from notelens.formats.input import Input

_LINES = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")


def parse(
    blocks: Iterator[bytes], names: list[str], separator: str, source: Input, row: int
) -> Iterator[pl.DataFrame]:
    """Polars reads strict UTF-8 CSV. From the first block that is not, Python's reader takes over."""
    schema = dict.fromkeys(names, pl.String)

    def strictly(data: bytes) -> pl.DataFrame | None:
        # Polars takes some first bytes for compression or a byte-order mark; a row put before them stops that.
        padded = data[:1] in b"x(\x1f\xef\r\n"
        first = separator.join("h" * len(names)).encode() + b"\n" if padded else b""
        try:
            return pl.read_csv(first + data, has_header=False, schema=schema, separator=separator).slice(
                padded
            )
        except pl.exceptions.PolarsError:
            return None

    pieces = one_ahead(_whole_records(blocks, separator))
    for data, is_strict in pieces:
        if is_strict and (frame := strictly(data)) is not None:
            row += frame.height
            yield frame
            continue
        yield from parse_leniently(
            chain([data], (later for later, _ in pieces)), names, separator, source, row
        )


def _whole_records(blocks: Iterator[bytes], separator: str) -> Iterator[tuple[bytes, bool]]:
    """Blocks that end where a record does, each with True, for as long as the quoting is strict."""
    rest = b""
    for block in blocks:
        data = rest + block
        end = _end_of_last_record(data, separator)
        if end is None or len(data) - end > MAX_LINE_BYTES:
            rest = data
            break
        rest = data[end:]
        yield data[:end], True
    yield from ((block, False) for block in chain([rest], blocks) if block)


def _end_of_last_record(data: bytes, separator: str) -> int | None:
    """None if a quote stands where strict CSV has none: Polars would drop some such quotes silently."""
    if b'"' not in data:
        return len(data)
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == 34)
    allowed = np.zeros(256, bool)
    allowed[list(f'{separator}\r\n"'.encode())] = True
    if not (
        allowed[codes.take(quotes[::2] - 1, mode="clip")].all()
        and allowed[codes.take(quotes[1::2] + 1, mode="clip")].all()
    ):
        return None
    end = len(data)
    while (inside := np.searchsorted(quotes, end)) % 2:
        end = data.rfind(b"\n", 0, quotes[inside - 1]) + 1
    return end


def parse_leniently(
    blocks: Iterable[bytes],
    names: list[str],
    separator: str,
    source: Input,
    row: int,
    skip_spaces: bool = False,
) -> Iterator[pl.DataFrame]:
    records = _records(blocks, len(names), separator, source, row, skip_spaces)
    while batch := list(islice(records, 50_000)):
        yield pl.DataFrame(batch, dict.fromkeys(names, pl.String), orient="row")


def _records(
    blocks: Iterable[bytes], width: int, separator: str, source: Input, row: int, skip_spaces: bool
) -> Iterator[list[str | None]]:
    fresh = (line for block in blocks for line in _LINES.findall(decode(block, source.path)))
    again: list[str] = []
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := again.pop() if again else next(fresh, ""):
            taken.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=skip_spaces)
    while True:
        taken.clear()
        try:
            record = next(reader, None)
        except csv.Error:
            if separator != "\t":
                cause = 'a quoted cell is not closed, or holds a quote that is not doubled ("").'
                raise source.error(f"{cause} Correct it, or save the table as .xlsx.", f"row {row}") from None
            # Many programs write TSV with no quoting at all.
            record, again[len(again) :] = taken[0].rstrip("\r\n").split("\t"), taken[:0:-1]
            reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=skip_spaces)
        if record is None:
            return
        if any(cell.strip() for cell in record[width:]):
            cause = f"it has {len(record)} cells under a header of {width}."
            raise source.error(f"{cause} Put quotes around any cell that holds {separator!r}.", f"row {row}")
        yield [cell or None for cell in record[:width]] + [None] * (width - len(record))
        row += 1
