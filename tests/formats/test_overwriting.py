import os
import signal
import subprocess
import sys

import pytest

import notelens
from notelens.cli import main
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import replacing
from notelens.formats import writing

TEXTS = ["The kettle is on.", "I miss you so much."]
CODED = Corpus.from_texts(TEXTS, doc=["d", "d"], labels=[[], ["sorrow"]])
HOLDERS = [".jsonl", ".csv", ".tsv", ".xlsx", ".parquet", ".qdpx", ".json", ".doccano.jsonl"]


@pytest.mark.parametrize("ending", HOLDERS)
def test_coding_is_replaced_only_by_an_output_that_keeps_it(tmp_path, ending):
    notelens.write(CODED, path := tmp_path / f"coded{ending}")
    before = path.read_bytes()
    for labels in (None, [[], []], [[], ["sorrow", "love"]]):
        with pytest.raises(NotelensError, match="people's coding"):
            notelens.write(Corpus.from_texts(TEXTS, doc=["d", "d"], labels=labels), path)
    with pytest.raises(NotelensError, match="people's coding"), replacing(path):
        pass
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
    more = Corpus.from_texts([*TEXTS, "Good night."], doc=list("dde"), labels=[[], ["sorrow"], ["love"]])
    notelens.write(more, path)
    assert len(notelens.read(path)) == 3


@pytest.mark.parametrize("ending", HOLDERS)
def test_a_models_labels_can_be_written_again(tmp_path, ending):
    for label in ("love", "fear"):
        corpus = Corpus.from_texts(TEXTS, doc=["d", "d"], predicted=[[], [label]])
        notelens.write(corpus, tmp_path / f"out{ending}")
    assert notelens.read(tmp_path / f"out{ending}").label_names("predicted") == ["fear"]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("study.review", b"damaged", "review store"),
        ("renamed.csv", b"SQLite format 3\0", "review store"),
        ("two.csv", b"sentence,excerpt,labels\nI miss you a lot.,We had tea at four.,sorrow\n", "coding"),
        ("own.csv", b"Zin,Codes\nI miss you a lot.,sorrow\nWe had tea at four.,\n", "coding"),
        ("cases.csv", b"doc,age,labels\na,40,sorrow\nb,50,love\n", "coding"),
        ("cut.jsonl", b'{"text": "I miss you.", "labels": ["sorrow"]}\n{"te', "coding"),
        ("codebook.csv", b"label,definition\nlove,The writer loves someone.\n", "codebook"),
    ],
)
def test_nothing_replaces_a_store_a_codebook_or_coding_that_needs_an_option(tmp_path, name, content, cause):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(NotelensError, match=cause), replacing(path):
        pass
    assert path.read_bytes() == content


@pytest.mark.parametrize("name, content", [("a.csv", "text\nHello there.\n"), ("a.txt", "Hello there.")])
def test_a_file_in_an_input_folder_is_an_input(tmp_path, name, content):
    (tmp_path / "deep").mkdir()
    (path := tmp_path / "deep" / name).write_text(content, "utf-8")
    with pytest.raises(NotelensError, match="also an input"), replacing(path, [tmp_path]):
        pass


def test_coding_that_was_saved_during_the_work_is_kept(tmp_path):
    def batches():
        (tmp_path / "out.csv").write_text("text,labels\nI miss you.,sorrow\n", "utf-8")
        yield Corpus.from_texts(TEXTS)

    with pytest.raises(NotelensError, match="people's coding"):
        writing.write_batches(batches(), tmp_path / "out.csv")


WRITER = """
import signal, sys
from notelens.core.files import replacing
if hasattr(signal, "SIGHUP"):  # under nohup it is inherited as ignored
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
with replacing(sys.argv[1]) as draft:
    draft.write_text("private")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def writer(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path / "out.html"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(tmp_path, writer, name):
    writer.send_signal(getattr(signal, name))
    assert writer.wait(30) == -getattr(signal, name) and not list(tmp_path.iterdir())


def test_the_next_write_removes_a_killed_runs_draft_but_not_a_running_ones(tmp_path, writer):
    (tmp_path / ".notelens-earlier.part").write_text("private", "utf-8")
    notelens.write(CODED, tmp_path / "one.jsonl")
    assert [path.read_text("utf-8") for path in tmp_path.glob("*.part")] == ["private"]
    writer.kill()
    writer.wait()
    notelens.write(CODED, tmp_path / "one.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["one.jsonl"]


@pytest.mark.parametrize(
    "error, words",
    [
        (MemoryError(), "not enough memory"),
        (KeyError("my secret"), "KeyError at cli/"),
        (OSError(5, "Bad"), "Bad"),
    ],
)
def test_any_failure_ends_in_one_line_without_the_text(monkeypatch, capsys, error, words):
    def fail(*_):
        raise error

    monkeypatch.delenv("NOTELENS_TRACEBACK", raising=False)
    monkeypatch.setattr(writing, "check", fail)
    with pytest.raises(SystemExit, match="1"):
        main(["convert", "in.csv", "-o", "out.csv"])
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line and "secret" not in line


def test_a_table_of_results_can_be_written_again(cli, examples, tmp_path):
    for _ in range(2):
        for name in ("shares.csv", "shares.xlsx"):
            ran = cli("prevalence", examples / "coded.csv", "-o", tmp_path / name)
            assert ran.code == 0, ran.err


def test_a_table_of_figures_is_not_taken_for_a_codebook(tmp_path):
    (path := tmp_path / "odds.csv").write_text("label,term,estimate\nlove,age per year,0.1\n", "utf-8")
    with replacing(path) as draft:
        draft.write_text("new", "utf-8")
    assert path.read_text("utf-8") == "new"
