import numpy as np
import pytest

from notelens.core.corpus import Corpus
from notelens.stats.copies import distinct_groups


def writing(count, length, seed=0):
    """Texts whose words are as unevenly used as a language's."""
    words = np.random.default_rng(seed).zipf(1.2, (count, length)) % 50_000
    return [" ".join(f"w{word}" for word in row) for row in words]


def edited(text, place, word="changed"):
    words = text.split()
    words[place % len(words)] = word
    return " ".join(words)


@pytest.mark.parametrize("length", [10, 40, 300])
@pytest.mark.parametrize(
    "change",
    [str, str.upper, lambda text: edited(text, 3), lambda text: f"{text} Sent from my phone."],
    ids=["exact", "capitals", "one word", "signature"],
)
def test_each_copy_joins_its_own_original(length, change):
    texts = writing(300, length)
    groups = distinct_groups(Corpus.from_texts(texts + [change(text) for text in texts]))
    assert np.mean(groups[:300] == groups[300:]) > 0.97
    assert len(set(groups[:300])) > 295


def test_a_copy_is_found_however_its_rows_are_cut_or_its_accents_composed():
    texts = ["Inés llegó.", "Rain all day.", "Está aquí.", "Ine\u0301s llego\u0301. Esta\u0301 aqui\u0301."]
    assert distinct_groups(Corpus.from_texts(texts, doc=list("abac"))).tolist() == [0, 1, 0, 0]


def test_many_edited_copies_of_one_document_count_once():
    texts = writing(200, 60)
    copies = [edited(texts[0], place, f"slip{place}") for place in range(50)]
    groups = distinct_groups(Corpus.from_texts(texts + copies))
    assert set(groups[200:]) == {groups[0]} and len(set(groups)) == 200


@pytest.mark.parametrize("count", [8, 400])
def test_boilerplate_joins_nobody(count):
    form = writing(1, 80, seed=1)[0]
    texts = [f"{form} {own}" for own in writing(count, 10)]
    assert len(set(distinct_groups(Corpus.from_texts([form, *texts])))) >= count


@pytest.mark.parametrize("stock", ["Thank you.", "w1 w2 w1 w3 w2", writing(1, 50, seed=2)[0]])
def test_a_text_that_many_writers_have_does_not_chain_them(stock):
    corpus = Corpus.from_texts(writing(30, 20) + [stock] * 30, person=[*map(str, range(30))] * 2)
    assert np.array_equal(distinct_groups(corpus), corpus.groups)


def test_writers_who_hold_one_personal_document_are_one_group():
    texts = writing(5, 20) + ["Ottoline Vance w1 w2."] * 3 + ["w3 w1 w4 w1"] * 2
    assert distinct_groups(Corpus.from_texts(texts, person=list("abcde") * 2)).tolist() == [0, 0, 0, 1, 2] * 2


def test_rows_without_words_stay_apart():
    assert distinct_groups(Corpus.from_texts(["", "...", "", "yes"])).tolist() == [0, 1, 2, 3]
    assert distinct_groups(Corpus.from_texts(["", ""])).tolist() == [0, 1]
    assert not len(distinct_groups(Corpus.from_texts([])))


def test_documents_made_from_a_few_stock_sentences_join_only_their_exact_copies():
    random = np.random.default_rng(0)
    texts = [
        f"I {random.choice(['love', 'miss', 'thank', 'blame'])} you for all of it. We went to the "
        f"{random.choice(['shop', 'park'])} on Monday. It was {random.choice(['wet', 'dry'])} all day long."
        for _ in range(200)
    ]
    assert len(set(distinct_groups(Corpus.from_texts(texts)))) == 16
