import json

import polars as pl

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
