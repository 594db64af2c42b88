import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.bootstrap import paired_bootstrap, resample_sums
from notelens.stats.confusions import confusions
from notelens.stats.evaluation import evaluate
from notelens.stats.tokens import token_counts


def corpus_of(labels, predicted, **columns):
    return Corpus.from_texts(["one two"] * len(labels), labels=labels, predicted=predicted, **columns)


def test_unread_rows_never_count_and_labels_that_the_model_lacks_do():
    result = evaluate(corpus_of([["a"], ["b"], None, []], [["a"], [], ["a"], []]), labels=["a"])
    assert (result["rows"], result["unread_rows"]) == (3, 1)
    assert (result["micro"]["precision"], result["micro"]["recall"], result["macro"]["f1"]) == (1, 0.5, 0.5)
    assert "intervals" not in result["micro"]


@pytest.mark.parametrize(("labels", "predicted", "message"), [(None, [], "been coded"), ([], None, "-m")])
def test_nothing_to_compare_is_refused(labels, predicted, message):
    with pytest.raises(NotelensError, match=message):
        evaluate(corpus_of([labels], [predicted]))


def test_a_corpus_in_which_nothing_applies_scores_zero():
    result = json.loads(json.dumps(evaluate(corpus_of([[]] * 9, [[]] * 9)), allow_nan=False))
    assert (result["micro"]["f1"], result["labels"]) == (0, {})


def test_intervals_resample_people_not_rows():
    def width(**columns):
        predicted = [["a"] if row // 20 % 2 else [] for row in range(400)]
        return np.ptp(
            evaluate(corpus_of([["a"]] * 400, predicted, **columns))["micro"]["intervals"]["recall"]
        )

    assert width() == pytest.approx(2 * 1.96 * 0.5 / 400**0.5, rel=0.1)
    assert width(person=[row // 20 for row in range(400)]) == pytest.approx(
        2 * 1.96 * 0.5 / 20**0.5, rel=0.15
    )


def test_two_right_of_two_is_not_certain():
    labels = [["a"]] * 2 + [[]] * 20
    assert evaluate(corpus_of(labels, labels))["labels"]["a"]["intervals"]["f1"][0] < 0.6


def test_bundling_many_groups_keeps_the_standard_error():
    values = np.sort(np.random.default_rng(0).poisson(3, (30_000, 1)), axis=0)
    assert resample_sums([values], 0)[0].std() == pytest.approx(values.std() * 30_000**0.5, rel=0.06)


def test_the_paired_bootstrap_finds_a_small_steady_gain_and_no_false_one():
    gold, errors, others = np.random.default_rng(0).random((3, 1000, 2)) < 0.3
    first, groups = gold ^ errors, np.arange(1000)
    second = np.where(groups[:, None] < 30, gold, first)
    better = paired_bootstrap(gold, first, second, groups)
    assert 0 < better.low < better.difference < better.high < 0.03
    assert better.p_value < 0.01
    assert paired_bootstrap(gold, first, gold ^ others, groups).p_value > 0.05
    assert paired_bootstrap(gold, first, first, groups) == (0, 0, 0, 1)


def test_confusions_are_unordered_and_errors_against_no_label_stand_apart():
    gold = np.array([[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 0, 1], [1, 0, 0]], bool)
    predicted = np.array([[0, 1, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [1, 1, 0]], bool)
    assert confusions(gold, predicted, "abc") == {
        "pairs": [{"labels": ["a", "b"], "count": 3}, {"labels": ["b", "c"], "count": 1}],
        "missed": {"a": 0, "b": 0, "c": 1},
        "spurious": {"a": 0, "b": 1, "c": 0},
    }


SPAN = st.fixed_dictionaries(
    {"start": st.integers(0, 12), "end": st.integers(0, 12), "label": st.sampled_from("ab")}
)


@given(st.text("aé😀 .", max_size=12), st.lists(SPAN, max_size=3), st.lists(SPAN, max_size=3))
def test_token_counts_equal_enumeration(text, spans, regions):
    gold, guessed = (
        {
            (word.start(), span["label"])
            for word in re.finditer(r"\w+", text)
            for span in marks
            if set(range(*word.span())) & set(range(span["start"], span["end"]))
        }
        for marks in (spans, regions)
    )
    counts = token_counts(Corpus.from_texts([text], spans=[spans], regions=[regions]), ["a", "b"])
    assert [each.sum() for each in counts] == [len(gold & guessed), len(guessed), len(gold)]


def test_token_f1_skips_rows_that_nobody_marked_up():
    first, both = ([{"start": 0, "end": end, "label": "a"}] for end in (2, 7))
    result = evaluate(corpus_of([["a"]] * 2, [["a"]] * 2, spans=[first, None], regions=[both, both]))
    assert (result["tokens"]["precision"], result["tokens"]["recall"]) == (0.5, 1)
