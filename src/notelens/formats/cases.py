"""Case sheets: tables of ids with no text, whose columns join the rows as metadata or as whole documents' codes."""

from collections.abc import Mapping

import polars as pl

from notelens.core.corpus import PEOPLE_COLUMNS
from notelens.core.values import id_keys
from notelens.formats import wholes
from notelens.formats.frames import column, stack
from notelens.formats.input import listed
from notelens.formats.settling import Settled
from notelens.formats.tables.cells import as_text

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
        frame = _with_facts(frame, sheet.drop(*_OF_CODING, "labels_in_doubt", strict=False), settled).drop(
            _KEY
        )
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


def _keyed(frame: pl.DataFrame, sheet: pl.DataFrame, settled: Settled) -> tuple[pl.Series, pl.DataFrame]:
    """Each row's id, and the sheet with the matching one in `_KEY`. Ids that match nothing are listed."""
    infile, layout = settled.infile, settled.layout
    held = {name: as_text(frame[name]) for name in ("doc", "person") if name in frame.columns}
    if "person" in held:
        held["person"] = id_keys(held["person"])
    if "doc" in held and held["doc"].str.contains("/").any():  # a folder for each person
        held["folder"] = held["doc"].str.extract("^([^/]*)/")
    options = []
    for role in [role for role in ("doc", "person") if role in sheet.columns]:
        ids = sheet[role]
        same_name = [
            as_text(frame[name])
            for name in layout.columns(role)
            if name in frame.columns and name not in held
        ]
        # A sheet's `id` or `case` may be either, and a folder's documents may be named after their writers.
        for target, theirs in sorted(held.items(), key=lambda item: item[0] != role) + [
            ("", each) for each in same_name
        ]:
            own = id_keys(ids) if target == "person" else ids
            found = wholes.matches(own, theirs)
            if found:
                options.append(
                    (
                        len(found) / own.drop_nulls().n_unique(),
                        role,
                        target,
                        own.replace_strict(found, default=None),
                        theirs,
                    )
                )
    if not options:
        raise infile.ask(
            "it has no text, and none of its ids is a document's or a person's in the other inputs.",
            "doc_column",
            {},
        )
    best = max(share for share, *_ in options)
    _, role, target, matched, keys = next(option for option in options if option[0] * 2 > best)
    if strangers := sheet[role].filter(matched.is_null()).drop_nulls().unique(maintain_order=True).to_list():
        infile.warn(f"{len(strangers):,} of its ids match nothing in the other inputs: {listed(strangers)}.")
    shown = frame["person"] if target == "person" else keys
    if (
        left := shown.filter(~keys.is_in(matched.implode()))
        .drop_nulls()
        .unique(maintain_order=True)
        .to_list()
    ):
        infile.warn(
            f"it has no row for {len(left):,} {'people' if target == 'person' else 'documents'}: {listed(left)}."
        )
    sheet = sheet.with_columns(matched.alias(_KEY)).drop_nulls(_KEY)
    if role == "doc" and target == "folder" and "person" not in sheet.columns:
        sheet = sheet.with_columns(person="doc")
    return keys, sheet.drop("doc", *["person"] * (target == "person"), strict=False)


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
    rows = sheet.select(
        name for name in (_KEY, *_OF_CODING, "labels_in_doubt") if name in sheet.columns
    ).unique(maintain_order=True)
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
