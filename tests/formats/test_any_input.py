"""Whatever a file holds, the result is rows that can be written again, or a NotelensError."""

import csv
import io
import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from notelens.core.errors import NotelensError
from notelens.formats.reading import read
from notelens.formats.summary import summarise
from notelens.formats.writing import write

OUTPUTS = st.sampled_from(
    [".jsonl", ".csv", ".xlsx", ".parquet", ".qdpx", ".json", ".i2b2", ".doccano.jsonl"]
)
KEYS = [
    "text",
    "doc",
    "person",
    "labels",
    "label",
    "spans",
    "predicted",
    "scores",
    "regions",
    "coder",
    "offset",
    "",
]
HEADERS = [
    *KEYS,
    "ID",
    "Codes",
    "a",
    "b",
    "label:a",
    "score:a",
    "labels to check",
    "checked",
    "sample_chance",
    "code 1",
]
CELLS = ["", " ", "0", "1", "x", "a;b", "(none)", "[]", "[1]", '{"a": 1}', "0.5", "true", "Total", "é\n"]
PARTS = [
    "start",
    "end",
    "label",
    "labels",
    "result",
    "type",
    "value",
    "choices",
    "text",
    "completed_by",
    "id",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 0.5, "", "a", "choices", "labels"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(PARTS), inner, max_size=3),
    max_leaves=6,
)


def survives(folder, name, content, output):
    (folder / name).write_bytes(content.encode())
    with suppress(NotelensError):
        corpus = read([folder / name])
        assert summarise(corpus)["rows"] == len(corpus)
        write(corpus, folder / f"out{output}")


@given(
    st.lists(st.sampled_from(HEADERS), max_size=4, unique=True),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=5, max_size=5), max_size=4),
    OUTPUTS,
)
def test_any_table(tmp_path_factory, header, rows, output):
    content = io.StringIO()
    csv.writer(content).writerows([["Sentence", *header], *(row[: len(header) + 1] for row in rows)])
    survives(tmp_path_factory.mktemp("any"), "in.csv", content.getvalue(), output)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2), max_size=3), OUTPUTS)
def test_any_json_lines(tmp_path_factory, rows, output):
    content = "\n".join(json.dumps({"text": "ab"} | row) for row in rows)
    survives(tmp_path_factory.mktemp("any"), "in.jsonl", content, output)


@given(
    st.lists(st.dictionaries(st.sampled_from(["data", "annotations", "predictions"]), VALUES), max_size=3),
    OUTPUTS,
)
def test_any_tasks(tmp_path_factory, tasks, output):
    content = json.dumps([{"data": {"text": "ab"}} | task for task in tasks])
    survives(tmp_path_factory.mktemp("any"), "in.json", content, output)
