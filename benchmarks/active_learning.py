"""How many documents the informative queue needs, against documents chosen at random.

A simulated coder gives the corpus's own labels to the `train` documents that the queue offers. The recipe
retrains after each round, and is scored on another split. Choose settings on `dev`; `test` is for publishing.

Usage: python benchmarks/active_learning.py CORPORA [--corpus hoc] [--split test] [--recipe NAME]
       [--runs 10] [--round 20]
"""

import argparse
from pathlib import Path

import numpy as np

import notelens
from notelens.stats.metrics import macro_f1, micro_f1
from notelens.study import queues

SIZES = (60, 120, 180, 240, 300, 360, 420, 480, 540, 600)


def informative_models(pool, first, step, recipe):
    """Yield the model at each of SIZES. The queue is given nothing that an uncoded document would not show."""
    coded = first
    while len(coded) <= SIZES[-1]:
        is_read = np.isin(pool.documents, coded)
        known = pool.take(is_read)
        model = notelens.train(known, recipe)
        if len(coded) in SIZES:
            yield model, known
        examples = known.label_matrix(model.labels).sum(axis=0)
        ranking = queues.informative(model.scores(pool), pool.documents, is_read, examples)
        coded = np.concatenate([coded, ranking[:step]])


def random_models(pool, order, recipe):
    for size in SIZES:
        known = pool.take(np.isin(pool.documents, order[:size]))
        yield notelens.train(known, recipe), known


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="hoc")
    parser.add_argument("--split", default="test")
    parser.add_argument("--recipe", default="standard")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--round", type=int, default=20, choices=(10, 20, 30, 60))
    options = parser.parse_args()
    pool, held_out = (
        notelens.read(options.corpora / options.corpus / f"{name}.jsonl") for name in ("train", options.split)
    )
    labels = pool.label_names()
    gold = held_out.label_matrix(labels)

    rare = [labels[at] for at in np.argsort(pool.label_matrix(labels).sum(axis=0))[: len(labels) // 3]]

    def figures(model, known):
        predicted = np.zeros_like(gold)
        predicted[:, [labels.index(name) for name in model.labels]] = model.predict(held_out)
        f1 = 100 * micro_f1(gold, predicted), 100 * macro_f1(gold, predicted)
        return *f1, len(known), known.label_matrix(rare).sum()

    runs = []
    for seed in range(options.runs):
        order = np.random.default_rng(seed).permutation(pool.documents.max() + 1)
        ways = (
            random_models(pool, order, options.recipe),
            informative_models(pool, order[: options.round], options.round, options.recipe),
        )
        runs.append([[figures(*each) for each in way] for way in ways])
    runs = np.array(runs)  # run, way, size, figure
    random, informative = runs.mean(axis=0)

    print("Each cell is random / informative. The rare labels are the rarest third.\n")
    print("| Documents | Micro-F1 | Macro-F1 | Sentences read | Examples of rare labels |")
    print("|---:" * 5 + "|")
    for size, cells in zip(SIZES, np.stack([random, informative], axis=-1), strict=True):
        print(("| {} |" + 2 * " {:.1f} / {:.1f} |" + 2 * " {:,.0f} / {:,.0f} |").format(size, *cells.ravel()))
    for figure, name in enumerate(("Micro-F1", "Macro-F1")):
        reached = np.compress(informative[:, figure] >= random[-1, figure], SIZES)
        gaps = runs[:, 1, SIZES.index(360), figure] - runs[:, 0, -1, figure]
        error = gaps.std(ddof=1) / len(gaps) ** 0.5
        print(
            f"\n{name} of 600 random documents is reached with {reached[0] if len(reached) else 'over 600'}."
        )
        print(f"At 360 the difference is {gaps.mean():+.2f} (standard error {error:.2f}, {len(gaps)} runs).")


if __name__ == "__main__":
    main()
