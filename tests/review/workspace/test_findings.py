"""The page's figures are the commands' figures, and a study is led from one step to the next."""

import io
import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import notelens
from notelens.study.workspace.overview import DEFAULTS, next_step

QUESTION = {"by": ["home ward", "age:50"], "on": ["home ward", "age"]}


@pytest.fixture(scope="module")
def coded(shared_start, planted):
    """240 documents, of which 120 were drawn and coded, and 20 coded again. `rare` is in four of them."""
    corpus = planted(documents=240, sentences=2)
    number = pl.col("doc").str.slice(1).cast(int)
    facts = {"home ward": pl.format("w{}", number % 2), "age": 20 + number * 7 % 60}
    uncoded = corpus.frame.drop("labels").with_columns(**facts)
    codebook = "label,definition\n" + "".join(
        f"{name},Tells of it.\n" for name in ("love", "thanks", "worry", "rare")
    )
    study = shared_start.new_study(
        {"rows.jsonl": uncoded.write_ndjson(), "codebook.csv": codebook}, "My study"
    )
    study.work("draw", size=120)
    study.truth = dict(zip(corpus.texts, corpus.frame["labels"].to_list(), strict=True))
    for coder, queue, count in (("ann", "sample", 120), ("ben", "double", 20)):
        for turn in range(count):
            about = {"coder": coder, "queue": queue}
            about["document"] = study.ask("next", **about)["document"]
            page = study.ask("document", **about)
            decisions = [
                {"sentence": row["sentence"], "labels": study.truth[row["text"]]} for row in page["sentences"]
            ]
            if turn < 4:
                decisions[0]["labels"] = [*decisions[0]["labels"], "rare" if coder == "ann" else "worry"]
            study.ask("decide", **about, version=page["version"], decisions=decisions)
    study.ask("choose", question=QUESTION)
    study.path = Path(study.ask("overview")["path"])
    return study


@pytest.fixture
def run(coded, cli, monkeypatch):
    """Run a command as the page gives it, in the study's folder."""
    monkeypatch.chdir(coded.path.parent)

    def run(command):
        ran = cli(*shlex.split(command)[1:])
        assert ran.code == 0, ran.err
        return ran.out

    return run


@pytest.mark.parametrize(
    "view, question", [("shares", {}), ("shares", QUESTION), ("odds", QUESTION), ("agreement", {})]
)
def test_every_row_on_the_screen_is_printed_by_its_command(coded, run, view, question):
    shown = coded.work("finding", view=view, question=question)
    printed = re.sub(r" +", " ", run(shown["command"]))
    tables = [table for part in shown["parts"] for table in part["tables"]]
    assert all(part["plot"]["marks"] for part in shown["parts"]) and all(table["rows"] for table in tables)
    for table in tables:
        for row in table["rows"]:
            figures = [
                cell for cell, name in zip(row, table["header"], strict=True) if name != "The model is"
            ]
            assert " ".join(filter(None, figures)) in printed


@pytest.mark.parametrize("kind", ["prevalence", "regression", "agreement", "per-unit"])
def test_a_saved_table_is_what_its_commands_write(coded, run, kind):
    (offer,) = (each for each in coded.ask("offers")["offers"] if each["kind"] == kind)
    for command in offer["commands"]:
        run(
            command.replace(kind + next(iter(offer["formats"])), f"{kind}.csv").replace("--figure", "--table")
        )
    assert coded.download(kind, ".csv", **QUESTION) == Path(f"{kind}.csv").read_bytes()


def test_her_screen_shows_a_small_count_and_what_she_saves_hides_it(coded):
    (table,) = coded.work("finding", view="shares", question={})["parts"][0]["tables"]
    rare = dict(zip(table["header"], next(row for row in table["rows"] if row[0] == "rare"), strict=True))
    assert rare["Coded count"] == "4"
    saved = pl.read_csv(io.BytesIO(coded.download("prevalence", ".csv")), infer_schema=False).drop_nulls(
        "Label"
    )
    counts = dict(saved.select("Label", "Coded count").rows())
    assert counts["rare"] == "*" and int(counts["love"]) > 9
    shared = (
        coded.download("report", ".html", **QUESTION).decode() + coded.download("commands", ".txt").decode()
    )
    assert not any(text in shared for text in coded.truth) and str(coded.path.parent) not in shared


def test_the_sentences_behind_a_figure_are_those_of_its_label_and_group(coded):
    behind = coded.work("behind", question={}, label="love", by="home ward", group="w1", limit=1000)
    rows = notelens.read(coded.path).frame.filter(pl.col("home ward") == "w1")
    loving = rows.filter(pl.col("labels").list.contains("love"))
    assert {hit["text"] for hit in behind["counted"]["hits"]} == set(loving["text"])
    unread = set(rows.filter(pl.col("labels").is_null())["text"])
    found = {hit["text"] for hit in behind["predicted"]["hits"]}
    assert found and found <= unread and all("love" in coded.truth[text] for text in found)


def test_the_sentences_behind_a_kappa_are_its_counts(coded):
    (table,) = coded.work("finding", view="agreement", question={})["parts"][0]["tables"]
    worry = dict(zip(table["header"], next(row for row in table["rows"] if row[0] == "worry"), strict=True))
    behind = coded.work("behind", view="agreement", question={}, label="worry")
    assert [str(behind[kind]["count"]) for kind in ("agreed", "disputed")] == [
        worry["Both gave it"],
        worry["One gave it"],
    ]
    assert {hit["note"] for hit in behind["disputed"]["hits"]} == {"Given by ben"}


def test_an_extension_can_favour_a_label_and_be_taken_back(coded):
    coded.work("draw", size=10, focus="love")
    assert coded.ask("overview")["counts"]["sampled"] == 130
    coded.ask("take-back-sample")
    assert coded.ask("overview")["counts"]["sampled"] == 120


def test_the_study_and_its_model_download_whole(coded, tmp_path):
    (tmp_path / "copy.review").write_bytes(coded.download("study", ".review"))
    assert notelens.read(tmp_path / "copy.review").frame.equals(notelens.read(coded.path).frame)
    (tmp_path / "m.notelens").write_bytes(coded.download("model", ".notelens"))
    model = notelens.load(tmp_path / "m.notelens")
    assert model.predict(["I adore the garden."])[0, model.labels.index("love")]
    rows = [json.loads(line) for line in coded.download("labelled", ".jsonl").splitlines()]
    assert any(row["predicted"] and row.get("labels") is None for row in rows)


def test_only_files_on_offer_are_made_or_handed_over(coded):
    for kind, suffix in (("report", "/../x.html"), ("../report", ".html")):
        assert coded.post("make", kind=kind, suffix=suffix, question={}).status_code == 400
    assert (
        coded.post(
            "file", number=coded.finished("finding", view="agreement", question={})["number"]
        ).status_code
        == 400
    )


def test_a_narrower_interval_needs_more_coding(coded):
    wide, narrow = (
        coded.work("more-to-code", question={}, width=width)["more"]["rare"] for width in (0.3, 0.06)
    )
    assert wide == 0 and 0 < narrow <= 120


def test_coding_that_is_no_random_sample_is_asked_about(start, planted):
    rows = planted(documents=200, sentences=1).frame.with_row_index()
    is_early = pl.col("index") < 100
    rows = rows.with_columns(
        pl.when(is_early & (pl.col("index") % 5 > 0)).then("labels"), site=pl.format("s{}", is_early)
    )
    study = start.new_study({"rows.jsonl": rows.drop("index").write_ndjson()})
    assert "'site'" in study.work("finding", view="shares", question={})["not_random"]
    assert (
        "--assume-random" in study.work("finding", view="shares", question={"assume_random": True})["command"]
    )


def test_the_next_step_follows_the_study():
    waiting = ("to_recheck", "to_catch_up", "to_settle", "to_double_code", "outside_sample", "double_coded")
    counts = dict.fromkeys((*waiting, "coded", "sampled", "sampled_coded"), 0) | {"documents": 500}
    assert next_step(counts, 0, DEFAULTS) == "codebook"
    for change, step in (
        ({}, "draw"),
        ({"sampled": 200}, "sample"),
        ({"sampled_coded": 200, "coded": 200, "to_double_code": 200}, "double"),
        ({"double_coded": 40, "to_settle": 3}, "settle"),
        ({"to_settle": 0}, "more"),
        ({"documents": 600, "outside_sample": 100}, "extend"),
        ({"to_catch_up": 200}, "catch-up"),
        ({"to_recheck": 1}, "recheck"),
    ):
        counts |= change
        assert next_step(counts, 3, DEFAULTS) == step
    alone = counts | dict.fromkeys(waiting, 0) | {"to_double_code": 200}
    assert next_step(alone, 3, DEFAULTS | {"works_alone": True, "has_enough": True}) == "findings"
