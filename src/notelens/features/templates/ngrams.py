"""NRC's base template: a bias, and lower-cased unigrams and bigrams."""

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import WHOLE_ROW, Occurrences, Template
from notelens.text.batch import Batch
from notelens.text.tokens import combine


def _bias(batch: Batch) -> Occurrences:
    rows = len(batch)
    tokens = np.full(rows, WHOLE_ROW, np.int32)
    return Occurrences(
        np.arange(rows + 1), np.ones(rows, np.uint64), tokens, lambda which: ["always"] * len(which)
    )


def _unigrams(batch: Batch) -> Occurrences:
    tokens = batch.tokens
    return Occurrences(tokens.starts, tokens.keys, np.arange(len(tokens.keys), dtype=np.int32), batch.words)


def pairs(batch: Batch, keys: np.ndarray, distance: int = 1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(starts, keys, last tokens) of the pairs of tokens `distance` apart, given a key for each token."""
    starts = np.zeros(len(batch) + 1, np.int64)
    paired = np.empty_like(keys)
    last = np.empty(len(keys), np.int32)
    _pair(batch.tokens.starts, keys, distance, starts, paired, last)
    return starts, paired[: starts[-1]], last[: starts[-1]]


def _bigrams(batch: Batch) -> Occurrences:
    starts, keys, last = pairs(batch, batch.tokens.keys)
    words_at = batch.words

    def spell(which: np.ndarray) -> list[str]:
        return list(map("{} {}".format, words_at(last[which] - 1), words_at(last[which])))

    return Occurrences(starts, keys, last, spell)


BIAS = Template("bias", _bias)
UNIGRAMS = Template("unigrams", _unigrams)
BIGRAMS = Template("bigrams", _bigrams, reach=2)


def base_scales(batch: Batch) -> np.ndarray:
    """One over the norm of each row's base vector, before any vocabulary drops features from it."""
    squares = np.ones(len(batch), np.float32)
    for found in (batch.analysis(_unigrams), batch.analysis(_bigrams)):
        size = 4 << int(np.diff(found.starts).max(initial=0)).bit_length()
        _add_squared_counts(
            found.starts, found.keys, np.zeros(size, np.int64), np.zeros(size, np.int32), squares
        )
    return 1 / np.sqrt(squares)


@kernel
def _pair(
    token_starts: np.ndarray,
    keys: np.ndarray,
    distance: int,
    starts: np.ndarray,
    paired: np.ndarray,
    last: np.ndarray,
) -> None:
    size = 0
    for row in range(len(starts) - 1):
        for token in range(token_starts[row] + distance, token_starts[row + 1]):
            paired[size], last[size] = combine(keys[token - distance], keys[token]), token
            size += 1
        starts[row + 1] = size


@kernel
def _add_squared_counts(
    starts: np.ndarray, keys: np.ndarray, seen: np.ndarray, counts: np.ndarray, squares: np.ndarray
) -> None:
    """`seen` is a hash table of occurrence numbers plus one; entries from earlier rows count as empty."""
    mask = np.uint64(len(seen) - 1)
    for row in range(len(squares)):
        for at in range(starts[row], starts[row + 1]):
            slot = keys[at] & mask
            while seen[slot] > starts[row] and keys[seen[slot] - 1] != keys[at]:
                slot = (slot + np.uint64(1)) & mask
            before = counts[slot] if seen[slot] > starts[row] else 0
            seen[slot], counts[slot] = at + 1, before + 1
            squares[row] += 2 * before + 1
