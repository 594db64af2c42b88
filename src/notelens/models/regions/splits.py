"""Split points: how natural a place each gap between tokens is for a region to start or end.

The kinds are a fixed list, so a model that weighs them holds no word of its training text.
"""

from functools import cache

import numpy as np

from notelens.core.compute import kernel
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, find, keys_of
from notelens.text.sentences import sentence_bounds

# From the weakest to the strongest. An edge is the start or the end of a row.
WITHIN, CONJUNCTION, LINE, PUNCTUATION, SENTENCE, EDGE = range(6)
NAMES = (
    "within a clause",
    "at a conjunction",
    "at a line break",
    "at punctuation",
    "at a sentence",
    "at an edge",
)
_MARKS = (",", ";", ":", ".", "!", "?", "…", "—", "–", "-", ")", "，", "；", "、", "،")
_CONJUNCTIONS = ("but", "and", "because", "so", "though", "although", "however", "whereas", "while", "yet")


@cache
def _cues() -> KeyTable:
    return KeyTable(keys_of(_MARKS + _CONJUNCTIONS))


def split_kinds(batch: Batch) -> np.ndarray:
    """The kind of the gap before each token, and last an edge. So `kinds[t + 1]` is the gap after token t."""
    tokens = batch.tokens
    kinds = np.empty(len(tokens.keys) + 1, np.uint8)
    rows, openings, _ = sentence_bounds(*batch.encoded)
    _classify(*batch.encoded, *tokens[:4], _cues().slots, len(_MARKS), rows.copy(), openings.copy(), kinds)
    kinds[tokens.starts] = EDGE
    return kinds


@kernel
def _classify(
    chars: np.ndarray,
    text_starts: np.ndarray,
    starts: np.ndarray,
    begin: np.ndarray,
    end: np.ndarray,
    keys: np.ndarray,
    cues: np.ndarray,
    marks: int,
    sentence_rows: np.ndarray,
    openings: np.ndarray,
    kinds: np.ndarray,
) -> None:
    for row in range(len(starts) - 1):
        previous, reached = -1, 0
        for token in range(starts[row], starts[row + 1]):
            cue = find(cues, keys[token])
            kind = CONJUNCTION if cue >= marks else WITHIN
            for at in range(text_starts[row] + reached, text_starts[row] + begin[token]):
                if 10 <= chars[at] <= 13:
                    kind = LINE
            # The marks of "well-known" and "3.5" touch what follows; wide marks always do.
            if 0 <= previous < marks and not 0 <= cue < marks:
                touches = begin[token] == reached and chars[text_starts[row] + reached - 1] < 128
                kind = kind if touches else PUNCTUATION
            kinds[token], previous, reached = kind, cue, end[token]
    token = 0
    for sentence, row in enumerate(sentence_rows):
        token = max(token, starts[row])
        while token < starts[row + 1] and begin[token] < openings[sentence]:
            token += 1
        kinds[token] = SENTENCE
