import json

import numpy as np
import polars as pl
import pytest

import notelens


def test_a_model_and_its_own_output_score_the_same(cli, planted, tmp_path):
    model, test = notelens.train(planted()), planted(20, seed=1)
    model.save(tmp_path / "m.notelens")
    extra = pl.col("labels").list.concat(pl.lit(["new"]))
    test = test.with_frame(test.frame.with_columns(labels=pl.when(pl.int_range(100) < 90).then(extra)))
    notelens.write(test, tmp_path / "test.jsonl")
    notelens.write(model.label(test), tmp_path / "labelled.jsonl")

    result = json.loads(cli("evaluate", tmp_path / "test.jsonl", "-m", tmp_path / "m.notelens", "--json").out)
    assert (result["rows"], result["labels"]["new"]["gold"], result["labels"]["new"]["guessed"]) == (
        90,
        90,
        0,
    )
    assert result["micro"]["precision"] > 0.9 and result["micro"]["recall"] < 0.6
    assert json.loads(cli("evaluate", tmp_path / "labelled.jsonl", "--json").out) == result | {"recipe": None}
    assert "10 rows that nobody read" in cli("evaluate", tmp_path / "labelled.jsonl").out
    refused = cli("evaluate", tmp_path / "test.jsonl")
    assert refused.code == 1 and "-m" in refused.err


def test_a_models_own_training_rows_are_scored_out_of_fold(cli, planted, tmp_path):
    corpus = planted(100)
    coin = np.random.default_rng(0).random(500) < 0.5
    labels = [
        ["coin"] if heads else given
        for given, heads in zip(corpus.frame["labels"].to_list(), coin, strict=True)
    ]
    corpus = corpus.with_frame(corpus.frame.with_columns(labels=pl.Series(labels)))
    notelens.train(corpus).save(tmp_path / "m.notelens")
    notelens.write(corpus, tmp_path / "coded.csv")
    command = ("evaluate", tmp_path / "coded.csv", "-m", tmp_path / "m.notelens", "--json")
    honest, as_it_is = (json.loads(cli(*command, *extra).out) for extra in ((), ("--unseen",)))
    assert honest["out_of_fold"] and not as_it_is["out_of_fold"]
    assert honest["labels"]["coin"]["verdict"] == "no better than always yes"
    assert honest["labels"]["coin"]["baseline"] == pytest.approx(2 * coin.mean() / (1 + coin.mean()))
    crossed = json.loads(cli("crossval", tmp_path / "coded.csv", "--folds", 5, "--json").out)
    assert honest["labels"] == crossed["labels"] and honest["micro"]["f1"] < as_it_is["micro"]["f1"]


def test_pairs_that_nobody_judged_are_not_scored():
    corpus = notelens.Corpus.from_texts(
        ["One.", "Two.", "Three."],
        labels=[["a"], [], []],
        unknown=[[], ["a"], []],
        predicted=[["a"], ["a"], []],
    )
    result = notelens.findings.evaluate(corpus)
    assert (result["micro"]["precision"], result["unknown_pairs"]) == (1, 1)
