"""Time `notelens report` on a large study, and how long its pages take to open and to search in Chromium.

    python benchmarks/report.py CORPORA [--documents 20000] [--coded 600]

The study repeats hoc's training documents under new names, about nine sentences each. Times are of the whole
command, with the kernels already compiled.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

import notelens


def build_study(source: Path, documents: int, coded: int, folder: Path) -> int:
    corpus = notelens.read(source)
    frame, size = corpus.frame.with_columns(number=corpus.documents), corpus.documents.max() + 1
    copies = [frame.with_columns(pl.col("number") + size * copy) for copy in range(-(-documents // size))]
    study = pl.concat(copies).filter(pl.col("number") < documents)
    drawn = np.random.default_rng(0).choice(documents, coded, replace=False).tolist()
    study = study.select(
        "text",
        doc=pl.col("number").cast(pl.String),
        site=pl.format("site {}", pl.col("number") % 4),
        labels=pl.when(pl.col("number").is_in(drawn)).then("labels"),
    )
    study.write_ndjson(folder / "study.jsonl")
    study.drop("labels").write_ndjson(folder / "uncoded.jsonl")
    return len(study)


def run(command: str, folder: Path) -> float:
    began = perf_counter()
    subprocess.run(
        [sys.executable, "-m", "notelens", *command.split()], cwd=folder, check=True, capture_output=True
    )
    return perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--coded", type=int, default=600)
    options = parser.parse_args()
    commands = {
        "Report, retraining on five folds": "report study.jsonl -m m.notelens --by site",
        "Report, `--unseen`": "report study.jsonl -m m.notelens --by site --unseen",
        "Report, nothing coded": "report uncoded.jsonl -m m.notelens --by site",
        "Reading view": "label uncoded.jsonl -m m.notelens",
    }
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        rows = build_study(options.corpora / "hoc" / "train.jsonl", options.documents, options.coded, folder)
        run("train study.jsonl -o m.notelens", folder)
        print(f"{options.documents:,} documents ({rows:,} sentences), {options.coded:,} of them coded.\n")
        print("| Page | Written in | Size | Opens in | First search |\n| --- | --- | --- | --- | --- |")
        for title, command in commands.items():
            seconds = min(run(f"{command} -o page.html", folder) for _ in range(2))
            with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                tab = browser.new_page()
                began = perf_counter()
                tab.goto((folder / "page.html").as_uri())
                tab.evaluate("new Promise(requestAnimationFrame)")
                opened, searched = perf_counter() - began, "-"
                if tab.get_by_role("searchbox").count():
                    began = perf_counter()
                    tab.get_by_role("searchbox").fill("apoptosis")
                    tab.evaluate("new Promise(requestAnimationFrame)")
                    searched = f"{perf_counter() - began:.2f} s"
            size = (folder / "page.html").stat().st_size / 1e6
            print(f"| {title} | {seconds:.1f} s | {size:.2f} MB | {opened:.2f} s | {searched} |", flush=True)


if __name__ == "__main__":
    main()
