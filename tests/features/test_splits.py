import numpy as np
import pytest

from notelens.features.space import NORM_POWER
from notelens.models.regions import cues
from notelens.models.regions.splits import CONJUNCTION, EDGE, LINE, PUNCTUATION, SENTENCE, WITHIN, split_kinds
from notelens.text.batch import Batch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "I miss you BUT I am fine, thanks. Write soon",
            {"but": CONJUNCTION, "thanks": PUNCTUATION, "write": SENTENCE},
        ),
        ("We took the\r\nlate train", {"late": LINE}),
        ("A well-known 3.5 mile walk with Dr Lee", {}),
        ("Tea - always", {"always": PUNCTUATION}),
        ("谢谢，再见", {"再": PUNCTUATION}),
    ],
)
def test_kinds_of_gap(text, expected):
    batch = Batch(["Before. It", "", text, " "])
    kinds, tokens = split_kinds(batch), np.arange(*batch.tokens.starts[2:4])
    assert kinds[tokens[0]] == kinds[tokens[-1] + 1] == EDGE
    found = zip(batch.words(tokens[1:]), kinds[tokens[1:]], strict=True)
    assert {word: kind for word, kind in found if kind != WITHIN} == expected


def test_each_stretch_is_scored_as_if_it_stood_alone():
    kinds = np.array([EDGE, PUNCTUATION, SENTENCE, WITHIN, SENTENCE, EDGE], np.uint8)
    scores = np.array([0.1, 0.3, -0.2, 0.1, 2], np.float32)
    pairs = cues.Pairs(np.array([0, 5]), scores, np.array([0]), np.array([1]), kinds)
    found = cues.cues_of(pairs, np.array([9, -1], np.float32))

    def alone(first, last):
        return -1 + scores[first:last].sum() * (5 / (last - first)) ** (NORM_POWER / 2)

    one, two, three = alone(0, 2), alone(2, 4), alone(4, 5)
    assert found[:, cues.CLAUSE] == pytest.approx([alone(0, 1), alone(1, 2), two, two, three])
    assert found[:, cues.OWN] == pytest.approx([one, one, two, two, three])
    assert found[:, cues.BEFORE] == pytest.approx([one, one, one, one, two])
    assert found[:, cues.AFTER] == pytest.approx([two, two, 0.5, 0.5, 0.5])
    assert found[:, cues.RELATIVE] == pytest.approx(scores / 2)
