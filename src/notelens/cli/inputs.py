"""The arguments that every command uses to name and describe its input."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from notelens.formats.options import CHOICES, ReadOptions

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Files or folders to read. To give a reading option to one alone, write its value as FILE=VALUE.",
    ),
]
HELP = {
    "text_column": "The column that holds the text.",
    "doc_column": "The column that names the document, or several joined by +; or 'none'.",
    "person_column": "The column that names the writer, or 'none'.",
    "coder_column": "The column that names the coder, or 'none'.",
    "label_columns": "The column of label names, or one column a label, joined by commas; or 'none'.",
    "label_separator": "What stands between the names in a label cell, or 'none'.",
    "empty_labels": "A document with no label was not read; was read; or was read if before the last coded one.",
    "blank_flags": "What a blank means beside filled cells, with one column a label.",
    "blank_ids": "A blank document id continues the one above, or there is none.",
    "repeated_rows": "Rows that repeat a text with another code are one passage, or stay apart.",
    "rows_are": "What each row is.",
    "read_as": "What a table holds.",
    "header_row": "The header's row number.",
    "sheet": "The sheet of a workbook to read.",
    "encoding": "A text file's encoding, such as windows-1250 or shift-jis.",
    "offsets": "How a .qdpx project counts characters, such as utf16 or codepoints-lf.",
}
Layout = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Reading options for each input, as `inspect --save-layout` writes."),
]


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's keyword-only `reading: ReadOptions` parameter as one option a field, and `--layout`."""

    @wraps(command)
    def run(layout: Path | None, **given: Any) -> None:
        reading = ReadOptions.load(layout) if layout else ReadOptions()
        for name in HELP:
            for value in sorted(given.pop(name) or (), key=lambda value: bool(_named_input(value))):
                reading = _with_option(reading, name, value)
        from notelens.encoders import cache

        first = next(iter(given.get("inputs") or [given.get("train")]), None)
        with cache.kept_in(cache.beside(first) if first else None):
            command(**given, reading=reading)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
    annotations = {name: Annotated[list[str] | None, _option(name)] for name in HELP} | {"layout": Layout}
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in annotations.items()
    ]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return run


def _option(name: str) -> Any:
    return typer.Option(
        help=HELP[name], metavar="|".join(CHOICES.get(name, ["N" if name == "header_row" else "TEXT"]))
    )


def _named_input(typed: str) -> str:
    """The FILE of `FILE=VALUE`. It must exist, since a column's name may hold = too."""
    starts = (typed[:at] for at, mark in enumerate(typed) if mark == "=")
    return next(filter(os.path.exists, starts), "")


def _with_option(reading: ReadOptions, name: str, typed: str) -> ReadOptions:
    file = _named_input(typed)
    value = typed.removeprefix(f"{file}=") if file else typed
    setting = {name: int(value) if name == "header_row" and value.isdecimal() else value}
    if file:
        return reading.for_input(file, **setting)
    for path in reading.inputs:  # what is typed overrules the layout file
        reading = reading.for_input(path, **{name: None})
    return reading.updated(**setting)
