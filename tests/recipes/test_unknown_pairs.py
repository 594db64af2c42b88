"""The papers' recipes and `latent` learn nothing from a pair that nobody judged."""

import numpy as np
import polars as pl
import pytest

import notelens
from notelens.features.log_odds import odds_table
from notelens.features.weighting import relevance
from notelens.solvers.sparse import Rows
from notelens.stats.metrics import count

QUICK = {
    "nrc": {"features": "base", "class_weights": False},
    "oslo": {"features": "stems,log-odds", "j": 1, "drop_labels": False},
    "latent": {"features": "base", "c": 0.1, "balance": 0.25, "rounds": 1},
    "nrc-latent": {"features": "base", "system": "submitted"},
}


@pytest.mark.parametrize("recipe", QUICK)
def test_a_code_added_late_is_learnt_from_the_rows_that_were_read_for_it(planted, recipe):
    corpus, new = planted(160), planted(40, seed=1)
    is_early = pl.int_range(pl.len()) < 600
    labels = pl.when(is_early).then(pl.col("labels").list.set_difference(["love"])).otherwise("labels")
    as_no = corpus.with_frame(corpus.frame.with_columns(labels.alias("labels")))
    as_unknown = as_no.with_frame(as_no.frame.with_columns(unknown=pl.when(is_early).then(pl.lit(["love"]))))

    def f1_and_card(rows):
        model = notelens.train(rows, recipe, QUICK[recipe] | {"folds": 3})
        column = model.labels.index("love")
        found = count(new.label_matrix(["love"]), model.predict(new)[:, [column]]).micro().f1
        return found, model.card["labels"]["love"]["f1"]

    (ours, card), (_, misled_card) = f1_and_card(as_unknown), f1_and_card(as_no)
    assert min(ours, card) > 0.85
    assert misled_card < 0.6


def test_log_odds_and_relevance_equal_those_of_the_judged_rows_alone():
    random = np.random.default_rng(0)
    present = random.random((80, 12)) < 0.3
    starts = np.append(0, present.sum(axis=1).cumsum())
    counts = Rows(starts, np.nonzero(present)[1].astype(np.uint32), np.ones(starts[-1], np.float32), 12)
    judged = random.random((80, 3)) < 0.6
    gold, rows = (random.random((80, 3)) < 0.3) & judged, np.arange(80)
    odds, relevances = [], []
    for label, seen in enumerate(map(np.flatnonzero, judged.T)):
        odds.append(odds_table(counts.take(seen), gold[seen][:, [label]], seen, 0))
        relevances.append(relevance(counts, seen, gold[:, [label]], present[seen].sum(axis=0)))
    np.testing.assert_allclose(odds_table(counts, gold, rows, 0, judged), np.hstack(odds), rtol=1e-6)
    np.testing.assert_allclose(
        relevance(counts, rows, gold, present.sum(axis=0), judged), np.max(relevances, axis=0)
    )
