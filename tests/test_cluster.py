"""A real scheduler and three workers, on loopback."""

import json
import os
import subprocess
import sys
from functools import partial

import polars as pl
import pytest

import notelens
from notelens.cli import label
from notelens.encoders import cache, meaning
from notelens.encoders.running import in_lots
from notelens.formats import reading

distributed = pytest.importorskip("distributed")
from notelens import cluster  # noqa: E402
from notelens.cluster import connection, labelling  # noqa: E402


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    command = [sys.executable, "-m", "dask"]
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        folder / "at.json",
    ]
    worker = [*command, "worker", *shared, "--nthreads", "1", "--no-nanny", "--local-directory", folder]
    processes = [
        subprocess.Popen(each)
        for each in ([*command, "scheduler", "--port", "0", *shared], worker, worker, worker)
    ]
    try:
        with distributed.Client(
            scheduler_file=folder / "at.json", set_as_default=False, timeout=60
        ) as client:
            client.wait_for_workers(3, timeout=60)
            yield json.loads((folder / "at.json").read_text("utf-8"))["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(params=["shared storage", "no shared storage"])
def is_shared(request, monkeypatch):
    """Without it, the workers are asked to look for a folder that is not there."""
    if request.param == "no shared storage":
        ask = cluster.is_shared
        monkeypatch.setattr(cluster, "is_shared", lambda on, folder, inputs: ask(on, folder / "away", inputs))
    return request.param == "shared storage"


@pytest.fixture
def job_of(cli, planted, tmp_path, monkeypatch):
    """Make (the command, the local result) for three files of 200 rows. Documents straddle the batches."""
    monkeypatch.setattr(label, "BATCH_ROWS", 33)

    def make(recipe="standard", ending="jsonl", are_independent=False):
        notelens.train(planted(40), recipe).save(tmp_path / "m.notelens")
        (tmp_path / "parts").mkdir()
        if are_independent:
            monkeypatch.setattr(reading, "COMPARED_BYTES", 0)
        for number in range(3):
            part = planted(40, seed=number + 1)
            if are_independent:
                part = part.with_frame(part.frame.select("text", pl.col("doc") + f"-{number}", site=number))
            notelens.write(part, tmp_path / "parts" / f"{number}.parquet")
        out = tmp_path / f"out.{ending}"
        command = ["label", tmp_path / "parts", "-m", tmp_path / "m.notelens", "-o", out]
        assert cli(*command).code == 0
        local = content(out)
        assert len(notelens.read(out)) == 600
        out.unlink()
        return command, local

    return make


def content(path):
    return pl.read_parquet(path).to_dicts() if path.suffix == ".parquet" else path.read_bytes()


def before_each_result(monkeypatch, act):
    """Call `act(number)` as each task's result is collected."""
    results, collect = [], connection._result

    def watched(future):
        act(len(results))
        results.append(collect(future))
        return results[-1]

    monkeypatch.setattr(connection, "_result", watched)
    return results


@pytest.mark.parametrize("recipe", ["standard", "latent"])
def test_the_output_equals_the_local_one_and_each_worker_keeps_one_model(
    dask, job_of, is_shared, recipe, cli, monkeypatch
):
    (address, client, _), (command, local) = dask, job_of(recipe)
    held = set()

    def note_models(_):
        models = client.run(
            lambda dask_worker: [
                id(each.model) for each in dask_worker.plugins.values() if hasattr(each, "model")
            ]
        )
        held.update((worker, *ids) for worker, ids in models.items())

    before_each_result(monkeypatch, note_models)
    ran = cli(*command, "--scheduler", address)
    assert ("The workers see" in ran.err) == is_shared
    assert "kept apart" in ran.err  # the files use the same ids
    assert content(command[-1]) == local
    assert [len(each) for each in held] == [2, 2, 2]
    assert {each.name for each in command[-1].parent.iterdir()} == {"m.notelens", "parts", "out.jsonl"}


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_workers_read_a_file_each_and_no_text_reaches_the_client(dask, job_of, ending, cli, monkeypatch):
    command, local = job_of(ending=ending, are_independent=True)
    text = notelens.read(command[1]).texts[0]
    monkeypatch.setattr(notelens.Corpus, "__post_init__", lambda _: pytest.fail("The client made a corpus."))
    results = before_each_result(monkeypatch, lambda _: None)
    assert "600 rows in 3 files" in cli(*command, "--scheduler", dask[0]).err
    assert content(command[-1]) == local
    assert text not in repr(results)


def test_a_data_set_whose_ids_clash_is_read_together(dask, job_of, cli, monkeypatch):
    command, _ = job_of(are_independent=True)
    (command[1] / "again.parquet").write_bytes((command[1] / "0.parquet").read_bytes())
    assert cli(*command[:-1], local := command[-1].with_name("local.jsonl")).code == 0
    assert "in 4 files" not in cli(*command, "--scheduler", dask[0]).err
    assert content(command[-1]) == content(local)


def test_metadata_of_mixed_types_survives_the_workers_files(dask, cli, tmp_path):
    rows = [{"text": "Thank you.", "age": age} for age in (71, "unknown", None, [1])]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    assert cli("label", tmp_path / "in.jsonl", "-o", tmp_path / "here.jsonl").code == 0
    assert (
        cli("label", tmp_path / "in.jsonl", "-o", tmp_path / "there.jsonl", "--scheduler", dask[0]).code == 0
    )
    assert content(tmp_path / "there.jsonl") == content(tmp_path / "here.jsonl")


def test_a_bad_input_gets_the_readers_own_message(dask, cli, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "Fine."}\n{"text": \n', "utf-8")
    ran = cli("label", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--scheduler", dask[0])
    assert ran.code == 1
    assert "line 2" in ran.err
    assert [each.name for each in tmp_path.iterdir()] == ["in.jsonl"]


def test_an_interrupted_job_resumes(dask, job_of, is_shared, cli, monkeypatch):
    command, local = job_of()

    def interrupt(number):
        if number == 10:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        before_each_result(patch, interrupt)
        assert cli(*command, "--scheduler", dask[0]).code != 0
    assert not command[-1].exists()
    # A mark in one finished batch shows that it is not worked out again.
    part = next(each for each in command[-1].with_name("out.jsonl.resume").iterdir() if not each.suffix)
    columns = pl.read_ipc(part.read_bytes())
    part.write_bytes(labelling.packed(columns.with_columns(predicted=pl.lit(["kept"]))))
    assert "Resuming" in cli(*command, "--scheduler", dask[0]).err
    lines = list(zip(content(command[-1]).splitlines(), local.splitlines(), strict=True))
    assert [b"kept" in ours for ours, theirs in lines if ours != theirs] == [True] * len(columns)


def test_encoding_and_judging_run_on_the_workers(dask):
    def answer(suffix, texts):
        return [f"{os.getpid()} {text}{suffix}".encode() for text in texts]

    texts = [f"{number} " * 2000 for number in range(40)]
    with cluster.encoding_on(dask[0]):
        lots = list(in_lots(partial(answer, "!"), "Encoding", texts))
    answers = {text: found.decode().split(" ", 1) for lot in lots for text, found in lot.items()}
    assert len(lots) > 3
    assert {text: found for text, (_, found) in answers.items()} == {text: text + "!" for text in texts}
    assert str(os.getpid()) not in {process for process, _ in answers.values()}


def test_a_real_encoder_on_the_workers_gives_the_local_output(dask, job_of, downloaded, cli, monkeypatch):
    downloaded("small")
    (address, client, _), (command, local) = dask, job_of("semantic")
    client.run(lambda folder: os.environ.update(NOTELENS_MODELS=folder), os.environ["NOTELENS_MODELS"])
    monkeypatch.setattr(cache, "_memory", cache._Memory())
    monkeypatch.setattr(meaning, "opened", lambda *_: pytest.fail("the client encoded"))
    assert cli(*command, "--scheduler", address).code == 0
    assert content(command[-1]) == local


def test_a_worker_killed_mid_run_changes_nothing(dask, job_of, is_shared, cli, monkeypatch):
    (address, client, workers), (command, local) = dask, job_of(are_independent=True)
    before = len(client.nthreads())
    before_each_result(monkeypatch, lambda number: number == 5 and workers.pop().kill())
    assert cli(*command, "--scheduler", address).code == 0
    assert content(command[-1]) == local
    assert len(client.nthreads()) == before - 1


def test_no_scheduler_is_a_clear_error(job_of, cli):
    ran = cli(*job_of()[0], "--scheduler", "nonsense://here")
    assert ran.code == 1
    assert "No Dask scheduler" in ran.err
