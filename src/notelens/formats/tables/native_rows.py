"""A table's rows in the native format, as its layout has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import orjson
import polars as pl

from notelens.core.corpus import NAMES, RESERVED
from notelens.formats import jsonrows, native
from notelens.formats.frames import GUARD, MIXED, ROW
from notelens.formats.tables import columns, excerpts, ids, repeats
from notelens.formats.tables.blanks import Filling
from notelens.formats.tables.cells import EXCEL_ERRORS, Types, as_text, stripped, without
from notelens.formats.tables.coding import Coding, read_names
from notelens.formats.tables.header import UNNAMED
from notelens.formats.tables.layout import LABEL_ROLES, NVIVO_ROOTS, Layout, holds_lists
from notelens.formats.tables.namecells import NameCells
from notelens.formats.tables.table import InputTable

# Before a label column's name until its cells are read, so that it can't clash with a reserved one.
_HELD = "\0held:"


def read(table: InputTable, layout: Layout) -> Iterator[pl.DataFrame]:
    """Frames of native rows. What rests on a whole column is gathered in a first pass over the blocks."""
    coding = (
        Coding(table, layout) if layout.columns(*LABEL_ROLES) and not holds_lists(table, layout) else None
    )
    held = list(_prepared(table, layout)) if table.is_whole else []
    types: defaultdict[str, Types] = defaultdict(Types)
    lists: defaultdict[str, set[str]] = defaultdict(set)
    for block in (held or _prepared(table, layout)) if coding or not table.typed else ():
        if coding:
            cells = [block[_HELD + name].alias(name) for name in coding.names]
            coding.add(block, cells, [block[_HELD + name] for name in layout.columns("checked")])
        for each in block if not table.typed else ():
            if each.name in ("predicted", "unknown"):
                lists[each.name] |= set(stripped(each.unique()).drop_nulls())
            elif each.name not in (*RESERVED, "coder", "sample_chance") and not each.name.startswith(
                (ROW, _HELD, columns.SCORE)
            ):
                types[each.name].add(each)
    coded, done = coding.columns() if coding else pl.DataFrame(), 0
    readers = {
        name: NameCells(cells, table.infile.options.label_separator, layout.labels)
        for name, cells in lists.items()
    }
    unused = [name for name, kind in types.items() if kind.is_empty and name.startswith(UNNAMED)]
    for block in held or _prepared(table, layout):
        block = block.with_columns(
            *(kind.typed(block[name]) for name, kind in types.items()),
            *(_name_lists(block[name], reader) for name, reader in readers.items()),
        )
        if not table.keyed:
            block = _with_parsed_cells(block, table)
        if coding:
            found = coded.slice(done, block.height)
            if "unknown" in found.columns and "unknown" in block.columns:
                found = found.with_columns(found["unknown"].fill_null(block["unknown"]))
            block, done = block.with_columns(found), done + block.height
        block = block.drop(name for name in block.columns if name.startswith(_HELD) or name in unused)
        block = block.rename(lambda name: name.removeprefix(GUARD))
        yield native.finish(table.adapt(block, "".join(layout.columns("text"))), table.infile, table.place)


def _prepared(table: InputTable, layout: Layout) -> Iterator[pl.DataFrame]:
    """Blocks with a row for each unit, and with their roles' names for the text and the ids."""
    needs_all = layout.merges_repeats or layout.fills_ids_down
    blocks: Iterable[pl.DataFrame] = [table.whole()] if needs_all else table.blocks()
    for block in blocks:
        absent = [
            name for name, role in layout.roles.items() if name not in block.columns and role != "metadata"
        ]
        block = block.with_columns(pl.lit(None).alias(name) for name in absent)
        _refuse_error_cells(block, table, layout)
        block = _renamed(_filled_down(block, layout) if layout.fills_ids_down else block, table, layout)
        if layout.merges_repeats:
            block = repeats.merged(block, _HELD + layout.columns("labels")[0])
        if quoting := layout.columns("excerpt"):
            block = excerpts.as_flags(block, {_HELD + name: name for name in quoting})
        yield block


def _refuse_error_cells(block: pl.DataFrame, table: InputTable, layout: Layout) -> None:
    for name in layout.columns("text", "doc", "person", *LABEL_ROLES) if not table.typed else ():
        # A look-up that finds nothing gives #N/A, which is a blank anywhere but in the text.
        errors = [error for error in EXCEL_ERRORS if error != "#N/A" or layout.roles[name] == "text"]
        if len(wrong := block[name].is_in(errors).arg_true()):
            raise table.infile.error(
                f"Excel shows {block[name][wrong[0]]} here, as it does for a text that begins with =, + or -. "
                "Type the cell again, with an apostrophe first.",
                f"{table.place} {block[ROW][wrong[0]]}, column {name!r}",
            )


def _filled_down(block: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Give every row what was typed only on its document's first row."""
    begins = ids.cleaned(block[layout.doc_parts[-1]], "doc").is_not_null()
    first = pl.select(pl.when(begins).then(pl.int_range(block.height))).to_series().forward_fill()
    names = layout.columns("doc", "person", "coder", "metadata")
    once = [name for name in names if not without(as_text(block[name])).filter(~begins).count()]
    return block.with_columns(block[name].gather(first) for name in once)


def _renamed(block: pl.DataFrame, table: InputTable, layout: Layout) -> pl.DataFrame:
    """Columns under their roles' names. One that had such a name without the role becomes metadata."""
    keeps_keys = table.keeps_keys and layout.roles.get("text") == "text"
    found = {} if layout.columns("text") else {"text": pl.repeat("", block.height, eager=True)}
    for cells in block:
        name = cells.name
        # A key may first appear after the rows on which the layout was settled.
        is_free = table.keyed and name in (*RESERVED, "coder") and name not in layout.roles.values()
        role = layout.roles.get(name, name if is_free else "metadata")
        if role == "metadata" or (keeps_keys and name not in (role, "label")):
            found[_metadata_name(name, block.columns, table)] = cells
        if name.startswith("Hierarchical Name") and role in NVIVO_ROOTS:
            cells = cells.str.replace(NVIVO_ROOTS[role], "")
        if role in ("doc", "person", "coder"):
            is_plain = not cells.dtype.is_nested() and cells.dtype not in (pl.Boolean, MIXED)
            found[role] = ids.cleaned(cells, role, trims=not table.keyed) if is_plain else cells
        elif role == "labels" and (name not in layout.roles or holds_lists(table, layout)):
            # doccano's key is left to the table's `adapt`.
            found["label" if name == "label" and table.keyed else role] = cells
        elif role in (*LABEL_ROLES, "checked"):
            found[_HELD + name] = cells
        elif role != "metadata":
            found[name if role == "scores" else role] = cells
    if layout.person_column and "person" not in found:
        found["person"] = ids.cleaned(block[layout.person_column], "person")
    if scopes := [ids.cleaned(block[name], "doc") for name in layout.doc_parts[:-1]]:
        found["doc"] = ids.joined([*scopes, as_text(found["doc"])])
    return pl.DataFrame(found)


def _metadata_name(name: str, names: list[str], table: InputTable) -> str:
    if name in (*RESERVED, "coder") or (
        name == "label" and table.keyed and table.infile.options.label_columns
    ):
        return f"{name} (metadata)"
    meant = (each for each in columns.SAMPLE_COLUMNS if columns.plain(each) == columns.plain(name))
    return next((each for each in meant if each not in names), name)


def _name_lists(cells: pl.Series, reader: NameCells) -> pl.Series:
    """`predicted` or `unknown`. A blank is no prediction only where the whole column is blank."""
    lists, marks = read_names(cells.str.strip_chars().fill_null(""), reader)
    is_given = (
        marks == Filling.LABELS
        if cells.name == "unknown"
        else (marks != Filling.UNREAD) & (len(reader.marks) > 1)
    )
    return pl.select(
        pl.when(pl.Series(is_given, dtype=pl.Boolean)).then(lists).cast(NAMES).alias(cells.name)
    ).to_series()


def _with_parsed_cells(block: pl.DataFrame, table: InputTable) -> pl.DataFrame:
    for name in ("spans", "regions", "scores"):
        if block.schema.get(name) == pl.String:
            block = block.with_columns(_json_cells(block, name, table))
    if "sample_chance" in block.columns:
        block = block.with_columns(_numbers(block, "sample_chance", table))
    scored = [name for name in block.columns if name.startswith(columns.SCORE)]
    if scored and "scores" not in block.columns:
        numbers = pl.DataFrame(
            [_numbers(block, name, table).alias(name.removeprefix(columns.SCORE)) for name in scored]
        )
        scores = numbers.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.struct(pl.all())))
        block = block.drop(scored).with_columns(scores=scores.to_series())
    return block


def _numbers(block: pl.DataFrame, name: str, table: InputTable) -> pl.Series:
    cells = block[name]
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        cells = without(as_text(cells)).str.strip_chars()
        # None reaches 1,000, so a comma is a decimal one.
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if len(wrong := block[ROW].filter(~numbers.is_finite().fill_null(False) & cells.is_not_null())):
        raise table.infile.error(f"{name!r} must be a number, such as 0.25. Correct it.", f"row {wrong[0]}")
    return numbers


def _json_cells(block: pl.DataFrame, name: str, table: InputTable) -> pl.Series:
    rows = []
    for number, cell in zip(block[ROW], without(block[name]), strict=True):
        try:
            rows.append({name: orjson.loads(cell or "null")})
        except orjson.JSONDecodeError:
            message = f"{name!r} is reserved for JSON. Correct the cell, or rename the column if it is something else."
            raise table.infile.error(message, f"row {number}") from None
    return jsonrows.frame_of(rows, table.infile, block[ROW].to_list(), "row")[name] if rows else block[name]
