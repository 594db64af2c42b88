"""doccano's JSON Lines, where `label` holds names or [start, end, name] triples."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats import offsets
from notelens.formats.frames import MIXED, records
from notelens.formats.input import Input
from notelens.formats.jsonrows import frame_of
from notelens.formats.native import json_values

NOTHING_APPLIES = "nothing applies"  # our mark on a row with an empty list: whether it was read


def adapt(frame: pl.DataFrame, infile: Input) -> tuple[pl.DataFrame, int]:
    """Native columns for a frame that is doccano's, and the number of rows that may not have been read."""
    schema = frame.schema
    has_entities = "entities" in schema and "relations" in schema
    key = next((key for key in ("labels", "label", *["entities"] * has_entities) if key in schema), None)
    if key is None or (key == "labels" and schema[key] != MIXED and "Comments" not in schema):
        return frame, 0
    values = json_values(frame[key])
    rows = [_row(value) for value in values]
    if key == "labels" and "Comments" not in schema and not any("spans" in row for row in rows):
        return frame, 0
    infile.note(f"read as a doccano export, with the labels in {key!r}.")
    sure = frame[NOTHING_APPLIES].to_list() if NOTHING_APPLIES in schema else [False] * len(rows)
    empty = [
        row for row, is_sure in zip(rows, sure, strict=True) if row["labels"] in ([], "") and not is_sure
    ]
    if infile.options.empty_labels != "none":
        for row in empty:
            row["labels"] = None
    _count_code_points(rows, frame["text"], "Comments" in schema, infile)
    found = frame_of(rows, infile)
    if (
        "Comments" in schema
        and "memo" not in schema
        and any(memos := list(map(_memo, json_values(frame["Comments"]))))
    ):
        found = found.with_columns(memo=pl.Series(memos, dtype=pl.String))
    return frame.drop(key, NOTHING_APPLIES, strict=False).with_columns(found), len(empty)


def _count_code_points(rows: list[dict[str, Any]], texts: pl.Series, is_export: bool, infile: Input) -> None:
    """doccano's page counts UTF-16 units, but spans that a program put into it count code points."""
    if texts.dtype != pl.String:
        return
    marked = {
        at: offsets.Selected(texts[at], False, [(start, end) for start, end, _ in spans], [""] * len(spans))
        for at in texts.str.contains(r"[\x{10000}-\x{10FFFF}]").arg_true()
        if (spans := rows[at].get("spans")) and all(_is_offset(each) for span in spans for each in span[:2])
    }
    if marked:
        origin = "doccano" if is_export else "python"
        convention = offsets.choose(list(marked.values()), origin, infile)
        for at, selected in marked.items():
            for span, bounds in zip(
                rows[at]["spans"], offsets.to_code_points(selected, convention), strict=True
            ):
                span[:2] = bounds or (-1, -1)  # which is then refused, with its line


def _is_offset(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**31


def _memo(comments: Any) -> str | None:
    texts = (
        [each.get("comment") if isinstance(each, dict) else each for each in comments]
        if isinstance(comments, list)
        else []
    )
    return "\n".join(each for each in texts if isinstance(each, str)) or None


def _row(value: Any) -> dict[str, Any]:
    if not isinstance(value, list):
        return {"labels": value}
    items = [
        [item.get("start_offset"), item.get("end_offset"), item.get("label")]
        if isinstance(item, dict)
        else item
        for item in value
    ]
    spans = [item for item in items if isinstance(item, list) and len(item) == 3]
    if not spans:
        return {"labels": value}
    names = [item[2] if isinstance(item, list) and len(item) == 3 else item for item in items]
    return {"labels": list({repr(name): name for name in names}.values()), "spans": spans}


def write(batches: Iterable[Corpus], path: Path) -> None:
    """People's labels go in `label`; doccano keeps every other key as metadata."""
    with path.open("wb") as file:
        for batch in batches:
            frame = batch.frame.rename({"label": "label (metadata)"}, strict=False)
            for row in records(frame):
                labels = row.pop("labels", None)
                row |= {"label": labels or []} | ({} if labels else {NOTHING_APPLIES: labels is not None})
                file.write(orjson.dumps(row) + b"\n")
