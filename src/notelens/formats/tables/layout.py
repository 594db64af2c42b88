"""The one reading of a table that is settled before any row is made of it."""

import re
from dataclasses import dataclass, field, replace

import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, NAMES, Unit
from notelens.formats.frames import MIXED
from notelens.formats.options import NO_COLUMN
from notelens.formats.tables import codetables, columns, flagcolumns, ids, labelcolumns, repeats, textcolumn
from notelens.formats.tables.cells import as_text, examples, filled_share, is_prose, stripped
from notelens.formats.tables.flags import is_yes_or_no
from notelens.formats.tables.namecells import NameCells
from notelens.formats.tables.table import InputTable

LABEL_ROLES = ("labels", "flag", "excerpt")
# NVivo heads both a passage's file and its code "Hierarchical Name", and only the cells tell them apart.
NVIVO_ROOTS = {"doc": r"^(?:Files|Internals)\\+", "labels": r"^(?:Codes|Nodes)\\+"}


@dataclass(frozen=True)
class Layout:
    """How one input is read. It is plain data, to be shown, corrected through options, and kept.

    `roles` gives each column one of `text`, `doc`, `person`, `coder`, `labels` (names), `flag`, `excerpt`, `checked`,
    `unknown`, `spans`, `predicted`, `scores`, `regions` and `metadata`; in a codebook `code`, `definition`, `phrases`
    and `parent`.
    """

    kind: str = "texts"  # or "codebook", or "cases": ids and facts, but no text
    roles: dict[str, str] = field(default_factory=dict)
    doc_parts: tuple[str, ...] = ()  # the columns that together name a document
    person_column: str | None = None  # which may be one of those too
    labels: tuple[str, ...] = ()  # the names found, in the rows looked at
    labels_guessed: bool = False  # neither an option nor the headers say that these columns are labels
    label_separator: str | None = None
    empty_labels: str | None = None  # as given; else the table's own marks decide
    merges_repeats: bool = False
    fills_ids_down: bool = False
    unit: Unit | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    def columns(self, *roles: str) -> list[str]:
        """The columns that have one of these roles, in order."""
        return [name for name, role in self.roles.items() if role in roles]

    def settings(self) -> dict[str, str | int]:
        """Reading options that give this layout with nothing left to find."""
        found: dict[str, str | int | None] = {
            "encoding": self.encoding,
            "sheet": self.sheet,
            "header_row": self.header_row,
        }
        if self.roles:
            found["read_as"] = self.kind
        if self.roles and self.kind != "codebook":
            found |= {
                "text_column": "".join(self.columns("text")),
                "doc_column": "+".join(self.doc_parts) or NO_COLUMN,
                "person_column": self.person_column or NO_COLUMN,
                "coder_column": "".join(self.columns("coder")) or NO_COLUMN,
                "label_columns": ",".join(self.columns(*LABEL_ROLES)) or NO_COLUMN,
                "repeated_rows": "merge" if self.merges_repeats else None,
                "blank_ids": "above" if self.fills_ids_down else None,
            }
        return {name: value for name, value in found.items() if value}


def kind_of(table: InputTable, is_alone: bool) -> str:
    """`texts`, `codebook` or `cases`. Beside other inputs, a column of occasional remarks is not a text."""
    if table.infile.options.read_as and (
        not table.sheets or table.infile.options.sheet in (None, table.sheet)
    ):
        return table.infile.options.read_as
    if not table.has_header or table.native:
        return "texts"
    if columns.asked("text_column", table.names, table.infile):
        return "texts"
    if codetables.is_codebook(table):
        return "codebook"
    found = textcolumn.candidates(table)
    options = table.infile.options
    has_id = {options.doc_column, options.person_column} - {None, NO_COLUMN} or any(
        columns.tiers(role, table.names) for role in ("doc", "person")
    )
    is_writing = any(
        is_alone
        or not columns.is_weak("text", name)
        or (is_prose(table.sample[name]) and filled_share(table.sample[name]) > 0.5)
        for name in found
    )
    return "cases" if (has_id and not is_writing) or not (found or is_alone) else "texts"


def described(table: InputTable, kind: str = "texts") -> Layout:
    """What is known of a table before its columns have roles."""
    options = table.infile.options
    return Layout(
        kind,
        dict.fromkeys(table.names, "metadata"),
        empty_labels=options.empty_labels,
        unit=options.rows_are,  # type: ignore[arg-type]
        encoding=table.encoding,
        header_row=table.header_row,
        sheet=table.sheet,
        sheets=table.sheets,
    )


def settle(table: InputTable, kind: str = "texts") -> Layout:
    """Give each column its role. An `Ambiguity` is raised where two readings would give different figures."""
    layout, sample, infile = described(table, kind), table.sample, table.infile
    if kind == "codebook":
        return replace(
            layout, roles=layout.roles | {name: part for part, name in codetables.columns_of(table).items()}
        )
    text = textcolumn.choose(table) if kind == "texts" else None
    roles = _ours(table, text) | ({text: "text"} if text else {})
    given = (
        columns.asked("label_columns", table.names, infile, ",")
        if infile.options.label_columns != NO_COLUMN
        else None
    )
    rooted = _nvivo_columns(table) if text else {}
    found = ids.choose(table, [name for name in table.names if name not in (*roles, *(given or ()))], text)
    if "doc" in rooted and not infile.options.doc_column:
        found = replace(found, doc=(rooted["doc"],))
    named = {"doc": found.doc[-1] if found.doc else None, "person": found.person, "coder": found.coder}
    roles |= {name: role for role, name in reversed(named.items()) if name}
    docs = ids.joined([ids.cleaned(sample[name], "doc") for name in found.doc]) if found.doc else None
    if docs is not None and found.fills_down:
        docs = docs.forward_fill()
    chosen = labelcolumns.choose(table, [name for name in table.names if name not in roles], text, docs)
    if "labels" in rooted and not infile.options.label_columns:
        chosen = labelcolumns.LabelColumns((rooted["labels"],))
    roles |= dict.fromkeys(chosen.names, chosen.role)
    if [name.casefold() for name in chosen.names] == [columns.TO_CHECK]:
        roles |= {name: "checked" for name in table.names if name.casefold() == columns.CHECKED}
    is_export = bool(text and columns.holds_passages(text, table.names) and docs is not None) and (
        not columns.is_weak("doc", found.doc[-1]) or bool(docs is not None and docs.is_duplicated().any())
    )
    layout = replace(
        layout,
        roles=layout.roles | roles,
        doc_parts=found.doc,
        person_column=found.person,
        labels_guessed=chosen.is_guess,
        fills_ids_down=found.fills_down,
        unit=layout.unit or ("passages" if is_export and chosen.names else None),
    )
    if chosen.role != "labels":
        return replace(layout, labels=tuple(flagcolumns.parts_of(name)[1] for name in chosen.names))
    if not chosen.names:
        return layout
    if holds_lists(table, layout):
        lists = sample[chosen.names[0]]
        return replace(
            layout, labels=tuple(lists.explode().drop_nulls().unique().sort()) if lists.dtype == NAMES else ()
        )
    one_name = "labels" in rooted or labelcolumns.holds_one_name(chosen.names[0], text, table.names)
    return _with_names(table, layout, docs, one_name)


def holds_lists(table: InputTable, layout: Layout) -> bool:
    """True where the labels come as lists already, so that nothing is left to interpret."""
    kinds = [table.sample[name].dtype for name in layout.columns("labels")]
    return len(kinds) == 1 and (
        kinds[0].is_nested() or kinds[0] == MIXED or (table.keyed and kinds[0] == pl.Null)
    )


def _ours(table: InputTable, text: str | None) -> dict[str, str]:
    """The roles of the columns that notelens itself writes."""
    roles = {name: name for name in ("spans", *MODEL_COLUMNS) if name in table.names}
    if not table.keyed and "scores" not in roles:
        roles |= {name: "scores" for name in table.names if name.startswith(columns.SCORE)}
    if "predicted" not in roles and not (table.native or (table.keyed and text == "text")):
        found = columns.best_named("predicted", table.names)
        roles |= dict.fromkeys(found * (len(found) == 1), "predicted")
    has_names = table.keyed or bool({"labels", columns.TO_CHECK} & set(table.names))
    if "unknown" in table.names and (has_names or not is_yes_or_no(table.sample["unknown"])):
        roles["unknown"] = "unknown"
    return roles


def _nvivo_columns(table: InputTable) -> dict[str, str]:
    names = [name for name in table.names if re.match("hierarchicalname", columns.plain(name))]
    return {
        role: name for role, root in NVIVO_ROOTS.items() for name in names
        if examples(table.sample[name]).str.contains(root).any()
    }  # fmt: skip


def _with_names(table: InputTable, layout: Layout, docs: pl.Series | None, one_name: bool) -> Layout:
    sample, infile, names = table.sample, table.infile, layout.columns("labels")
    cells = [stripped(as_text(sample[name])) for name in names]
    separator = infile.options.label_separator or (NO_COLUMN if one_name else None)
    reader = NameCells(pl.concat(cells).unique().drop_nulls(), separator, infile.known_labels)
    layout = replace(layout, labels=tuple(reader.names), label_separator=separator)
    if (
        len(names) > 1
        or layout.columns("predicted", "spans", "unknown")
        or (layout.kind == "cases" and docs is None)
    ):
        return layout
    keys = {role: sample[name] for role in ("text", "coder") for name in layout.columns(role)}
    rows = pl.DataFrame({"text": pl.repeat("", sample.height, eager=True)} | keys | {"cell": cells[0]})
    rows = rows if docs is None else rows.with_columns(doc=docs)
    is_export = one_name or layout.kind == "cases"
    merges = repeats.are_one_passage(
        rows, reader, infile, is_export, is_plural=names == ["labels"] and not is_export
    )
    return replace(layout, merges_repeats=merges)
