from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notelens.features import extraction
from notelens.features.catalogue import templates_named
from notelens.features.extraction import Extraction
from notelens.text.batch import Batch


def fired(name, texts, documents=None, row=0):
    found = templates_named([name])[-1].extract(Batch(texts, documents))
    return found.spell(np.arange(found.starts[row], found.starts[row + 1]))


def vector(space, rows, row):
    one = rows.take(np.array([row]))
    return {
        space.names[column]: value for column, value in zip(one.columns, one.values, strict=True) if value
    }


sentences = st.lists(st.sampled_from(["I", "am", "Am", "so", "glad", "!"]), max_size=9).map(" ".join)


@given(st.lists(sentences, min_size=1, max_size=4), sentences)
def test_vectors_follow_the_papers_scaling_with_unknown_words_counted(texts, new):
    def expected(text):
        words = text.lower().split()
        base = Counter(["bias: always", *(f"unigrams: {word}" for word in words)])
        base.update(f"bigrams: {first} {second}" for first, second in pairwise(words))
        scale = sum(count**2 for count in base.values()) ** -0.5
        grams = {f"character: {text[at : at + 4]}": 1 for at in range(len(text) - 3)}
        return {name: count * scale for name, count in (base | Counter(grams)).items()}

    rows = np.arange(len(texts))
    fitted = Extraction(Batch(texts), rows, 1).fit_space(templates_named(["base", "character"]), "nrc", rows)
    for row, text in enumerate(texts):
        assert vector(fitted.space, fitted.rows(rows), row) == pytest.approx(expected(text))
    known = {name: value for name, value in expected(new).items() if name in fitted.space.names}
    assert vector(fitted.space, fitted.space.vectors(Batch([new])).rows, 0) == pytest.approx(known)


@given(st.lists(st.text("abAB .é😀", max_size=14), max_size=5))
@pytest.mark.parametrize(
    "name", ["unigrams", "bigrams", "character", "prefixes", "edges", "sentence", "document"]
)
def test_keys_and_names_match_one_to_one_and_tokens_stay_in_their_row(name, texts):
    batch = Batch(texts)
    found = templates_named([name])[-1].extract(batch)
    names = found.spell(np.arange(len(found.keys)))
    assert len(set(names)) == len(set(found.keys)) == len(set(zip(names, found.keys, strict=True)))
    rows, placed = np.repeat(np.arange(len(texts)), np.diff(found.starts)), found.tokens >= 0
    np.testing.assert_array_equal(batch.token_rows[found.tokens[placed]], rows[placed])


def test_sentence_template():
    assert fired("sentence", ["Jane will ring at 6"]) == [
        "tokens up to 7", "a capitalised word", "a number", "an anonymised name", "future tense",
    ]  # fmt: skip
    assert "only capitalised words" in fired("sentence", ["DEAR Ann ,"])
    assert fired("sentence", ["going to pay the bill"]) == ["tokens up to 7", "future tense"]


def test_thesaurus_template():
    assert "hopelessness (859)" in fired("roget", ["Such despair"])
    assert fired("near-synonyms", ["hope , faith and biscuits"]) == ["hopefulness"] * 2


def test_document_features_are_shared_within_a_document_only():
    texts, documents = ["ALL WELL HERE", "SEE YOU soon", "all well"], np.array([0, 0, 1])
    first, second, other = (fired("document", texts, documents, row) for row in range(3))
    assert (
        first
        == second
        == ["document's sentences up to 3", "document's words up to 10", "document mostly in capitals"]
    )
    assert "document without capitals" in other


def test_prefixes_and_edges():
    assert fired("prefixes", ["So Thankful"]) == ["tha-", "than-", "thank-", "thankfu-"]
    assert fired("edges", ["Do come soon!"]) == ["opens do", "opens do come", "closes !"]


def test_the_floor_counts_groups_among_the_folds_training_rows():
    texts, groups = ["ann ann", "ann", "ann tea", "ann tea", "tea"], np.array([0, 0, 1, 2, 3])
    features, templates = Extraction(Batch(texts), groups, 3), templates_named(["unigrams"])

    def kept(rows):
        return features.fit_space(templates, "counts", np.array(rows)).space.pruned()[0].strings()["unigrams"]

    assert kept([0, 1, 2, 3, 4]) == ["ann", "tea"]
    assert kept([0, 1, 2, 4]) == []


def test_a_corpus_too_large_to_keep_its_counts_gets_the_same_vectors(planted, monkeypatch):
    corpus = planted(30)
    texts = [*corpus.texts[:-1], "again " * 300 + "on 0117 496 0321"]
    row_sets = [np.arange(150), np.arange(50, 150)]
    templates = templates_named(["base", "four-grams", "document"])

    def vectors():
        features = Extraction(Batch(texts, corpus.documents), corpus.documents, 1)
        return list(
            features.with_spaces(lambda at, fitted: fitted.rows(row_sets[at]), row_sets, templates, "counts")
        )

    held = vectors()
    monkeypatch.setattr(extraction, "MOST_HELD_COUNTS", 0)
    monkeypatch.setattr(extraction, "PIECE_CHARACTERS", 900)
    np.testing.assert_equal(vectors(), held)
    assert held[0].values.max() == 300
