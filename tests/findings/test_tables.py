"""Results as tidy tables, and the study as one row a document or person."""

import numpy as np
import openpyxl
import pandas
import polars as pl
import pytest

import notelens
from notelens import Corpus
from notelens.findings import frame, per_unit, prevalence

STUDY = Corpus.from_texts(
    [f"Private words {row}." for row in range(6)],
    doc=["a", "a", "b", "b", "c", "d"],
    person=["p", "p", "p", "p", "q", "r"],
    labels=[["love"], [], [], [], None, []],
    unknown=[None, None, ["love"], None, None, None],
    predicted=[[], ["=déjà vu"], ["love"], [], [], []],
    scores=[{"love": score, "=déjà vu": 0.5} for score in (0.2, 0.5, 0.9, 0.0, 0.1, 0.0)],
    age=["31", None, "31", "31", "NA", "60"],
    year=[2001, 2001, 2002, 2002, 2003, 2004],
    to=["007", "007", "007", "007", "010", "=1+1"],
    line=[1, 2, 1, 2, 1, 1],
)


def test_a_unit_has_a_label_if_any_row_has_and_lacks_it_only_if_all_were_judged():
    documents = per_unit(STUDY)
    assert documents["doc", "person", "age", "to", "coded", "love", "love_predicted"].rows() == [
        ("a", "p", 31, "007", 1, 1, 0),
        ("b", "p", 31, "007", 1, None, 1),
        ("c", "q", None, "010", 0, None, 0),
        ("d", "r", 60, "=1+1", 1, 0, 0),
    ]
    assert documents["love_score"].to_list() == [0.55, 0.9, 0.1, 0] and not {"text", "line"} & set(
        documents.columns
    )
    people = per_unit(STUDY, "people")
    assert people["person", "documents", "age", "love"].rows() == [
        ("p", 2, 31, 1),
        ("q", 1, None, None),
        ("r", 1, 60, 0),
    ]
    assert "year" not in people.columns


@pytest.mark.parametrize(("ending", "reader"), [(".dta", "read_stata"), (".sav", "read_spss")])
def test_spss_and_stata_get_legal_names_and_missing_values(cli, tmp_path, ending, reader):
    notelens.write(STUDY, tmp_path / "study.jsonl")
    out = tmp_path / f"documents{ending}"
    assert cli("convert", tmp_path / "study.jsonl", "--per", "documents", "-o", out).code == 0
    data = getattr(pandas, reader)(out)
    np.testing.assert_array_equal(data["love"].astype(float), [1, np.nan, np.nan, 0])
    assert data["deja_vu_predicted"].tolist() == [1, 0, 0, 0] and data["v_to"].tolist()[0] == "007"
    assert b"Private" not in out.read_bytes()
    assert "--per" in cli("convert", tmp_path / "study.jsonl", "-o", tmp_path / f"rows{ending}").err


def test_no_cell_or_heading_is_a_formula(cli, tmp_path):
    notelens.write(STUDY, tmp_path / "study.jsonl")
    for name in ("d.csv", "d.xlsx"):
        assert cli("convert", tmp_path / "study.jsonl", "--per", "documents", "-o", tmp_path / name).code == 0
    assert ",=" not in (tmp_path / "d.csv").read_text("utf-8-sig")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "d.xlsx").active.iter_rows() for cell in row]
    assert "=1+1" in [cell.value for cell in cells] and "f" not in {cell.data_type for cell in cells}


def test_every_grouping_is_in_the_tidy_table_with_one_number_a_cell(cli, letters, tmp_path):
    corpus, by = letters(), ["sex", "sex*site", "age:40,60"]
    notelens.write(corpus, tmp_path / "study.jsonl")
    options = [part for each in by for part in ("--by", each)]
    shown = cli("prevalence", tmp_path / "study.jsonl", *options, "--tidy", "-o", tmp_path / "t.csv").out
    assert all(
        title in shown for title in ("sex = male:", "sex*site = female / west:", "age:40,60 = 40 to 59:")
    )
    table = pl.read_csv(tmp_path / "t.csv")
    in_python = frame(prevalence(corpus, by=by))
    assert table.cast(in_python.schema).equals(in_python)
    older = corpus.take((corpus.frame["age"] >= 60).to_numpy()).label_matrix(["guilt"]).mean()
    assert table.filter(measure="share", label="guilt", group="60 or more")[
        "estimate"
    ].item() == pytest.approx(older)
    assert table.filter(measure="difference", by="sex")["label", "clear"].rows() == [
        ("guilt", True),
        ("love", False),
    ]
