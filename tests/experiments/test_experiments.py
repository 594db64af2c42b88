import base64
import csv
import json
import re

import numpy as np
import pytest

import notelens
from notelens.experiments import running
from notelens.experiments.results import Results
from notelens.experiments.trial import System, Trial

TABLES = [
    "nrc-ablation", "nrc-per-label", "nrc-confusions", "nrc-latent", "oslo-distribution", "oslo-templates",
    "oslo-combinations", "oslo-cost-factor", "oslo-settings", "oslo-held-out", "oslo-systems",
    "learning-curve", "compare", "compare-pairs",
]  # fmt: skip


def table(folder, name):
    with (folder / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def halves(examples):
    corpus = notelens.read(examples / "coded.csv")
    return corpus.take(corpus.groups % 3 > 0), corpus.take(corpus.groups % 3 == 0)


@pytest.fixture
def i2b2(halves, tmp_path):
    """Two folders laid out as the challenge's are."""
    for name, corpus in zip(("train", "test"), halves, strict=True):
        (tmp_path / name).mkdir()
        for (document,), rows in corpus.frame.group_by("doc"):
            lines = enumerate(rows.select("text", "labels").rows(), 1)
            concepts = [
                f'c="{text}" {at}:0 {at}:1||e="{label}"' for at, (text, labels) in lines for label in labels
            ]
            (tmp_path / name / f"{document}.txt").write_text("\n".join(rows["text"]), encoding="utf-8")
            (tmp_path / name / f"{document}.con.txt").write_text("\n".join(concepts), encoding="utf-8")
    return tmp_path / "train", tmp_path / "test"


def test_every_table_from_two_i2b2_folders(cli, i2b2, halves, tmp_path):
    pytest.importorskip("spacy")
    (train, test), out, quick = i2b2, tmp_path / "tables", ("--set", "folds=2", "--set", "min_documents=1")
    ran = cli("experiment", "all", train, "--test", test, "-o", out, *quick)
    assert ran.code == 0, ran.err
    assert sorted(each.name for each in out.iterdir()) == sorted(
        ["index.html", *(f"{name}.csv" for name in TABLES)]
    )
    page = (out / "index.html").read_text(encoding="utf-8")
    assert all(f'id="{name}"' in page for name in TABLES)
    assert not [text for corpus in halves for text in corpus.texts if len(text) > 20 and text in page]
    assert str(tmp_path) not in page

    for recipe, name in (("nrc", "nrc-per-label"), ("oslo", "oslo-held-out")):
        cli("train", train, "--recipe", recipe, "-o", tmp_path / "model.notelens", *quick)
        micro = json.loads(cli("evaluate", test, "-m", tmp_path / "model.notelens", "--json").out)["micro"]
        total = table(out, name)[-1]
        assert [int(total[each]) for each in ("right", "guessed", "gold")] == [
            micro[each] for each in ("right", "guessed", "gold")
        ]
    assert table(out, "oslo-systems")[3]["held-out F1"] == total["held-out F1"]
    assert table(out, "oslo-systems")[3]["tuning F1"] == table(out, "oslo-settings")[-1]["tuning F1"]
    assert table(out, "nrc-ablation")[-1]["held-out F1"] == table(out, "nrc-per-label")[-1]["held-out F1"]
    assert not [name for name in table(out, "oslo-combinations")[0] if "held-out" in name]

    commonest, baseline = table(out, "oslo-distribution")[0], table(out, "oslo-templates")[0]
    assert baseline["template"] == f"always {commonest['label']}"
    assert baseline["held-out precision"] == commonest["test per cent"]
    sizes = [int(row["training sentences"]) for row in table(out, "learning-curve") if row["system"] == "nrc"]
    assert sizes == sorted(set(sizes))
    assert sizes[-1] == len(halves[0])


def test_without_a_test_set_recipes_share_the_folds_of_crossval(halves):
    trial = Trial(halves[0], folds=3, seed=4, shared={"folds": 2})
    for recipe in ("nrc", "standard"):
        labelled = notelens.cross_label(halves[0], recipe, {"folds": 2}, folds=3, seed=4)
        assert (trial.held_out(System(recipe)) == labelled.label_matrix(trial.labels, "predicted")).all()


def test_a_system_has_one_held_out_score_in_every_table(halves, tmp_path):
    trial = Trial(halves[0], systems=[System("nrc")], shared={"folds": 3}, folds=2)
    list(running.run(["ablation", "per-label", "compare"], trial, Results(tmp_path)))
    scores = {
        table(tmp_path, name)[-1]["held-out F1"] for name in ("nrc-ablation", "nrc-per-label", "compare")
    }
    assert len(scores) == 1 and float(*scores) > 0


def test_oslos_variants_reuse_a_search_and_score_as_if_they_had_not(halves):
    shared, variant = {"folds": 2, "features": "stems,affect"}, System("oslo", {"objective": "overall"})
    reusing, fresh = (Trial(halves[0], shared=shared, folds=2) for _ in range(2))
    first = reusing.held_out(System("oslo"))
    assert (reusing.held_out(variant) == fresh.held_out(variant)).all()
    assert (reusing.held_out(variant) != first).any()


def test_pairs_that_nobody_judged_count_for_nothing():
    train = notelens.Corpus.from_texts(
        [f"good day {n}" if n % 2 else f"the bus {n}" for n in range(12)], labels=[[], ["joy"]] * 6
    )
    test = notelens.Corpus.from_texts(
        ["a good day", "one good day"], labels=[["joy"], []], unknown=[[], ["joy"]]
    )
    assert [each.tolist() for each in Trial(train, test).counts(System("nrc"))] == [[1], [1], [1]]


def test_a_name_that_ends_with_html_is_one_page_that_explains_and_holds_its_tables(cli, examples, tmp_path):
    assert cli("experiment", "distribution", examples / "coded.csv", "-o", tmp_path / "folder").code == 0
    assert cli("experiment", "distribution", examples / "coded.csv", "-o", tmp_path / "one.html").code == 0
    page = (tmp_path / "one.html").read_text(encoding="utf-8")
    held = base64.b64decode(re.search('data:text/csv;base64,([^"]*)', page)[1])
    assert held == (tmp_path / "folder" / "oslo-distribution.csv").read_bytes()
    assert "How common is each label?" in page and "<dt>Oslo</dt>" in page and "<dt>C*</dt>" not in page
    assert "name a folder" in cli("experiment", "nrc", examples / "coded.csv", "-o", tmp_path / "t.xlsx").err
    assert sorted(each.name for each in tmp_path.iterdir()) == ["folder", "one.html"]


def test_the_paired_bootstrap_tells_a_real_gap_from_none(cli, examples, tmp_path):
    systems = [f"--recipe=nrc features={each}" for each in ("document", "base", "base,base")]
    cli(
        "experiment",
        "compare",
        examples / "coded.csv",
        "-o",
        tmp_path,
        "--folds",
        2,
        "--set",
        "folds=2",
        *systems,
    )
    gap, _, none = (row for row in table(tmp_path, "compare-pairs") if row["score"] == "micro-F1")
    assert float(gap["held-out difference from"]) > 10
    assert (none["held-out difference"], none["held-out p"]) == ("0.00", "1.000")


def test_labels_stay_text_and_one_that_only_the_test_set_has_counts(tmp_path):
    odd = "=<script>alert(1)</script>"
    train = notelens.Corpus.from_texts(
        [f"{words} {n}" for n in range(6) for words in ("good day", "the bus")], labels=[[odd], []] * 6
    )
    test = notelens.Corpus.from_texts(["a good day", "the new bus"], labels=[[odd], ["blames Ida Voss"]])
    list(running.run(["per-label"], Trial(train, test), Results(tmp_path)))
    rows = table(tmp_path, "nrc-per-label")
    assert [(row["label"], row["held-out recall"]) for row in rows] == [
        (f"'{odd}", "100.00"),
        ("(rare label 1)", "0.00"),
        ("(all labels)", "50.00"),
    ]
    assert not re.search("<script|Ida Voss", (tmp_path / "index.html").read_text(encoding="utf-8"))


def test_a_systems_name_holds_no_folder():
    system = System.parse(
        r"nrc features=base,lexicon:C:\Users\Ann Lee\cues.csv,lexicon:/home/ann/more.txt c=3"
    )
    assert system.name == "nrc features=base,lexicon:cues.csv,lexicon:more.txt c=3"


def test_people_in_both_sets_are_flagged(examples):
    corpus = notelens.read(examples / "coded.csv")
    is_first = np.isin(corpus.documents, corpus.documents[np.unique(corpus.groups, return_index=True)[1]])
    assert "people wrote in both" in Trial(corpus.take(is_first), corpus.take(~is_first)).warnings[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tables"], "Choose from: all"),
        (["ablation", "--set", "j=2"], "no setting"),
        (["compare", "--recipe", "nrc", "--recipe", "nrc features=stemz"], "no template named 'stemz'"),
        (["ablation", "--recipe", "nrc"], "compare and learning-curve"),
        (["ablation", "--test", None], "also training documents"),
    ],
)
def test_mistakes_are_found_before_any_work(cli, examples, tmp_path, arguments, cause):
    coded = examples / "coded.csv"
    ran = cli(
        "experiment", arguments[0], coded, "-o", tmp_path / "out", *(each or coded for each in arguments[1:])
    )
    assert (ran.code, cause in ran.err, (tmp_path / "out").exists()) == (1, True, False), ran.err


def test_results_are_not_written_into_an_input(cli, i2b2):
    assert "is an input" in cli("experiment", "distribution", i2b2[0], "-o", i2b2[0] / "tables").err
