"""Whether punctuation ends a sentence. Each `text` here begins where its sentence does."""

import numpy as np

from notelens.text.sentences import letters, words
from notelens.text.sentences.letters import (
    CLOSER,
    DIGIT,
    DOT,
    LOWER,
    MARK,
    SPACE,
    UPPER,
    code,
    is_blank,
    is_letter,
    is_stop,
    kind,
    rule,
)
from notelens.text.sentences.words import Word, word_before, word_from

_AT, _SLASH, _W = map(ord, "@/w")
_APOSTROPHES, _ORDINAL_SIGNS = tuple(map(ord, "'’")), tuple(map(ord, "°ºª"))
_OPENING = tuple(map(ord, "\"'“‘„«»(¿¡"))
_PRONOUN_I, _MERIDIEM, _PENCE = tuple(map(ord, "iI")), tuple(map(ord, "mM")), ord("d")
_FOR_EXAMPLE, _THAT_IS = ord("g"), ord("e")  # the last letters of e.g. and i.e.
_LONGEST_ADDRESS, _LONGEST_ASIDE = 80, 40  # characters


@rule
def after_stops(text: np.ndarray, at: int) -> int:
    """The end of the run of stops and closing marks at `at`, spaced ones too: ". . ." or French ". »"."""
    while is_stop(text, at):
        while is_stop(text, at) or kind(text, at) == CLOSER:
            at += 1
        if kind(text, at) != SPACE or is_letter(text, at + 2) or kind(text, at + 2) == DIGIT:
            break
        if code(text, at + 1) == letters.GUILLEMET:
            return at + 2
        at += is_stop(text, at + 1) and kind(text, at + 2) != DOT
    return at


@rule
def stop_ends(text: np.ndarray, stop: int, after: int, following: int) -> bool:
    """Whether the punctuation in `stop:after` ends the sentence. `following` is the next visible character."""
    if kind(text, stop) == letters.WIDE_MARK:
        return True
    if stop == 0 or (following == after and not _may_touch(text, stop, following)):
        return False
    if after == stop + 1 and text[stop] == letters.FULL_STOP:
        word = word_before(text, stop)
        if stop - word.start > 1 and not word.roles:  # nearly every stop
            return True
    coming = word_from(text, following + (code(text, following) in _OPENING))
    if kind(text, after - 1) == CLOSER:
        if kind(text, coming.start) == LOWER:  # "Why?" she asked
            return False
        if _is_transcribers_mark(text, stop, after):
            return is_letter(text, stop - 1) and _opens(text, coming) and not _is_i(text, coming)
    dots = 0
    for at in range(stop, after):
        if kind(text, at) == MARK:
            return True
        dots += kind(text, at) == DOT
    if dots > 1 or text[stop] != letters.FULL_STOP:
        is_pause = dots == 3 and kind(text, stop + 1) == SPACE and _is_i(text, coming)  # "is . . . I did"
        return kind(text, coming.start) == UPPER and not is_pause
    return _dot_ends(text, stop, coming, following == after)


@rule
def _may_touch(text: np.ndarray, stop: int, following: int) -> bool:
    """Writers leave out the space after a stop, but so do numbers, addresses, file names and "e.g."."""
    coming = word_from(text, following)
    if coming.end == coming.start or _in_address(text, stop):
        return False
    if following > stop + 1 or text[stop] != letters.FULL_STOP:
        return True
    if not is_letter(text, stop - 1):
        return kind(text, stop - 1) != SPACE  # ".NET"
    return not (coming.roles & words.ENDING or _is_initial(text, coming))


@rule
def _in_address(text: np.ndarray, at: int) -> bool:
    for step in (-1, 1):
        place = at
        while abs(place - at) < _LONGEST_ADDRESS and not is_blank(text, place):
            if (
                text[place] in (_AT, _SLASH)
                or text[place] == code(text, place - 1) == code(text, place - 2) == _W
            ):
                return True
            place += step
    return False


@rule
def _is_transcribers_mark(text: np.ndarray, stop: int, after: int) -> bool:
    """A pause, a gap or a doubt: (.) (?) [...] [Mary?]"""
    if text[stop - 1] in (letters.ROUND_OPENER, letters.SQUARE_OPENER):
        return True
    if text[after - 1] != letters.SQUARE_CLOSER:
        return False
    at = stop
    while at > max(stop - _LONGEST_ASIDE, 0) and text[at] != letters.SQUARE_OPENER:
        at -= 1
    return text[at] == letters.SQUARE_OPENER


@rule
def _dot_ends(text: np.ndarray, stop: int, coming: Word, is_touching: bool) -> bool:
    word = word_before(text, stop)
    before, is_number_next = word.start - 1, kind(text, coming.start) == DIGIT
    if word.start == stop:
        return not (_is_ordinal(text, stop, coming) or (is_number_next and text[before] in _ORDINAL_SIGNS))
    if kind(text, before) == DIGIT:  # "21st." ends one; old money, "3s. 6d. each", does not
        is_pence = text[word.start] == _PENCE and kind(text, coming.start) == LOWER
        return not (stop - word.start == 1 and (is_number_next or is_pence))
    if code(text, before) in _APOSTROPHES and is_letter(text, before - 1):  # can't
        return True
    if word.roles & words.LEADING or (word.roles & words.BEFORE_NUMBER and is_number_next):
        return False
    if stop - word.start == 1:
        return _letter_ends(text, word, coming, is_touching)
    if word.roles & words.STREET:  # "on Elm St. We" ends one; "to St. Ann's" does not
        return _opens(text, coming) or (coming.is_capitalised and _follows_a_name(text, word))
    if word.roles & words.NAME and word.is_capitalised:
        return _opens(text, coming)
    return coming.is_capitalised or not word.roles & words.SHORTENED


@rule
def _letter_ends(text: np.ndarray, word: Word, coming: Word, is_touching: bool) -> bool:
    """After one letter: an initial, the pronoun, a kiss, or the last of several dotted letters."""
    letter, before = text[word.start], word.start - 1
    if kind(text, before) == DOT and is_letter(text, before - 1):
        if is_touching and coming.end == coming.start + 1:  # "U.S.A"
            return False
        if letter in _MERIDIEM:
            return coming.is_capitalised and not coming.roles & words.WEEKDAY
        is_leading = word.start == 2 or letter in (_FOR_EXAMPLE, _THAT_IS)  # "P.S." opens its sentence
        return not is_leading and _opens(text, coming)
    if letter in _PRONOUN_I and word.start:  # unless "Albert I. Jones"
        return _opens(text, coming) or not (coming.is_capitalised and _follows_a_name(text, word))
    if is_touching or word.start == 0 or _is_initial(text, coming) or kind(text, coming.start) == DIGIT:
        return False
    is_second = kind(text, before - 1) == DOT and _is_initial(text, word_before(text, before - 1))  # "d. h."
    if kind(text, word.start) == UPPER or is_second:
        return _opens(text, coming) and not (is_second and word.start <= 3)
    return not (coming.roles & words.LEADING and kind(text, coming.start) == LOWER)  # "p. ej."


@rule
def _is_ordinal(text: np.ndarray, stop: int, coming: Word) -> bool:
    start = stop
    while kind(text, start - 1) == DIGIT:
        start -= 1
    if not 1 <= stop - start <= 2 or not is_blank(text, start - 1):
        return False
    is_announced = word_before(text, start - 1).roles & words.BEFORE_ORDINAL and not _opens(text, coming)
    return start == 0 or bool(is_announced) or bool(coming.roles & words.AFTER_ORDINAL)


@rule
def _is_initial(text: np.ndarray, word: Word) -> bool:
    return word.end - word.start == 1 and kind(text, word.end) == DOT


@rule
def _is_i(text: np.ndarray, word: Word) -> bool:
    return word.end - word.start == 1 and text[word.start] in _PRONOUN_I


@rule
def _opens(text: np.ndarray, word: Word) -> bool:
    return word.is_capitalised and word.roles & words.OPENER != 0 and not _is_initial(text, word)


@rule
def _follows_a_name(text: np.ndarray, word: Word) -> bool:
    earlier = word_before(text, word.start - 1)
    return earlier.is_capitalised and earlier.start > 0
