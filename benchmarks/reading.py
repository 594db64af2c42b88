"""Reading's share of `label`'s time, streaming speed and memory, and the sentence splitter.

Usage: python benchmarks/reading.py CORPORA [--rows 1000000] [--stream-rows 10000000]
"""

import argparse
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from notelens.cli import build_app
from notelens.cli.label import BATCH_ROWS
from notelens.core.corpus import SPANS, Corpus
from notelens.formats.reading import read, read_batches
from notelens.formats.writing import write_batches
from notelens.text.codepoints import encode
from notelens.text.sentences import sentence_bounds

SUFFIXES = (".jsonl", ".csv", ".parquet")
LABELS = [f"label {number}" for number in range(28)]


def copies(frame, rows):
    """The corpus over and over, with documents and texts of each copy's own."""
    for copy, start in enumerate(range(0, rows, frame.height)):
        yield Corpus(frame.head(rows - start).with_columns(pl.col("doc", "text") + f" {copy}"))


def fastest(*jobs, repeats=3):
    """The jobs take turns, so that both meet the same noise."""
    times = np.zeros((repeats, len(jobs)))
    for repeat, number in np.ndindex(times.shape):
        began = time.perf_counter()
        jobs[number]()
        times[repeat, number] = time.perf_counter() - began
    return times.min(0)


def drain(path):
    """Read as `label` does, and keep nothing."""
    for _ in read_batches([path], rows=BATCH_ROWS):
        pass


def label(path, out):
    """The whole command, with the built-in starter, which is the quickest model and so the hardest test."""
    build_app()(["label", str(path), "-o", str(out)], standalone_mode=False)
    out.unlink()


def with_model_columns(batch):
    """What `label` adds: 28 scores, a label and a region on every row."""
    scores = pl.DataFrame(np.random.default_rng(0).random((len(batch), len(LABELS)), np.float32), LABELS)
    region = pl.struct(start=0, end=pl.col("text").str.len_chars(), label=pl.lit(LABELS[0]))
    return batch.with_frame(
        batch.frame.with_columns(
            predicted=pl.lit(LABELS[:1]),
            scores=scores.to_struct(),
            regions=pl.concat_list(region).cast(SPANS),
        )
    )


def stream(source, target):
    write_batches(map(with_model_columns, read_batches([source])), target)


def seconds_and_peak(source, target):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        began, peak, job = time.perf_counter(), 0, pool.submit(stream, source, target)
        while not job.done():
            peak = max(peak, worker.memory_info().rss)
            time.sleep(0.02)
        job.result()
        return time.perf_counter() - began, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--stream-rows", type=int, default=10_000_000)
    arguments = parser.parse_args()
    frames = {name: read([arguments.corpora / name / "train.jsonl"]).frame for name in ("goemotions", "hoc")}
    with tempfile.TemporaryDirectory() as folder:
        print(f"| {arguments.rows:,} rows | Reading | `label` | Share |\n|---|---|---|---|")
        for name, frame in frames.items():
            for suffix in SUFFIXES:
                path, out = Path(folder, f"in{suffix}"), Path(folder, f"out{suffix}")
                write_batches(copies(frame, arguments.rows), path)
                reading, labelling = fastest(partial(drain, path), partial(label, path, out))
                share = reading / labelling
                print(
                    f"| {name}, `{suffix}` | {reading:.2f} s | {labelling:.2f} s | {share:.0%} |", flush=True
                )
                path.unlink()
        print(
            "\n| Streaming, with 28 scores and a region added | Rows | Rows a second | Peak memory |\n|---|---|---|---|"
        )
        for suffix in SUFFIXES:
            source, target = Path(folder, f"in{suffix}"), Path(folder, f"out{suffix}")
            for rows in (arguments.stream_rows // 10, arguments.stream_rows):
                write_batches(copies(frames["goemotions"], rows), source)
                seconds, peak = seconds_and_peak(source, target)
                print(
                    f"| `{suffix}` to `{suffix}` | {rows:,} | {rows / seconds:,.0f} | {peak >> 20} MB |",
                    flush=True,
                )
                source.unlink()
                target.unlink()
    chars, starts = encode(frames["goemotions"]["text"].to_list())
    (seconds,) = fastest(lambda: sentence_bounds(chars, starts))
    print(f"\nSplitting goemotions into sentences: {seconds / len(chars) * 1e9:.1f} ns a character.")


if __name__ == "__main__":
    main()
