"""Coding of unknown origin is taken for a random sample only where the data allow it."""

import numpy as np
import polars as pl
import pytest

from notelens.findings import prevalence, regress
from notelens.stats.design import NotRandom

ROW = pl.int_range(pl.len())


def test_a_group_with_no_chance_to_be_coded_leaves_no_overall_estimate(letters, coded_where):
    corpus = coded_where(letters(), (pl.col("site") != "west") & (ROW % 2 == 0))
    with pytest.raises(NotRandom, match=r"differs by 'site'.*--assume-random"):
        prevalence(corpus, unseen=True)
    result = prevalence(corpus, by=["site", "sex"], unseen=True)
    sites, sexes = (table["groups"] for table in result["tables"])
    assert result["unsampled"] and result["labels"]["love"]["estimate"] is None
    assert sexes["male"]["labels"]["love"]["estimate"] is None and not result["tables"][1]["differences"]
    assert sites["east"]["labels"]["love"]["estimate"] == pytest.approx(0.3, abs=0.06)
    assert "estimate" not in sites["west"]["labels"]["love"]
    assert prevalence(corpus, unseen=True, assume_random=True)["labels"]["love"]["estimate"]
    with pytest.raises(ValueError, match="no chance to be coded"):
        regress(corpus, "site + age", unseen=True)


def test_groups_coded_at_unlike_rates_are_weighted_apart(letters, coded_where):
    whole = letters(4000)
    corpus = coded_where(whole, ROW % pl.when(sex="male").then(2).otherwise(10) == 0)
    truth = whole.label_matrix(["guilt"]).mean()
    weighted = prevalence(corpus, by="sex", unseen=True)["labels"]["guilt"]["coded_only"]
    assert weighted["low"] < truth < weighted["high"] < weighted["count"] / weighted["of"]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        (pl.col("age") < 35, "'age'"),
        (pl.col("labels").list.contains("love") & (ROW % 2 == 0), "the model finds"),
        (pl.col("text").str.len_chars() > 20, "longer"),
    ],
)
def test_coding_that_was_picked_is_refused(letters, coded_where, chosen, message):
    corpus = letters()
    corpus = corpus.with_frame(
        corpus.frame.with_columns(
            text=pl.col("text") + pl.when(ROW % 3 == 0).then(pl.lit(" And so on.")).otherwise(pl.lit(""))
        )
    )
    with pytest.raises(NotRandom, match=message):
        prevalence(coded_where(corpus, chosen), unseen=True)


def test_random_samples_of_documents_or_whole_writers_pass(letters, coded_where):
    random, writer = np.random.default_rng(9), np.arange(1200) // 12
    corpus = letters()
    corpus = corpus.with_frame(
        corpus.frame.with_columns(pl.col("site", "age").gather(writer), person=writer, number=ROW)
    )
    for _ in range(8):
        for chosen in (random.random(1200) < 0.15, (random.random(100) < 0.3)[writer]):
            flagged = corpus.with_frame(corpus.frame.with_columns(coded=pl.Series(chosen)))
            assert (
                prevalence(coded_where(flagged, chosen), unseen=True, show_small=True)["sample"] == "unknown"
            )
