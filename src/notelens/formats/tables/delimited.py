"""CSV and TSV, with any usual separator, under a title or not."""

import codecs
import csv
import io
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats import formulas
from notelens.formats.decoding import MAX_LINE_BYTES, encoding_for, line_blocks, refuse_binary
from notelens.formats.frames import ROW, column
from notelens.formats.input import Input
from notelens.formats.tables import columns, flat, header
from notelens.formats.tables.table import InputTable

SEPARATORS = ",;\t|"
BLOCK_ROWS = 50_000
_PARSED_AT_ONCE = 500  # rows: few enough to be freed before the garbage collector comes to look at them


def open_tables(infile: Input) -> list[InputTable]:
    """The file's one table, with the separator under which its header is best understood."""
    encoding = encoding_for(infile)
    start = next(line_blocks(infile.path, encoding, 1 << 20), "")
    refuse_binary(start[:4], infile.path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    looked_at = max(header.HEADER_ROWS, infile.options.header_row or 0) + 2
    marks = SEPARATORS if infile.path.suffix.lower() == ".csv" else "\t" + SEPARATORS
    tried = {
        mark: list(islice(csv.reader(_lines([start]), delimiter=mark), looked_at)) or [[]] for mark in marks
    }
    found = {mark: header.find(rows, infile) for mark, rows in tried.items()}
    separator = max(tried, key=lambda mark: (found[mark].known, len(tried[mark][found[mark].at])))
    rows, top = tried[separator], found[separator]
    titles = rows[top.at]
    if _has_row_names(titles, rows[top.end :]):
        titles = ["", *titles]
    is_ours = _is_ours(infile.path, start, titles)
    names = header.names_in(
        formulas.unescaped(pl.Series(titles, dtype=pl.String)).to_list() if is_ours else titles, infile
    )
    is_bare = separator == "\t" and not is_ours and _has_a_row_a_line(infile, encoding, len(names), top.at)
    dialect = {
        "delimiter": separator,
        "quoting": csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        "skipinitialspace": len(titles) > 1
        and [name[:1] == " " for name in titles] == [False] + [True] * (len(titles) - 1),
    }

    def parse() -> Iterator[pl.DataFrame]:
        for block in _blocks(_lines(line_blocks(infile.path, encoding)), dialect, names, top.end, infile):
            if is_bare or is_ours:
                block = block.with_columns(map(_unquoted if is_bare else formulas.unescaped, block.drop(ROW)))
            yield block

    return [InputTable(infile, parse, has_header=top.known > 0, header_row=top.at + 1, encoding=encoding)]


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(partial(io.StringIO, newline=""), blocks))


def _has_row_names(titles: list[str], rows: list[list[str]]) -> bool:
    """R's `write.table` numbers the rows in a column that has no place in the header."""
    return bool(rows) and all(len(row) == len(titles) + 1 and row[0].isdecimal() for row in rows)


def _is_ours(path: Path, start: str, titles: list[str]) -> bool:
    """Only in a file that `write` made is an apostrophe before = or - not the writer's own."""
    with path.open("rb") as file:
        is_marked = file.read(3) == codecs.BOM_UTF8
    has_labels = any(name in ("labels", "predicted") or name.startswith(columns.LABEL) for name in titles)
    return is_marked and "text" in titles and has_labels and start.partition("\n")[0].endswith("\r")


def _has_a_row_a_line(infile: Input, encoding: str, width: int, skipped: int) -> bool:
    """Many programs write TSV with no quoting, so that a quote in a text must not join it to the next lines."""
    lines = islice(_lines(line_blocks(infile.path, encoding)), skipped, None)
    return width > 1 and all(line.count("\t") == width - 1 or line.isspace() for line in lines)


def _unquoted(cells: pl.Series) -> pl.Series:
    inside = cells.str.extract(r'^"((?:[^"]|"")*)"$').str.replace_all('""', '"', literal=True)
    return inside.fill_null(cells).replace("", None)


def _blocks(
    lines: Iterator[str], dialect: dict[str, Any], names: list[str], skipped: int, infile: Input
) -> Iterator[pl.DataFrame]:
    """Frames of text cells, null where empty, from the records after the first `skipped`. There is at least one."""
    list(islice(csv.reader(lines, **dialect), skipped))
    records, first, is_last = csv.reader(lines, strict=True, **dialect), skipped + 1, False
    while not is_last:
        cells: list[list[str]] = [[] for _ in names]
        count = 0
        while count < BLOCK_ROWS and not is_last:
            rows: list[list[str]] = []
            try:
                rows.extend(islice(records, min(_PARSED_AT_ONCE, BLOCK_ROWS)))
            except csv.Error:
                cause = 'a quoted cell is not closed, or holds a quote that is not doubled ("").'
                place = f"row {first + count + len(rows)}"
                raise infile.error(f"{cause} Correct it, or save the table as .xlsx.", place) from None
            if set(map(len, rows)) - {len(names)}:
                rows = [
                    _padded(row, len(names), number, infile) for number, row in enumerate(rows, first + count)
                ]
            for own, more in zip(cells, zip(*rows, strict=True), strict=False):
                own.extend(more)
            count, is_last = count + len(rows), not rows
        series = (pl.Series(name, own, pl.String) for name, own in zip(names, cells, strict=True))
        yield pl.DataFrame([each.replace("", None) for each in series]).with_row_index(ROW, first)
        first += count


def _padded(row: list[str], width: int, number: int, infile: Input) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        cause = f"it has {len(row)} cells under a header of {width}."
        raise infile.error(f"{cause} Put quotes around any cell that holds the separator.", f"row {number}")
    return row[:width] + [""] * (width - len(row))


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
    file.flush()
    formulas.escaped(frame).write_csv(file, include_header=False, separator=separator, line_terminator="\r\n")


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
