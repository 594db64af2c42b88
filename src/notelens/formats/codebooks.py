"""Codebooks: a table of labels, definitions and example phrases, or a REFI-QDA .qdc file."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from notelens.core.codebook import Code, Codebook
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.formats.frames import ROW
from notelens.formats.input import Input
from notelens.formats.tables import columns

_HEADERS = {
    "label": "label labels code codes labelname codename theme category name",
    "definition": "definition definitions description descriptions meaning",
    "phrases": "phrases examplephrases keywords examples example phrase terms words",
}
_DELIMITED, _WORKBOOKS = (".csv", ".tsv", ".tab"), (".xlsx", ".xlsm", ".xls")


def read_codebook(path: PathLike) -> Codebook:
    source = Input(Path(path))
    if not source.path.is_file():
        raise NotelensError(f"{path} does not exist. Check the name and the folder.")
    codebook = _read(source)
    if not codebook:
        raise source.error(
            "this is not a codebook. Give a .qdc file, or a CSV or Excel table with a 'label' column, "
            "a 'definition' or 'phrases' column, and a row for each label."
        )
    return codebook


def is_codebook(path: PathLike) -> bool:
    """True of a .qdc file, and of a table with labels and their definitions or phrases but no text column."""
    source = Input(Path(path))
    suffix = source.path.suffix.lower()
    if not source.path.is_file() or suffix not in (*_DELIMITED, *_WORKBOOKS):
        return suffix == ".qdc"
    sheets = [rows for rows in _first_rows(source) if rows]
    others = [row for rows in sheets if not holds_codebook(rows) for row in rows]
    has_data = any(columns.role_of(cell or "") in ("text", "doc") for row in others for cell in row)
    return any(map(holds_codebook, sheets)) and not has_data


def holds_codebook(rows: Sequence[Sequence[str | None]]) -> bool:
    """Judge a table by its first rows. A codebook may have notes, which elsewhere could be the text."""
    header = [cell for cell in max(rows, key=header_fit, default=()) if cell]
    of_texts = [cell for cell in header if columns.role_of(cell) in ("text", "doc", "person")]
    return header_fit(header) > 0 and {*map(columns.plain, of_texts)} <= columns.REMARKS | {"id"}


def read(source: Input) -> Iterator[pl.DataFrame]:
    """As an input, a codebook gives no rows."""
    source.codebook = read_codebook(source.path)
    source.note(f"a codebook of {len(source.codebook):,} labels.")
    return iter(())


def header_fit(row: Sequence[str | None]) -> int:
    found = _find([cell for cell in row if cell])
    return len(found) if "label" in found and len(found) > 1 else 0


def from_cells(cells: pl.DataFrame, source: Input) -> Codebook:
    """Phrases are split at semicolons, bars or line breaks, or at commas where the column has none of those."""
    found = _find(cells.columns)
    values = {part: cells[name].fill_null("").str.strip_chars().to_list() for part, name in found.items()}
    labels, definitions, phrases = (values.get(part, [""] * cells.height) for part in _HEADERS)
    separator = r"[;|\r\n]" if any(re.search(r"[;|\r\n]", cell) for cell in phrases) else ","
    codes: dict[str, Code] = {}
    for number, label, definition, examples in zip(cells[ROW], labels, definitions, phrases, strict=True):
        if not label and (definition or examples):
            raise source.error("this definition or phrase has no label. Give it one.", f"row {number}")
        if label:  # a label may take several rows, with a phrase on each
            earlier = codes.get(label, Code(label))
            more = (phrase.strip().strip('"“”') for phrase in re.split(separator, examples))
            meaning = " ".join(dict.fromkeys(filter(None, (earlier.definition, definition))))
            codes[label] = Code(label, meaning, tuple(dict.fromkeys(filter(None, (*earlier.phrases, *more)))))
    return tuple(codes.values())


def _find(names: Sequence[str]) -> dict[str, str]:
    by_plain = {columns.plain(name): name for name in reversed(names)}
    found = {
        part: [by_plain[each] for each in known.split() if each in by_plain]
        for part, known in _HEADERS.items()
    }
    return {part: matches[0] for part, matches in found.items() if matches}


def _first_rows(source: Input) -> list[Sequence[Sequence[str | None]]]:
    """The first rows of each sheet."""
    if source.path.suffix.lower() in _DELIMITED:
        from notelens.formats.tables.delimited import first_rows

        return [[row for rows in first_rows(source).values() for _, row in rows]]
    from notelens.formats.tables.excel import Workbook

    book = Workbook(source)
    return [book.grid(sheet).head(columns.HEADER_ROWS).rows() for sheet in book.sheets]


def _read(source: Input) -> Codebook:
    suffix = source.path.suffix.lower()
    if suffix in (".qdc", ".qdpx"):
        from notelens.formats.refi.reader import read_codes

        return read_codes(source)
    if suffix in _WORKBOOKS:
        from notelens.formats.tables.excel import Workbook

        book = Workbook(source)
        sheets = [
            name for name in book.sheets if holds_codebook(book.grid(name).head(columns.HEADER_ROWS).rows())
        ]
        return from_cells(book.tables(header_fit, sheets[:1])[sheets[0]], source) if sheets else ()
    if suffix in _DELIMITED and any(map(header_fit, _first_rows(source)[0])):
        from notelens.formats.tables.delimited import cells

        return from_cells(pl.concat(cells(source, header_fit)), source)
    return ()
