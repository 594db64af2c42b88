"""Finding sentences with no model trained."""

import numpy as np
import pytest

import notelens
from notelens.study import importing
from notelens.study.jobs import UNFINISHED
from notelens.study.workspace import nearest

TEXTS = [
    "The rent is due on Friday.",
    "We walked in the orchard.",
    "She is walking to the café in the rain.",
    "我今天很想念你。",
    "The rent is due on Friday.",
    "I paid the rent and the gas bill.",
]


@pytest.fixture
def path(tmp_path):
    importing.create(tmp_path / "s.review", notelens.Corpus.from_texts(TEXTS))
    return str(tmp_path / "s.review")


def found(path, text="", sentence=None, held_back=()):
    return nearest.find(path, 0, text, sentence, 10, list(held_back))["sentences"]


def test_words_match_across_endings_accents_and_scripts(path):
    assert sorted(found(path, "walks")) == [1, 2]
    assert found(path, "the CAFE") == [2]
    assert found(path, "想念") == [3]
    assert found(path, "zebra") == []


def test_more_like_this_leaves_out_itself_its_copies_and_what_is_held_back(path):
    assert found(path, sentence=0) == [5]
    assert found(path, "rent") in ([0, 5], [5, 0])
    assert found(path, "rent", held_back=[0, 4]) == [5]


def test_by_meaning_it_answers_from_what_is_encoded_so_far(path, monkeypatch):
    def embed(texts, kit):
        money = np.array([any(word in text for word in ("rent", "debts")) for text in texts])
        frame = np.array([any(word in text for word in ("writer", "orchard")) for text in texts])
        return np.c_[money, frame, ~money & ~frame].astype(np.float32)

    ticks = iter(np.arange(0, 1000, 0.6 * nearest.TURN))  # one lot a turn
    for name, value in {
        "embed": embed,
        "kit_for": lambda texts: "kit",
        "LOT": 4,
        "monotonic": ticks.__next__,
    }.items():
        monkeypatch.setattr(nearest, name, value)
    assert nearest.encode(path, 0)[UNFINISHED][0]["done"] == 4
    early = nearest.find(path, 0, "debts", None, 10, [])
    assert (early["by"], early["searched"], early["total"]) == ("meaning", 4, 6)
    assert nearest.encode(path, 0) == {}
    assert found(path, "The writer has debts.") == [0, 5]


def test_the_uncoded_sample_stays_unseen(start):
    study = start.new_study({f"{number}.txt": f"The rent for week {number} is paid." for number in range(8)})
    study.work("draw", size=3)
    rows = notelens.read(study.ask("overview")["path"]).frame
    hits = study.work("nearest", text="rent")["hits"]
    assert {hit["name"] for hit in hits} == set(rows.filter(rows["sample_chance"].is_null())["doc"]) and len(
        hits
    ) == 5
