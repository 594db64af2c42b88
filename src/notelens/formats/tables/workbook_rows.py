"""A workbook's rows as XML, built a column at a time, since XlsxWriter takes 5 microseconds for each cell.

XlsxWriter still makes everything else. Text is stored inline and as text, so no cell is ever a formula.
"""

import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from notelens.core.progress import task

_SHEET = "xl/worksheets/sheet1.xml"
_CELLS_AT_ONCE = 200_000  # each takes some hundred bytes on its way to XML
_EXACT_BELOW = 1e15  # Excel keeps 15 digits
_TEXT = '<t xml:space="preserve">'
_PLAIN = f'<r><rPr><sz val="11"/><rFont val="Calibri"/></rPr>{_TEXT}'
_EVIDENCE = f'<r><rPr><b/><sz val="11"/><color rgb="FF0B4FA8"/><rFont val="Calibri"/></rPr>{_TEXT}'
# Excel writes what XML can't hold as _x000D_, and so must protect text that already looks like that.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def write_filled(
    template: IO[bytes], path: Path, cells: pl.DataFrame, styles: Sequence[int], regions: pl.Series
) -> None:
    """Copy a workbook to `path`, with `cells` under the header of its first sheet.

    `styles` numbers each column's format. Each row's `regions` are shown in bold blue in the column `text`.
    """
    with (
        zipfile.ZipFile(template) as empty,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as filled,
    ):
        for member in empty.infolist():
            if member.filename != _SHEET:
                filled.writestr(member, empty.read(member))
        before, closing, after = empty.read(_SHEET).decode().partition("</sheetData>")
        extent = f'<dimension ref="A1:{xl_col_to_name(cells.width - 1)}{cells.height + 1}"/>'
        # Some versions of Excel take a small member that is marked as large for damage.
        is_large = cells.estimated_size() + 100 * cells.height * cells.width > zipfile.ZIP64_LIMIT // 4
        with filled.open(_SHEET, "w", force_zip64=is_large) as sheet:
            sheet.write(re.sub("<dimension [^>]*>", extent, before, count=1).encode())
            for block in _blocks(cells, styles, regions):
                sheet.write(block.encode())
            sheet.write((closing + after).encode())


def _blocks(cells: pl.DataFrame, styles: Sequence[int], regions: pl.Series) -> Iterator[str]:
    size = _CELLS_AT_ONCE // cells.width
    with task("Writing the workbook", cells.height) as advance:
        for first in range(0, cells.height, size):
            block = cells.slice(first, size)
            numbers = pl.lit(pl.int_range(first + 2, first + 2 + block.height, eager=True).cast(pl.String))
            parts = [pl.lit('<row r="'), numbers, pl.lit('">')]
            for at, (values, style) in enumerate(zip(block, styles, strict=True)):
                rest = _contents(values, regions.slice(first, size) if values.name == "text" else None)
                parts.append(pl.concat_str(pl.lit(f'<c s="{style}" r="{xl_col_to_name(at)}'), numbers, rest))
            yield pl.select(pl.concat_str(*parts, pl.lit("</row>"), ignore_nulls=True).str.join()).item()
            advance(block.height)


def _contents(values: pl.Series, regions: pl.Series | None) -> pl.Expr:
    """Each cell's XML from the end of its address on, or null for an empty cell."""
    if values.dtype == pl.Boolean:
        return '" t="b"><v>' + pl.lit(values.cast(pl.Int8).cast(pl.String)) + "</v></c>"
    texts = values.cast(pl.String)
    if values.dtype.is_numeric():
        is_number = values.cast(pl.Float64).abs() < _EXACT_BELOW  # and not NaN
        as_number = '"><v>' + pl.lit(texts) + "</v></c>"
        if is_number.all():
            return as_number
        return pl.when(is_number).then(as_number).otherwise(_contents(texts.str.replace("NaN", "nan"), None))
    inside = _TEXT + _escaped(pl.lit(texts).replace("", None)) + "</t>"
    if regions is not None and (regions.list.len() > 0).any():
        inside = pl.coalesce(_with_evidence(texts, regions), inside)
    return '" t="inlineStr"><is>' + inside + "</is></c>"


def _escaped(text: pl.Expr) -> pl.Expr:
    protected = text.str.replace_all(r"_(x[0-9a-fA-F]{4})", "_x005F_$1")
    return protected.str.replace_many(_ESCAPES)


def _with_evidence(texts: pl.Series, regions: pl.Series) -> pl.Series:
    """Each text as runs, plain and marked in turn; null where it has no region."""
    rows = pl.DataFrame({"text": texts, "region": regions}).with_row_index("row")
    start, end, done, text = map(pl.col, ("start", "end", "done", "text"))

    def run(opening: str, piece: pl.Expr) -> pl.Expr:
        return (opening + _escaped(piece.replace("", None)) + "</t></r>").fill_null("")

    marked = (
        rows.explode("region")
        .drop_nulls()
        .unnest("region")
        .sort("row", "start", "end")
        .with_columns(done=end.cum_max().shift(fill_value=0).over("row"))
        .with_columns(start=pl.max_horizontal(start, done))
        .filter(start < end)
        .with_columns(done=end.shift(fill_value=0).over("row"))
        .with_columns(
            runs=run(_PLAIN, text.str.slice(done, start - done))
            + run(_EVIDENCE, text.str.slice(start, end - start)),
            last=run(_PLAIN, text.str.slice(end)),
        )
        .group_by("row")
        .agg(pl.col("runs"), pl.col("last").last())
        .select("row", runs=pl.col("runs").list.join("") + pl.col("last"))
    )
    return rows.join(marked, on="row", how="left", maintain_order="left")["runs"]
