"""Writing Excel workbooks that are pleasant to code in, or to correct a model's labels in."""

import io
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.frames import stack
from notelens.formats.tables import flat
from notelens.formats.tables.columns import CHECKED, CODEBOOK_SHEET, SCORE, TO_CHECK
from notelens.formats.tables.namecells import NONE, UNREAD
from notelens.formats.tables.workbook_rows import write_filled

MAX_ROWS, MAX_CHARACTERS = 1_048_575, 32_767
_WIDTHS = {"text": 80, "labels": 30, TO_CHECK: 30, CHECKED: 12, "doc": 16}
_CODING = (
    "Type each sentence's labels in the 'labels' column, with ; between them. The Codebook sheet lists them.",
    "Within a document that has any label, a blank cell means that nothing applies.",
    "A document with no label at all counts as not read. If you read it and nothing applies, "
    f"type {NONE} in any one of its rows.",
    f"If you stop part-way through a document, type {UNREAD} in the rows that you have not read.",
)
_CORRECTING = (
    f"The '{TO_CHECK}' column begins with a model's labels. The words behind them are in bold blue.",
    f"If a row's labels are right, or it is rightly blank, put yes or x in '{CHECKED}'.",
    "If they are wrong, change them, with ; between labels, or clear the cell if nothing applies.",
    "Only rows that you ticked or changed count as read; they turn green. No other row will train a model.",
    "Sort and filter as you like, but keep the hidden columns, and keep each document's sentences in order.",
)
_CLOSING = "These labels describe text. They say nothing about any person's risk."


def write(batches: Iterable[Corpus], path: Path) -> None:
    """Write the rows, a guide and the codebook. With `predicted`, the rows are laid out for correcting."""
    corpus = _gathered(batches)
    flat.tell_of_lost_types(corpus, set())
    cells = flat.flatten(corpus)
    correcting = "predicted" in corpus.frame.columns and "labels" in cells.columns
    if correcting:
        cells = _for_correction(cells)
    _check_lengths(cells)
    book = xlsxwriter.Workbook(template := io.BytesIO(), {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same file
    header = book.add_format({"bold": True, "bg_color": "#DDE3EA", "bottom": 1})
    names = _label_names(corpus)
    sheet = book.add_worksheet("Sentences")
    formats = _lay_out(book, sheet, cells, len(names), correcting)
    for at, name in enumerate(cells.columns):
        _write_text(sheet, 0, at, name, header)
    _write_guide(
        book, header, corpus, names, _CORRECTING if correcting else _CODING * ("labels" in cells.columns)
    )
    book.close()
    write_filled(template, path, cells, [each.xf_index for each in formats], corpus.column("regions"))


def _gathered(batches: Iterable[Corpus]) -> Corpus:
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        if (rows := rows + len(batch)) > MAX_ROWS:
            raise NotelensError(f"Excel holds {MAX_ROWS:,} rows, and there are more. Write .csv or .parquet.")
    return Corpus(stack([batch.frame for batch in held]), held[-1].codebook if held else ())


def _for_correction(cells: pl.DataFrame) -> pl.DataFrame:
    taken = {name: f"{name} (metadata)" for name in cells.columns if name.casefold() in (CHECKED, TO_CHECK)}
    read = pl.col("labels").is_not_null() & (pl.col("labels") != UNREAD)
    shown = pl.when(read).then("labels").otherwise("predicted").replace([NONE, UNREAD], None)
    cells = cells.rename(taken)
    ticks = cells.select(pl.when(read).then(pl.lit("yes")).alias(CHECKED)).to_series()
    cells = cells.with_columns(labels=shown).rename({"labels": TO_CHECK})
    return cells.insert_column(cells.get_column_index(TO_CHECK) + 1, ticks)


def _check_lengths(cells: pl.DataFrame) -> None:
    for each in cells:
        if each.dtype == pl.String:
            units = each.str.len_chars() + each.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
            if len(long := (units > MAX_CHARACTERS).arg_true()):
                raise NotelensError(
                    f"Row {long[0] + 1:,} has more in {each.name!r} than the {MAX_CHARACTERS:,} characters that an "
                    "Excel cell holds. Write .csv or .jsonl."
                )


def _label_names(corpus: Corpus) -> list[str]:
    scored = (
        corpus.frame["scores"].struct.fields
        if isinstance(corpus.frame.schema.get("scores"), pl.Struct)
        else []
    )
    used = sorted(
        {*corpus.label_names(), *corpus.label_names("predicted"), *corpus.label_names("unknown"), *scored}
    )
    return list(dict.fromkeys([*(code.label for code in corpus.codebook), *used]))


def _lay_out(book: Any, sheet: Any, cells: pl.DataFrame, label_count: int, correcting: bool) -> list[Any]:
    """Set the widths, lists and colours, and return each column's format."""
    last, formats = max(cells.height, 1), []
    format_for = cache(lambda **style: book.add_format(style))  # a second, equal format would get no number
    for at, (name, kind) in enumerate(cells.schema.items()):
        # The text format keeps what a person types, such as 007 or =, as typed.
        style = {
            "valign": "top",
            "text_wrap": name in _WIDTHS,
            "num_format": "@" if kind == pl.String else "General",
        }
        if name.startswith(SCORE):
            style["num_format"] = "0.00"
        hidden = name in ("spans", "regions") or (correcting and name == "predicted")
        formats.append(format_for(**style))
        sheet.set_column(
            at, at, _WIDTHS.get(name, min(max(len(name) + 4, 11), 30)), formats[-1], {"hidden": hidden}
        )
        if name in ("labels", TO_CHECK) and label_count:
            choices = f"={CODEBOOK_SHEET}!$A$2:$A${label_count + 1}"
            sheet.data_validation(
                1, at, last, at, {"validate": "list", "source": choices, "show_error": False}
            )
    if correcting:
        at = cells.get_column_index(TO_CHECK)
        shown, tick, guess = (
            f"${xl_col_to_name(cells.get_column_index(name))}2" for name in (TO_CHECK, CHECKED, "predicted")
        )
        sheet.data_validation(
            1, at + 1, last, at + 1, {"validate": "list", "source": ["yes", "no"], "show_error": False}
        )
        changed = f'AND({shown}<>{guess},OR({shown}<>"",AND({guess}<>"{NONE}",{guess}<>"{UNREAD}")))'
        rule = {"type": "formula", "criteria": f'=AND({tick}<>"no",OR({tick}<>"",{changed}))'}
        sheet.conditional_format(
            1, at, last, at + 1, rule | {"format": book.add_format({"bg_color": "#D8EFD3"})}
        )
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, last, cells.width - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return formats


def _write_text(sheet: Any, row: int, at: int, text: str, *style: Any) -> None:
    # XlsxWriter passes a plain string shaped like <r>...</r> through as XML, so that goes in runs.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, at, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, at, text, *style)


def _write_guide(book: Any, header: Any, corpus: Corpus, names: list[str], steps: tuple[str, ...]) -> None:
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    guide = book.add_worksheet("How to use")
    guide.set_column(0, 0, 110, wrapped)
    for row, step in enumerate((*steps, _CLOSING)):
        guide.write_string(row, 0, step)
    sheet, codes = book.add_worksheet(CODEBOOK_SHEET), {code.label: code for code in corpus.codebook}
    sheet.set_column(0, 0, 30, wrapped)
    sheet.set_column(1, 2, 70, wrapped)
    sheet.set_column(3, 3, 30, wrapped)
    sheet.write_row(0, 0, ("label", "definition", "phrases", "parent"), header)
    for row, name in enumerate(names, 1):
        code = codes.get(name, Code(name))
        for at, text in enumerate((name, code.definition, "; ".join(code.phrases), code.parent)):
            if text:
                _write_text(sheet, row, at, text)
