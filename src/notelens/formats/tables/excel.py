"""Reading Excel workbooks."""

import logging
import zipfile
from collections.abc import Iterator
from typing import Any

import fastexcel
import polars as pl

from notelens.formats import archives
from notelens.formats.frames import ROW
from notelens.formats.input import Input
from notelens.formats.tables import header, sheet_facts
from notelens.formats.tables.table import InputTable

logging.getLogger("fastexcel").setLevel(logging.ERROR)


def open_tables(infile: Input) -> list[InputTable]:
    """A table for each sheet that is not hidden, and for the one that the options name."""
    book = Workbook(infile)
    wanted = (infile.options.sheet or "").casefold()
    if wanted and wanted not in map(str.casefold, book.sheets):
        cause = f"there is no sheet named {infile.options.sheet!r}."
        raise infile.ask(cause, "sheet", dict.fromkeys(book.sheets, ""))
    return [book.table(name) for name in book.sheets if name.casefold() == wanted or book.is_visible(name)]


class Workbook:
    """Sheets as grids of text, in which merged cells repeat their value and error cells show their error."""

    def __init__(self, infile: Input) -> None:
        self.infile = infile
        self._facts: dict[str, sheet_facts.Facts] = {}
        if infile.path.suffix.lower() != ".xls" or zipfile.is_zipfile(infile.path):
            with archives.opened(infile.path, "an Excel workbook") as archive:
                self._facts = sheet_facts.facts_of(archive, infile)
        # Given a path, the reader keeps the file open, and Windows then lets nobody replace it.
        self._reader = self._guarded(fastexcel.read_excel, infile.path.read_bytes())
        self.sheets: list[str] = self._reader.sheet_names

    def _guarded(self, work: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return work(*arguments, **options)
        except fastexcel.FastExcelError:
            message = (
                "this is not an Excel workbook, or it is damaged or has a password. Save it again as .xlsx."
            )
            raise self.infile.error(message) from None

    def _load(self, sheet: str, **options: Any) -> Any:
        return self._guarded(self._reader.load_sheet, sheet, header_row=None, skip_rows=0, **options)

    def is_visible(self, sheet: str) -> bool:
        """False of a hidden sheet."""
        return (
            not self._facts[sheet].is_hidden
            if sheet in self._facts
            else self._load(sheet).visible == "visible"
        )

    def grid(self, sheet: str) -> pl.DataFrame:
        """Every cell as text, from the sheet's first row and its first column that holds anything."""
        loaded = self._load(sheet, dtypes="string")
        grid = self._guarded(loaded.to_polars)
        if sheet not in self._facts or not grid.width:
            return grid
        return self._facts[sheet].applied(grid, loaded.available_columns()[0].absolute_index)

    def table(self, sheet: str) -> InputTable:
        """The cells under the sheet's header."""
        infile, grid = self.infile, self.grid(sheet)
        if (
            infile.options.sheet or sheet
        ).casefold() != sheet.casefold():  # the options are for another sheet
            infile = Input(infile.path)
        rows = grid.head(max(header.HEADER_ROWS, infile.options.header_row or 0) + 2).rows() or [()]
        top = header.find(rows, infile)
        names = header.names_in(rows[top.at], infile)

        def parse() -> Iterator[pl.DataFrame]:
            cells = self._exact(sheet, grid, top.end)
            cells.columns = names
            yield cells.with_row_index(ROW, top.end + 1)

        return InputTable(
            infile,
            parse,
            has_header=top.known > 0,
            header_row=top.at + 1,
            sheet=sheet,
            sheets=tuple(self.sheets),
        )

    def _exact(self, sheet: str, grid: pl.DataFrame, skip: int) -> pl.DataFrame:
        """As text, fastexcel rounds numbers to nine decimals and gives each date a time. Undo both."""
        grid = grid.slice(skip)

        def all_match(cells: pl.Series, pattern: str) -> bool:
            return cells.count() > 0 and bool(cells.str.contains(pattern).all())

        dates = [each for each in grid if all_match(each, r"^\d{4}-\d\d-\d\d 00:00:00$")]
        rounded = [
            at
            for at, each in enumerate(grid)
            if all_match(each, r"^-?\d{1,15}(\.\d{1,9})?$") and each.str.contains(r"\.\d{7}").any()
        ]
        if rounded:
            numbers = self._guarded(self._load(sheet, dtypes="float").to_polars).slice(skip)
            exact = [numbers.to_series(at).cast(pl.String).str.strip_suffix(".0") for at in rounded]
            grid = grid.with_columns(each.fill_null(grid[each.name]) for each in exact)
        return grid.with_columns(each.str.head(10) for each in dates)
