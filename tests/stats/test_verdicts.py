import numpy as np
import pytest
from sklearn.metrics import f1_score

from notelens.stats.evaluation import label_scores
from notelens.stats.verdicts import NO_BETTER, SEARCH_AID, TOO_FEW, USABLE, label_verdicts


def test_a_verdict_must_beat_always_answering_yes():
    random = np.random.default_rng(0)
    gold = random.random((2000, 4)) < [0.5, 0.3, 0.03, 0.002]
    predicted = gold ^ (random.random(gold.shape) < 0.05)
    predicted[:, 0] = random.random(2000) < 0.8
    predicted[:, 2] |= random.random(2000) < 0.1
    entries = label_verdicts(gold, predicted, None, np.arange(2000))
    assert [entry["verdict"] for entry in entries] == [NO_BETTER, USABLE, SEARCH_AID, TOO_FEW]
    assert entries[0]["f1"] > 0.55
    for column, entry in enumerate(entries):
        assert entry["baseline"] == pytest.approx(f1_score(gold[:, column], np.ones(2000, bool)))
        assert entry["f1"] == pytest.approx(f1_score(gold[:, column], predicted[:, column]))


def test_the_interval_is_that_of_resampling_writers():
    random = np.random.default_rng(1)
    gold = random.random((300, 1)) < 0.4
    predicted = gold ^ (random.random((300, 1)) < 0.2)
    gold, predicted, writers = (np.repeat(each, 6, axis=0) for each in (gold, predicted, np.arange(300)))
    (entry,) = label_verdicts(gold, predicted, None, writers)
    resampled = label_scores(gold, predicted, writers, ["a"], 0)["labels"]["a"]["intervals"]["f1"]
    assert [entry["low"], entry["high"]] == pytest.approx(resampled, abs=0.01)


def test_pairs_that_nobody_judged_do_not_count():
    row = np.arange(100)[:, None]
    (entry,) = label_verdicts(row < 20, (row < 20) | (row >= 60), row < 60, np.arange(100))
    assert (entry["f1"], entry["baseline"], entry["verdict"]) == (1, 0.5, USABLE)


def test_a_weighted_sample_gives_the_whole_studys_scores():
    random = np.random.default_rng(2)
    gold, predicted = random.random((2, 300, 1)) < 0.4
    weights = np.where(predicted[:, 0], 1.0, 8.0)
    (entry,) = label_verdicts(gold, predicted, None, np.arange(300), weights)
    assert entry["f1"] == pytest.approx(f1_score(gold, predicted, sample_weight=weights))
    assert entry["gold"] == gold.sum()
