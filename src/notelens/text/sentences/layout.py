"""Whether a line break or a list's next item ends a sentence. Each `text` begins where its sentence does."""

import numpy as np

from notelens.text.sentences import letters, words
from notelens.text.sentences.letters import (
    BULLET,
    COLON,
    DIGIT,
    LOWER,
    NEWLINE,
    SPACE,
    UPPER,
    after_spaces,
    code,
    is_stop,
    kind,
    rule,
)
from notelens.text.sentences.words import word_before, word_from

NARROWEST_WRAP, WIDEST_WRAP = 28, 132  # the line lengths at which people and programs wrap
FULL_LINE = 0.75  # of the longest line; people who wrap by hand leave a ragged edge
# A line break only wraps the sentence, or the line is too short for that, or the break is plainly meant.
WRAPS, SHORT_LINE, MEANT = range(3)
# An item's mark is its number, or its letter's place in the alphabet plus FIRST_LETTER - 1.
NO_ITEM, FIRST_NUMBER, FIRST_LETTER = -1, 1, 1001
_ZERO, _A, _Z = map(ord, "0az")


@rule
def item_at(text: np.ndarray, start: int) -> tuple[int, int]:
    """Return (mark, its end) for "2. ", "2) ", "2.) ", "b) " or "• 2. " at `start`, else NO_ITEM."""
    first = at = after_spaces(text, start + 1) if kind(text, start) == BULLET else start
    mark = 0
    while at < first + 2 and kind(text, at) == DIGIT:
        mark, at = 10 * mark + code(text, at) - _ZERO, at + 1
    if at == first and _A <= code(text, at) <= _Z:
        mark, at = FIRST_LETTER + code(text, at) - _A, at + 1
    end = at + (code(text, at) == letters.FULL_STOP)
    end += code(text, end) == letters.ROUND_CLOSER
    return (mark, end) if first < at < end and kind(text, end) == SPACE else (NO_ITEM, start)


@rule
def line_break(text: np.ndarray, line: int, end: int, following: int, width: int) -> int:
    """What the break after the line `line:end` does. `line` is below 0 if the sentence began within it."""
    coming, mark = kind(text, following), item_at(text, following)[0]
    is_item = NO_ITEM < mark <= FIRST_LETTER or (coming == BULLET and kind(text, following + 1) == SPACE)
    if is_item or kind(text, end - 1) == COLON:
        return MEANT
    if word_before(text, end).roles & words.UNFINISHED:
        return WRAPS
    has_comma, first_word = text[end - 1] == letters.COMMA, word_from(text, np.int64(0))
    is_short = line == 0 and end < NARROWEST_WRAP
    if is_short and has_comma:  # "Dear Ann," and perhaps "However,"
        is_clause = first_word.roles & words.OPENER or (first_word.is_capitalised and coming == LOWER)
        return SHORT_LINE if is_clause and not _greets(text, end) else MEANT
    if coming == LOWER and (kind(text, np.int64(0)) == UPPER or has_comma):
        return WRAPS
    next_word = word_from(text, following)
    reach = end - line + 1 + next_word.end - following
    if width <= WIDEST_WRAP and reach > max(NARROWEST_WRAP, FULL_LINE * width):
        return WRAPS
    opens = next_word.is_capitalised and next_word.roles & words.OPENER and next_word.end > following + 1
    return MEANT if line > 0 or opens or _greets(text, end) else SHORT_LINE


@rule
def _greets(text: np.ndarray, end: int) -> bool:
    """Whether the line's first or second word is one such as "dear"."""
    first = word_from(text, np.int64(0))
    return (first.roles | word_from(text[:end], first.end + 1).roles) & words.GREETING != 0


@rule
def only_stops_on_line(text: np.ndarray, at: int) -> bool:
    """Whether the rest of the line is dots or the like, which are no sentence."""
    if not is_stop(text, at):
        return False
    while is_stop(text, at) or kind(text, at) == SPACE:
        at += 1
    return kind(text, at) >= NEWLINE


@rule
def longest_line(text: np.ndarray) -> int:
    """Not counting the spaces around it."""
    longest, first = 0, -1
    for at in range(len(text)):
        if kind(text, at) >= NEWLINE:
            first = -1
        elif kind(text, at) != SPACE:
            first = at if first < 0 else first
            longest = max(longest, at + 1 - first)
    return longest
