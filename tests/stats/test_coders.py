import logging

import numpy as np

from notelens.core.corpus import Corpus
from notelens.stats.coders import merge_coders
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
    assert "2 sentences" in caplog.text and "majority" in caplog.text and "Ties dropped 1" in caplog.text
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
