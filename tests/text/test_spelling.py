from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance

from notelens.text.lexicons.wordnet import is_english
from notelens.text.spelling import Corrector


def test_only_towards_known_words_and_never_from_real_ones():
    correct = Corrector(["topless", "sorry", "story", "hopeless", "hoping", "don't", "love"], is_english)
    given = ["hopless", "sory", "dont", "lvoe", "lose", "coping", "hopping", "lov", "zzzz", "l0ve"]
    assert list(map(correct, given)) == ["hopeless", "sorry", "don't", "love", *given[4:]]


@given(
    st.lists(st.text("abc", min_size=3, max_size=6), unique=True, min_size=20),
    st.text("abc", min_size=4, max_size=6),
)
def test_equals_a_search_by_edit_distance(known, word):
    near = [
        each for each in known if each[0] == word[0] and edit_distance(word, each, transpositions=True) == 1
    ]
    assert Corrector(known, lambda _: False)(word) == (word if word in known or not near else near[0])
