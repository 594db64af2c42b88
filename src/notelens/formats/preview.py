"""How each input is understood, with its first rows, for a page on which the user corrects that by pointing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError, unknown
from notelens.core.files import PathLike
from notelens.formats import reading
from notelens.formats.frames import ROW, stack
from notelens.formats.input import WARNING
from notelens.formats.locating import find_inputs
from notelens.formats.options import NO_COLUMN, Ambiguity, ReadOptions
from notelens.formats.settling import Settled, settle
from notelens.formats.tables import blanks
from notelens.formats.tables.cells import as_text
from notelens.formats.tables.layout import LABEL_ROLES, Layout
from notelens.formats.understood import ReadCounts

ROLES = ("text", "doc", "person", "coder", "labels", "metadata")  # those that a user can give a column
_LONGEST_CELL = 500  # characters shown


@dataclass(frozen=True)
class Preview:
    """Plain data about one input. While it has a `question` or an `error`, the inputs can't be read."""

    input: str
    layout: Layout | None = None
    header: list[str] = field(default_factory=list)
    cells: list[list[str | None]] = field(default_factory=list)  # a table's as saved; else the rows as read
    understood: str = ""
    notes: list[str] = field(default_factory=list)
    question: dict[str, Any] | None = None  # an `Ambiguity`'s cause, option and choices
    error: str | None = None


def preview(
    inputs: Sequence[PathLike], options: ReadOptions = reading.DEFAULTS, rows: int = 8
) -> list[Preview]:
    """A `Preview` of each input, with its first `rows`. A bad file gets its error, and raises nothing."""
    missing, paths = [], []
    for path in inputs:
        try:
            find_inputs([path], options)
            paths.append(path)
        except NotelensError as error:
            missing.append(Preview(str(path), error=str(error)))
    found = settle(find_inputs(paths, options)) if paths else []
    held = {}
    for each in found:
        try:
            if not each.error:
                held[each] = stack(list(reading.frames_of(each, sure=False)))
                blanks.without_doubt(held[each], each.infile, sure=True)
        except NotelensError as error:
            each.error = error
    has_texts = any(each.layout.kind == "texts" for each in found)  # else a case sheet is for an open study
    if has_texts and not any(each.error for each in found):
        try:
            reading.combined(held)
        except NotelensError as error:
            next(
                (each for each in found if str(error).startswith(str(each.infile.path))), found[0]
            ).error = error
    return [*(_shown(each, held.get(each), rows) for each in found), *missing]


def _shown(each: Settled, frame: pl.DataFrame | None, rows: int) -> Preview:
    infile, error = each.infile, each.error
    first = (
        pl.DataFrame()
        if frame is None
        else frame.head(rows).drop("offset", "spans", "regions", "scores", strict=False)
    )
    if each.table:
        with suppress(NotelensError):  # which is the input's error already
            first = each.table.sample.head(rows).drop(ROW)
    elif each.layout.kind == "codebook":
        first = pl.DataFrame(
            [{"label": code.label, "definition": code.definition} for code in infile.codebook[:rows]]
        )
    understood = ""
    if each.layout.kind == "codebook":
        understood = f"A codebook of {len(infile.codebook):,} labels."
    elif frame is not None and each.layout.kind == "cases":
        understood = f"A case sheet of {frame.height:,} rows, with {len(each.layout.labels):,} labels."
    elif frame is not None:
        understood = ReadCounts().add(Corpus(frame, unit=infile.known_unit)).line([infile])
    is_question = isinstance(error, Ambiguity)
    return Preview(
        str(infile.path),
        replace(each.layout, unit=each.layout.unit or infile.unit),
        first.columns,
        [list(row) for row in zip(*(as_text(cells).str.head(_LONGEST_CELL) for cells in first), strict=True)],
        understood,
        [note.removeprefix(WARNING).removeprefix(f"{infile.path}: ") for note in infile.notes],
        {name: getattr(error, name) for name in ("cause", "option", "choices")} if is_question else None,
        str(error) if error and not is_question else None,
    )


def with_role(options: ReadOptions, shown: Preview, column: str, role: str) -> ReadOptions:
    """Options under which a column of the previewed input has one of `ROLES`. Other columns keep theirs."""
    if role not in ROLES:
        raise unknown("role", role, ROLES)
    if shown.layout is None or column not in shown.layout.roles:
        raise NotelensError(f"{shown.input} has no such column to give a role to.")
    layout, own = shown.layout, options.own(Path(shown.input))
    changes: dict[str, Any] = {}
    for earlier in ("text", "doc", "person", "coder"):
        if column in (own.get(f"{earlier}_column"), *layout.columns(earlier)):
            changes[f"{earlier}_column"] = None if earlier == "text" else NO_COLUMN
    given = [name for name in own.get("label_columns", "").split(",") if name in layout.roles]
    labels = layout.columns(*LABEL_ROLES) or given
    if role == "labels" or column in labels:
        # One column of names takes the place of another, but columns of one label each add up.
        kept = [
            name for name in labels if name != column and (role != "labels" or layout.roles[name] != "labels")
        ]
        changes["label_columns"] = ",".join(kept + [column] * (role == "labels")) or NO_COLUMN
    if role in ("text", "doc", "person", "coder"):
        changes[f"{role}_column"] = column
    if role == "text":
        changes |= {"read_as": "texts", "header_row": layout.header_row}
    elif layout.roles[column] == "text":
        changes["read_as"] = "cases"
    return options.for_input(shown.input, **changes)


def pinned(inputs: Sequence[PathLike], options: ReadOptions = reading.DEFAULTS) -> ReadOptions:
    """The options, with every table's layout spelt out, so that a later run finds nothing anew."""
    for each in settle(find_inputs(inputs, options)):
        if each.error:
            raise each.error
        if each.table:
            options = options.for_input(each.infile.path, **each.layout.settings())
    return options
