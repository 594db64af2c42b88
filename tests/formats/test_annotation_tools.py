import json

import pytest

from notelens.core.errors import NotelensError
from notelens.formats.reading import read


def test_doccano_names_and_triples(save, rows_of, labels_of, caplog):
    path = save(
        "in.jsonl",
        [{"id": 1, "text": "I love you", "label": [[2, 6, "love"]]}, {"id": 2, "text": "b", "label": []}],
    )
    span = {"start": 2, "end": 6, "label": "love"}
    assert rows_of(path) == [
        {"id": 1, "text": "I love you", "labels": ["love"], "spans": [span]},
        {"id": 2, "text": "b"},
    ]
    assert "1 rows in this doccano export with no label count as not read" in caplog.text
    assert labels_of(path, empty_labels="none") == [["love"], []]
    assert labels_of(save("in.jsonl", [{"text": "a", "label": ["x", "y"]}, {"text": "b", "label": "x"}])) == [
        ["x", "y"],
        ["x"],
    ]
    assert rows_of(save("in.jsonl", [{"text": "I love you", "labels": [[2, 6, "love"]]}]))[0]["spans"] == [
        span
    ]


def choices(*names, **more):
    return {"result": [{"type": "choices", "value": {"choices": list(names)}}], **more}


def test_label_studio(save, rows_of):
    ann = {"id": 4, "email": "ann@example.org"}
    tasks = [
        {
            "data": {"text": "a", "note_id": 7},
            "annotations": [choices("x", completed_by=ann), {"completed_by": 5}],
        },
        {
            "data": {"text": "b", "note_id": 7},
            "annotations": [choices("x", was_cancelled=True)],
            "drafts": [choices("x")],
        },
        {"data": {"text": "c", "note_id": 8}, "predictions": [choices("y")]},
    ]
    assert rows_of(save("in.json", json.dumps(tasks))) == [
        {"doc": "7", "text": "a", "labels": ["x"], "coder": "annotator 4"},
        {"doc": "7", "text": "a", "labels": [], "coder": "annotator 5"},
        {"doc": "7", "text": "b"},
        {"doc": "8", "text": "c", "predicted": ["y"]},
    ]


def span_task(start):
    value = {"start": start, "end": start + 4, "text": "love", "labels": ["x"]}
    return json.dumps(
        [
            {
                "data": {"text": "😀😀 love you"},
                "annotations": [{"result": [{"type": "labels", "value": value}]}],
            }
        ]
    )


@pytest.mark.parametrize("start", [3, 5])
def test_label_studio_offsets_in_either_unit(save, rows_of, start):
    assert rows_of(save("in.json", span_task(start)))[0]["spans"] == [{"start": 3, "end": 7, "label": "x"}]


def test_label_studio_faults_name_the_task(save):
    with pytest.raises(NotelensError, match="task 1: a span's offsets"):
        read([save("in.json", span_task(1))])
    with pytest.raises(NotelensError, match="task 2"):
        read(
            [
                save(
                    "in.json",
                    json.dumps([{"data": {"text": "a"}}, {"data": {"text": "b"}, "annotations": [3]}]),
                )
            ]
        )


def test_other_json_files(save, rows_of):
    rows = [{"text": "a", "labels": []}, {"text": "b"}]
    assert (
        rows_of(save("array.json", json.dumps(rows, indent=1))) == rows_of(save("lines.json", rows)) == rows
    )
