"""What a workbook's XML says and fastexcel does not: merged cells, error cells, and how far each sheet reaches."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from defusedxml import ElementTree

from notelens.formats.input import Input

MAX_CELLS = 60_000_000
_BLOCK_BYTES, _OVERLAP = 4 << 20, 20_000  # a cell's formula may have 8,192 characters
_PLACE = r"""\br=["']([A-Za-z]{1,3})([0-9]{1,9})["']"""
_FILLED_CELL = rf"<(?:\w+:)?c\s[^>]*?{_PLACE}(?:[^>]*[^/>])?>"
_ERROR_CELL = re.compile(
    rf"""<(?:\w+:)?c\s(?=[^>]*\bt=["']e["'])[^>]*?{_PLACE}[^>]*>(?:<(?:\w+:)?f\b[^>]*>(?:[^<]*</[^>]*>)?)?<[^>]*>(#[^<]+)"""
)
_MERGED = re.compile(r"""mergeCell\s+ref=["']([A-Za-z]{1,3})([0-9]{1,9}):[A-Za-z]{1,3}([0-9]{1,9})["']""")


@dataclass
class Facts:
    """Rows and columns count from 0."""

    is_hidden: bool = False
    merged: set[tuple[int, int, int]] = field(default_factory=set)  # column, first row, last row
    errors: dict[tuple[int, int], str] = field(default_factory=dict)  # by column and row

    def applied(self, grid: pl.DataFrame, first_column: int) -> pl.DataFrame:
        """The grid with each error's name in its cell, and each merged cell's value on all its rows."""
        errors: dict[int, dict[int, str]] = {}
        for (at, row), name in self.errors.items():
            if 0 <= at - first_column < grid.width and row < grid.height:
                errors.setdefault(at - first_column, {})[row] = name
        origins: dict[int, np.ndarray] = {}
        for at, first, last in self.merged:
            if 0 <= at - first_column < grid.width and first < last:
                if at - first_column not in origins:
                    origins[at - first_column] = np.arange(grid.height)
                origins[at - first_column][first : last + 1] = first
        grid = grid.with_columns(
            grid.to_series(at).scatter(list(own), list(own.values())) for at, own in errors.items()
        )
        return grid.with_columns(grid.to_series(at).gather(rows) for at, rows in origins.items())


def facts_of(archive: zipfile.ZipFile, infile: Input) -> dict[str, Facts]:
    """The facts of each sheet, by its name. A sheet that would take too much memory to load is refused."""
    scanned = {
        member.filename: _scan(archive, member, infile)
        for member in archive.infolist()
        if not member.is_dir() and "sharedStrings" not in member.filename
    }
    try:
        book, links = (
            ElementTree.fromstring(archive.read(name), forbid_dtd=True)
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
    except (KeyError, ValueError, SyntaxError):
        raise infile.error(
            "this is not an Excel workbook, or it is damaged. Save it again as .xlsx."
        ) from None
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    facts = {}
    for sheet in book.iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        facts[sheet.get("name")] = found = scanned.get(paths.get(link, ""), Facts())
        found.is_hidden = sheet.get("state", "visible") != "visible" or "chartsheets" in paths.get(link, "")
    return facts


def _scan(archive: zipfile.ZipFile, member: zipfile.ZipInfo, infile: Input) -> Facts:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all memory."""
    facts, rest = Facts(), b""
    rows = width = filled = 0
    with archive.open(member) as file:
        while block := file.read(_BLOCK_BYTES):
            text, rest = (rest + block).decode("latin-1"), block[-_OVERLAP:]
            cells = pl.Series([text]).str.extract_all(_FILLED_CELL).explode()
            places = cells.str.extract_groups(_PLACE).struct.unnest()
            filled += len(cells)
            rows = max([rows, *places["2"].cast(pl.Int64).top_k(1)])
            width = max([width, *(_column(letters) + 1 for letters in places["1"].drop_nulls().unique())])
            facts.merged |= {
                (_column(at), int(a) - 1, int(b) - 1) for at, a, b in _MERGED.findall(text) if int(a)
            }
            if ">#" in text:
                facts.errors |= {
                    (_column(at), int(row) - 1): name
                    for at, row, name in _ERROR_CELL.findall(text)
                    if int(row)
                }
    if rows * width > min(MAX_CELLS, max(2_000_000, 100 * filled)):
        raise infile.error(
            f"a sheet reaches row {rows:,} and column {width:,}, which is too large or too empty to load. "
            "Delete any stray cell far from the table, or save the sheet as CSV."
        )
    return facts


def _column(letters: str) -> int:
    return (
        sum(
            (ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))
        )
        - 1
    )
