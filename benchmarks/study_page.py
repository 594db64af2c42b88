"""How long each step of the study page takes on a folder of many documents, in Chromium.

Usage: python benchmarks/study_page.py CORPORA [--documents 20000]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright
from review import study as repeated_hoc

SAMPLE = 200


def write_files(corpora, count, folder):
    """A text file a document, a case sheet and the codebook. Returns the labels that each sentence had."""
    (folder / "documents").mkdir()
    rows = repeated_hoc(corpora, count)
    for name, texts in rows.group_by("doc").agg("text").iter_rows():
        (folder / "documents" / f"{name}.txt").write_text("\n\n".join(texts), encoding="utf-8")
    cases = rows.select(pl.col("doc").unique(maintain_order=True))
    cases.with_columns(site=pl.format("s{}", pl.int_range(pl.len()) % 3)).write_csv(folder / "cases.csv")
    shutil.copyfile(corpora / "hoc" / "codebook.csv", folder / "codebook.csv")
    return dict(pl.read_ndjson(corpora / "hoc" / "train.jsonl").select("text", "labels").iter_rows())


def steps(page, folder, truth):
    @contextmanager
    def timed(step, until):
        began = time.perf_counter()
        yield
        page.get_by_text(until).first.wait_for()
        print(f"| {step} | {time.perf_counter() - began:.1f} |", flush=True)

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click()

    def ask(name, **body):
        address = page.url.partition("workspace/")[0] + f"api/{name}"
        return client.post(address, json={"coder": "a", "queue": "sample", **body}).raise_for_status().json()

    def code(document):
        """The seconds that saving it took."""
        shown = ask("document", document=document)
        decisions = [
            {"sentence": row["sentence"], "labels": truth.get(row["text"].rpartition(" ")[0], [])}
            for row in shown["sentences"]
        ]
        began = time.perf_counter()
        ask("decide", document=document, version=shown["version"], decisions=decisions)
        return time.perf_counter() - began

    client = httpx.Client(timeout=120, trust_env=False)
    print("| Step | Seconds |\n|---|---|")
    press("New study", "link")
    with timed("Copy and read the folder", "Together"):
        page.set_input_files("#folder", folder / "documents")
    with timed("Add a case sheet and a codebook", "; a codebook of"):
        page.set_input_files("#files", [folder / "cases.csv", folder / "codebook.csv"])
    with timed("Create and open the study", "Draw a random sample"):
        press("Create the study")
    press("Explore", "link")
    for step, words, until in (
        ("First search", "tumour growth", "The nearest"),
        ("Next search", "zzzz", "Nothing was"),
    ):
        page.get_by_role("search").get_by_role("textbox").fill(words)
        with timed(step, until):
            press("Find")
    press("Overview", "link")
    with timed(f"Draw {SAMPLE}", "documents to go"):
        press("Draw the sample")
    for _ in range(SAMPLE):
        code(document := ask("next")["document"])
    page.get_by_text("Have a second person").wait_for()
    with timed("First findings", "in the coded sample"):
        press("Findings", "link")
    press("In whom", "link")
    with timed("Findings by group", "By site"):
        page.get_by_label("site").check()
    press("Take away", "link")
    with timed("The report", "Take away"), page.expect_download():
        press("Report: Web page")
    press("Labelled sentences: Excel")
    saves = [code(document) for _ in range(100)]
    median, slowest = 1000 * np.quantile(saves, [0.5, 1])
    print(f"\nOf 100 saves during that work, the median took {median:.0f} ms and the slowest {slowest:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=20_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        answers = write_files(given.corpora, given.documents, Path(name))
        command = [sys.executable, "-m", "notelens", "review", "--no-browser"]
        environment = os.environ | {"NOTELENS_STUDIES": name, "NOTELENS_MODELS": name}
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as server:
            try:
                tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                tab.set_default_timeout(900_000)
                tab.goto(server.stdout.readline().strip())
                steps(tab, Path(name), answers)
            finally:
                server.terminate()
