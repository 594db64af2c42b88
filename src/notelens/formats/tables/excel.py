"""Reading Excel workbooks."""

import logging
import zipfile
from collections.abc import Iterator
from typing import Any

import fastexcel
import polars as pl

from notelens.formats import archives, codebooks
from notelens.formats.frames import ROW
from notelens.formats.input import Input, listed
from notelens.formats.tables import columns, native_rows
from notelens.formats.tables.jsonshape import MAX_COLUMNS

MAX_CELLS = 60_000_000
CODEBOOK_SHEET = "Codebook"
_FILLED_CELL = r'<(?:\w+:)?c\s[^>]*?\br=["\'][A-Za-z]{1,3}[0-9]{1,9}["\'](?:[^>]*[^/>])?>'
logging.getLogger("fastexcel").setLevel(logging.ERROR)


def read(source: Input) -> Iterator[pl.DataFrame]:
    book = Workbook(source)
    found = book.tables(columns.text_header(source))
    for name in book.sheets:
        rows = book.grid(name).head(columns.HEADER_ROWS).rows()
        if not (source.options.text_column and name in found) and codebooks.holds_codebook(rows):
            found.pop(name, None)
            codes = codebooks.from_cells(book.tables(codebooks.header_fit, [name])[name], source)
            if not found or any(code.definition or code.phrases for code in codes):
                source.codebook += codes
                source.note(f"the sheet {name!r} is a codebook of {len(codes):,} labels.")
    if not found and source.codebook and codebooks.is_codebook(source.path):
        return iter(())
    if not found:
        rows = [row for name in book.chosen for row in book.grid(name).head(columns.HEADER_ROWS).rows()]
        raise columns.no_text_column(source, rows)
    found = {name: cells for name, cells in found.items() if cells.height and not _is_memo(cells)} or dict(
        [*found.items()][:1]
    )
    if len(found) > 1:
        raise source.error(f"the sheets {listed(list(found))} each hold text. Choose one with --sheet.")
    ((name, cells),) = found.items()
    if len(book.sheets) > 1:
        source.note(f"read the sheet {name!r}.")
    return native_rows.interpret(lambda: [cells], source)


def _is_memo(cells: pl.DataFrame) -> bool:
    """A sheet with only "Notes" at its top is about the data."""
    return {
        columns.plain(name) for name in cells.columns[1:] if not name.startswith("(column ")
    } <= columns.REMARKS


class Workbook:
    def __init__(self, source: Input) -> None:
        self.source = source
        self._grids: dict[str, pl.DataFrame] = {}
        if source.path.suffix.lower() != ".xls" or zipfile.is_zipfile(source.path):
            with archives.opened(source.path, "an Excel workbook") as archive:
                _check_extent(archive, source)
        self._reader = self._guarded(fastexcel.read_excel, source.path)
        self.chosen = self.sheets = self._reader.sheet_names
        if wanted := source.options.sheet:
            self.chosen = [name for name in self.sheets if name.casefold() == wanted.casefold()]
            if not self.chosen:
                raise source.error(f"there is no sheet named {wanted!r}. Choose from: {listed(self.sheets)}.")

    def _guarded(self, work: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return work(*arguments, **options)
        except fastexcel.FastExcelError:
            message = (
                "this is not an Excel workbook, or it is damaged or has a password. Save it again as .xlsx."
            )
            raise self.source.error(message) from None

    def _load(self, sheet: str, **options: Any) -> pl.DataFrame:
        return self._guarded(
            lambda: self._reader.load_sheet(sheet, header_row=None, skip_rows=0, **options).to_polars()
        )

    def grid(self, sheet: str) -> pl.DataFrame:
        if sheet not in self._grids:
            self._grids[sheet] = self._load(sheet, dtypes="string")
        return self._grids[sheet]

    def tables(self, fit: columns.HeaderFit, sheets: list[str] | None = None) -> dict[str, pl.DataFrame]:
        """The text cells of each sheet that has a header that fits."""
        found = {}
        for sheet in sheets or self.chosen:
            rows = self.grid(sheet).head(columns.HEADER_ROWS).rows()
            scores = [fit(row) for row in rows]
            if any(scores):
                at = scores.index(max(scores))
                if len(rows[at]) > MAX_COLUMNS:
                    raise self.source.error(f"a table may have {MAX_COLUMNS:,} columns. Remove some.")
                cells = self._exact(sheet, at + 1)
                cells.columns = columns.header_names(rows[at], self.source)
                found[sheet] = cells.with_row_index(ROW, at + 2)
        return found

    def _exact(self, sheet: str, skip: int) -> pl.DataFrame:
        """As text, fastexcel rounds numbers to nine decimals and gives each date a time. Undo both."""
        grid = self.grid(sheet).slice(skip)

        def all_match(cells: pl.Series, pattern: str) -> bool:
            return cells.count() > 0 and bool(cells.str.contains(pattern).all())

        dates = [each for each in grid if all_match(each, r"^\d{4}-\d\d-\d\d 00:00:00$")]
        rounded = [
            at
            for at, each in enumerate(grid)
            if all_match(each, r"^-?\d{1,15}(\.\d{1,9})?$") and each.str.contains(r"\.\d{7}").any()
        ]
        if rounded:
            numbers = self._load(sheet, dtypes="float").slice(skip)
            exact = [numbers.to_series(at).cast(pl.String).str.strip_suffix(".0") for at in rounded]
            grid = grid.with_columns(each.fill_null(grid[each.name]) for each in exact)
        return grid.with_columns(each.str.head(10) for each in dates)


def _check_extent(archive: zipfile.ZipFile, source: Input) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all memory."""
    for member in archive.infolist():
        if member.is_dir() or "sharedStrings" in member.filename:
            continue
        rows = width = filled = 0
        rest = b""
        with archive.open(member) as file:
            while block := file.read(4 << 20):
                text, rest = (rest + block).decode("latin-1"), block[-200:]
                cells = pl.Series([text]).str.extract_all(_FILLED_CELL).explode()
                places = cells.str.extract_groups(r"""\br=["']([A-Za-z]+)([0-9]+)""").struct.unnest()
                filled += len(cells)
                rows = max([rows, *places["2"].cast(pl.Int64).top_k(1)])
                width = max([width, *map(_column_number, places["1"].unique())])
        if rows * width > min(MAX_CELLS, max(2_000_000, 100 * filled)):
            raise source.error(
                f"a sheet reaches row {rows:,} and column {width:,}, which is too large or too empty to load. "
                "Delete any stray cell far from the table, or save the sheet as CSV."
            )


def _column_number(letters: str) -> int:
    return sum((ord(letter) & 31) * 26**place for place, letter in enumerate(reversed(letters)))
