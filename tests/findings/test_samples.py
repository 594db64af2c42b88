"""From drawing, focusing and extending a sample to the estimate that it gives."""

import json

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import NotelensError
from notelens.findings import Analysis, prevalence, sample
from notelens.stats.design import NotRandom
from notelens.stats.sampling import SAMPLE_COLUMNS


def holding(whole, drawn, finished=None):
    """The study with a sample's columns, and the true labels of the sample's first `finished` documents."""
    done = drawn.frame["doc"][:finished].implode()
    columns = drawn.frame.select("doc", *(name for name in SAMPLE_COLUMNS if name in drawn.frame.columns))
    frame = whole.frame.join(columns, "doc", "left", maintain_order="left")
    return whole.with_frame(frame.with_columns(pl.when(pl.col("doc").is_in(done)).then("labels")))


def uncoded(corpus):
    return corpus.with_frame(corpus.frame.drop("labels"))


def width(corpus, label="guilt", **options):
    cell = prevalence(corpus, unseen=True, **options)["labels"][label]
    return cell["high"] - cell["low"]


def test_a_focused_sample_gives_a_narrower_interval_around_the_truth(letters):
    whole = letters(4000)
    drawn = {focus: sample(uncoded(whole), 300, focus=focus) for focus in (None, "love")}
    simple, focused = (holding(whole, each) for each in drawn.values())
    assert width(focused, "love", finite=True) < 0.9 * width(simple, "love", finite=True)
    result = prevalence(focused, unseen=True)
    assert result["method"] == "prediction-powered" and "scores" not in drawn["love"].frame.columns
    assert (
        result["labels"]["love"]["low"]
        < whole.label_matrix(["love"]).mean()
        < result["labels"]["love"]["high"]
    )


def test_an_extension_is_the_sample_that_one_larger_draw_gives(letters):
    whole = letters(600)
    first = sample(uncoded(whole), 100, seed=5)
    extended = sample(holding(whole, first), 50)
    assert (
        extended.frame["doc"][:100].equals(first.frame["doc"])
        and extended.is_read.tolist() == [True] * 100 + [False] * 50
    )
    assert set(extended.frame["doc"]) == set(sample(uncoded(whole), 150, seed=5).frame["doc"])
    assert set(extended.frame["sample_chance"]) == {0.25}
    assert set(Analysis.of(holding(whole, extended, 120)).design.weights.round(9)) == {0, 5}


@pytest.mark.parametrize(("more", "focus"), [(15, None), (40, None), (25, "love")])
def test_weights_stay_unbiased_after_new_documents_or_a_focus(letters, more, focus):
    old, new = letters(100), letters(100, seed=1, first=100)
    whole = old.with_frame(pl.concat([old.frame, new.frame]))
    doubted = (whole.frame["scores"].struct["love"] - 0.5).abs() < 0.4
    totals = []
    for seed in range(50):
        first = sample(uncoded(old), 20, seed=seed)
        extended = sample(holding(whole, first, 0), more, focus=focus).frame
        weights = whole.frame.join(extended, "doc", "left", maintain_order="left")["sample_chance"] ** -1
        totals.append([weights[:100].sum(), weights[100:].sum(), weights.filter(doubted).sum()])
    np.testing.assert_allclose(np.mean(totals, axis=0), [100, 100, doubted.sum()], rtol=0.08)


def test_new_documents_stop_the_estimate_until_the_extension_is_coded(letters):
    old, new = letters(600), letters(600, seed=1, first=600)
    new = new.with_frame(new.frame.with_columns(labels=pl.lit(["love"])))
    whole = old.with_frame(pl.concat([old.frame, new.frame]))
    first = holding(whole, sample(uncoded(old), 120))
    with pytest.raises(NotRandom, match=r"drawn from 600 documents, but the input has 1,200.*Extend"):
        prevalence(first, unseen=True)
    extended = sample(first, 150)
    with pytest.raises(NotRandom, match="Code the sample's extension"):
        prevalence(holding(whole, extended, 125), unseen=True)
    for finished in (170, None):
        cell = prevalence(holding(whole, extended, finished), unseen=True)["labels"]["love"]["coded_only"]
        assert cell["estimate"] == pytest.approx(0.65, abs=0.06)


def test_a_sample_is_extended_through_spreadsheets_with_both_files_given(cli, letters, tmp_path):
    whole = letters(400)
    study, first, second = (tmp_path / name for name in ("study.jsonl", "first.xlsx", "second.csv"))
    notelens.write(uncoded(whole), study)

    def code(path):
        drawn = notelens.read(path)
        answers = drawn.frame.drop("labels", strict=False).join(
            whole.frame["doc", "labels"], "doc", maintain_order="left"
        )
        notelens.write(drawn.with_frame(answers), path.with_stem(f"{path.stem}-coded"))
        return path.with_stem(f"{path.stem}-coded")

    assert cli("sample", study, "-n", 80, "--by", "site", "-o", first).code == 0
    first = code(first)
    assert (
        "the 80 documents drawn before and 40 more"
        in cli("sample", study, first, "-n", 40, "--by", "site", "-o", second).err
    )
    second = code(second)
    results = [
        json.loads(cli("prevalence", study, *files, "--unseen", "--json").out)
        for files in ([second], [first, second])
    ]
    assert results[0]["coded"] == 120 and results[0]["labels"] == results[1]["labels"]


def test_a_simple_sample_without_a_record_can_be_extended(letters):
    whole = letters(300)
    chance = pl.when(pl.int_range(300) % 5 == 0).then(0.2)
    extended = sample(uncoded(whole).with_frame(uncoded(whole).frame.with_columns(sample_chance=chance)), 30)
    assert len(extended) == 90 and set(extended.frame["sample_chance"]) == {0.3}
    again = sample(holding(whole, extended), 30)
    assert len(again) == 120 and set(again.frame["sample_chance"]) == {0.4}


def test_the_forecast_of_more_coding_gives_the_wanted_width(letters):
    whole = letters(6000)
    first = holding(whole, sample(uncoded(whole), 300))
    analysis = Analysis.of(first, unseen=True)
    more = analysis.more_to_code(0.036)["guilt"]
    assert width(first) > 0.044 and width(holding(whole, sample(first, more))) == pytest.approx(
        0.036, rel=0.1
    )
    assert (
        analysis.more_to_code(0.3) == {"guilt": 0, "love": 0} and analysis.more_to_code(0.01)["guilt"] is None
    )
    assert Analysis.of(uncoded(whole)).more_to_code(0.1)["love"] == 390  # the textbook's 385, in tens


def test_coding_done_with_suggestions_never_counts_as_the_sample(letters, coded_where):
    whole = letters(400)
    early = pl.int_range(400) < 100
    aided = coded_where(whole, early)
    aided = aided.with_frame(aided.frame.with_columns(queue=pl.when(early).then(pl.lit("order"))))
    assert prevalence(aided, unseen=True)["method"] == "model counts"
    drawn = sample(aided, 120)
    assert not drawn.is_read.any()
    queues = aided.frame["queue"]

    def with_sample(finished, queue):
        frame = holding(whole, drawn, finished).frame
        return whole.with_frame(
            frame.with_columns(labels=pl.coalesce("labels", aided.frame["labels"]), queue=queue)
        )

    assert prevalence(with_sample(0, queues), unseen=True)["method"] == "model counts"
    with pytest.raises(NotelensError, match="Code them again"):
        prevalence(with_sample(None, queues), unseen=True)
    recoded = pl.when(pl.col("sample_chance").is_not_null()).then(pl.lit("sample")).otherwise(queues)
    assert prevalence(with_sample(None, recoded), unseen=True)["coded"] == 120


def test_a_pilot_that_falls_in_the_sample_is_not_its_finished_part(letters, coded_where):
    whole = letters(600)
    pilot = coded_where(whole, pl.col("labels").list.contains("love"))
    drawn = sample(pilot, 200)
    for finished in (0, 100):
        frame = holding(whole, drawn, finished).frame.with_columns(
            labels=pl.coalesce("labels", pilot.frame["labels"])
        )
        result = prevalence(whole.with_frame(frame), unseen=True)
        if finished:
            assert result["labels"]["love"]["coded_only"]["estimate"] == pytest.approx(drawn.is_read.mean())
        else:
            assert result["method"] == "model counts"


def test_a_sample_that_was_sorted_and_then_half_coded_is_refused(letters):
    whole = letters(900)
    drawn = sample(uncoded(whole), 300)
    assert prevalence(holding(whole, drawn, 150), unseen=True)["coded"] == 150
    with pytest.raises(NotRandom, match=r"'age'.*Code the rest"):
        prevalence(holding(whole, drawn.with_frame(drawn.frame.sort("age")), 150), unseen=True)


def test_a_part_of_a_study_keeps_its_part_of_the_sample(letters):
    whole = letters(900)
    men = holding(whole, sample(uncoded(whole), 300)).take((whole.frame["sex"] == "male").to_numpy())
    assert prevalence(men, unseen=True)["method"] == "prediction-powered"
