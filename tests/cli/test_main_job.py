import json
import os
import subprocess
import sys

import pytest

import notelens


@pytest.fixture
def coded(planted, tmp_path):
    notelens.write(planted(40), tmp_path / "coded.jsonl")
    return tmp_path / "coded.jsonl"


@pytest.fixture
def model(cli, coded):
    ran = cli("train", coded, "-o", coded.with_name("m.notelens"))
    assert ran.code == 0
    assert "usable" in ran.out
    return coded.with_name("m.notelens")


def test_train_label_and_evaluate(cli, coded, model):
    out = coded.with_name("out.jsonl")
    assert cli("label", coded, "-m", model, "-o", out).code == 0
    rows = [json.loads(line) for line in out.read_text("utf-8").splitlines()]
    assert [row["text"] for row in rows] == notelens.read(coded).texts
    assert set(rows[0]) == {"text", "doc", "labels", "predicted", "scores", "regions"}
    scored = json.loads(cli("evaluate", out, "--json").out)
    assert scored["micro"]["f1"] > 0.95
    assert scored["micro"] == json.loads(cli("evaluate", coded, "-m", model, "--json").out)["micro"]


def test_crossval(cli, coded):
    scored = json.loads(
        cli("crossval", coded, "--recipe", "nrc", "--folds", 3, "--set", "features=base", "--json").out
    )
    assert scored["micro"]["f1"] > 0.9
    assert scored["labels"]["love"]["gold"] == notelens.read(coded).label_matrix(["love"]).sum()


def test_the_terminal_shows_words_and_reasons_and_no_escape_code(cli, model):
    letter = model.with_name("letter.txt")
    letter.write_text("I adore the \x1b[31m[bold]garden.\n\nThe kettle.", "utf-8")
    shown = cli("label", letter, "-m", model, "--why", "love").out
    assert "[bold]garden" in shown
    assert "\x1b" not in shown
    assert shown.count("got love") == shown.count("missed love") == 1
    assert '"adore"' in shown.partition("got love")[2]


def test_inspect_lists_every_string_in_the_file(cli, model):
    listed = json.loads(cli("inspect", model, "--json").out)["strings"]
    assert listed == notelens.load(model).strings()
    assert "adore" in listed["unigrams"]
    shown = cli("inspect", model).out
    assert all(json.dumps(name) in shown for names in listed.values() for name in names)


def test_mistakes_give_one_message_and_lose_nothing(cli, coded, model):
    before = coded.read_bytes(), model.read_bytes()
    for arguments, message in [
        (["train", coded, "-o", coded], "also an input"),
        (["label", coded, "-m", model, "-o", coded], "also an input"),
        (["label", coded, "-m", coded], "not a notelens model"),
        (["label", coded, "-m", "missing.notelens"], "missing.notelens"),
        (["label", coded, "-m", model, "--why", "joy"], "love, thanks, worry"),
        (["train", coded, "-o", model, "--set", "folds"], "KEY=VALUE"),
        (["train", coded, "-o", model, "--set", "min_documents=99"], "min_documents"),
        (["train", coded, "-o", coded.parent / "nowhere" / "m"], "does not exist"),
        (["train", coded, "-o", coded.parent], "folder"),
    ]:
        ran = cli(*arguments)
        assert (ran.code, ran.err.count("Error:")) == (1, 1)
        assert message in ran.err
    assert (coded.read_bytes(), model.read_bytes()) == before


def test_help_loads_no_heavy_library():
    code = "import sys; from notelens.cli import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "polars", "numba", "sklearn", "rich"} & set(loaded)


def test_it_needs_no_utf8_locale(model):
    letter = model.with_name("letter.txt")
    letter.write_text("I adore the café ❤", "utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "notelens", "label", letter, "-m", model]
    assert b"love" in subprocess.run(command, env=ascii_only, capture_output=True, check=True).stdout
    subprocess.run([*command, "-o", letter.with_suffix(".jsonl")], env=ascii_only, check=True)
    assert notelens.read(letter.with_suffix(".jsonl")).texts == ["I adore the café ❤"]
