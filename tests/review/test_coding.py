import os
import stat

import pytest

import notelens


def test_only_decisions_become_labels(serve, study):
    review = serve(study)
    review.code(0, [], ["love", "worry"], queue="informative")
    assert review.rows("labels", "coder", "queue")[:4] == [
        ([], "ann", "informative"),
        (["love", "worry"], "ann", "informative"),
        (None, None, None),
        (None, None, None),
    ]
    assert review.ask("status")["progress"]["coded"] == 30
    review.code(0, [], [], [])
    assert review.ask("status")["progress"]["coded"] == 31


def test_a_row_keeps_the_queue_that_first_brought_it(serve, study):
    review = serve(study)
    review.code(0, ["love"], queue="informative")
    review.code(0, ["worry"], queue="order")
    review.code(6, ["love"], queue="search")
    review.code(7, ["love"], queue="miscoded")
    rows = review.rows("labels", "queue")
    assert [rows[0], rows[18], rows[21]] == [
        (["worry"], "informative"),
        (["love"], None),
        (["love"], "miscoded"),
    ]


def test_undo_goes_back_step_by_step_to_the_input(serve, study):
    review = serve(study)
    before = review.rows("text", "labels")
    first, second = review.code(6, ["love"]), review.code(6, ["worry"])
    assert review.post("undo", action=first).status_code == 409
    assert review.post("undo", action=second, coder="ben").status_code == 409
    review.ask("undo", action=second)
    assert review.post("undo", action=second).status_code == 409
    assert review.rows("labels")[18] == (["love"],)
    review.ask("undo", action=first)
    assert review.rows("text", "labels") == before


def test_a_stale_save_is_refused_even_through_a_second_server(serve, study):
    one, two = serve(study), serve(study)
    one.code(0, ["love"], [], [])
    stale = two.post("decide", document=0, version=0, decisions=[{"sentence": 0, "labels": []}])
    assert stale.status_code == 409
    assert two.rows("labels")[0] == (["love"],)
    assert two.ask("next", queue="order")["document"] == 1


def test_a_second_coder_sees_neither_the_first_ones_labels_nor_suggestions(serve, study, cli):
    review = serve(study)
    review.code(0, [], ["thanks"], ["love"])
    found = review.ask("search", status="others", coder="ben")["hits"]
    assert [(hit["document"], hit["labels"]) for hit in found] == [(0, None)] * 3
    page = review.ask("document", document=0, coder="ben")
    assert [row["labels"] for row in page["sentences"]] == [None] * 3
    assert review.post("suggestions", document=0, coder="ben").status_code == 400
    review.code(0, [], ["worry"], ["love"], coder="ben")
    assert review.rows("coder", "labels")[2:4] == [("ann", ["thanks"]), ("ben", ["worry"])]
    assert cli("agreement", review.path).code == 0


@pytest.mark.parametrize(
    "decisions",
    [
        [],
        [{"sentence": 3, "labels": []}],
        [{"sentence": -108, "labels": []}],
        [{"sentence": 0, "labels": ["no such label"]}],
        [{"sentence": 0, "labels": []}, {"sentence": 0, "labels": []}],
        [{"sentence": 0, "labels": ["love"], "spans": [{"start": 0, "end": 999, "label": "love"}]}],
        [{"sentence": 0, "labels": [], "spans": [{"start": 0, "end": 3, "label": "love"}]}],
    ],
)
def test_a_bad_decision_is_refused_whole(serve, study, decisions):
    review = serve(study)
    response = review.post("decide", document=0, version=0, decisions=decisions)
    assert response.status_code in (400, 422) and response.json()["error"]
    assert review.ask("document", document=0)["version"] == 0


def test_resuming_returns_to_the_unfinished_document_then_to_the_next(serve, study):
    review = serve(study)
    review.code(3, [])
    assert serve(review.path).ask("resume")["document"] == 3
    review.code(3, [], [], [])
    assert review.ask("resume")["document"] == 4
    assert review.ask("next", queue="order", after=5)["document"] == 0
    fresh = review.ask("resume", coder="ben")
    assert (fresh["queue"], fresh["document"], fresh["undoable"]) == ("order", None, [])


def test_renaming_reaches_the_input_and_the_decisions_and_frees_the_name(serve, study):
    review = serve(study)
    review.code(0, ["love"])
    rename = {"key": "love", "before": {"label": "love"}}
    assert review.post("edit-label", **rename, code={"label": " Worry"}).status_code == 400
    review.ask("edit-label", **rename, code={"label": "affection", "definition": "Fondness."})
    assert "another tab" in review.post("edit-label", **rename, code={"label": "care"}).text
    review.code(1, [review.ask("add-label", code={"label": "love"})["key"]])
    corpus = notelens.read(serve(study).path)
    assert corpus.label_matrix(["affection", "love"]).sum(axis=0).tolist() == [21, 1]
    assert (corpus.codebook[0].label, corpus.codebook[0].definition) == ("affection", "Fondness.")


def test_a_used_label_is_not_removed_unconfirmed(serve, study):
    review = serve(study)
    for name in ("used", "spare"):
        review.ask("add-label", code={"label": name})
    review.code(0, ["used"])
    assert [review.post("remove-label", key=key).status_code for key in ("love", "used", "spare")] == [
        400,
        400,
        200,
    ]
    assert [label["name"] for label in review.ask("status")["labels"]] == ["love", "thanks", "worry", "used"]


def test_search_takes_words_literally_and_filters(serve, save):
    texts = ["I don’t mind (much).", "ÉTÉ was mild", "Mind the step", "mild and late"]
    review = serve(
        save(
            {"text": text, "labels": labels}
            for text, labels in zip(texts, [None, ["a"], ["b"], []], strict=True)
        )
    )

    def found(**query):
        return [hit["document"] for hit in review.ask("search", **query)["hits"]]

    assert found(text="don't") == found(text="(much") == found(status="unread") == [0]
    assert found(text="mild été") == found(label="a") == [1]
    assert found(text="mind", status="coded") == [2]
    assert found(text=".*") == []


def test_every_export_is_new_private_and_reads_back(serve, save, letters):
    source = save([*letters(2, False, "new"), *letters(3, True)], "study-coded.jsonl")
    before = source.read_bytes()
    review = serve(source)
    review.code(0, [], ["love"])
    expected = review.rows("text", "labels")
    paths = {
        suffix: review.ask("export", suffix=suffix)["path"]
        for suffix, _ in review.ask("start")["formats"]
        if suffix != ".notelens"
    }
    assert source.read_bytes() == before
    for suffix in (".jsonl", ".xlsx", ".csv", ".parquet"):
        assert notelens.read(paths[suffix]).frame.select("text", "labels").rows() == expected, suffix
    if os.name == "posix":
        assert {stat.S_IMODE(os.stat(path).st_mode) for path in [*paths.values(), review.path]} == {0o600}  # noqa: PTH116
    assert len(notelens.read(review.ask("export", suffix=".jsonl", only_coded=True)["path"])) == 12
    assert review.post("export", suffix="/../x.jsonl").status_code == 400
