"""The order in which documents are offered. Arrays in, arrays out."""

import numpy as np


def informative(
    scores: np.ndarray, documents: np.ndarray, is_read: np.ndarray, examples: np.ndarray, limit: int = 500
) -> np.ndarray:
    """Documents with unread rows, the most worth coding first.

    `scores` is rows x labels, `documents` numbers each row's document, and `examples` counts each label's
    coded rows.

    A row's uncertainty about a label counts for less where another row of its document plainly has that label.
    Otherwise the queue fills with documents full of cues that the model knows, and does no better than chance.
    """
    count = int(documents.max()) + 1
    worth = np.zeros(count)
    for column, known in zip(np.ascontiguousarray(scores.T), examples, strict=True):
        doubt = column * (1 - column) * (1 - _highest_elsewhere(column, documents, count)) ** 2
        worth += np.bincount(documents, doubt * ~is_read, count) / np.sqrt(known + 1)
    waiting = np.flatnonzero(np.bincount(documents, ~is_read, count))
    return waiting[np.argsort(-worth[waiting], kind="stable")][:limit]


def _highest_elsewhere(scores: np.ndarray, documents: np.ndarray, count: int) -> np.ndarray:
    """For each row, the highest score of its document; for the rows that have it, the next highest, or 0."""
    first, second = np.zeros((2, count), scores.dtype)
    np.maximum.at(first, documents, scores)
    is_lower = scores < first[documents]
    np.maximum.at(second, documents, scores * is_lower)
    return np.where(is_lower, first[documents], second[documents])


def shuffled(units: np.ndarray, seed: int) -> np.ndarray:
    """A random order that keeps each unit's items together, so that any first part of it is a random sample."""
    _, numbers = np.unique(units, return_inverse=True)
    return np.argsort(np.random.default_rng(seed).random(len(units))[numbers], kind="stable")
