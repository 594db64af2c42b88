"""Micro-F1 / macro-F1 on each corpus's test split, with default settings, beside the peers."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import notelens
from notelens.encoders import cache
from notelens.recipes import NAMES
from notelens.stats.metrics import count

TRAINING_SETS = (
    "goemotions/train-small",
    "goemotions/train",
    "hoc/train",
    "epitome/train",
    "persuasion/train",
    "isear/train",
    "german/train",
)
PEERS = ("sklearn_defaults", "fasttext_tuned", "libmultilabel", "sklearn_tuned")


def ours(recipe: str, train: Path, models: Path | None) -> str:
    saved = models / f"{recipe}-{train.parent.name}-{train.stem}.notelens" if models else None
    model = notelens.load(saved) if saved and saved.exists() else notelens.train(notelens.read(train), recipe)
    if saved:
        model.save(saved)
    test = notelens.read(train.with_name("test.jsonl"))
    scores, gold = model.scores(test), test.label_matrix(model.labels)
    # A label that training never saw still counts against recall.
    labels = list(dict.fromkeys([*model.labels, *test.label_names()]))
    counts = count(
        test.label_matrix(labels),
        np.pad(scores > model.thresholds, ((0, 0), (0, len(labels) - len(model.labels)))),
    )
    cell = f"{100 * counts.micro().f1:.1f} / {100 * counts.macro().f1:.1f}"
    band = (scores >= 0.7) & (scores <= 0.9)
    if recipe in ("standard", "semantic", "neural"):
        cell += f" ({gold[band].mean() - scores[band].mean():+.3f}, {band.sum()})"
    return cell


def peer(name: str, train: Path, python: str) -> str:
    splits = ["--dev", train.with_name("dev.jsonl"), "--test", train.with_name("test.jsonl")]
    printed = subprocess.check_output(
        [python, Path(__file__).with_name("peers.py"), name, train, *splits], text=True
    )
    result = json.loads(printed.splitlines()[-1])
    return f"{100 * result['micro']:.1f} / {100 * result['macro']:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument(
        "--systems", nargs="+", choices=(*PEERS, *NAMES), default=(*PEERS, "standard", "semantic", "neural")
    )
    parser.add_argument("--libmultilabel-python", default=sys.executable, help="It needs scipy<1.14.")
    parser.add_argument(
        "--models", type=Path, help="A folder in which to keep our models, and to reuse them from."
    )
    parser.add_argument("--only", nargs="+", choices=TRAINING_SETS, default=TRAINING_SETS)
    parser.add_argument("--cache", type=Path, help="A folder in which to keep vectors.")
    given = parser.parse_args()
    print(
        "In brackets: of the scores from 0.7 to 0.9, the share that is right less their mean, and their number.\n"
    )
    print("| System |", " | ".join(given.only), "|\n" + "|---" * (len(given.only) + 1) + "|")
    for system in given.systems:
        python = given.libmultilabel_python if system == "libmultilabel" else sys.executable
        trains = [given.corpora / f"{name}.jsonl" for name in given.only]
        with cache.kept_in(given.cache):
            cells = [
                ours(system, train, given.models) if system in NAMES else peer(system, train, python)
                for train in trains
            ]
        print(f"| {system} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
