import base64
import json

import numpy as np
import polars as pl
import pytest

from notelens.core.corpus import Corpus
from notelens.stats import overlap
from notelens.stats.overlap import training_summary, was_trained_on


def letters(first, last):
    rows = [(doc, line) for doc in range(first, last) for line in range(3)]
    texts = [f"Line {line} of letter {doc}." if line else "With love." for doc, line in rows]
    return Corpus.from_texts(texts, doc=[doc for doc, _ in rows], labels=[["a"] * (not n) for _, n in rows])


def card_of(corpus, summary=True):
    card = {"rows": len(corpus), "labels": {"a": {"examples": len(corpus) // 3}}}
    return json.loads(json.dumps(card | ({"overlap": training_summary(corpus)} if summary else {})))


@pytest.mark.parametrize(
    ("first", "last", "found"),
    [(0, 200, True), (0, 500, True), (100, 200, True), (200, 400, False), (200, 2000, False)],
)
def test_the_same_rows_a_superset_and_a_large_subset_are_noticed(first, last, found):
    assert was_trained_on(letters(first, last), card_of(letters(0, 200))) == found


def test_a_trip_through_a_spreadsheet_hides_nothing():
    frame = letters(0, 150).frame.reverse().with_columns(pl.col("text").str.replace_all(" ", "  "))
    assert was_trained_on(Corpus(frame), card_of(letters(0, 200)))


def test_a_card_without_a_summary_is_matched_by_its_counts():
    card = card_of(letters(0, 50), summary=False)
    assert was_trained_on(letters(0, 50), card) and not was_trained_on(letters(0, 51), card)


def test_the_summary_confirms_no_single_document():
    theirs = np.frombuffer(base64.b64decode(training_summary(letters(0, 200))["sketch"]), np.int8)
    lean = np.array([overlap._sketch(letters(doc, doc + 1))[0] @ theirs for doc in range(400)])
    inside, outside = lean[:200], lean[200:]
    assert inside.mean() - outside.mean() < outside.std()
    assert np.mean(inside > np.quantile(outside, 0.99)) < 0.1
