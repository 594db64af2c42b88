import logging

import numpy as np
import pytest

from notelens.core.corpus import Corpus
from notelens.stats.coders import independent, merge_coders
from notelens.stats.matching import SETTLED
from notelens.stats.miscoded import probably_miscoded


def test_majority_and_union(caplog):
    caplog.set_level(logging.INFO, "notelens")
    span_a, span_b = ({"start": 0, "end": 1, "label": label} for label in "ab")
    corpus = Corpus.from_texts(
        ["x", "y", "z"] * 3,
        doc=["d"] * 9,
        coder=list("pppqqqrrr"),
        labels=[["a", "b"], ["a"], None, ["a"], [], None, [], None, None],
        spans=[[span_a, span_b], None, None, [span_a], *[None] * 5],
    )
    merged = merge_coders(corpus)
    assert merged.frame["labels"].to_list() == [["a"], [], None]
    assert merged.frame["spans"].to_list() == [[span_a], None, None]
    assert "2 sentences" in caplog.text and "majority" in caplog.text and "1 ties" in caplog.text
    assert merged.frame["unknown"].to_list() == [None, ["a"], None]
    assert merge_coders(corpus, "union").frame["labels"].to_list() == [["a", "b"], ["a"], None]
    assert merge_coders(corpus, "first").frame["labels"].to_list() == [["a"], ["a"], None]
    assert merge_coders(merged) is merged


def test_a_repeated_sentence_is_matched_in_order():
    corpus = Corpus.from_texts(["x"] * 4, doc=["d"] * 4, coder=list("ppqq"), labels=[["a"], [], ["a"], []])
    assert merge_coders(corpus).frame["labels"].to_list() == [["a"], []]


def test_coders_who_shared_out_the_documents_are_left_alone():
    corpus = Corpus.from_texts(["x", "x"], doc=["d", "e"], coder=["p", "q"], labels=[["a"], []])
    assert merge_coders(corpus) is corpus


def test_a_coded_part_joins_the_whole_study_in_reading_order():
    corpus = Corpus.from_texts(
        ["y", "x", "y ", "z"],
        doc=list("ddde"),
        labels=[["a"], None, None, None],
        site=[None, "n", "n", "s"],
        input_file=["sample", "study", "study", "study"],
    )
    assert merge_coders(corpus).frame.rows() == [
        ("x", "d", None, "n"),
        ("y", "d", ["a"], "n"),
        ("z", "e", None, "s"),
    ]


def test_planted_slips_are_listed_but_not_for_a_label_that_the_model_never_learned():
    random = np.random.default_rng(0)
    truth = random.random((500, 2)) < 0.2
    scores = np.c_[np.where(truth[:, 0], 0.95, 0.01), random.random(500) / 10]
    gold = truth.copy()
    gold[:20, 0] ^= True
    rows, labels, _ = probably_miscoded(gold, scores)
    assert sorted(rows) == list(range(20)) and not labels.any()


def test_a_stock_phrase_in_two_unrelated_files_is_two_sentences():
    texts = ["Thank you.", *map(str, range(38)), "Thank you."]
    corpus = Corpus.from_texts(texts, labels=[[]] * 40, input_file=["one"] * 20 + ["two"] * 20)
    assert len(merge_coders(corpus)) == 40
    assert len(merge_coders(Corpus.from_texts(texts[:20] * 2, input_file=["one"] * 20 + ["two"] * 20))) == 20


def test_an_unread_repeat_of_a_coded_sentence_keeps_its_row():
    corpus = Corpus.from_texts(
        ["x", "y", "x"], doc=["d"] * 3, coder=["p", "p", None], labels=[["a"], [], None]
    )
    assert merge_coders(corpus) is corpus


def votes(*rows, **columns):
    """One sentence, from (coder, file, labels, is a correction)."""
    coder, file, labels, correction = zip(*rows, strict=True)
    return Corpus.from_texts(
        ["x"] * len(rows), doc=["d"] * len(rows), coder=coder, input_file=file, labels=labels,
        correction=correction, **columns,
    )  # fmt: skip


@pytest.mark.parametrize("rule", ["majority", "first", "union"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "before, after", [("coded", "check"), (None, None), ("Ann", "Ann"), ("Ann", "check")]
)
def test_a_correction_replaces_what_it_corrects(rule, step, before, after):
    corpus = votes(*[(before, "coded", ["a", "c"], None), (after, "check", ["b", "c"], True)][::step])
    assert merge_coders(corpus, rule).frame.rows(named=True) == [
        {"text": "x", "doc": "d", "labels": ["b", "c"]}
    ]
    assert independent(corpus).frame["labels"].drop_nulls().to_list() == [["b", "c"]]


def test_a_named_coders_correction_replaces_only_her_own_vote():
    corpus = votes(("Ann", "one", ["a"], None), ("Ben", "one", ["a"], None), ("Ann", "two", ["b"], True))
    assert merge_coders(corpus).frame.select("labels", "unknown").row(0) == ([], ["a", "b"])
    assert independent(corpus).frame["labels"].to_list() == [None, ["a"], ["b"]]


def test_a_row_left_ticked_in_a_later_workbook_does_not_undo_a_correction():
    corpus = votes(("one", "one", ["a"], None), ("two", "two", ["b"], True), ("three", "three", ["a"], True))
    assert merge_coders(corpus).frame["labels"].to_list() == [["b"]]


def test_two_people_who_check_a_models_labels_are_two_coders():
    corpus = votes(("ann", "ann", ["a"], True), ("ben", "ben", [], True))
    assert merge_coders(corpus).frame["unknown"].to_list() == [["a"]]
    assert independent(corpus).is_read.all()


@pytest.mark.parametrize("last", [(SETTLED, "one", ["b"], None), ("check", "check", ["b"], True)])
def test_a_settlement_outranks_the_votes_and_leaves_agreement_alone(last):
    corpus = votes(*[(name, "one", ["a", "c"], None) for name in "pqr"], last, unknown=[None] * 3 + [["c"]])
    assert merge_coders(corpus).frame["labels"].to_list() == [["b", "c"]]
    assert independent(corpus).is_read.tolist() == [True, True, True, False]


def test_a_settlement_belongs_to_the_repeat_that_it_follows():
    corpus = Corpus.from_texts(
        ["x"] * 5, doc=["d"] * 5, coder=[*"pqpq", SETTLED], labels=[[], [], ["a"], [], ["a"]]
    )
    assert merge_coders(corpus).frame["labels"].to_list() == [[], ["a"]]


def test_offsets_tell_which_repeat_a_partial_file_holds():
    corpus = Corpus.from_texts(
        ["x"] * 3, doc=["d"] * 3, offset=[0, 9, 9], input_file=list("ppq"), labels=[None, None, ["a"]]
    )
    assert merge_coders(corpus).frame["labels"].to_list() == [None, ["a"]]


def test_an_unknown_label_has_no_vote():
    corpus = votes(("p", "f", ["a"], None), ("q", "f", [], None), unknown=[["b"], ["a", "b"]])
    assert merge_coders(corpus).frame.select("labels", "unknown").row(0) == (["a"], ["b"])


def test_copies_match_whatever_their_apostrophes_spacing_and_accents():
    texts = ["I'm at the café now.", "I’m  at the cafe\u0301 now ."]
    corpus = Corpus.from_texts(
        texts, doc=["d"] * 2, coder=["p", "q"], labels=[["a"]] * 2, memo=["Mine", "Hers"],
        spans=[[], [{"start": 12, "end": 17, "label": "a"}]],
    )  # fmt: skip
    (row,) = merge_coders(corpus)
    assert [row["text"][span["start"] : span["end"]] for span in row["spans"]] == ["café"]
    assert row["memo"] == "Mine\nHers"
