"""CSV and TSV, with any usual separator, under a title or not."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats.decoding import MAX_LINE_BYTES, decode, line_blocks, refuse_binary
from notelens.formats.frames import ROW, column
from notelens.formats.input import Input
from notelens.formats.tables import columns, csvblocks, flat, native_rows
from notelens.formats.tables.jsonshape import MAX_COLUMNS

SEPARATORS = ",;\t|"
# Spreadsheets run a cell that begins so. An apostrophe is put before it, and taken off on reading.
_FORMULA = r"'*[=+\-@\t\r]"


def read(source: Input) -> Iterator[pl.DataFrame]:
    return native_rows.interpret(partial(cells, source, columns.text_header(source)), source)


def first_rows(source: Input) -> dict[str, list[tuple[int, list[str]]]]:
    """For each separator, the first records, each with the number of lines read by its end."""
    head = decode(next(line_blocks(source.path, 1 << 17), b""), source.path)
    refuse_binary(head[:4], source.path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    readers = {mark: csv.reader(io.StringIO(head, newline=""), delimiter=mark) for mark in SEPARATORS}
    return {
        mark: [(reader.line_num, row) for row in islice(reader, columns.HEADER_ROWS)]
        for mark, reader in readers.items()
    }


def cells(source: Input, fit: columns.HeaderFit) -> Iterator[pl.DataFrame]:
    """Blocks of text cells, below the row that `fit` likes best as a header."""
    tried = first_rows(source)
    if source.path.suffix.lower() != ".csv":
        tried = {"\t": tried["\t"]} | tried
    ranked = [
        (fit(row), -at, -order, mark)
        for order, mark in enumerate(tried)
        for at, (_, row) in enumerate(tried[mark])
    ]
    if not any(score for score, *_ in ranked):
        raise columns.no_text_column(source, [row for rows in tried.values() for _, row in rows])
    _, above, _, separator = max(ranked)
    lines, header = tried[separator][-above]
    if len(header) > MAX_COLUMNS:
        raise source.error(f"a table may have {MAX_COLUMNS:,} columns. Remove some.")
    names = [re.sub(f"^'({_FORMULA})", r"\1", name) for name in columns.header_names(header, source)]
    number = 2 - above
    blocks = _after(line_blocks(source.path), lines)
    is_spaced = (
        len(header) > 1 and all(name.startswith(" ") for name in header[1:]) and not header[0].startswith(" ")
    )
    spaced = csvblocks.parse_leniently(
        blocks, names, separator, source, number, skip_spaces=True
    )  # as in "a, b, c"
    parsed = spaced if is_spaced else csvblocks.parse(blocks, names, separator, source, number)
    for block in chain([next(parsed, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))], parsed):
        yield pl.DataFrame([_unescaped(each) for each in block]).with_row_index(ROW, number)
        number += block.height


def _after(blocks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    first = next(blocks, b"")
    ends = [match.end() for match in islice(re.finditer(rb"\r\n|\n|\r", first), lines)]
    return chain([first[ends[-1] :] if len(ends) == lines else b""], blocks)


def _unescaped(cells: pl.Series) -> pl.Series:
    rows = ((cells >= "'") & (cells < "(")).arg_true()  # several times faster than `starts_with`
    if rows.is_empty():
        return cells
    return cells.scatter(rows, cells.gather(rows).str.replace(f"^'({_FORMULA})", "$1"))


def write(batches: Iterable[Corpus], path: Path, separator: str = ",") -> None:
    """UTF-8 with the byte-order mark that Excel needs."""
    names: list[str] = []
    parts: list[tuple[int, int]] = []  # each batch's bytes and width
    told: set[str] = set()
    with path.open("wb") as file:
        for batch in batches:
            flat.tell_of_lost_types(batch, told)
            frame = flat.flatten(batch)
            names += [name for name in frame.columns if name not in names]
            if not parts:
                _write_header(names, file, separator)
            start = file.tell()
            chosen = (column(name) if name in frame.columns else pl.lit(None).alias(name) for name in names)
            _write_rows(frame.select(chosen), file, separator)
            parts.append((file.tell() - start, len(names)))
        if not parts:
            _write_header(["text", "labels"], file, separator)
    if parts and parts[0][1] < len(names):
        _widen(path, parts, names, separator)


def write_tabs(batches: Iterable[Corpus], path: Path) -> None:
    write(batches, path, "\t")


def _write_header(names: list[str], file: IO[bytes], separator: str) -> None:
    file.write("\ufeff".encode())
    _write_rows(pl.DataFrame([names], orient="row"), file, separator)


def _write_rows(frame: pl.DataFrame, file: IO[bytes], separator: str) -> None:
    risky = [each for each in frame if each.dtype == pl.String and each.str.contains(f"^{_FORMULA}").any()]
    frame = frame.with_columns(each.str.replace(f"^({_FORMULA})", "'$1") for each in risky)
    file.flush()
    frame.write_csv(file, include_header=False, separator=separator, line_terminator="\r\n")


def _widen(path: Path, parts: list[tuple[int, int]], names: list[str], separator: str) -> None:
    """Columns appeared after the header was written: write it again, and pad the earlier rows."""
    with tempfile.TemporaryFile(dir=path.parent) as spare, path.open("rb+") as file:
        file.seek(-sum(size for size, _ in parts), io.SEEK_END)
        for size, width in parts:
            pieces = file.read(size).split(b'"')
            padded = separator.encode() * (len(names) - width) + b"\r\n"
            pieces[::2] = [outside_quotes.replace(b"\r\n", padded) for outside_quotes in pieces[::2]]
            spare.write(b'"'.join(pieces))
        file.seek(0)
        spare.seek(0)
        _write_header(names, file, separator)
        while block := spare.read(1 << 20):
            file.write(block)
