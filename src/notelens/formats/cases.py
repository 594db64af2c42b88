"""Case sheets: tables of ids with no text, whose columns join the rows as metadata or as whole documents' codes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from notelens.core.corpus import PEOPLE_COLUMNS
from notelens.core.values import id_keys
from notelens.formats import wholes
from notelens.formats.frames import column, stack
from notelens.formats.input import listed
from notelens.formats.options import NO_COLUMN
from notelens.formats.settling import Settled
from notelens.formats.tables import columns
from notelens.formats.tables.blanks import IN_DOUBT
from notelens.formats.tables.cells import as_text
from notelens.formats.tables.layout import Layout

_KEY = "\0key"
_OF_CODING = (*PEOPLE_COLUMNS, "coder")


def join(frame: pl.DataFrame, sheets: Mapping[Settled, pl.DataFrame]) -> tuple[pl.DataFrame, bool]:
    """The rows with each sheet's columns, and whether a sheet's codes made them one row a document and coder."""
    codings = []
    for settled, sheet in sheets.items():
        keys, sheet = _keyed(frame, sheet.drop("text"), settled)
        frame = frame.with_columns(keys.alias(_KEY))
        if "labels" in sheet.columns and sheet["labels"].count():
            codings.append(_coding(frame, sheet, settled))
        frame = _with_facts(frame, sheet.drop(*_OF_CODING, IN_DOUBT, strict=False), settled).drop(_KEY)
    if not codings:
        return frame, False
    if len(codings) > 1:  # each sheet is a coder's
        codings = [
            (name, rows if "coder" in rows.columns else rows.with_columns(coder=pl.lit(name)))
            for name, rows in codings
        ]
    frame = wholes.joined(frame).drop(_OF_CODING, strict=False)
    return frame.join(
        stack([rows for _, rows in codings]), on="doc", how="left", maintain_order="left_right"
    ), True


@dataclass(frozen=True)
class _Link:
    """One way to join a sheet: its `column` against the rows' `target`, whose values are `keys`."""

    column: str
    target: str
    keys: pl.Series
    matched: pl.Series  # for each row of the sheet, the key that it stands for
    share: float  # of the sheet's ids that match


def _links(frame: pl.DataFrame, sheet: pl.DataFrame, layout: Layout) -> Iterator[_Link]:
    """Every way in which some ids match, the likeliest first."""
    targets: dict[str, pl.Series] = {
        name: as_text(frame[name]) for name in ("doc", "person") if name in frame.columns
    }
    if "doc" in targets:
        targets["folder"] = targets["doc"].str.extract("^([^/]*)/")  # one for each person
    roles: list[str] = [role for role in ("doc", "person") if role in sheet.columns]
    for name in roles or [name for name, kind in sheet.schema.items() if kind == pl.String]:
        alike = {own: as_text(frame[own]) for own in layout.columns(name) if own in frame.columns}
        for target, keys in sorted((alike | targets).items(), key=lambda item: item[0] != name):
            ids, keys = (id_keys(each) if target == "person" else each for each in (sheet[name], keys))
            found = wholes.matches(ids, keys)
            # Under another name, a few numbers in common are a coincidence.
            if found and (
                target == name
                or target in alike
                or len(found) * 2 >= keys.drop_nulls().n_unique()
                or not all(map(str.isdecimal, found))
            ):
                yield _Link(
                    name,
                    target,
                    keys,
                    ids.replace_strict(found, default=None),
                    len(found) / ids.drop_nulls().n_unique(),
                )


def _link(frame: pl.DataFrame, sheet: pl.DataFrame, settled: Settled) -> _Link:
    infile, layout = settled.infile, settled.layout
    links = list(_links(frame, sheet, layout))
    if not links:
        cause = "it has no text, and none of its ids is a document's or a person's in the other inputs."
        raise infile.ask(cause, "doc_column", {})
    best = max(link.share for link in links)
    first, *others = (link for link in links if link.share * 2 > best)
    is_told = infile.options.doc_column or infile.options.person_column
    for name in layout.columns("doc") if first.column == first.target == "doc" and not is_told else ():
        is_either = any(
            (link.column, link.target) == ("doc", "person") and not link.keys.equals(id_keys(first.keys))
            for link in others
        )
        if is_either and columns.is_weak("doc", name) and "person" not in sheet.columns:
            choices = {name: "they are people", NO_COLUMN: "they are documents"}
            raise infile.ask(f"the ids in {name!r} fit both documents and people.", "person_column", choices)
    return first


def _keyed(frame: pl.DataFrame, sheet: pl.DataFrame, settled: Settled) -> tuple[pl.Series, pl.DataFrame]:
    """Each row's id, and the sheet with the matching one in `_KEY`. Ids that match nothing are listed."""
    link, infile = _link(frame, sheet, settled), settled.infile
    if strangers := _distinct(sheet[link.column].filter(link.matched.is_null())):
        infile.warn(f"{len(strangers):,} of its ids match nothing in the other inputs: {listed(strangers)}.")
    shown, kind = (frame["person"], "people") if link.target == "person" else (link.keys, "documents")
    if left := _distinct(shown.filter(~link.keys.is_in(link.matched.implode()))):
        infile.warn(f"it has no row for {len(left):,} of the {kind}: {listed(left)}.")
    sheet = sheet.with_columns(link.matched.alias(_KEY)).drop_nulls(_KEY)
    if link.target == "folder" and "person" not in sheet.columns:
        sheet = sheet.with_columns(sheet[link.column].alias("person"))
    return link.keys, sheet.drop("doc", *["person"] * (link.target == "person"), strict=False)


def _distinct(ids: pl.Series) -> list[str]:
    return ids.drop_nulls().unique(maintain_order=True).to_list()


def _coding(frame: pl.DataFrame, sheet: pl.DataFrame, settled: Settled) -> tuple[str, pl.DataFrame]:
    """The sheet's name, and its labels by `doc`."""
    documents = frame.select(_KEY, "doc").drop_nulls().unique() if "doc" in frame.columns else None
    cause = None
    if documents is None or documents[_KEY].is_duplicated().any():
        cause = "its codes are for people, and do not say which documents they apply to."
    elif "labels" in frame.columns and frame["labels"].count():
        cause = "it codes whole documents, and another input is coded too. One study has one unit."
    if cause or documents is None:
        raise settled.infile.ask(cause or "", "label_columns", {"none": "keep its columns as metadata"})
    rows = sheet.select(name for name in (_KEY, *_OF_CODING, IN_DOUBT) if name in sheet.columns).unique(
        maintain_order=True
    )
    if (twice := rows.select(_KEY, *{"coder"} & set(rows.columns)).is_duplicated()).any():
        raise settled.infile.ask(
            f"{rows[_KEY].filter(twice)[0]!r} is coded in several rows.", "coder_column", {}
        )
    return settled.infile.path.stem, rows.join(documents, on=_KEY, maintain_order="left").drop(_KEY)


def _with_facts(frame: pl.DataFrame, sheet: pl.DataFrame, settled: Settled) -> pl.DataFrame:
    names = [name for name in sheet.columns if name != _KEY]
    values = sheet.group_by(_KEY, maintain_order=True).agg(
        column(name).drop_nulls().n_unique() for name in names
    )
    for name in names:
        if len(twice := values[_KEY].filter(values[name] > 1)):
            if "coder" in settled.layout.roles.values() or settled.layout.merges_repeats:
                sheet = sheet.drop(name)  # it is about the coding, as a date or a remark is
                continue
            raise settled.infile.error(
                f"{twice[0]!r} has several rows, which differ in {name!r}. Keep one row for each id."
            )
    facts = sheet.group_by(_KEY).first(ignore_nulls=True)
    added = frame.select(_KEY).join(facts, on=_KEY, how="left", maintain_order="left").drop(_KEY)
    for cells in added:
        if cells.name in frame.columns and frame[cells.name].count():
            own, new = (
                id_keys(each) if cells.name == "person" else as_text(each)
                for each in (frame[cells.name], cells)
            )
            if (differ := (own != new).fill_null(False)).any():
                raise settled.infile.error(
                    f"its {cells.name!r} differs from the texts' own for {frame[_KEY].filter(differ)[0]!r}. "
                    "Correct one of them, or rename the column."
                )
            alike = frame[cells.name].dtype == cells.dtype
            cells = (
                frame[cells.name].fill_null(cells)
                if alike
                else as_text(frame[cells.name]).fill_null(as_text(cells))
            )
        frame = frame.with_columns(cells)
    return frame
