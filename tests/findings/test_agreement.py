import json

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

import notelens
from notelens import Corpus, NotelensError
from notelens.findings import agreement


def coded_by(readings):
    """A coder's reading is one character a sentence: its label, 0 for none, or a dot for not read."""
    rows = [
        (f"sentence {number}", coder, None if mark == "." else [] if mark == "0" else [mark])
        for coder, marks in readings.items()
        for number, mark in enumerate(marks)
    ]
    texts, coders, labels = zip(*rows, strict=True)
    return Corpus.from_texts(texts, coder=coders, labels=labels)


def noisy(coders, size=400):
    random = np.random.default_rng(0)
    marks = (
        (random.random(size) < 0.3)
        ^ (random.random((coders, size)) < np.linspace(0.05, 0.2, coders)[:, None])
    ) * 1
    return marks, coded_by({f"c{number}": "".join(map(str, row)) for number, row in enumerate(marks)})


def test_kappa_and_its_interval_equal_statsmodels():
    marks, corpus = noisy(2)
    table = np.bincount(2 * marks[0] + marks[1]).reshape(2, 2)
    ours, theirs = agreement(corpus)["labels"]["1"], cohens_kappa(table)
    assert ours["kappa"] == pytest.approx(theirs.kappa)
    assert ours["intervals"]["kappa"] == pytest.approx([theirs.kappa_low, theirs.kappa_upp], abs=0.02)
    assert ours["positive_agreement"] == pytest.approx(2 * table[1, 1] / marks.sum())


def test_alpha_follows_from_fleiss_kappa_and_each_pair_is_listed():
    marks, corpus = noisy(4)
    result, fleiss = agreement(corpus), fleiss_kappa(aggregate_raters(marks.T)[0])
    assert result["labels"]["1"]["alpha"] == pytest.approx(1 - (1 - fleiss) * (marks.size - 1) / marks.size)
    last = cohens_kappa(np.bincount(2 * marks[2] + marks[3]).reshape(2, 2)).kappa
    assert len(result["pairs"]) == 6 and result["pairs"][-1]["labels"]["1"]["kappa"] == pytest.approx(last)


def test_krippendorffs_worked_examples():
    # Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011): binary data, then missing data.
    binary = agreement(coded_by({"Meg": "0100000010", "Owen": "1110010000"}))
    assert binary["labels"]["1"]["alpha"] == pytest.approx(0.095, abs=5e-4)
    four = coded_by({"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."})
    assert agreement(four)["overall"]["alpha"] == pytest.approx(0.743, abs=5e-4)


def test_a_few_perfect_agreements_are_not_certain_and_an_unshared_label_is_undefined():
    result = agreement(coded_by({"a@example.org": "11" + "0" * 40 + "2", "b": "11" + "0" * 40 + "."}))
    assert result["labels"]["1"]["kappa"] == pytest.approx(1)
    assert result["labels"]["1"]["intervals"]["kappa"][0] < 0.6
    assert result["labels"]["2"]["kappa"] is None
    assert "example.org" not in json.dumps(result, allow_nan=False)


def test_coders_who_share_no_sentence_are_told_so():
    with pytest.raises(NotelensError, match="No sentence was coded by two"):
        agreement(coded_by({"a": "10..", "b": "..10"}))


def test_two_files_are_compared_merged_and_checked_against_a_model(cli, planted, tmp_path):
    corpus = planted(80)
    labels = corpus.frame["labels"].to_list()
    slip = next(row for row in range(100, 400) if len(labels[row]) == 1)
    lost, labels[slip] = labels[slip][0], []
    notelens.write(
        corpus.with_frame(corpus.frame.with_columns(labels=pl.Series(labels))), tmp_path / "ann.jsonl"
    )
    second = corpus.frame.head(100).with_columns(labels=pl.Series([["extra"], *labels[1:100]]))
    notelens.write(corpus.with_frame(second), tmp_path / "ben.jsonl")
    files = (tmp_path / "ann.jsonl", tmp_path / "ben.jsonl")
    merged = tmp_path / "m.jsonl"
    check = tmp_path / "c.jsonl"

    result = json.loads(
        cli("agreement", *files, "--merge", "union", "-o", merged, "--miscoded", check, "--json").out
    )
    assert (result["coders"], result["sentences"]) == (["ann", "ben"], 100)
    assert result["model"]["overall"]["kappa"] > 0.8
    assert (slip + 1, lost) in [(each["row"], each["label"]) for each in result["miscoded"]]
    assert (corpus.texts[slip], f"add {lost}?") in notelens.read(check).frame.select(
        "text", "suggestion"
    ).rows()
    assert len(notelens.read(merged)) == 400 and "extra" in notelens.read(merged).label_names()
    assert "Krippendorff's alpha" in cli("agreement", *files).out
    assert "by majority" in cli("train", *files, "-o", tmp_path / "m.notelens").err


def test_counts_and_kappa_leave_out_what_a_coder_did_not_look_for():
    marks, corpus = noisy(2)
    skipped = pl.when(pl.int_range(800) >= 700)
    partly = corpus.frame.with_columns(
        labels=skipped.then([]).otherwise("labels"), unknown=skipped.then(pl.lit(["1"]))
    )
    ours, table = agreement(Corpus(partly))["labels"]["1"], np.bincount(2 * marks[0, :300] + marks[1, :300])
    assert ours["kappa"] == pytest.approx(cohens_kappa(table.reshape(2, 2)).kappa)
    assert ours["alpha"] == pytest.approx(
        agreement(corpus.take(np.arange(800) % 400 < 300))["labels"]["1"]["alpha"]
    )
    assert [ours["counts"][key] for key in ("neither", "one", "both")] == [
        table[0],
        table[1] + table[2],
        table[3],
    ]


def test_disagreements_are_written_side_by_side(cli, tmp_path):
    notelens.write(coded_by({"ann": "1102", "ben": "120.", "cy": "1..0"}), tmp_path / "coded.jsonl")
    outputs = ("--disagreements", tmp_path / "d.csv", "--table", tmp_path / "t.csv")
    assert cli("agreement", tmp_path / "coded.jsonl", *outputs).code == 0
    assert pl.read_csv(tmp_path / "t.csv").filter(between="coders")["label", "both"].rows() == [
        ("All labels", None)
    ]
    (tmp_path / "t.csv").unlink()
    assert cli("agreement", tmp_path / "coded.jsonl", *outputs, "--show-small").code == 0
    written = pl.read_csv(tmp_path / "d.csv", infer_schema=False)
    assert written.columns == ["text", "in dispute", "labels by ann", "labels by ben", "labels by cy"]
    assert written.rows() == [
        ("sentence 1", "1; 2", "1", "2", None),
        ("sentence 3", "2", "2", None, "(none)"),
    ]
    assert pl.read_csv(tmp_path / "t.csv").filter(between="coders", label="1")["both", "one"].row(0) == (3, 1)
