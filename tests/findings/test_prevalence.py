import csv
import json

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core.codebook import Code
from notelens.findings import prevalence, sample, scoring


def study(size=400, coded=100, **columns):
    """Two sentences a document. Every fourth has `a`; the model finds those, and as many again."""
    doc = np.repeat(np.arange(size), 2)
    return Corpus.from_texts(
        [f"row {row}" for row in range(2 * size)],
        doc=doc.tolist(),
        labels=[None if d >= coded else ["a"] if d % 4 == 0 else [] for d in doc],
        predicted=[["a"] if d % 2 == 0 else [] for d in doc],
        **{name: [value(d) for d in doc.tolist()] for name, value in columns.items()},
    )


def edited(corpus, **columns):
    return corpus.with_frame(corpus.frame.with_columns(**columns))


DOC = pl.col("doc").cast(int)


def test_an_overcounting_model_is_corrected_and_the_assumption_stated():
    result = prevalence(study(), unseen=True)
    cell = result["labels"]["a"]
    assert (cell["estimate"], cell["model_share"]) == (pytest.approx(0.25), 0.5)
    assert cell["coded_only"]["low"] < cell["low"] < 0.25 < cell["high"] < cell["coded_only"]["high"]
    assert (result["method"], result["sample"]) == ("prediction-powered", "unknown")
    assert "assume a simple random sample" in result["notes"][0]


@pytest.mark.parametrize(("unit", "total", "share"), [("sentences", 800, 0.25), ("people", 200, 0.5)])
def test_other_units(unit, total, share):
    result = prevalence(study(person=lambda d: d // 2), unit=unit, unseen=True)
    assert (result["total"], result["labels"]["a"]["estimate"]) == (total, pytest.approx(share))


def test_with_no_coded_rows_there_are_model_counts_and_no_interval():
    result = prevalence(study(coded=0))
    assert result["method"] == "model counts"
    assert result["labels"]["a"] == {"hidden": False, "model_count": 200, "model_share": 0.5}


@pytest.mark.parametrize("queue", ["informative", "search"])
def test_rows_picked_in_review_stay_out_of_the_correction(queue):
    picked = study(queue=lambda d: queue if d >= 300 else None)
    picked = edited(picked, labels=pl.when(DOC >= 300).then(pl.lit(["a"])).otherwise("labels"))
    assert prevalence(picked, unseen=True)["labels"] == prevalence(study(), unseen=True)["labels"]
    only_picked = edited(picked, labels=pl.when(DOC >= 300).then("labels"))
    assert prevalence(only_picked, unseen=True)["method"] == "model counts"


def test_a_partly_coded_document_is_not_a_negative():
    partly = edited(
        study(coded=200), labels=pl.when((DOC < 100) | (pl.int_range(800) % 2 == 0)).then("labels")
    )
    result = prevalence(partly, unseen=True)
    assert result["coded"] == 100 and "Partly coded" in " ".join(result["notes"])


def unequal_sample(finished=lambda d: True):
    """All 100 documents of a site that always has `a`, and 30 of the 300 of one that never has."""
    drawn = study(
        coded=0,
        sample_chance=lambda d: 1.0 if d < 100 else 0.1 if d < 130 else None,
        sample_stratum=lambda d: "small" if d < 100 else "large" if d < 130 else None,
        done=lambda d: d < 130 and finished(d),
    )
    return edited(drawn, labels=pl.when("done").then(pl.when(DOC < 100).then(pl.lit(["a"])).otherwise([])))


@pytest.mark.parametrize("finished", [lambda d: True, lambda d: d < 40 or d >= 100])
def test_unequal_chances_and_unfinished_strata_are_weighted(finished):
    whole = unequal_sample(finished)
    for corpus in (whole, whole.take(np.arange(260))):
        assert prevalence(corpus, unseen=True)["labels"]["a"]["estimate"] == pytest.approx(0.25)


def test_designs_that_cannot_give_an_estimate_are_refused():
    with pytest.raises(NotelensError, match="stratum 'large'"):
        prevalence(unequal_sample(lambda d: d < 100), unseen=True)
    with pytest.raises(NotelensError, match="sample --unit people"):
        prevalence(edited(unequal_sample(), person=DOC // 2), unit="people", unseen=True)
    with pytest.raises(NotelensError, match=r"Row 1 .* sample_chance"):
        prevalence(study(sample_chance=lambda d: 25), unseen=True)


def test_small_counts_and_small_groups_are_hidden_unless_asked_for():
    def site(d):
        return (
            "Ann's house"
            if d == 0
            else "x"
            if d % 100 < 20
            else "y"
            if d % 100 < 32
            else "z"
            if d % 100 < 52
            else "w"
        )

    result = prevalence(study(site=site), by="site", unseen=True)
    assert "Ann" not in json.dumps(result)
    assert {name: group["coded"] for name, group in result["groups"].items()} == {
        "w": 48, "x": 19, "z": 20, "(smaller groups)": 13,
    }  # fmt: skip
    cell = result["groups"]["x"]["labels"]["a"]
    assert cell["hidden"] and cell["estimate"] is None and set(cell["coded_only"].values()) == {None}
    assert result["differences"] == []
    shown = prevalence(study(site=site), by="site", unseen=True, show_small=True)
    assert shown["groups"]["x"]["labels"]["a"]["coded_only"]["count"] == 4


def test_no_row_is_scored_by_a_model_that_saw_its_writer(planted, monkeypatch):
    corpus = edited(planted(100), person=pl.col("doc").str.slice(1).cast(int) // 2)
    corpus = edited(corpus, labels=pl.when(pl.int_range(500) < 250).then("labels"))
    corpus = Corpus(corpus.frame, (Code("love", "Fondness."),))
    model, trained, scored = notelens.train(corpus, "nrc", {"min_documents": 2}), [], []
    train, scores = scoring.train, notelens.Model.scores

    def watched_train(part, recipe, settings, seed):
        assert (recipe, settings["min_documents"]) == ("nrc", 2)
        trained.append(set(part.frame["person"].filter(part.is_read)))
        assert part.texts == corpus.texts and part.codebook == corpus.codebook
        return train(part, recipe, settings, seed)

    monkeypatch.setattr(scoring, "train", watched_train)
    monkeypatch.setattr(
        notelens.Model, "scores", lambda self, part: scored.append(part) or scores(self, part)
    )
    assert prevalence(corpus, model)["scores"] == "cross-fitted"
    assert [(len(part), part.is_read.sum()) for part in scored] == [(100, 50)] * 5
    assert not any(seen & set(part.frame["person"]) for seen, part in zip(trained, scored, strict=True))


def test_memorised_predictions_cannot_narrow_the_interval():
    memorised = edited(study(), predicted=pl.col("labels").fill_null([]), text=pl.lit("The same words."))
    cell = prevalence(memorised)["labels"]["a"]
    assert cell["estimate"] == pytest.approx(0.25, abs=0.01) and cell["high"] - cell["low"] > 0.16


def test_too_little_to_train_on_falls_back_to_the_coded_rows():
    result = prevalence(study(coded=2), show_small=True)
    assert (result["method"], result["labels"]["a"]["estimate"]) == ("coded rows", 0.5)


def test_a_sample_in_its_own_file_counts_once(cli, tmp_path):
    whole = study(coded=0, site=lambda d: "=north" if d < 200 else "south")
    notelens.write(whole, tmp_path / "study.jsonl")
    drawn = tmp_path / "sample.csv"
    assert cli("sample", tmp_path / "study.jsonl", "-n", 200, "--by", "site", "-o", drawn).code == 0
    blank = notelens.read(drawn)
    assert blank.frame["doc"].equals(sample(whole, 200, by="site").frame["doc"])
    notelens.write(edited(blank, labels=pl.when(DOC % 4 == 0).then(pl.lit(["a"])).otherwise([])), drawn)
    assert "may hold someone's coding" in cli("sample", tmp_path / "study.jsonl", "-n", 9, "-o", drawn).err

    table = tmp_path / "table.csv"
    ran = cli(
        "prevalence", drawn, tmp_path / "study.jsonl", "--unseen", "--by", "site", "--json", "-o", table
    )
    result = json.loads(ran.out)
    assert (result["total"], result["coded"], result["sample"], result["notes"]) == (400, 200, "recorded", [])
    (gap,) = result["differences"]
    assert gap["low"] < 0 < gap["high"]
    cells = [cell for row in csv.reader(table.read_text(encoding="utf-8-sig").splitlines()) for cell in row]
    assert "'=north" in cells and not any(cell.startswith(("=", "-", "+", "@")) for cell in cells)


def test_a_label_added_halfway_is_estimated_from_the_documents_judged_for_it():
    late = edited(
        study(coded=400),
        labels=pl.when((DOC >= 200) & (DOC % 2 == 0))
        .then(pl.col("labels").list.concat(pl.lit(["b"])))
        .otherwise("labels"),
        unknown=pl.when(DOC < 200).then(pl.lit(["b"])),
    )
    cells = prevalence(late)["labels"]
    assert (cells["a"]["estimate"], cells["b"]["estimate"]) == pytest.approx((0.25, 0.5))
    assert cells["b"]["coded_only"]["of"] == 200
    one_site = prevalence(edited(late, site=pl.when(DOC < 200).then(pl.lit("x")).otherwise(pl.lit("y"))))
    assert one_site["labels"]["b"]["estimate"] is None and one_site["labels"]["a"] == cells["a"]


def test_a_parents_share_includes_its_children():
    labels = pl.when(DOC >= 100).then(None).when(DOC % 5 == 0).then(pl.lit(["a", "b"])).otherwise("labels")
    codes = (Code("a", parent="z"), Code("b", parent="z"), Code("z"))
    result = prevalence(Corpus(edited(study(), labels=labels).frame, codes), unseen=True, show_small=True)
    assert list(result["labels"]) == ["z", "a", "b"] and result["parents"] == {"a": "z", "b": "z"}
    assert (result["labels"]["z"]["coded_only"]["count"], result["labels"]["z"]["model_share"]) == (40, 0.5)


def test_a_few_long_documents_that_agree_give_a_narrow_interval():
    row = np.arange(12 * 200)
    labels = [["a"] * int(each % 200 < 9 + each // 200 % 3) for each in row]
    corpus = Corpus.from_texts([f"Row {each}." for each in row], doc=row // 200, labels=labels)
    cell = prevalence(corpus, unit="sentences")["labels"]["a"]
    assert 0.04 < cell["low"] < 0.05 < cell["high"] < 0.065


def test_rows_that_are_documents_are_called_so():
    posts = Corpus.from_texts([f"Post {row} begins. It ends." for row in range(40)], labels=[["a"], []] * 20)
    assert prevalence(posts, unit="sentences")["unit"] == "documents"


def test_the_word_that_a_model_is_unseen_is_not_taken_against_the_evidence(planted):
    corpus = edited(planted(200), labels=pl.when(pl.int_range(1000) < 500).then("labels"))
    result = prevalence(corpus, notelens.train(corpus, "nrc"), unseen=True)
    assert (result["scores"], result["recipe"]) == ("cross-fitted", "nrc")


def test_a_child_added_halfway_does_not_select_its_parents_rows_by_outcome():
    late = edited(study(coded=400), unknown=pl.when(DOC < 300).then(pl.lit(["b"])))
    corpus = Corpus(late.frame, (Code("a", parent="z"), Code("b", parent="z")))
    assert prevalence(corpus)["labels"]["z"]["estimate"] == pytest.approx(0.25)
    assert notelens.findings.evaluate(corpus)["labels"]["z"]["precision"] == 0.5


def test_metadata_that_reads_as_coding_does_not_silence_the_model():
    with pytest.raises(NotelensError, match="--label-columns none"):
        prevalence(study(coded=400), notelens.load("starter"))
