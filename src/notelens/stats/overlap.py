"""Notice that a model is being scored on its own training rows, storing nothing that could confirm one.

The summary is a count sketch under noise: each text adds or subtracts a little in one of a few buckets, and
all of one writer's texts together move the sketch by less than the noise in a single bucket. Many texts that
all push the way that the sketch leans stand out; one document or writer does not.
"""

import base64
import hashlib
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus

BUCKETS = 1024
# The noise's standard deviation, where a writer's texts have length 1: a writer shows by 0.8 of a standard error.
NOISE = 1.25
# Standard errors by which rows must lean the sketch's way. Unseen rows do so once in 4,000 times.
EVIDENCE = 3.5
# Fewer shared rows than this share barely flatter a score, and any two corpora have a few texts in common.
LEAST_SHARE = 0.05
# Two sets of fewer rows than this can have the same counts by chance.
FEWEST_ROWS_TO_MATCH = 20


def training_summary(corpus: Corpus) -> dict[str, Any]:
    """A small JSON-able summary of the coded rows of `corpus`, to keep in a model's card as "overlap"."""
    sketch, digest = _sketch(corpus)
    # Seeded by every text at once, so training repeats exactly, and nobody without them all can remove it.
    noisy = sketch + np.random.default_rng(digest).normal(0, NOISE, BUCKETS)
    step = float(np.abs(noisy).max() / np.iinfo(np.int8).max)
    return {
        "step": step,
        "sketch": base64.b64encode(np.round(noisy / step).astype(np.int8).tobytes()).decode(),
    }


def was_trained_on(corpus: Corpus, card: dict[str, Any]) -> bool:
    """Whether a good part of the coded rows of `corpus` (coders merged) trained the model that has `card`.

    It finds the same rows, a superset or a large subset, once a few dozen writers are shared. Cards with no
    summary, and smaller sets, are matched only where the counts of rows and of every label are the same.
    """
    if card.get("starter") or not corpus.is_read.any():
        return False
    summary, ours = card.get("overlap"), _sketch(corpus)[0]
    if not summary or not ours.any():
        return _has_same_counts(corpus, card)
    theirs = np.frombuffer(base64.b64decode(summary["sketch"]), np.int8) * summary["step"]
    # `lean` estimates how many writers are shared, and `writers` is what it would be if all were.
    lean, error, writers = ours @ theirs, np.linalg.norm(ours) * theirs.std(), ours @ ours
    if lean > max(EVIDENCE * error, LEAST_SHARE * writers):
        return True
    # Two halves of a balanced corpus have the same counts too, so the sketch must not speak against them.
    return bool(lean > writers - EVIDENCE * error) and _has_same_counts(corpus, card)


def _has_same_counts(corpus: Corpus, card: dict[str, Any]) -> bool:
    coded = corpus.take(corpus.is_read)
    examples = [entry.get("examples") for entry in card["labels"].values()]
    counts = coded.label_matrix(list(card["labels"])).sum(axis=0).tolist()
    return card["rows"] == len(coded) >= FEWEST_ROWS_TO_MATCH and counts == examples


def _sketch(corpus: Corpus) -> tuple[np.ndarray, int]:
    """The sketch of the coded texts that only one writer has, and a digest of them all."""
    # Spreadsheets change spacing and quotation marks, so only letters and digits count.
    letters = pl.col("text").str.to_lowercase().str.replace_all(r"\W+", "")
    rows = (
        corpus.frame.select(letters, writer=pl.Series(corpus.groups))
        .filter(corpus.is_read)
        .unique()
        .filter(pl.col("text").is_unique())
        .sort("text")
        .with_columns(weight=pl.len().over("writer").cast(float) ** -0.5)
    )
    hashes = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in rows["text"])
    buckets, signs = np.divmod(np.frombuffer(hashes, "<u8") % (2 * BUCKETS), 2)
    sketch = np.bincount(buckets.astype(int), rows["weight"].to_numpy() * (2.0 * signs - 1), BUCKETS)
    return sketch, int.from_bytes(hashlib.blake2b(hashes, digest_size=16).digest())
