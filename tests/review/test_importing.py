import datetime
from contextlib import closing

import polars as pl
import pytest

import notelens
from notelens.study.documents import Documents
from notelens.study.importing import open_store, store_path
from notelens.study.store import Decision


def opened(*inputs):
    return closing(open_store(store_path(inputs, None), inputs))


def test_the_input_comes_back_untouched(save, tmp_path):
    rows = [
        {"doc": "a", "text": " 😀 two\r\nlines\0", "year": 2020, "nested": {"x": [1]}, "labels": ["été"]},
        {"doc": "b", "text": "", "year": "unknown"},
        {"doc": "a", "text": "late", "predicted": ["été"], "scores": {"été": 0.5}},
    ]
    dated = tmp_path / "dated.parquet"
    pl.DataFrame({"text": ["x"], "day": [datetime.date(1999, 1, 2)]}).write_parquet(dated)
    for source in (save(rows), dated):
        with opened(source) as store:
            kept, given = notelens.read(store.path).frame, notelens.read(source).frame
        assert kept.equals(given) and kept.schema == given.schema


@pytest.mark.parametrize("named", [True, False])
def test_running_again_adds_only_new_documents(save, named):
    def rows(*texts):
        return [
            {"text": text} | ({"doc": f"{text}{texts[:at].count(text)}"} if named else {})
            for at, text in enumerate(texts)
        ]

    with opened(save(rows("b", "b", "c"))) as store:
        store.decide(2, "ann", "order", [Decision(2, [])])
    for _ in range(2):
        with opened(save(rows("a", "b", "b", "b", "c"))) as store:
            assert Documents(store).is_unfinished().tolist() == [True, True, False, True, True]
    assert notelens.read(store.path).texts == ["b", "b", "c", "a", "b"]


def test_several_coders_files_become_one_document_with_each_ones_labels(save, letters):
    ann, ben = list(letters(1, True)), [row | {"labels": ["worry"]} for row in letters(1, True)]
    inputs = save(letters(2, False), "all.jsonl"), save(ann, "ann.jsonl"), save(ben, "ben.jsonl")
    with opened(*inputs) as store:
        documents = Documents(store)
        assert documents.is_unfinished().tolist() == [False, True]
        store.decide(0, "ben", "order", [Decision(0, [])])
        documents = documents.updated()
        assert documents.seen_by("ann", [0])["labels"].to_list() == [row["labels"] for row in ann]
        assert documents.seen_by("ben", [0])["labels"].to_list() == [[], ["worry"], ["worry"]]
    with opened(*inputs):
        assert len(notelens.read(store.path)) == 9


def test_two_files_that_disagree_under_one_name_are_both_kept(save):
    inputs = [
        save([{"doc": "a", "text": "Hello.", "labels": [name], "coder": "me"}], f"{name}.jsonl")
        for name in "xy"
    ]
    with opened(*inputs) as store:
        assert notelens.read(store.path).frame.select("coder", "labels").rows() == [
            ("me (x)", ["x"]),
            ("me (y)", ["y"]),
        ]


def test_mistakes_leave_no_store_behind(cli, save, study, tmp_path):
    for arguments, message in [
        ([tmp_path / "absent.review"], "does not exist"),
        ([tmp_path / "absent.review", study], "does not exist"),
        ([study, "--store", study], "must end in .review"),
        ([study, "--store", tmp_path / "no" / "a.review"], "does not exist"),
        ([study, "-m", study], "not a notelens model"),
        ([save([], "empty.jsonl")], "no "),
    ]:
        ran = cli("review", *arguments)
        assert ran.code == 1 and message in ran.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.jsonl", "study.jsonl"]
