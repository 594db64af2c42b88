"""How many documents the informative queue needs, against documents chosen at random.

A simulated coder gives the corpus's own labels to the `train` documents that the queue offers. The recipe
retrains after each round, as in the page, and is scored on another split. Choose settings on `dev`; `test` is for
publishing. `semantic` is also given the corpus's codebook, and its queue starts from the definitions alone.

Usage: python benchmarks/active_learning.py CORPORA [--corpus hoc] [--split test] [--recipe NAME]
       [--runs 10] [--round 20] [--sizes N...]

`--split study` needs no more than the 2,000 rows of curves.py: it codes among two thirds, and scores the rest.
With `semantic`, set NOTELENS_CACHE to a folder, so that a second run encodes nothing.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from curves import some_documents, study_of

import notelens
from notelens.encoders.cache import kept_in
from notelens.stats.metrics import macro_f1, micro_f1
from notelens.study import queues

SIZES = (60, 120, 180, 240, 300, 360, 420, 480, 540, 600)
# Started from the definitions, every run would choose the same documents. So each lacks a random part of them.
SHARE_OFFERED = 0.9


def trained(pool, coded, recipe):
    """A model of the `coded` documents, which sees only the text of the others; and which rows those are."""
    is_read = np.isin(pool.documents, coded)
    study = pool.with_frame(pool.frame.with_columns(pl.when(pl.Series(is_read)).then("labels")))
    return notelens.train(study, recipe, {"teacher": "none"} if recipe == "semantic" else None), is_read


def informative_models(pool, order, step, recipe, sizes):
    """Yield the model at each of the sizes. The queue is given nothing that an uncoded document would not show."""
    coded = order[: 0 if pool.codebook else step]
    offered = order[: int(SHARE_OFFERED * len(order))] if pool.codebook else order
    while len(coded) <= sizes[-1]:
        model, is_read = trained(pool, coded, recipe)
        if len(coded) in sizes:
            yield model, is_read
        examples = pool.take(is_read).label_matrix(model.labels).sum(axis=0)
        ranking = queues.informative(model.scores(pool), pool.documents, is_read, examples)
        coded = np.concatenate([coded, ranking[np.isin(ranking, offered)][:step]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="hoc")
    parser.add_argument("--split", default="test")
    parser.add_argument("--recipe", default="standard")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--round", type=int, default=20, choices=(10, 20, 30, 60))
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="Among them 360, and last 600.")
    options = parser.parse_args()
    folder = options.corpora / options.corpus
    if options.split == "study":
        study = replace(study_of(folder), codebook=())
        is_scored = some_documents(study, len(study) // 3, seed=0)
        pool, held_out = study.take(~is_scored), study.take(is_scored)
    else:
        pool, held_out = (notelens.read(folder / f"{name}.jsonl") for name in ("train", options.split))
    pool = pool.with_frame(pool.frame.drop("spans", strict=False))
    if options.recipe == "semantic":
        pool = replace(pool, codebook=notelens.read(folder / "codebook.csv").codebook)
    labels = pool.label_names()
    gold = held_out.label_matrix(labels)

    rare = [labels[at] for at in np.argsort(pool.label_matrix(labels).sum(axis=0))[: len(labels) // 3]]

    def figures(model, is_read):
        predicted = np.zeros_like(gold)
        predicted[:, [labels.index(name) for name in model.labels]] = model.predict(held_out)
        f1 = 100 * micro_f1(gold, predicted), 100 * macro_f1(gold, predicted)
        return *f1, is_read.sum(), pool.label_matrix(rare)[is_read].sum()

    runs = []
    for seed in range(options.runs):
        order = np.random.default_rng(seed).permutation(pool.documents.max() + 1)
        ways = (
            (trained(pool, order[:size], options.recipe) for size in options.sizes),
            informative_models(pool, order, options.round, options.recipe, options.sizes),
        )
        with kept_in(os.environ.get("NOTELENS_CACHE")):
            runs.append([[figures(*each) for each in way] for way in ways])
    runs = np.array(runs)  # run, way, size, figure
    random, informative = runs.mean(axis=0)

    print("Each cell is random / informative. The rare labels are the rarest third.\n")
    print("| Documents | Micro-F1 | Macro-F1 | Sentences read | Examples of rare labels |")
    print("|---:" * 5 + "|")
    for size, cells in zip(options.sizes, np.stack([random, informative], axis=-1), strict=True):
        print(("| {} |" + 2 * " {:.1f} / {:.1f} |" + 2 * " {:,.0f} / {:,.0f} |").format(size, *cells.ravel()))
    for figure, name in enumerate(("Micro-F1", "Macro-F1")):
        reached = np.compress(informative[:, figure] >= random[-1, figure], options.sizes)
        gaps = runs[:, 1, options.sizes.index(360), figure] - runs[:, 0, -1, figure]
        error = gaps.std(ddof=1) / len(gaps) ** 0.5
        print(
            f"\n{name} of 600 random documents is reached with {reached[0] if len(reached) else 'over 600'}."
        )
        print(f"At 360 the difference is {gaps.mean():+.2f} (standard error {error:.2f}, {len(gaps)} runs).")


if __name__ == "__main__":
    main()
