"""What a label's score looks like around each token: on the word, its clause, its sentence and their neighbours."""

from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.features.space import NORM_POWER
from notelens.models.regions.splits import CONJUNCTION, SENTENCE

CUES = (
    "always",
    "word",
    "word against the strongest",
    "clause",
    "sentence",
    "sentence before",
    "sentence after",
    "row",
    "row's length",
    "sentence's length",
    "place in the row",
)
ALWAYS, WORD, RELATIVE, CLAUSE, OWN, BEFORE, AFTER, ROW, ROW_LENGTH, OWN_LENGTH, PLACE = range(len(CUES))
_USUAL_LENGTH = 30
# A sentence that plainly has a label says no more about its neighbours than one that just has it.
_MOST_FROM_CONTEXT = 0.5


class Pairs(NamedTuple):
    """Pairs of a row and a label. Pair i's tokens have `scores[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    scores: np.ndarray
    firsts: np.ndarray  # the batch's number for each pair's first token
    labels: np.ndarray
    kinds: np.ndarray  # the batch's split points


def cue_weights(weights: dict[int, float]) -> np.ndarray:
    return np.array([weights.get(cue, 0) for cue in range(len(CUES))], np.float32)


def cues_of(pairs: Pairs, offsets: np.ndarray) -> np.ndarray:
    """Float32 [tokens of all pairs, cues]. `offsets` is each label's score for a text with no words.

    A stretch of a row is scored as if it stood alone: rows are normalised, so the sum of its tokens' scores
    grows with how many times shorter it is.
    """
    cues = np.empty((len(pairs.scores), len(CUES)), np.float32)
    _describe(*pairs, offsets, NORM_POWER / 2, cues)
    return cues


@kernel
def _describe(
    starts: np.ndarray,
    scores: np.ndarray,
    firsts: np.ndarray,
    labels: np.ndarray,
    kinds: np.ndarray,
    offsets: np.ndarray,
    power: float,
    cues: np.ndarray,
) -> None:
    for pair in range(len(labels)):
        start, end = starts[pair], starts[pair + 1]
        size, shift, offset = end - start, firsts[pair] - start, offsets[labels[pair]]
        strongest, whole = -np.inf, offset
        for token in range(start, end):
            strongest, whole = max(strongest, scores[token]), whole + scores[token]
        growth, length, unit = size**power, np.log(size / _USUAL_LENGTH), 1 / (abs(strongest) + 1e-9)
        clause = sentence = earlier = start
        in_clause = in_sentence = 0.0
        for token in range(start, end):
            score = scores[token]
            in_clause, in_sentence = in_clause + score, in_sentence + score
            cues[token, ALWAYS], cues[token, WORD] = 1, score * growth
            cues[token, RELATIVE] = max(1 + (score - strongest) * unit, -1)
            cues[token, ROW], cues[token, ROW_LENGTH] = min(whole, _MOST_FROM_CONTEXT), length
            cues[token, PLACE] = (token - start + 0.5) / size - 0.5
            gap = kinds[token + shift + 1]
            if gap >= CONJUNCTION:
                alone = offset + in_clause * (size / (token + 1 - clause)) ** power
                for each in range(clause, token + 1):
                    cues[each, CLAUSE] = alone
                clause, in_clause = token + 1, 0.0
            if gap >= SENTENCE:
                alone = offset + in_sentence * (size / (token + 1 - sentence)) ** power
                own_length, shared = np.log((token + 1 - sentence) / size), min(alone, _MOST_FROM_CONTEXT)
                before = cues[sentence - 1, AFTER] if sentence > start else shared
                for each in range(earlier, token + 1):
                    cues[each, AFTER] = shared
                for each in range(sentence, token + 1):
                    cues[each, OWN], cues[each, BEFORE], cues[each, OWN_LENGTH] = alone, before, own_length
                earlier, sentence, in_sentence = sentence, token + 1, 0.0
