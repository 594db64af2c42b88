"""One Dask worker against two, and the client's share of the work: python benchmarks/workers.py CORPORA [ROWS]

Each worker has one thread. Run it on a quiet Linux or macOS machine with two cores or more.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from distributed import Client, LocalCluster
from measure import duration, table
from workloads import spliced

import notelens
from notelens import cluster
from notelens.cli import main
from notelens.encoders import cache
from notelens.encoders.downloads import is_downloaded
from notelens.formats import reading

FILES = 8
HEADER = ("Output", "Storage", "Workers", "Time", "Gain", "The client's share of CPU time")


def cpu_seconds(processes: list[int]) -> float:
    return sum(sum(psutil.Process(each).cpu_times()[:2]) for each in processes)


def label(*arguments: object) -> None:
    try:
        main(["label", *map(str, arguments)])
    except SystemExit as ended:
        assert not ended.code


def runs(folder: Path, ending: str, storages: tuple[str, ...] = ("shared", "not shared")) -> Iterator[tuple]:
    out, outputs, alone = folder / f"out.{ending}", [], {}
    for workers in (1, 2):
        # The scheduler runs in this process, so its work counts as the client's.
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
        with (
            LocalCluster(n_workers=workers, **options) as local,
            Client(local, set_as_default=False) as client,
        ):
            processes = list(client.run(os.getpid).values())
            job = ("-m", folder / "m.notelens", "-o", out, "--scheduler", local.scheduler_address)
            label(folder / "parts" / "0.jsonl", *job)  # loads the kernels
            for storage in storages:
                out.unlink()
                cache._memory = cache._Memory()
                before = time.perf_counter(), time.process_time(), cpu_seconds(processes)
                with (
                    nullcontext()
                    if storage == "shared"
                    else patch.object(cluster, "is_shared", return_value=False)
                ):
                    label(folder / "parts", *job)
                after = time.perf_counter(), time.process_time(), cpu_seconds(processes)
                wall, own, theirs = (late - early for late, early in zip(after, before, strict=True))
                outputs.append(hash(out.read_bytes()) if ending == "jsonl" else len(notelens.read(out)))
                gain = alone.setdefault(storage, wall) / wall
                yield (
                    f".{ending}",
                    storage,
                    workers,
                    duration(wall),
                    f"{gain:.2f}x",
                    f"{own / (own + theirs):.0%}",
                )
    assert len(set(outputs)) == 1, "The outputs differ."


def benchmark(corpora: Path, rows: int) -> None:
    source = notelens.read(corpora / "goemotions/train.jsonl")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        notelens.train(source, "standard").save(folder / "m.notelens")
        (folder / "parts").mkdir()
        for number in range(FILES):
            part = spliced(source, rows // FILES, seed=number).frame.drop("labels")
            part.write_ndjson(folder / "parts" / f"{number}.jsonl")
        size = sum(file.stat().st_size for file in (folder / "parts").iterdir())
        readers = "a worker a file" if size > reading.COMPARED_BYTES else "one worker"
        table(
            f"`label` with `standard`: {rows:,} sentences in {FILES} files, read on shared storage by {readers}",
            HEADER,
            (row for ending in ("jsonl", "parquet") for row in runs(folder, ending)),
        )


def encoding(corpora: Path) -> None:
    source = notelens.read(corpora / "goemotions/dev.jsonl")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        notelens.train(source.take(np.arange(300)), "semantic").save(folder / "m.notelens")
        (folder / "parts").mkdir()
        for number, part in enumerate((source.frame[300:900], source.frame[900:2_300])):
            part.select("text").write_ndjson(folder / "parts" / f"{number}.jsonl")
        table("`label` with `semantic`: 2,000 sentences", HEADER, runs(folder, "jsonl", ("shared",)))


if __name__ == "__main__":
    os.environ |= {"NOTELENS_THREADS": "1", "POLARS_MAX_THREADS": "1", "NOTELENS_CACHE": "memory"}
    benchmark(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 2_600_000)
    if is_downloaded():
        encoding(Path(sys.argv[1]))
