"""Each starter that can run here: macro-F1 on the check set, and on the labels of public corpora that map to ours."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import notelens
from notelens.encoders import cache
from notelens.models.starter import usable_starters
from notelens.stats.metrics import count

CHECK_SET = Path(__file__).parent / "data/starter-check.tsv"
GERMAN_ROWS = 500
JOY = "happiness_peacefulness"
OURS = {
    "goemotions": {
        "gratitude": "thankfulness", "love": "love", "remorse": "guilt", "optimism": "hopefulness", "fear": "fear",
        "anger": "anger", "sadness": "sorrow", "pride": "pride", "joy": JOY,
    },
    "isear": {"joy": JOY, "fear": "fear", "anger": "anger", "sadness": "sorrow", "guilt": "guilt", "shame": "guilt"},
    "german": {"joy": JOY, "fear": "fear", "anger": "anger", "sadness": "sorrow"},
}  # fmt: skip


def check_set():
    table = pl.read_csv(CHECK_SET, separator="\t", quote_char=None)
    return notelens.Corpus(
        table.with_columns(pl.col("labels").str.split(";").list.filter(pl.element() != "none"))
    )


def in_our_labels(corpora, name, split):
    corpus = notelens.read(corpora / name / f"{split}.jsonl")
    ours = pl.element().replace_strict(OURS[name], default=None).drop_nulls()
    return corpus.with_frame(corpus.frame.with_columns(pl.col("labels").list.eval(ours)))


def macro_f1(model, corpus):
    labels = corpus.label_names()
    try:
        predicted = model.predict(corpus.texts)[:, [model.labels.index(label) for label in labels]]
    except notelens.NotelensError:
        return "stops"
    return f"{100 * count(corpus.label_matrix(labels), predicted).macro().f1:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--cache", type=Path, help="A folder in which to keep vectors.")
    given = parser.parse_args()
    sets = {"check set": check_set()} | {
        name: in_our_labels(given.corpora, name, given.split) for name in OURS
    }
    sets["german"] = sets["german"].take(np.arange(len(sets["german"])) < GERMAN_ROWS)
    check, kinds = sets["check set"], sets["check set"].frame["kind"].to_numpy()
    print(
        "| Starter |",
        " | ".join(sets),
        "| Check rows wholly right, by kind |\n" + "|---" * (len(sets) + 2) + "|",
    )
    with cache.kept_in(given.cache):
        for name, path in usable_starters().items():
            model = notelens.load(path)
            cells = [
                macro_f1(model, each)
                if key == "check set" or (key == "german") == (name == "multilingual")
                else ""
                for key, each in sets.items()
            ]
            is_right = (model.predict(check.texts) == check.label_matrix(model.labels)).all(axis=1)
            by_kind = ", ".join(f"{kind} {is_right[kinds == kind].mean():.0%}" for kind in np.unique(kinds))
            print(f"| {name} |", " | ".join(cells), f"| {by_kind} |", flush=True)


if __name__ == "__main__":
    main()
