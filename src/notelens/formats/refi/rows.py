"""A coded document as rows: one for each sentence and each person who coded it."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from notelens.formats.documents.folders import ORDER
from notelens.formats.refi.highlights import Codings, Highlight, Marks, touched
from notelens.formats.refi.project import (
    ROW_NAME,
    UNNAMED_USER,
    description,
    guid,
    user_name,
    xml_safe,
)
from notelens.formats.refi.sources import Bounds, Document
from notelens.formats.tables.blanks import IN_DOUBT

Row = dict[str, Any]
_PERSONAL = ("unknown", "memo", "document_memo", "correction", "queue")  # what a row says of its own coder


@dataclass
class Coded:
    """A document with its sentences, or with the rows that we wrote, and what is on them."""

    document: Document
    ranges: list[Bounds]  # of its selections
    units: list[Bounds]
    own: list[tuple[Bounds, Row]]
    marks: Marks  # people's
    by_model: dict[Bounds, list[Highlight]]
    unplaced: dict[str, list[str]]
    read_until: dict[str, int] = field(default_factory=dict)  # by user, where it is not as her codes imply
    in_doubt: set[str] = field(default_factory=set)  # the users who may have read the rest

    @property
    def is_labelled(self) -> bool:
        return bool(self.by_model) or any(row.get("predicted") is not None for _, row in self.own)


def own_rows(document: Document, ranges: list[Bounds]) -> list[tuple[Bounds, Row]]:
    """The rows of a project that we wrote, each with what REFI-QDA has no place for.

    There are none if another program dropped or changed any, since the text would then be missed.
    """
    rows = []
    for selection, bounds in zip(document.selections, ranges, strict=True):
        if selection.get("name") == ROW_NAME:
            try:
                row = orjson.loads(selection.findtext("Description", ""))
            except orjson.JSONDecodeError:
                return []
            if not isinstance(row, dict) or not all(
                isinstance(row.get(key) or [], list) for key in ("labels", "predicted")
            ):
                return []
            rows.append((bounds, row))
    reached, text = 0, document.selected.text
    for start, end in (*sorted(bounds for bounds, _ in rows), (len(text), len(text))):
        if rows and text[reached:start].strip():
            return []
        reached = max(reached, end)
    return rows


def rows_of(coded: Coded, metadata: list[Row]) -> list[tuple[str, Bounds, Row]]:
    """Each (user, place, row). `metadata` is each unit's. A document that nobody coded has one set of rows."""
    text, described = coded.document.selected.text, dict(zip(coded.units, metadata, strict=True))
    rows = []
    for user, version in _versions(coded).items():
        marks = coded.marks.get(user, {})
        for bounds, template in version:
            row = {"doc": coded.document.name, "text": "", **described[bounds], **template}
            row["text"] = text[bounds[0] : bounds[1]]
            _mark(row, "labels", marks.get(bounds, []))
            _mark(row, "predicted", coded.by_model.get(bounds, []))
            if row.get("labels") is not None and user in coded.unplaced:
                row["unknown"] = sorted(
                    {*coded.unplaced[user], *(row.get("unknown") or ())} - {*row["labels"]}
                )
            if row.get("labels") is None and user in coded.in_doubt:
                row[IN_DOUBT] = True
            rows.append((user, bounds, row))
    return rows


def _versions(coded: Coded) -> dict[str, list[tuple[Bounds, Row]]]:
    """Each user's rows, before their codes are put on them."""
    versions: dict[str, list[tuple[Bounds, Row]]] = {}
    for bounds, row in coded.own:
        versions.setdefault(user_name(row.get("coder")), []).append((bounds, row))
    newcomers = [user for user in coded.marks | coded.read_until if user not in versions]
    if versions and not newcomers:
        return versions
    templates: dict[Bounds, Row] = {bounds: {"offset": bounds[0]} for bounds in coded.units}
    for bounds, row in reversed(coded.own):
        templates[bounds] = {key: value for key, value in row.items() if key not in _PERSONAL}
    versions = {
        user: rows
        for user, rows in versions.items()
        if user in coded.marks or any(row.get("labels") is not None for _, row in rows)
    }
    for user in newcomers:
        named = (
            {}
            if user == UNNAMED_USER and not coded.own
            else {"coder": None if user == UNNAMED_USER else user}
        )
        # Beside a model's codes, a person's silence is not a judgement, so only what they coded counts as read.
        read = coded.read_until.get(user, 0 if coded.is_labelled else len(coded.units))
        versions[user] = [
            (
                bounds,
                templates[bounds] | dict.fromkeys(("labels", "spans"), [] if at < read else None) | named,
            )
            for at, bounds in enumerate(coded.units)
        ]
    return versions or {
        UNNAMED_USER: [(bounds, templates[bounds] | {"labels": None}) for bounds in coded.units]
    }


def _mark(row: Row, key: str, highlights: list[Highlight]) -> None:
    """The codes decide the labels. Any that the row held when we wrote it give only their order."""
    found = dict.fromkeys(each.label for each in highlights)
    if found or row.get(key) is not None:
        earlier = [label for label in row.get(key) or () if isinstance(label, str) and label in found]
        row[key] = list(dict.fromkeys([*earlier, *found]))
    spans = [
        {"start": each.start, "end": each.end, "label": each.label} for each in highlights if each.is_span
    ]
    if spans and key == "labels":
        row["spans"] = spans


def add_memos(
    rows: list[tuple[str, Bounds, Row]], coded: Coded, notes: dict[str, list[str]], codings: Codings
) -> None:
    """A selection's comments go in `memo` on its first sentence, and a source's in `document_memo` on the first."""

    def memos(holder: Any) -> list[str]:
        linked = (
            [note for each in (holder, *holder.iterfind("Coding")) for note in notes.get(guid(each), ())]
            if notes
            else []
        )
        return [memo for memo in (description(holder), *linked) if memo and f'"{ORDER}":' not in memo]

    placed: list[tuple[str, str, Bounds, list[str]]] = []
    for holder, bounds in zip(coded.document.selections, coded.ranges, strict=True):
        if found := memos(holder):
            first = touched(coded.units, Highlight(*bounds, "", "", False)).start
            placed.append(
                ("memo", codings.user(holder), coded.units[min(first, len(coded.units) - 1)], found)
            )
    placed += [
        ("document_memo", "", rows[0][1], found) for each in coded.document.wholes if (found := memos(each))
    ]
    if not placed:
        return
    by_place = {("", bounds): row for _, bounds, row in reversed(rows)}
    by_place |= {(user, bounds): row for user, bounds, row in rows}
    # Our own rows hold their memos exactly. The project shows them too, and may have gained more.
    held = {line for _, _, row in rows for key in ("memo", "document_memo") for line in _lines(row.get(key))}
    for key, user, bounds, found in placed:
        row = by_place.get((user, bounds)) or by_place["", bounds]
        if new := [memo for memo in found if not _lines(memo) <= held]:
            row[key] = "\n".join(dict.fromkeys([*([str(row[key])] if row.get(key) else []), *new]))


def _lines(memo: object) -> set[str]:
    return set() if memo is None else {line.strip() for line in xml_safe(str(memo)).splitlines()} - {""}
