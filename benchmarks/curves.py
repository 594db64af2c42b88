"""Learning curves with little or no coding: the mean of micro-F1 and macro-F1, with default settings.

The input is a corpus's codebook and 2,000 of its training rows, of which some whole documents are coded.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import notelens
from notelens.encoders import cache
from notelens.stats.metrics import count

CORPORA = ("goemotions", "hoc", "epitome", "isear", "german")
STUDY_ROWS = 2000


def some_documents(corpus, rows, seed):
    """Whether each row is among random whole documents that hold about so many rows."""
    turn = np.argsort(np.random.default_rng(seed).permutation(corpus.documents.max() + 1))[corpus.documents]
    return turn <= np.sort(turn)[rows - 1] if rows else np.zeros(len(corpus), bool)


def study_of(folder):
    whole = notelens.read(folder / "train.jsonl", folder / "codebook.csv")
    return replace(whole, frame=whole.frame.drop("spans", strict=False)).take(
        some_documents(whole, STUDY_ROWS, 0)
    )


def partly_coded(study, rows, draw):
    is_coded = pl.Series(some_documents(study, rows, 1 + draw))
    return study.with_frame(study.frame.with_columns(labels=pl.when(is_coded).then("labels")))


def score(test, labels, predicted):
    """`predicted` has a column for each of `labels`. Any other label of the test set counts against recall."""
    every = [*labels, *sorted(set(test.label_names()) - set(labels))]
    counts = count(test.label_matrix(every), np.pad(predicted, ((0, 0), (0, len(every) - len(labels)))))
    return 50 * (counts.micro().f1 + counts.macro().f1)


def cell(study, test, recipe, rows, draws):
    """On `test`, or with none on the study's own uncoded rows, which is how the settings were chosen."""
    scores, seconds = [], []
    for draw in range(draws if rows else 1):
        given, began = partly_coded(study, rows, draw), time.perf_counter()
        try:
            model = notelens.train(given, recipe)
        except notelens.NotelensError:
            return "stops"
        seconds.append(time.perf_counter() - began)
        scored = study.take(~given.is_read) if test is None else test
        scores.append(score(scored, model.labels, model.predict(scored)))
    return f"{np.mean(scores):.1f} ({np.median(seconds):.1f} s)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", nargs="+", default=CORPORA)
    parser.add_argument("--recipes", nargs="+", default=("standard", "semantic"))
    parser.add_argument("--sizes", nargs="+", type=int, default=(0, 50, 200, 800))
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--split", default="test", choices=("test", "dev", "uncoded"))
    parser.add_argument("--cache", type=Path, help="A folder in which to keep vectors and judgements.")
    given = parser.parse_args()
    print(
        "| Corpus | Recipe |",
        " | ".join(map(str, given.sizes)),
        "|\n" + "|---" * (len(given.sizes) + 2) + "|",
    )
    with cache.kept_in(given.cache):
        for name in given.only:
            study = study_of(given.corpora / name)
            test = (
                None
                if given.split == "uncoded"
                else notelens.read(given.corpora / name / f"{given.split}.jsonl")
            )
            for recipe in given.recipes:
                cells = [cell(study, test, recipe, rows, given.draws) for rows in given.sizes]
                print(f"| {name} | {recipe} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
