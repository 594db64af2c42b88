"""Result tables as files: laid out to paste into a paper, or tidy for R, SPSS and Stata."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from notelens.core.errors import NotelensError, import_extra
from notelens.core.files import PathLike, check_output, replacing
from notelens.formats.formulas import escaped
from notelens.report import tidy as tidy_frames
from notelens.report import wording

FORMATS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".sav", ".dta")
STATISTICAL = (".sav", ".dta")
_EXCEL_ROWS = 1_048_575
# Stata's limits on a variable's name and label, which are tighter than SPSS's.
_LONGEST_NAME, _LONGEST_LABEL = 32, 80
_RESERVED = re.compile(
    r"(?i)all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with|byte|double|float|if|in|int|long|str\d*l?|using"
)


def check(path: PathLike, inputs: Iterable[PathLike] = (), also: tuple[str, ...] = ()) -> str:
    """Refuse a path that can't take a table, or one of the formats in `also`. Return its extension."""
    ending = Path(path).suffix.lower()
    if ending not in (*FORMATS, *also):
        raise NotelensError(f"{path}: its extension must name a format: {', '.join((*FORMATS, *also))}.")
    if ending in STATISTICAL:
        import_extra("pyreadstat", "spss", "Writing .sav and .dta")
    check_output(path, inputs)
    return ending


def write(result: dict[str, Any], path: PathLike, tidy: bool = False) -> None:
    """Write any result's table. It is tidy, but for a prevalence or regression as .csv without `tidy`."""
    if tidy or check(path) != ".csv" or result["kind"] not in ("prevalence", "regress"):
        write_frame(tidy_frames.frame(result), path)
        return
    rows = (
        _prevalence_rows(result)
        if result["kind"] == "prevalence"
        else _with_header(wording.regression_rows(result))
    )
    rows += [[], *([note] for note in wording.footnotes(result))]
    # A true minus sign can't start a formula, and is what a paper prints.
    cells = pl.DataFrame(
        [dict(zip(map(str, range(len(row))), row, strict=True)) for row in rows], infer_schema_length=None
    )
    is_figure = pl.all().str.contains(r"^[-\d.]+( \([-\d.]+ to [-\d.]+\))?$")
    cells = cells.select(
        pl.when(is_figure).then(pl.all().str.replace_all("-", "−")).otherwise(pl.all()).replace("", None)
    )
    with replacing(path) as draft:
        escaped(cells).write_csv(draft, include_bom=True, include_header=False)


def write_frame(frame: pl.DataFrame, path: PathLike) -> None:
    """Write a frame of plain values, in the format that the extension names."""
    ending = check(path)
    if ending == ".xlsx" and len(frame) > _EXCEL_ROWS:
        raise NotelensError(f"Excel holds {_EXCEL_ROWS:,} rows, and there are more. Write .csv or .parquet.")
    with replacing(path) as draft:
        if ending in (".csv", ".tsv"):
            names = escaped(pl.DataFrame({"name": frame.columns}))["name"]
            cells = escaped(frame).rename(dict(zip(frame.columns, names, strict=True)))
            # The mark lets Excel read accents. R would take it for a part of the first column's name.
            has_accents = any(
                each.str.contains(r"[^\x00-\x7f]").any() for each in (names, *cells.select(pl.col(pl.String)))
            )
            cells.write_csv(draft, include_bom=has_accents, separator="\t" if ending == ".tsv" else ",")
        elif ending == ".xlsx":
            _write_workbook(frame, draft)
        elif ending in STATISTICAL:
            _write_statistical(frame, draft, ending)
        else:
            (frame.write_parquet if ending == ".parquet" else frame.write_ndjson)(draft)


def _with_header(table: wording.Table) -> list[list[str]]:
    return [table[0], *table[1]]


def _prevalence_rows(result: dict[str, Any]) -> list[list[str]]:
    tables = result["tables"]
    groups = [
        (name if len(tables) == 1 else f"{table['by']} = {name}", entry)
        for table in tables
        for name, entry in table["groups"].items()
    ]
    rows: list[list[str]] = []
    for group, entry in [("All", result), *groups]:
        header, cells = wording.prevalence_rows(result, entry)
        sizes = [wording.number(entry["total"]), wording.number(entry["coded"])]
        rows += [[group, *sizes, *row] for row in cells]
    rows.insert(0, [result.get("by", "Group"), result["unit"].capitalize(), "In the coded sample", *header])
    for table in tables:
        rows += [[], *_with_header(wording.difference_rows(table))] if table["differences"] else []
    return rows


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    # Not `write_excel`: an Excel table drops everything if two headers differ only in capitals.
    with Workbook(path, options | {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet, wrapped = book.add_worksheet(), book.add_format({"text_wrap": True, "valign": "top"})
        sheet.write_row(0, 0, frame.columns, book.add_format({"bold": True}))
        for number, row in enumerate(frame.iter_rows(), 1):
            for place, value in enumerate(row):
                (sheet.write_string if isinstance(value, str) else sheet.write)(number, place, value)
        sheet.autofit()
        if "text" in frame.columns:
            sheet.set_column(frame.columns.index("text"), frame.columns.index("text"), 80, wrapped)
        sheet.freeze_panes(1, 0)


def _write_statistical(frame: pl.DataFrame, path: Path, ending: str) -> None:
    """Each variable gets a name that SPSS and Stata allow, and keeps its column's own as its label."""
    pyreadstat = import_extra("pyreadstat", "spss", "Writing .sav and .dta")
    names = _variable_names(frame.columns)
    data = frame.cast({pl.Boolean: pl.Int8}).rename(dict(zip(frame.columns, names, strict=True)))
    data = data.with_columns(pl.col(pl.String).fill_null(""))
    labels = [column.encode()[:_LONGEST_LABEL].decode(errors="ignore") for column in frame.columns]
    try:
        (pyreadstat.write_sav if ending == ".sav" else pyreadstat.write_dta)(data, path, column_labels=labels)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise NotelensError(
            f"The table can't be written as {ending}: {error}. Write .csv instead."
        ) from error


def _variable_names(columns: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for column in columns:
        plain = unicodedata.normalize("NFKD", column).encode("ascii", "ignore").decode()
        stem = re.sub(r"[\W_]+", "_", plain).strip("_")
        stem = stem if stem[:1].isalpha() and not _RESERVED.fullmatch(stem) else f"v_{stem}".strip("_")
        # What tells a label's columns apart is at their end.
        ending = next((each for each in ("_predicted", "_score") if stem.endswith(each)), "")
        name, copy = stem.removesuffix(ending)[: _LONGEST_NAME - len(ending)].rstrip("_") + ending, 1
        while name.lower() in names:
            copy += 1
            tail = f"_{copy}{ending}"
            name = stem.removesuffix(ending)[: _LONGEST_NAME - len(tail)] + tail
        names[name.lower()] = name
    return list(names.values())
