"""Label Studio's JSON, an array of tasks. Any other .json file is read as an array, or lines, of rows."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats.annotation.controls import Controls, MisplacedSpan, Row
from notelens.formats.decoding import decode
from notelens.formats.frames import records
from notelens.formats.input import Input
from notelens.formats.native import metadata_name
from notelens.formats.tables import columns, jsonl

MAX_BYTES = 1 << 30
_KEPT = ("doc", "person", "scores", "unknown")  # reserved columns that we write into a task's data
_ADDRESS = re.compile(r"(?:(?:https?|s3|gs|azure-blob)://\S+|/data/(?:upload/|local-files/?\?).+)")


def read(infile: Input) -> Iterator[pl.DataFrame]:
    """A row for each annotation that was not cancelled, and an unread one for each task without any."""
    if infile.path.stat().st_size > MAX_BYTES:
        raise infile.error(f"a .json file may hold {MAX_BYTES >> 30} GB. Export it in parts, or as .jsonl.")
    text = decode(infile.path.read_bytes(), infile.path, infile.options.encoding)
    try:
        tasks = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if text.lstrip().startswith("{") and text.lstrip().partition("\n")[0].rstrip().endswith("}"):
            return jsonl.read(infile)
        raise infile.error(
            f"this is not valid JSON ({error.msg}). Export it again.", f"line {error.lineno}"
        ) from None
    tasks = tasks if isinstance(tasks, list) else [tasks]
    if not any(
        isinstance(task, dict) and isinstance(task.get("data"), dict) and "text" not in task for task in tasks
    ):
        return jsonl.from_records(tasks, infile, "item", aliases=True)
    rows = _rows_of(tasks, infile)
    if any("spans" in row for row in rows):
        rows = [row if row["labels"] is None else row | {"spans": row.get("spans", [])} for row in rows]
    unread = sum(row["labels"] is None for row in rows)
    infile.note(f"read as a Label Studio export; {unread:,} tasks have no annotation, and count as not read.")
    return jsonl.from_records(rows, infile, "row", aliases=not all("doc" in row for row in rows))


def _rows_of(tasks: list[Any], infile: Input) -> list[Row]:
    controls, rows, number, addresses = Controls(infile), [], 0, 0
    try:
        for number, task in enumerate(tasks, 1):  # noqa: B007 (the errors name it)
            addresses += bool(_ADDRESS.fullmatch(_text(task, infile)[1]))
            for annotation in (*_annotations(task), *_predictions(task)):
                controls.learn(annotation)
        if 2 * addresses > len(tasks):
            raise infile.error(
                "its tasks hold the addresses of files, not their text. Import the texts themselves into "
                "Label Studio, or put each file's text in its task's data in place of the address."
            )
        for number, task in enumerate(tasks, 1):  # noqa: B007
            rows += _rows(task, controls, infile)
    except MisplacedSpan:
        message = "a span's offsets don't match its text, in code points or UTF-16. Correct or remove it."
        raise infile.error(message, f"task {number}") from None
    except (KeyError, TypeError, AttributeError, OverflowError):
        message = "this is not a Label Studio task with text. Export as JSON again, or pass --text-column."
        raise infile.error(message, f"task {number}") from None
    return rows


def _annotations(task: Row) -> list[Row]:
    given = task.get("annotations") or task.get("completions") or ()
    return [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]


def _predictions(task: Row) -> list[Row]:
    return [each for each in task.get("predictions") or () if isinstance(each, dict)][-1:]


def _text(task: Row, infile: Input) -> tuple[str, str]:
    """The text's key in the task's data, and the text."""
    data = task["data"]
    key = infile.options.text_column or next(iter(columns.best_named("text", list(data))), None)
    key = key or (next(iter(data)) if len(data) == 1 else "text")
    if not isinstance(data[key], str | None):
        raise TypeError
    return key, data[key] or ""


def _rows(task: Row, controls: Controls, infile: Input) -> list[Row]:
    key, text = _text(task, infile)
    base: Row = {infile.options.text_column or "text": text, "labels": None}
    base |= {
        name if name in _KEPT else metadata_name(name): value
        for name, value in task["data"].items()
        if name != key
    }
    for prediction in _predictions(task):
        found = controls.read(prediction, text)
        base |= {"predicted": found["labels"]} | ({"regions": found["spans"]} if "spans" in found else {})
    return [base | controls.read(each, text) | _coder(each) for each in _annotations(task)] or [base]


def _coder(annotation: Row) -> Row:
    """By number, never by e-mail address."""
    user = annotation.get("completed_by")
    number = user.get("id") if isinstance(user, dict) else user
    if isinstance(user, str) or (isinstance(user, dict) and number is None):
        number = crc32(orjson.dumps(user)) % 10_000
    return {} if number is None else {"coder": f"annotator {number}"}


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
