"""Choose the starters' shares and shifts, for scripts/build_starter.py. It never sees the check set or a test split.

Each label's shift serves three kinds of text at once: the starter's indirect sentences that the adapter was not
trained on, isear's implied feelings, and goemotions' named ones.
"""

import argparse
import runpy
from pathlib import Path

import numpy as np
from curves import STUDY_ROWS, some_documents
from starter import in_our_labels

import notelens
from notelens.encoders import cache
from notelens.stats.metrics import count
from notelens.text.batch import Batch
from notelens.training.codebook_rows import starter_sentences

SCRIPTS = Path(__file__).parent.parent / "scripts"
FIRST_INDIRECT = 5009  # the first sentence of file 17
SHIFTS = np.arange(-3, 2.1, 0.2).round(1)
# The starter's sentences, isear, goemotions. The last is the only one in which most text has no label.
WEIGHTS = np.array([1, 0.5, 2.5])
FURTHEST = 1.3  # below the common shift: goemotions has few rows of pride, and calls most of ours admiration
PULL = 0.015  # of a label's shift towards the one that is best for all, in F1 for each squared logit


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("starters", nargs="+", choices=("built-in", "english", "multilingual"))
    parser.add_argument("--cache", type=Path)
    given = parser.parse_args()
    building, sentences = runpy.run_path(str(SCRIPTS / "build_starter.py")), starter_sentences()
    is_held = runpy.run_path(str(SCRIPTS / "build_adapter.py"))["is_held_out"](len(sentences))
    words = building["built_in"](sentences.filter(~is_held))
    for name in given.starters:
        sets = [notelens.Corpus(sentences.filter(is_held & (np.arange(len(sentences)) >= FIRST_INDIRECT)))]
        for corpus in ("german",) if name == "multilingual" else ("isear", "goemotions"):
            whole = in_our_labels(given.corpora, corpus, "train")
            sets.append(
                whole.take(some_documents(whole, STUDY_ROWS * (3 if corpus == "goemotions" else 1), 0))
            )
        with cache.kept_in(given.cache):
            other = (
                words.predictor
                if name == "built-in"
                else building["probe"](sentences.filter(~is_held), words.labels, name)
            )
            logits = [
                [source.logits(Batch(each.texts)) for source in (words.predictor, other)] for each in sets
            ]
        for share in (0.4, 0.5) if name == "english" else (0,):
            choose(
                f"{name}, words {share}",
                words.labels,
                sets,
                [share * one + (1 - share) * two for one, two in logits],
            )


def choose(title, labels, sets, logits):
    gold = [each.label_matrix(labels) for each in sets]
    scores = np.array(
        [
            [count(truth, found + shift > 0).per_label().f1 for shift in SHIFTS]
            for truth, found in zip(gold, logits, strict=True)
        ]
    )
    scores = np.where(np.array([truth.any(axis=0) for truth in gold])[:, None], scores, np.nan)
    weights = WEIGHTS[: len(sets), None, None] * ~np.isnan(scores)
    mean = np.nansum(weights * scores, axis=0) / weights.sum(axis=0)
    common = SHIFTS[mean.mean(axis=1).argmax()]
    best = (mean - PULL * (SHIFTS[:, None] - common) ** 2 - (SHIFTS[:, None] < common - FURTHEST)).argmax(
        axis=0
    )
    reached = np.nanmean(scores[:, best, np.arange(len(labels))], axis=1)
    print(title, "macro-F1", (100 * reached).round(1), "shifts", SHIFTS[best].tolist(), flush=True)


if __name__ == "__main__":
    main()
