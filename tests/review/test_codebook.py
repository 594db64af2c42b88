"""A codebook that grows and changes while the coding goes on."""

import pytest

import notelens
from notelens.core.codebook import Code


def names(review):
    return [(label["name"], label["shortcut"]) for label in review.ask("status")["labels"]]


def test_a_label_added_midway_is_unknown_until_the_coder_catches_up(serve, save, letters):
    review = serve(save([*letters(2, False, "new"), *letters(1, True)]))
    review.code(0, [], [], [])
    review.ask("add-label", code={"label": "pride"})
    review.code(1, [], [], [])
    assert (
        notelens.read(review.path).judged_matrix(["pride"]).ravel().tolist()
        == [False] * 3 + [True] * 3 + [False] * 3
    )
    assert [review.progress("to_catch_up", coder=name) for name in ("ann", "ben")] == [2, 1]
    review.code(0, ["pride"], [], [], queue="catch-up")
    review.code(2, [], ["thanks"], ["love"], queue="catch-up")
    assert review.ask("next", queue="catch-up")["document"] is None
    assert notelens.read(review.path).judged_matrix(["pride"]).all()
    assert review.rows("coder", "queue")[::3] == [("ann", "order"), ("ann", "order"), (None, None)]


def test_merging_joins_sentences_and_marked_words_and_outlasts_the_input(serve, study):
    review = serve(study)
    spans = [{"start": 0, "end": 3, "label": "thanks"}]
    review.change("decide", 0, decisions=[{"sentence": 0, "labels": ["love", "thanks"], "spans": spans}])
    review.ask("merge-label", key="thanks", into="love")
    assert review.rows("labels", "spans")[0] == (["love"], [{"start": 0, "end": 3, "label": "love"}])
    review.ask("merge-label", key="love", into="worry")
    corpus = notelens.read(serve(study).path)
    assert corpus.label_names() == ["worry"] and corpus.label_matrix(["worry"]).sum() == 61
    assert [code.label for code in corpus.codebook] == ["worry"] and names(review) == [("worry", "3")]


def test_a_used_label_goes_once_confirmed_and_the_input_does_not_bring_it_back(serve, study):
    review = serve(study)
    assert review.ask("label-uses", key="love") == {"sentences": 20}
    review.ask("remove-label", key="love", confirmed=True)
    corpus = notelens.read(serve(study).path)
    assert corpus.label_names() == ["thanks", "worry"] and corpus.is_read.sum() == 90


def test_labels_nest_without_circles(serve, study):
    review = serve(study)
    review.ask("add-label", code={"label": "warmth"})
    for key in ("love", "thanks"):
        review.ask("edit-label", key=key, before={"label": key}, code={"label": key, "parent": "warmth"})
    circle = {"key": "warmth", "before": {"label": "warmth"}}
    assert review.post("edit-label", **circle, code={"label": "warmth", "parent": "love"}).status_code == 400
    review.ask("edit-label", **circle, code={"label": "fondness"})
    assert Code("love", parent="fondness") in notelens.read(review.path).codebook
    assert review.ask("search", label="warmth")["sentences"] == 40
    assert notelens.read(review.path).with_parents().judged_matrix(["fondness"]).sum() == 90


@pytest.mark.parametrize(("key", "into"), [("care", "love"), ("love", "care")])
def test_merging_with_a_late_label_keeps_the_earlier_noes_as_well_as_the_yeses(serve, study, key, into):
    review = serve(study)
    review.ask("add-label", code={"label": "care"})
    review.ask("merge-label", key=key, into=into)
    corpus = notelens.read(review.path)
    assert (corpus.label_matrix([into]).sum(), corpus.judged_matrix([into]).sum()) == (20, 90)


def test_forty_labels_have_keys_and_a_chosen_key_is_swapped(serve, save):
    review = serve(save([{"text": "All.", "labels": [f"l{number:02}" for number in range(40)]}]))
    assert len({key for _, key in names(review)} - {None}) == 40
    edit = {"key": "l39", "before": {"label": "l39"}, "code": {"label": "l39"}}
    last = names(review)[39][1]
    assert review.post("edit-label", **edit, shortcut="z").status_code == 400
    review.ask("edit-label", **edit, shortcut="1")
    assert names(review)[::39] == [("l00", last), ("l39", "1")]


def test_a_revised_codebook_is_followed_and_edits_made_here_stay(serve, save, letters, tmp_path, caplog):
    study, codebook = save(letters(3, False)), tmp_path / "codebook.csv"
    codebook.write_text(
        "label,definition\nlove,Fond.\nworry,Uneasy.\nspare,Unused.\nkept,Used.\n", encoding="utf-8"
    )
    review = serve(study, codebook)
    review.code(0, ["kept"])
    review.ask(
        "edit-label",
        key="love",
        before={"label": "love", "definition": "Fond."},
        code={"label": "love", "definition": "Mine."},
    )
    codebook.write_text("label,definition\nlove,Fond.\nworry,Afraid.\npride,Proud.\n", encoding="utf-8")
    corpus = notelens.read(serve(study, codebook).path)
    assert corpus.codebook == (
        Code("love", "Mine."),
        Code("worry", "Afraid."),
        Code("kept", "Used."),
        Code("pride", "Proud."),
    )
    assert corpus.frame["unknown"].to_list()[0] == ["pride"]
    assert "Labels revised: worry." in caplog.text and "since they are used: kept." in caplog.text


def test_a_codebook_given_later_takes_the_keys_from_the_starters_labels(serve, save, letters, tmp_path):
    study, codebook = save(letters(3, False)), tmp_path / "codebook.csv"
    serve(study).code(0, ["pride"])
    codebook.write_text("label,definition\nmoney,Debts.\nlove,My own words.\n", encoding="utf-8")
    review = serve(study, codebook)
    assert names(review) == [("money", "1"), ("love", "2"), ("pride", "3")]
    assert Code("love", "My own words.") in notelens.read(review.path).codebook
