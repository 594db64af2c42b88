import json

import pytest

from notelens.core.errors import NotelensError
from notelens.formats.reading import read
from notelens.formats.writing import write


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


@pytest.mark.parametrize("start", [4, 7], ids=["code points", "UTF-16"])
def test_doccano_offsets_after_emoji(save, rows_of, start):
    row = {"text": "🌧🌧🌧 thanks again", "label": [[start, start + 6, "x"]], "Comments": ["Ironic?"]}
    (found,) = rows_of(save("in.jsonl", [row]))
    assert found["spans"] == [{"start": 4, "end": 10, "label": "x"}] and found["memo"] == "Ironic?"


def export(save, *annotations, text="I am  so glad."):
    """A task for each list of (control, type, value)."""
    tasks = [
        {
            "data": {"text": text},
            "annotations": [
                {
                    "result": [
                        {"id": "r", "from_name": name, "type": kind, "value": value}
                        for name, kind, value in each
                    ]
                }
            ],
        }
        for each in annotations
    ]
    return save("in.json", json.dumps(tasks))


def answers(**given):
    return [(name, "choices", {"choices": [choice]}) for name, choice in given.items()]


def test_a_yes_or_no_control_is_one_label(save, rows_of):
    path = export(
        save,
        answers(fear="Yes", hope="No", urgent="yes"),
        answers(fear="No"),
        answers(fear="Unsure", hope="Yes"),
    )
    assert [(row["labels"], row.get("unknown")) for row in rows_of(path)] == [
        (["fear", "urgent"], None),
        ([], ["hope"]),
        (["hope"], ["fear"]),
    ]


def test_a_choice_that_two_controls_offer_names_its_control(save, labels_of):
    path = export(
        save, answers(fear="strong", hope="weak", topic="work"), answers(fear="weak", hope="strong")
    )
    assert labels_of(path) == [["fear/strong", "hope/weak", "work"], ["fear/weak", "hope/strong"]]


def test_a_spans_details_are_no_labels_and_its_quote_may_have_lost_a_space(save, rows_of):
    place = {"start": 2, "end": 8, "text": "am so"}
    results = [
        ("label", "labels", place | {"labels": ["joy"]}),
        ("sure", "choices", place | {"choices": ["fairly"]}),
        ("note", "textarea", {"text": ["Ask Ben."]}),
    ]
    span = {"start": 2, "end": 8, "label": "joy"}
    assert rows_of(export(save, results)) == [
        {"text": "I am  so glad.", "labels": ["joy"], "spans": [span], "memo": "Ask Ben."}
    ]


@pytest.mark.parametrize(
    "address", ["/data/upload/3/my note.txt", "s3://notes/1.txt", "https://example.org/1"]
)
def test_addresses_in_place_of_text_are_refused(save, address):
    with pytest.raises(NotelensError, match="addresses of files"):
        read([export(save, answers(topic="work"), text=address)])


@pytest.mark.parametrize("name", ["out.json", "out.doccano.jsonl", "out.qdpx"])
def test_unknown_labels_and_memos_are_carried(save, rows_of, tmp_path, name):
    rows = [
        {
            "doc": "a",
            "text": "One.",
            "labels": ["yes"],
            "unknown": ["x"],
            "memo": "Why <b>?",
            "document_memo": "Torn.",
        },
        {"doc": "a", "text": "Two.", "labels": []},
    ]
    write(read([save("in.jsonl", rows)]), tmp_path / name)
    assert rows_of(tmp_path / name) == rows
