"""Label Studio's JSON, an array of tasks. Any other .json file is read as an array, or lines, of rows."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats.decoding import decode
from notelens.formats.frames import records
from notelens.formats.input import Input
from notelens.formats.native import metadata_name
from notelens.formats.offsets import Selected, to_code_points
from notelens.formats.tables import columns, jsonl

MAX_BYTES = 1 << 30
Row = dict[str, Any]


class _Misplaced(Exception):
    pass


def read(source: Input) -> Iterator[pl.DataFrame]:
    if source.path.stat().st_size > MAX_BYTES:
        raise source.error(f"a .json file may hold {MAX_BYTES >> 30} GB. Export it in parts, or as .jsonl.")
    text = decode(source.path.read_bytes(), source.path)
    try:
        tasks = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if text.lstrip().startswith("{") and text.lstrip().partition("\n")[0].rstrip().endswith("}"):
            return jsonl.read(source)
        raise source.error(
            f"this is not valid JSON ({error.msg}). Export it again.", f"line {error.lineno}"
        ) from None
    tasks = tasks if isinstance(tasks, list) else [tasks]
    if not any(
        isinstance(task, dict) and isinstance(task.get("data"), dict) and "text" not in task for task in tasks
    ):
        return jsonl.from_records(tasks, source, "item")
    rows = []
    for number, task in enumerate(tasks, 1):
        try:
            rows += _rows(task, source)
        except _Misplaced:
            message = "a span's offsets don't match its text, in code points or UTF-16. Correct or remove it."
            raise source.error(message, f"task {number}") from None
        except (KeyError, TypeError, AttributeError, OverflowError):
            message = (
                "this is not a Label Studio task with text. Export as JSON again, or pass --text-column."
            )
            raise source.error(message, f"task {number}") from None
    if any("spans" in row for row in rows):
        rows = [row if row["labels"] is None else row | {"spans": row.get("spans", [])} for row in rows]
    unread = sum(row["labels"] is None for row in rows)
    source.note(f"read as a Label Studio export; {unread:,} tasks have no annotation, and count as not read.")
    return jsonl.from_records(rows, source, "row", aliases=not all("doc" in row for row in rows))


def _rows(task: Row, source: Input) -> list[Row]:
    """A row for each annotation that was not cancelled. Drafts are ignored."""
    data = task["data"]
    wanted = source.options.text_column or next(iter(columns.best_named("text", list(data))), None)
    key = wanted or (next(iter(data)) if len(data) == 1 else "text")
    text = "" if data[key] is None else data[key]
    if not isinstance(text, str):
        raise TypeError
    kept = ("doc", "person", "scores")
    base: Row = {key if wanted else "text": text, "labels": None}
    base |= {
        name if name in kept else metadata_name(name): value for name, value in data.items() if name != key
    }
    for prediction in [each for each in task.get("predictions") or () if isinstance(each, dict)][-1:]:
        base["predicted"], regions = _results(prediction, text, source)
        base |= {"regions": regions} if regions else {}
    rows = []
    for annotation in task.get("annotations") or task.get("completions") or ():
        if not (annotation.get("was_cancelled") or annotation.get("skipped")):
            labels, spans = _results(annotation, text, source)
            rows.append(base | {"labels": labels} | ({"spans": spans} if spans else {}) | _coder(annotation))
    return rows or [base]


def _coder(annotation: Row) -> Row:
    """By number, never by e-mail address."""
    user = annotation.get("completed_by")
    number = user.get("id") if isinstance(user, dict) else user
    if isinstance(user, str) or (isinstance(user, dict) and number is None):
        number = crc32(orjson.dumps(user)) % 10_000
    return {} if number is None else {"coder": f"annotator {number}"}


def _results(annotation: Row, text: str, source: Input) -> tuple[list[str], list[Row]]:
    names, spans = [], []
    for result in annotation.get("result") or ():
        kind, value = result.get("type"), result.get("value") or {}
        if kind == "choices":
            names += value["choices"]
        elif kind == "taxonomy":
            names += ["/".join(path) for path in value["taxonomy"]]
        elif kind == "labels":
            start, end = _bounds(value, text)
            spans += [{"start": start, "end": end, "label": label} for label in value["labels"]]
        else:
            source.warn(f"results of type {str(kind)[:30]!r} are not labels, and were left out.")
    return list(dict.fromkeys([*names, *(span["label"] for span in spans)])), spans


def _bounds(value: Row, text: str) -> tuple[int, int]:
    given, quoted = (value["start"], value["end"]), value.get("text")
    if not all(type(offset) is int for offset in given):
        raise TypeError
    for convention in ("codepoints", "utf16", "codepoints-lf", "utf16-lf"):
        (bounds,) = to_code_points(Selected(text, False, [given], []), convention)
        if bounds and (quoted is None or _squeezed(text[bounds[0] : bounds[1]]) == _squeezed(quoted)):
            return bounds
    raise _Misplaced


def _squeezed(text: str) -> str:
    """Label Studio quotes a line break as a backslash and an n."""
    return text.replace("\r\n", "\n").replace("\\n", "\n")


def write(batches: Iterable[Corpus], path: Path) -> None:
    """A task a row, for a project whose controls are named `choices` and `spans`, on the object `text`."""
    with path.open("wb") as file:
        opening = b"["
        for batch in batches:
            for row in records(batch.frame):
                task: Row = {"data": {"doc": None} | row}
                for part, keys in (
                    ("annotations", ("labels", "spans")),
                    ("predictions", ("predicted", "regions")),
                ):
                    names, spans = (task["data"].pop(key, None) for key in keys)
                    task[part] = (
                        []
                        if names is None and not spans
                        else [{"result": _written(names, spans, row["text"])}]
                    )
                file.write(opening + b"\n" + orjson.dumps(task))
                opening = b","
        file.write(b"[]\n" if opening == b"[" else b"\n]\n")


def _written(names: list[str] | None, spans: list[Row] | None, text: str) -> list[Row]:
    values: list[tuple[str, str, Row]] = [("choices", "choices", {"choices": names})] if names else []
    for span in spans or ():
        start, end = span["start"], span["end"]
        values.append(
            (
                "spans",
                "labels",
                {"start": start, "end": end, "text": text[start:end], "labels": [span["label"]]},
            )
        )
    return [
        {"from_name": name, "to_name": "text", "type": kind, "value": value} for name, kind, value in values
    ]
