import json

import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf

import notelens
from notelens import NotelensError
from notelens.findings import Analysis, frame, regress

ROW = pl.int_range(pl.len())


def edited(corpus, **columns):
    return corpus.with_frame(corpus.frame.with_columns(**columns))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("sex + age + site + year", None),
        ("sex * age", None),
        ("log(age) + C(site, west)", "np.log(age) + C(site, Treatment('west'))"),
    ],
)
def test_a_census_gives_statsmodels_coefficients(letters, ours, theirs):
    corpus = letters()
    data = corpus.to_pandas().assign(y=corpus.label_matrix(["guilt"])[:, 0] * 1)
    fit = smf.logit(f"y ~ {theirs or ours}", data).fit(disp=0, cov_type="HC1")
    cells = regress(corpus, ours)["labels"]["guilt"]
    assert theirs or set(cells) == set(fit.params.index)
    found = sorted((cell["estimate"], cell["high"] - cell["low"]) for cell in cells.values())
    expected = sorted(zip(fit.params, np.diff(fit.conf_int())[:, 0], strict=True))
    np.testing.assert_allclose(np.array(found)[:, 0], np.array(expected)[:, 0], rtol=1e-5)
    np.testing.assert_allclose(np.array(found)[:, 1], np.array(expected)[:, 1], rtol=0.02)


def test_the_command_corrects_a_biased_model_and_writes_tables_and_figures(
    cli, letters, coded_where, tmp_path
):
    notelens.write(coded_where(letters(3000), ROW < 400), tmp_path / "study.jsonl")
    outputs = [part for name in ("t.csv", "t.parquet", "f.svg") for part in ("-o", tmp_path / name)]
    result = json.loads(
        cli("regress", tmp_path / "study.jsonl", "--on", "sex + age", "--unseen", "--json", *outputs).out
    )
    for label, term, truth in (
        ("guilt", "sex[T.male]", 0.9),
        ("guilt", "age", 0.025),
        ("love", "sex[T.male]", 0),
    ):
        cell = result["labels"][label][term]
        assert cell["low"] < truth < cell["high"] and cell["clear"] == bool(truth)
        assert cell["high"] - cell["low"] < 0.8 * (cell["coded_only"]["high"] - cell["coded_only"]["low"])
        assert (
            cell["odds_ratio"] == pytest.approx(np.exp(cell["estimate"])) and cell["p_adjusted"] >= cell["p"]
        )
    assert pl.read_parquet(tmp_path / "t.parquet").equals(frame(result))
    assert "sex: male against female" in (tmp_path / "t.csv").read_text("utf-8-sig")
    assert "<svg" in (tmp_path / "f.svg").read_text("utf-8")


def test_a_writers_documents_count_as_one_writer(letters):
    once = letters(400)
    copies = pl.concat(
        once.frame.with_columns(person="doc", doc=pl.col("doc") + f"-{copy}") for copy in range(5)
    )
    cells = [regress(each, "age")["labels"]["guilt"]["age"] for each in (once, once.with_frame(copies))]
    assert cells[1]["low"] == pytest.approx(cells[0]["low"]) and cells[1]["high"] == pytest.approx(
        cells[0]["high"]
    )


def test_a_date_gives_a_trend_by_year_and_missing_values_are_left_out(letters):
    corpus = edited(letters(), **{"written on": pl.when(ROW >= 50).then(pl.format("{}-01-01", "year"))})
    result = regress(corpus, "`written on`")
    by_year = regress(corpus.take(np.arange(50, 1200)), "year")["labels"]["love"]["year"]
    assert result["labels"]["love"]["written on"]["estimate"] == pytest.approx(by_year["estimate"])
    assert result["total"] == 1150 and "50 documents lack a value" in " ".join(result["notes"])


def test_separation_and_too_few_events_get_a_message_and_no_number(letters):
    extra = (
        pl.when(ROW < 6)
        .then(pl.lit(["rare"]))
        .when((ROW % 4 == 0) & (pl.col("sex") == "male"))
        .then(pl.lit(["his"]))
    )
    result = regress(edited(letters(), labels=pl.col("labels").list.concat(extra.otherwise([]))), "sex + age")
    assert result["labels"]["rare"] == result["labels"]["his"] == {} and result["labels"]["guilt"]
    assert "Too few events" in result["messages"]["rare"][0]
    assert "Separation at 'sex: male against female'" in result["messages"]["his"][0]


def test_odds_that_would_give_a_small_count_away_are_hidden(letters):
    few = (pl.col("site") != "west") | (pl.col("site").cum_count().over("site") <= 7)
    corpus = edited(
        letters(),
        labels=pl.when(few & ((ROW % 3 == 0) | (pl.col("site") == "west"))).then(pl.lit(["a"])).otherwise([]),
    )
    assert not {"site[T.west]", "Intercept"} & set(regress(corpus, "site")["labels"]["a"])
    adjusted = regress(corpus, "site + age")
    assert "age" in adjusted["labels"]["a"] and "site[T.west]" not in adjusted["labels"]["a"]
    assert "Hidden for 'site: west against east'" in " ".join(adjusted["messages"]["a"])
    assert regress(edited(corpus, west=(pl.col("site") == "west").cast(int)), "west")["labels"]["a"] == {}
    assert "site[T.west]" in regress(corpus, "site", show_small=True)["labels"]["a"]


def test_odds_beside_a_table_cannot_undo_its_pooling():
    region = ["a"] * 200 + ["b"] * 3 + ["c"] * 30 + ["d"] * 200
    corpus = notelens.Corpus.from_texts(
        [f"Row {row}." for row in range(433)],
        labels=[["x"] * (row % 2) for row in range(433)],
        region=region,
        nation=["north"] * 203 + ["south"] * 230,
    )
    analysis = Analysis.of(corpus)
    assert (
        analysis.regress("nation")["labels"]["x"]
        and not analysis.regress("nation", beside="region")["labels"]["x"]
    )


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("gender", "Choose from: sex"),
        ("", "Name the columns"),
        ("age + twice", "follows from the terms before it"),
        ("sex:age", r"sex \* age"),
        ("C(site, south)", "Choose from: east"),
        ("__import__('os').getcwd()", "no metadata column"),
    ],
)
def test_a_formula_that_cannot_be_fitted_names_the_cause(letters, formula, message):
    with pytest.raises(NotelensError, match=message):
        regress(edited(letters(300), twice=2 * pl.col("age")), formula)


def test_a_models_labels_alone_give_no_odds(letters, coded_where):
    with pytest.raises(NotelensError, match="needs a coded random sample"):
        regress(coded_where(letters(100), ROW < 0), "sex")
