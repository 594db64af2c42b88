"""Character n-grams."""

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template
from notelens.text.batch import Batch
from notelens.text.tokens import combine

_SIZE = 4


def _four_grams(batch: Batch) -> Occurrences:
    batch = batch.composed
    chars, text_starts = batch.encoded
    starts, keys, tokens = (
        np.zeros(len(batch) + 1, np.int64),
        np.empty(len(chars), np.uint64),
        np.empty(len(chars), np.int32),
    )
    _hash_four_grams(chars, text_starts, batch.tokens.starts, batch.tokens.end, starts, keys, tokens)

    def spell(which: np.ndarray) -> list[str]:
        rows = np.searchsorted(starts, which, "right") - 1
        places = zip(rows.tolist(), (which - starts[rows]).tolist(), strict=True)
        return [batch.texts[row][at : at + _SIZE] for row, at in places]

    return Occurrences(starts, keys[: starts[-1]], tokens[: starts[-1]], spell)


CHARACTER = Template("character", _four_grams, is_set=True)


@kernel
def _hash_four_grams(
    chars: np.ndarray,
    text_starts: np.ndarray,
    token_starts: np.ndarray,
    token_ends: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    tokens: np.ndarray,
) -> None:
    """A 4-gram belongs to the token of its third character, or to the next if that is a space."""
    half = np.uint64(32)
    for row in range(len(starts) - 1):
        last = token_starts[row + 1] - 1
        size = (
            max(text_starts[row + 1] - text_starts[row] - (_SIZE - 1), 0) if token_starts[row] <= last else 0
        )
        starts[row + 1] = starts[row] + size
        text, row_keys, row_tokens = chars[text_starts[row] :], keys[starts[row] :], tokens[starts[row] :]
        for at in range(size):
            left = np.uint64(text[at]) | np.uint64(text[at + 1]) << half
            row_keys[at] = combine(left, np.uint64(text[at + 2]) | np.uint64(text[at + 3]) << half)
        # Mark where each token's 4-grams end, then sum: no branch depends on a word's length.
        for at in range(size):
            row_tokens[at] = 0
        for token in range(token_starts[row], last):
            if token_ends[token] - 2 < size and size:
                row_tokens[max(token_ends[token] - 2, 0)] += 1
        owner = token_starts[row]
        for at in range(size):
            owner += row_tokens[at]
            row_tokens[at] = owner
