"""Words and punctuation, with offsets."""

from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.text.characters import LETTER, MARK, SPACE, SYMBOL, TABLE_SIZE, tables

WORD, CAPITALISED, UPPER_CASE, NUMBER = 1, 2, 4, 8
_APOSTROPHE, _ZERO, _NINE = map(ord, "'09")


class Tokens(NamedTuple):
    """The tokens of many texts. Those of text i are numbered from `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    begin: np.ndarray  # offsets within the token's own text, end exclusive
    end: np.ndarray
    keys: np.ndarray  # hash of the lower-cased token
    shape: np.ndarray  # bits: WORD, CAPITALISED (first letter), UPPER_CASE (two or more, all), NUMBER


def tokenise(chars: np.ndarray, starts: np.ndarray) -> Tokens:
    """A token is a run of letters and digits with any inner apostrophe, or one other visible character."""
    most = len(chars)
    first, begin, end = np.zeros(len(starts), np.int64), np.empty(most, np.int32), np.empty(most, np.int32)
    keys, shape = np.empty(most, np.uint64), np.empty(most, np.uint8)
    _scan(chars, starts, *tables(), first, begin, end, keys, shape)
    return Tokens(first, *(column[: first[-1]] for column in (begin, end, keys, shape)))


@kernel
def combine(left: np.uint64, right: np.uint64) -> np.uint64:
    """Hash two values, in order. Saved models hold these hashes, so the formula must never change."""
    mixed = (left * np.uint64(0x9E3779B97F4A7C15) + right) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def extend(key: np.uint64, code: np.uint32) -> np.uint64:
    """Add a character to a running hash, which `combine` must finish."""
    return (key + np.uint64(code) + np.uint64(1)) * np.uint64(0xD6E8FEB86659FD93)


@kernel
def _scan(
    chars: np.ndarray,
    starts: np.ndarray,
    kinds: np.ndarray,
    lower: np.ndarray,
    first: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    keys: np.ndarray,
    shape: np.ndarray,
) -> None:
    last = np.uint32(TABLE_SIZE - 1)
    one = np.uint64(1)
    count = np.uint64(0)
    for text in range(len(starts) - 1):
        at, stop = np.uint64(starts[text]), np.uint64(starts[text + 1])
        while at < stop:
            code = chars[at]
            kind = kinds[min(code, last)]
            if kind == SPACE:
                at += one
                continue
            opening = at
            folded = lower[code] if code < last else code
            capitalised = all_capitals = kind == LETTER and folded != code
            is_number = _ZERO <= code <= _NINE
            key = extend(np.uint64(0), folded)
            at += one
            while at < stop:
                code = chars[at]
                following = kinds[min(code, last)]
                folded = lower[code] if code < last else code
                if following == LETTER and kind == LETTER:
                    all_capitals &= folded != code
                elif following != MARK and not (
                    folded == _APOSTROPHE
                    and kind == LETTER
                    and at + one < stop
                    and kinds[min(chars[at + one], last)] == LETTER
                ):
                    break
                key = extend(key, folded)
                at += one
            begin[count], end[count] = np.int64(opening) - starts[text], np.int64(at) - starts[text]
            keys[count] = combine(key, np.uint64(0))
            shape[count] = (
                WORD * (kind != SYMBOL and kind != MARK)
                + CAPITALISED * capitalised
                + UPPER_CASE * (all_capitals and at - opening > one)
                + NUMBER * is_number
            )
            count += one
        first[text + 1] = count
