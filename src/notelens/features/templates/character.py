"""Character 4-grams, of the text as it is or with its spacing evened out."""

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template
from notelens.text.batch import Batch
from notelens.text.tokens import combine

_SIZE = 4
_SPACE = ord(" ")


def _as_written(batch: Batch) -> Occurrences:
    batch = batch.composed
    return _four_grams(*batch.encoded, batch.tokens.starts, batch.tokens.end)


def _evenly_spaced(batch: Batch) -> Occurrences:
    batch = batch.composed
    chars, starts, ends = (np.empty_like(each) for each in (*batch.encoded, batch.tokens.end))
    _respace(*batch.encoded, *batch.tokens[:3], chars, starts, ends)
    chars.flags.writeable = False  # as `encode` gives them, so that one compiled kernel serves both
    return _four_grams(chars, starts, batch.tokens.starts, ends)


def _four_grams(
    chars: np.ndarray, text_starts: np.ndarray, token_starts: np.ndarray, token_ends: np.ndarray
) -> Occurrences:
    starts = np.zeros_like(text_starts)
    keys = np.empty(len(chars), np.uint64)
    tokens = np.empty(len(chars), np.int32)
    _hash_four_grams(chars, text_starts, token_starts, token_ends, starts, keys, tokens)

    def spell(which: np.ndarray) -> list[str]:
        rows = np.searchsorted(starts, which, "right") - 1
        places = (text_starts[rows] + which - starts[rows])[:, None] + np.arange(_SIZE)
        joined = chars[places].tobytes().decode("utf-32-le", "surrogatepass")
        return [joined[at : at + _SIZE] for at in range(0, len(joined), _SIZE)]

    return Occurrences(starts, keys[: starts[-1]], tokens[: starts[-1]], spell)


CHARACTER = Template("character", _as_written, is_set=True)
FOUR_GRAMS = Template("four-grams", _evenly_spaced, is_set=True)


@kernel
def _respace(
    chars: np.ndarray,
    text_starts: np.ndarray,
    token_starts: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    out_chars: np.ndarray,
    out_starts: np.ndarray,
    out_ends: np.ndarray,
) -> None:
    """Copy each row's tokens, with one space wherever anything stood between two."""
    size = out_starts[0] = 0
    for row in range(len(text_starts) - 1):
        first, last, source = token_starts[row], token_starts[row + 1] - 1, text_starts[row]
        is_even = last >= first and begin[first] == 0
        for token in range(first, last):
            gap = begin[token + 1] - end[token]
            is_even &= (gap == 0) | ((gap == 1) & (chars[np.uint64(source + end[token])] == _SPACE))
        if is_even:  # most rows are, and one long copy is far quicker than many short ones
            text, copy = chars[source:], out_chars[size:]
            for at in range(end[last]):
                copy[at] = text[at]
            for token in range(first, last + 1):
                out_ends[token] = end[token]
            size += end[last]
        else:
            for token in range(first, last + 1):
                if token > first and begin[token] > end[token - 1]:
                    out_chars[size] = _SPACE
                    size += 1
                for at in range(source + begin[token], source + end[token]):
                    out_chars[size] = chars[at]
                    size += 1
                out_ends[token] = size - out_starts[row]
        out_starts[row + 1] = size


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
