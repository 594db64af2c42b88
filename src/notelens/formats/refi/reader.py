"""Reading REFI-QDA projects: from highlights to sentence labels.

A highlight labels each sentence that it lies within, and each of which it covers at least one whole word.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import orjson
import polars as pl

from notelens.core.codebook import Codebook
from notelens.core.progress import task
from notelens.formats import archives, offsets
from notelens.formats.documents.folders import ORDER
from notelens.formats.input import Input
from notelens.formats.refi import project as project
from notelens.formats.refi.project import MODEL_USER, ROW_NAME, UNNAMED_USER, Document, guid
from notelens.formats.tables import jsonl

MAX_MARKS = 5_000_000  # pairs of a sentence and a highlight or coder, beyond one for each

_WHOLE_WORD = re.compile(r"\b\w+\b|[\u3040-\u9fff\u0e00-\u0e7f]")  # or a character of a script with no spaces
Row = dict[str, Any]
Bounds = tuple[int, int]


class Highlight(NamedTuple):
    start: int
    end: int
    label: str
    user: str
    is_span: bool  # False where a whole row or document was coded


def read_codes(source: Input) -> Codebook:
    if source.path.suffix.lower() == ".qdpx":
        with archives.opened(source.path, "a REFI-QDA project") as archive:
            root = project.project_root(archive, source)
    elif source.path.stat().st_size > archives.SMALL:
        raise source.error(f"a codebook may hold {archives.SMALL >> 20} MB. Export only the codes.")
    else:
        root = project.parse_xml(source.path.read_bytes(), source)
    return tuple(code for code, codable in project.codes(root, source).values() if codable)


def read(source: Input) -> Iterator[pl.DataFrame]:
    with archives.opened(source.path, "a REFI-QDA project") as archive:
        root = project.project_root(archive, source)
        documents = project.documents(root, archive, source)
    codes, users = project.codes(root, source), project.users(root)
    source.codebook = tuple(code for code, codable in codes.values() if codable)
    labels = {key: code.label for key, (code, _) in codes.items()}
    convention = offsets.choose([each.selected for each in documents], root.get("origin", ""), source)
    rows: list[Row] = []
    unread = marks = 0
    with task("Reading the project", len(documents)) as advance:
        for document in documents:
            ranges = _ranges(document, convention, source)
            highlights = list(dict.fromkeys(_highlights(document, ranges, labels, users, source)))
            own = _own_rows(document, ranges)
            units = sorted({bounds for bounds, _ in own}) or _sentences(document.selected.text)
            marks += sum(max(len(_touched(units, each)) - 1, 0) for each in highlights)
            marks += len(units) * max(len({each.user for each in highlights}) - 1, 0)
            if marks > MAX_MARKS:
                raise source.error(f"its highlights cover over {MAX_MARKS:,} sentences. Export it in parts.")
            found = _rows(document, units, own, highlights, source)
            if not own and all(each.user == MODEL_USER for each in highlights):
                unread += len(found)
            rows += found
            advance(1)
    source.empty_documents(unread * (unread < len(rows)), "documents that no person coded")
    rows.sort(
        key=lambda row: order if isinstance(order := row.pop(ORDER, None), int) else len(documents) << 32
    )
    yield from jsonl.from_records(rows, source, "sentence")


def _ranges(document: Document, convention: str, source: Input) -> list[Bounds]:
    ranges = offsets.to_code_points(document.selected, convention)
    if None in ranges:
        start, end = document.selected.ranges[ranges.index(None)]
        raise source.error(
            f"the highlight from {start} to {end} does not fit the text, counting {offsets.CONVENTIONS[convention]}. "
            f"Export again, or pass --offsets with one of: {', '.join(offsets.CONVENTIONS)}.",
            f"source {document.name!r}",
        )
    return [bounds for bounds in ranges if bounds]


def _highlights(
    document: Document, ranges: list[Bounds], labels: dict[str, str], users: dict[str, str], source: Input
) -> Iterator[Highlight]:
    whole: tuple[Element, Bounds] = (document.element, (0, len(document.selected.text)))
    for holder, bounds in (*zip(document.selections, ranges, strict=True), whole):
        for coding in holder.iterfind("Coding"):
            label = labels.get(guid(coding.find("CodeRef"), "targetGUID"))
            if label is None:
                raise source.error(
                    "a highlight's code is not in the codebook. Export again.", f"source {document.name!r}"
                )
            key = guid(coding, "creatingUser") or guid(holder, "creatingUser")
            if holder is document.element:
                source.warn("some codes are on whole documents, and label every sentence in them.")
            is_span = holder is not document.element and holder.get("name") != ROW_NAME
            yield Highlight(*bounds, label, users.get(key, key or UNNAMED_USER), is_span)


def _own_rows(document: Document, ranges: list[Bounds]) -> list[tuple[Bounds, Row]]:
    """The rows of a project that we wrote, each with what REFI-QDA has no place for."""
    rows = []
    for selection, bounds in zip(document.selections, ranges, strict=True):
        if selection.get("name") == ROW_NAME:
            try:
                row = orjson.loads(selection.findtext("Description", ""))
            except orjson.JSONDecodeError:
                return []
            if not isinstance(row, dict) or not isinstance(row.get("labels") or [], list):
                return []
            rows.append((bounds, row))
    return rows


def _sentences(text: str) -> list[Bounds]:
    from notelens.text.sentences import split

    return split(text) or [(0, 0)]


def _touched(units: list[Bounds], highlight: Highlight) -> range:
    if (
        not highlight.is_span
        and units[min(at := bisect_left(units, highlight[:2]), len(units) - 1)] == highlight[:2]
    ):
        return range(at, at + 1)
    first = bisect_right(units, highlight.start, key=lambda unit: unit[1])
    return range(first, bisect_left(units, highlight.end, key=lambda unit: unit[0]))


def _covers_a_word(text: str, start: int, end: int) -> bool:
    """Looks one character further, so that a word cut short doesn't count."""
    return any(match.end() <= end for match in _WHOLE_WORD.finditer(text, start, end + 1))


def _rows(
    document: Document,
    units: list[Bounds],
    own: list[tuple[Bounds, Row]],
    highlights: list[Highlight],
    source: Input,
) -> list[Row]:
    """A row for each sentence and each person who coded the document."""
    text = document.selected.text
    marks: dict[str, dict[Bounds, list[Highlight]]] = {}
    for each in highlights:
        touched = [units[at] for at in _touched(units, each)]
        for start, end in touched:
            inner = each._replace(start=max(each.start, start) - start, end=min(each.end, end) - start)
            if (
                len(touched) == 1
                or not each.is_span
                or _covers_a_word(text, start + inner.start, start + inner.end)
            ):
                marks.setdefault(each.user, {}).setdefault((start, end), []).append(inner)
    by_model = marks.pop(MODEL_USER, {})
    versions: dict[str, list[tuple[Bounds, Row]]] = {}
    for bounds, row in own:
        versions.setdefault(project.user_name(row.get("coder")), []).append((bounds, row))
    templates = {bounds: {"offset": bounds[0]} for bounds in units} | dict(reversed(own))
    if newcomers := [user for user in marks if user not in versions]:
        versions = {
            user: rows
            for user, rows in versions.items()
            if user in marks or any(row.get("labels") is not None for _, row in rows)
        }
    # Beside a model's codes, a person's silence is not a judgement, so only what they coded counts as read.
    labelled = by_model or any(row.get("predicted") is not None for _, row in own)
    start_as: Row = {"labels": None, "spans": None} if labelled else {"labels": [], "spans": []}
    for user in newcomers:
        named = {} if user == UNNAMED_USER and not own else {"coder": None if user == UNNAMED_USER else user}
        versions[user] = [(bounds, templates[bounds] | start_as | named) for bounds in units]
    if not versions:
        blank: Row = {"labels": [] if source.options.empty_labels == "none" else None}
        versions[UNNAMED_USER] = [(bounds, templates[bounds] | blank) for bounds in units]
    rows = []
    for user, version in versions.items():
        for bounds, template in version:
            row = {"doc": document.name, "text": "", **document.metadata, **template}
            row["text"] = text[bounds[0] : bounds[1]]
            _mark(row, "labels", marks.get(user, {}).get(bounds, []))
            _mark(row, "predicted", by_model.get(bounds, []))
            rows.append(row)
    return rows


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
