"""A sentence's shape: length, capitals, numbers and the future tense. NRC's adds i2b2's anonymised names."""

from functools import cache, partial

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template, bucket_names, buckets, flagged
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, find, keys_of
from notelens.text.tokens import CAPITALISED, NUMBER, UPPER_CASE, WORD

_LENGTHS = (2, 4, 7, 11, 16, 24, 40)  # in tokens, each about one and a half times the last
_FLAGS = (
    "a capitalised word",
    "only capitalised words",
    "a word in capitals",
    "a number",
    "an anonymised name",
    "future tense",
)
_CAPITALISED, _ONLY_CAPITALISED, _IN_CAPITALS, _NUMBER, _NAME, _FUTURE_TENSE = range(len(_FLAGS))
_NAMES = (*bucket_names("tokens", _LENGTHS), *_FLAGS)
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
_GOING, _TO, _FIRST_NAME = range(3)
_FIRST_FUTURE = _FIRST_NAME + len(_ANONYMISED)


@cache
def _cue_table() -> KeyTable:
    return KeyTable(keys_of(_CUES))


def _summary(batch: Batch, with_names: bool) -> Occurrences:
    tokens = batch.tokens
    flags = np.zeros((len(batch), len(_FLAGS)), bool)
    _flag(tokens.starts, tokens.keys, tokens.shape, _cue_table().slots, flags)
    flags[:, _NAME] &= with_names
    return flagged(_NAMES, np.hstack([buckets(np.diff(tokens.starts), _LENGTHS), flags]))


SENTENCE = Template("sentence", partial(_summary, with_names=True))
SHAPE = Template("shape", partial(_summary, with_names=False))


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
            has_future |= (cue >= _FIRST_FUTURE) | ((previous == _GOING) & (cue == _TO))
            previous = cue
        flags[row, _CAPITALISED] = seen & CAPITALISED
        flags[row, _ONLY_CAPITALISED] = seen & CAPITALISED and not has_lower
        flags[row, _IN_CAPITALS], flags[row, _NUMBER] = seen & UPPER_CASE, seen & NUMBER
        flags[row, _NAME], flags[row, _FUTURE_TENSE] = has_name, has_future
