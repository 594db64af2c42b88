"""A valid file has to give its rows, however it was saved. Any other gives rows or a NotelensError."""

import csv
import io
import json
from contextlib import suppress

import openpyxl
import polars as pl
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
    "unknown",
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
    try:
        corpus = read([folder / name])
    except NotelensError as error:
        assert name in str(error)
        return
    assert summarise(corpus)["rows"] == len(corpus)
    with suppress(NotelensError):  # some formats can't hold some rows
        write(corpus, folder / f"out{output}")


SENTENCE = st.lists(
    st.sampled_from(["we", "note", "café", "it’s", '"so"', "1,5", "a;b", "-", "x\ny"]), max_size=4
).map(lambda words: " ".join(["And", *words, "now."]))
DOCUMENT = st.lists(
    st.tuples(SENTENCE, st.sets(st.sampled_from(["hope", "self blame"]))), min_size=1, max_size=3
)
HEADER = st.tuples(
    st.sampled_from(["doc", "Note ID", "letter_no", "Document"]),
    st.sampled_from(["person", "Participant ID", "author"]),
    st.sampled_from(["text", "Sentence", "BODY", "Wording"]),
)
STYLES = {
    "names": lambda labels: {"labels": "; ".join(sorted(labels)) or "(none)"},
    "lists": lambda labels: {"Codes": json.dumps(sorted(labels))},
    "flags": lambda labels: {f"label:{name}": int(name in labels) for name in ("hope", "self blame")},
}


def saved(path, rows, separator, encoding, title):
    header, cells = list(rows[0]), [list(row.values()) for row in rows]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding)
    elif path.suffix == ".parquet":
        pl.DataFrame(rows).write_parquet(path)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in [*title, header, *cells]:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows([*title, header, *cells])


@given(
    st.lists(DOCUMENT, min_size=1, max_size=4),
    HEADER,
    st.sampled_from(sorted(STYLES)),
    st.sampled_from([".csv", ".jsonl", ".parquet", ".xlsx"]),
    st.tuples(
        st.sampled_from(",;\t|"),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        st.sampled_from([[], [["Notes"], []], [["Exported", "2020"]]]),
    ),
    st.randoms(),
)
def test_valid_files_have_to_read(tmp_path_factory, documents, header, style, suffix, saving, random):
    expected = [
        (f"d{number}", f"p{number // 2}", f"{at}: {text}", sorted(labels))
        for number, document in enumerate(documents)
        for at, (text, labels) in enumerate(document)
    ]
    rows = [dict(zip(header, row, strict=False)) | STYLES[style](row[3]) | {"year": 1990} for row in expected]
    order = random.sample(list(rows[0]), len(rows[0]))
    path = tmp_path_factory.mktemp("valid") / f"in{suffix}"
    saved(path, [{name: row[name] for name in order} for row in rows], *saving)
    found = [
        (row["doc"], row["person"], row["text"], sorted(row["labels"]), row["year"]) for row in read([path])
    ]
    assert found == [(*row, 1990) for row in expected]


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
