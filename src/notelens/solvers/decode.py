"""Decoders for one tag a token. They see only scores.

`scores[token, tag]` is what a token adds under a tag, and `openings[tag]` what each segment adds. Tag 0 is O.
Neighbouring segments differ in tag. A feature belongs to its last token, so the semi-Markov search is a
stay-or-switch recursion, linear in the tokens. Ties go to O, and then to staying.

Cherry, Mohammad and de Bruijn, "Binary Classifiers and Latent Sequence Models for Emotion Detection in Suicide
Notes", Biomedical Informatics Insights 5 (Suppl. 1), 2012: equations 2, 4 and 5.
"""

import numpy as np

from notelens.core.compute import kernel

OUTSIDE = 0
# Searching over the subsets of k tags takes 2^k times the time and the memory.
MOST_TRACKED = 8
_BARELY = 1e-9  # the margin of a tag that won on a tie: it was given, so it must be above zero


@kernel
def constrained(scores: np.ndarray, openings: np.ndarray, gold: np.ndarray, tags: np.ndarray) -> float:
    """Write the best sequence that uses all the tags in `gold`, and no other but O, and return its score.

    With more tags than tokens there is none, and the score is minus infinity.
    """
    allowed = np.zeros(len(gold) + 1, np.int64)
    for place in range(len(gold)):
        allowed[place + 1] = gold[place]
    return _best_path(scores, openings, allowed, len(gold), -np.inf, tags)


@kernel
def augmented(
    scores: np.ndarray,
    openings: np.ndarray,
    gold: np.ndarray,
    omission: float,
    commission: float,
    by_set: bool,
    tags: np.ndarray,
) -> float:
    """Write the sequence with the highest score plus cost, and return that sum.

    The published cost refunds `omission` for each segment with a gold tag; `by_set`, only for the first.
    """
    charged, allowed = np.empty(len(openings)), np.zeros(len(openings), np.int64)
    for tag in range(len(openings)):
        charged[tag] = openings[tag] + commission * (tag != OUTSIDE)
    for place in range(len(gold)):
        charged[gold[place]] = openings[gold[place]] - omission * (not by_set)
        allowed[place + 1] = gold[place]
    place = len(gold) + 1
    for tag in range(1, len(openings)):
        is_gold = False
        for each in gold:
            is_gold |= each == tag
        if not is_gold:
            allowed[place] = tag
            place += 1
    best = _best_path(scores, charged, allowed, len(gold) * by_set, omission, tags)
    return best + omission * len(gold) * (not by_set)


@kernel
def _best_path(
    scores: np.ndarray,
    openings: np.ndarray,
    allowed: np.ndarray,
    tracked: int,
    missing: float,
    tags: np.ndarray,
) -> float:
    """The best path over the tags in `allowed`, adding `missing` for each unused one of `allowed[1 : tracked + 1]`.

    A state is a subset of those tags and the current tag. It is reached by staying, or by a switch from the best
    state with another tag, which is one of a subset's best two.
    """
    size, width, subsets = len(scores), len(allowed), 1 << tracked
    came_from = np.empty((size, subsets * width), np.int32)
    best, following = np.empty(subsets * width), np.empty(subsets * width)
    for state in range(subsets * width):
        best[state] = -np.inf
    for token in range(size):
        for state in range(subsets * width):
            following[state], came_from[token, state] = best[state], state
        for subset in range(subsets):
            first = second = subset * width
            top = runner_up = 0.0 if token == 0 and subset == 0 else -np.inf
            for state in range(subset * width, (subset + 1) * width):
                if best[state] > top:
                    first, top, second, runner_up = state, best[state], first, top
                elif best[state] > runner_up:
                    second, runner_up = state, best[state]
            for place in range(width):
                is_top = first == subset * width + place
                source, score = (second, runner_up) if is_top else (first, top)
                score += openings[allowed[place]]
                target = (subset | (1 << (place - 1) if 1 <= place <= tracked else 0)) * width + place
                if score > following[target] or (score == following[target] and source % width == OUTSIDE):
                    following[target], came_from[token, target] = score, source
        for subset in range(subsets):
            for place in range(width):
                state = subset * width + place
                best[state] = following[state] + scores[token, allowed[place]]
    if size == 0:
        best[0] = 0
    last, highest = 0, -np.inf
    for subset in range(subsets):
        charge = 0.0
        for bit in range(tracked):
            charge += 0 if subset >> bit & 1 else missing
        for state in range(subset * width, (subset + 1) * width):
            if best[state] + charge > highest:
                last, highest = state, best[state] + charge
    for token in range(size - 1, -1, -1):
        tags[token], last = allowed[last % width], came_from[token, last]
    return highest


@kernel
def tag_rows(
    scores: np.ndarray, starts: np.ndarray, openings: np.ndarray, tags: np.ndarray, margins: np.ndarray
) -> None:
    """Tag each row freely. A label's margin is the best score with its tag, less the best score without it."""
    width = openings.shape[1]
    everything, fewer = np.arange(width), np.zeros(width - 1, np.int64)
    spare = np.empty(len(tags), np.int64)
    for row in range(len(margins)):
        own, own_tags = scores[starts[row] : starts[row + 1]], tags[starts[row] : starts[row + 1]]
        best = _best_path(own, openings[row], everything, np.int64(0), 0.0, own_tags)
        through = _best_through(own, openings[row])
        for tag in range(1, width):
            margins[row, tag - 1] = min(through[tag] - best, 0.0)
        for tag in own_tags:
            if tag != OUTSIDE and margins[row, tag - 1] <= 0:
                for place in range(width - 1):
                    fewer[place] = place + (place >= tag)
                without = _best_path(own, openings[row], fewer, np.int64(0), 0.0, spare)
                margins[row, tag - 1] = max(best - without, _BARELY)


@kernel
def _best_through(scores: np.ndarray, openings: np.ndarray) -> np.ndarray:
    """For each tag, the best score of a path that uses it: a pass in each direction, joined at every token."""
    size, width = len(scores), len(openings)
    halves, through = np.empty((2, size, width)), np.empty(width)
    for side in range(2):
        top = runner_up = 0.0
        first = -1
        for step in range(size):
            token, previous = (size - 1 - step, size - step) if side else (step, step - 1)
            for tag in range(width):
                switched = (runner_up if tag == first else top) + openings[tag]
                halves[side, token, tag] = scores[token, tag] + (
                    max(halves[side, previous, tag], switched) if step else switched
                )
            top = runner_up = -np.inf
            for tag in range(width):
                if halves[side, token, tag] > top:
                    first, top, runner_up = tag, halves[side, token, tag], top
                else:
                    runner_up = max(runner_up, halves[side, token, tag])
    for tag in range(width):
        through[tag] = -np.inf
        for token in range(size):
            joined = halves[0, token, tag] + halves[1, token, tag] - scores[token, tag] - openings[tag]
            through[tag] = max(through[tag], joined)
    return through
