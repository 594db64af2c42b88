"""NRC's sentence template: length, capitals, anonymised names and the future tense."""

from functools import cache

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template, bucket_names, buckets, flagged
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, find, keys_of
from notelens.text.tokens import CAPITALISED, NUMBER, UPPER_CASE, WORD

_LENGTHS = (2, 4, 7, 11, 16, 24, 40)
_NAMES = (
    *bucket_names("tokens", _LENGTHS),
    "a capitalised word",
    "only capitalised words",
    "a word in capitals",
    "a number",
    "an anonymised name",
    "future tense",
)
# The i2b2 corpus replaced every name with one of a few; other corpora use a placeholder.
_ANONYMISED = ("jane", "john", "mary", "bill", "johnson", "name")
_FUTURE = (
    "will",
    "shall",
    "won't",
    "shan't",
    "gonna",
    "i'll",
    "you'll",
    "he'll",
    "she'll",
    "it'll",
    "we'll",
    "they'll",
    "ll",
)
_CUES = ("going", "to", *_ANONYMISED, *_FUTURE)
_FIRST_NAME, _FIRST_FUTURE = 2, 2 + len(_ANONYMISED)


@cache
def _cue_table() -> KeyTable:
    return KeyTable(keys_of(_CUES))


def _summary(batch: Batch) -> Occurrences:
    tokens = batch.tokens
    flags = np.zeros((len(batch), 6), bool)
    _flag(tokens.starts, tokens.keys, tokens.shape, _cue_table().slots, flags)
    return flagged(_NAMES, np.hstack([buckets(np.diff(tokens.starts), _LENGTHS), flags]))


SENTENCE = Template("sentence", _summary)


@kernel
def _flag(
    starts: np.ndarray, keys: np.ndarray, shapes: np.ndarray, cues: np.ndarray, flags: np.ndarray
) -> None:
    for row in range(len(flags)):
        seen, previous = 0, -1
        has_lower = has_name = has_future = False
        for token in range(starts[row], starts[row + 1]):
            shape, cue = shapes[token], find(cues, keys[token])
            seen |= shape
            has_lower |= shape == WORD
            has_name |= (cue >= _FIRST_NAME) & (cue < _FIRST_FUTURE) & (shape & CAPITALISED > 0)
            has_future |= (cue >= _FIRST_FUTURE) | ((previous == 0) & (cue == 1))
            previous = cue
        flags[row, 0] = seen & CAPITALISED
        flags[row, 1] = seen & CAPITALISED and not has_lower
        flags[row, 2], flags[row, 3] = seen & UPPER_CASE, seen & NUMBER
        flags[row, 4], flags[row, 5] = has_name, has_future
