"""The beginnings of words, a stand-in for stems that needs no knowledge of the language."""

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template
from notelens.text.batch import Batch
from notelens.text.characters import TABLE_SIZE, tables
from notelens.text.tokens import combine, extend

_SIZES = (3, 4, 5, 7)  # in letters; saved models rely on them
_LONGEST = max(_SIZES)
_SIZE_BITS = sum(1 << size for size in _SIZES)


def _prefixes(batch: Batch) -> Occurrences:
    batch = batch.composed
    most = len(batch.encoded[0]) + 1
    starts = np.zeros(len(batch) + 1, np.int64)
    keys = np.empty(most, np.uint64)
    tokens = np.empty(most, np.int32)
    _hash_prefixes(*batch.encoded, *batch.tokens[:3], tables()[1], starts, keys, tokens)
    tokens = tokens[: starts[-1]]
    words_at = batch.words

    def spell(which: np.ndarray) -> list[str]:
        ranks = which - np.searchsorted(tokens, tokens[which])
        return [
            word[: _SIZES[rank]] + "-"
            for word, rank in zip(words_at(tokens[which]), ranks.tolist(), strict=True)
        ]

    return Occurrences(starts, keys[: starts[-1]], tokens, spell)


PREFIXES = Template("prefixes", _prefixes)


@kernel
def _hash_prefixes(
    chars: np.ndarray,
    text_starts: np.ndarray,
    token_starts: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    lower: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    tokens: np.ndarray,
) -> None:
    size = np.uint64(0)
    for row in range(len(starts) - 1):
        for token in range(np.uint64(token_starts[row]), np.uint64(token_starts[row + 1])):
            key, first = np.uint64(0), text_starts[row] + begin[token]
            for step in range(min(end[token] - begin[token], _LONGEST)):
                code = chars[np.uint64(first + step)]
                key = extend(key, lower[code] if code < TABLE_SIZE else code)
                keys[size], tokens[size] = combine(key, np.uint64(0)), token
                size += np.uint64(_SIZE_BITS >> (step + 1) & 1)
        starts[row + 1] = size
