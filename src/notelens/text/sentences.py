"""Sentence boundaries in unedited writing: wrapped lines, any letter case, lists and missing spaces."""

import numpy as np

from notelens.core.compute import kernel
from notelens.text.codepoints import encode

OTHER, LOWER, UPPER, DIGIT, SPACE, CLOSER, BULLET, DOT, MARK, WIDE_MARK, NEWLINE, PARAGRAPH = range(12)
PLAIN, TITLE, SHORTENED, BEFORE_NUMBER, ENDING, UNFINISHED = range(6)
_WORDS = {
    TITLE: "mr mrs ms mx dr prof rev fr sgt capt lt col mt vs cf viz",
    SHORTENED: "etc jr sr st rd ave blvd apt inc ltd co dept approx al esp appt hr hrs lb lbs oz ft"
    " jan feb apr aug sep sept oct nov dec tues thurs",
    BEFORE_NUMBER: "no nos fig vol p pp tel ext mar jun jul",
    ENDING: "com org net edu gov uk io txt pdf doc docx jpg png html",  # of a web address or a file name
    UNFINISHED: "the a an and or but of to my your our their with for from than because if",
}
NARROWEST_WRAP, WIDEST_WRAP = 28, 132  # the line lengths at which people and programs wrap


def _character_kinds() -> np.ndarray:
    kinds = np.zeros(0x10000, np.uint8)
    for code in range(0x590):  # Latin, Greek, Cyrillic and Armenian
        kinds[code] = UPPER if chr(code).isupper() else LOWER if chr(code).islower() else OTHER
    for kind, members in {
        DIGIT: "0123456789",
        SPACE: " \t\x1c\x1d\x1e\x1f\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
        CLOSER: "\"')]}’”»」』）",
        BULLET: "-*•·–—●▪",
        DOT: ".…",
        MARK: "!?؟۔।",
        WIDE_MARK: "。！？",
        NEWLINE: "\n\r\v\x85\u2028",
        PARAGRAPH: "\f\u2029",
    }.items():
        kinds[[ord(member) for member in members]] = kind
    return kinds


_KINDS = _character_kinds()
# A short word as a number, five bits a letter, with its role in the lowest three bits.
_KEYS = np.array(
    [
        sum((ord(letter) & 31) << 5 * place for place, letter in enumerate(reversed(word))) << 3 | role
        for role, words in _WORDS.items()
        for word in words.split()
    ],
    np.int64,
)


def sentence_bounds(chars: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sentence's (text number, start, end) within its text. Only white space is left out."""
    found = np.empty((3, len(starts) + len(chars) // 24), np.int64)
    while (count := _find(chars, starts, found)) > found.shape[1]:
        found = np.empty((3, count), np.int64)
    return found[0, :count], found[1, :count], found[2, :count]


def split(text: str) -> list[tuple[int, int]]:
    _, starts, ends = sentence_bounds(*encode([text]))
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


@kernel
def _kind(text: np.ndarray, at: int) -> int:
    if at < 0 or at >= len(text):
        return PARAGRAPH
    return np.int64(_KINDS[text[at]]) if text[at] < 0x10000 else OTHER  # type: ignore[return-value]


@kernel
def _word(text: np.ndarray, at: int, step: int) -> tuple[int, int]:
    """The length and role of the run of letters from `at`, going forwards or backwards."""
    length = key = 0
    while length < 9 and LOWER <= _kind(text, at + length * step) <= UPPER:
        code = text[at + length * step]
        letter = code & 31 if code < 128 else 31
        key = key << 5 | letter if step > 0 else key | letter << 5 * length
        length += 1
    if length < 8:
        for known in _KEYS:
            if known >> 3 == key:
                return length, known & 7
    return length, PLAIN


@kernel
def _in_address(text: np.ndarray, at: int) -> bool:
    """Whether `at` lies in a web or e-mail address."""
    for step in (-1, 1):
        place = at
        while abs(place - at) < 80 and _kind(text, place) != SPACE and _kind(text, place) < NEWLINE:
            if text[place] == 64 or text[place] == 47:  # @ or /
                return True
            if place >= 2 and text[place] == text[place - 1] == text[place - 2] == 119:  # www
                return True
            place += step
    return False


@kernel
def _stop_ends(text: np.ndarray, start: int, stop: int, after: int, following: int) -> bool:
    """Whether the punctuation in `stop:after` ends the sentence, given the next visible character."""
    kind, coming, touching = _kind(text, stop), _kind(text, following), following == after
    if kind == WIDE_MARK:
        return True
    if touching and (not LOWER <= coming <= UPPER or _in_address(text, stop)):
        return False
    if _kind(text, after - 1) == CLOSER and coming == LOWER and kind == MARK:  # "Why?" she asked
        return False
    if kind == MARK or _kind(text, stop + 1) == MARK:
        return True
    next_length, next_role = _word(text, following, np.int64(1))
    if text[stop] != 46 or _kind(text, stop + 1) == DOT:  # an ellipsis
        return coming == UPPER
    length, role = _word(text, stop - 1, np.int64(-1))
    before = stop - 1 - length
    if length == 0:  # "1." numbers a list, and ".NET" is a name
        numbers_item = stop - start <= 2 and _kind(text, start) == DIGIT
        return stop > start and not numbers_item and not (touching and _kind(text, before) == SPACE)
    if touching and (next_role == ENDING or (next_length == 1 and _kind(text, following + 1) == DOT)):
        return False
    if _kind(text, before) == DIGIT or (before >= 0 and (text[before] == 39 or text[before] == 0x2019)):
        return True  # 21st, can't
    opens = coming == UPPER and _kind(text, following + 1) != UPPER
    if length == 1 and _kind(text, before) == DOT:  # of dotted letters, only a.m. and p.m. often end one
        return opens and text[stop - 1] | 32 == 109
    if length == 1 and text[stop - 1] | 32 != 105:  # an initial, but for the pronoun
        return not touching and _kind(text, stop - 1) == LOWER and coming != DIGIT and stop - start > 1
    if role == SHORTENED:  # "Elm St. We" ends one; "to St. Ann's" does not
        earlier_length, _ = _word(text, before - 1, np.int64(-1))
        is_saint = length == 2 and text[stop - 2] | 32 == 115 and text[stop - 1] | 32 == 116
        return opens and not (is_saint and _kind(text, before - earlier_length) != UPPER)
    return role != TITLE and not (role == BEFORE_NUMBER and coming == DIGIT)


@kernel
def _line_ends(text: np.ndarray, start: int, line: int, end: int, following: int, width: int) -> bool:
    """Whether the break after the line `line:end` was meant, or only wraps the sentence."""
    coming, marker = _kind(text, following), following
    while marker < following + 2 and _kind(text, marker) == DIGIT:
        marker += 1
    numbered = following < marker < len(text) and (text[marker] == 46 or text[marker] == 41)
    if ((numbered or coming == BULLET) and _kind(text, marker + 1) == SPACE) or text[end - 1] == 58:
        return True  # a list, or the colon before one
    if _word(text, end - 1, np.int64(-1))[1] == UNFINISHED:
        return False
    if text[end - 1] == 44 and start >= line and end - line < NARROWEST_WRAP:
        return True  # Dear Ann,
    if coming == LOWER and (_kind(text, start) == UPPER or text[end - 1] == 44):
        return False
    reach = end - line + 1 + _word(text, following, np.int64(1))[0]
    return not (width <= WIDEST_WRAP and reach > NARROWEST_WRAP and reach > 0.75 * width)


@kernel
def _longest_line(text: np.ndarray) -> int:
    longest = line = 0
    for at in range(len(text) + 1):
        if _kind(text, at) >= NEWLINE:
            longest, line = max(longest, at - line), at + 1
    return longest


@kernel
def _find(chars: np.ndarray, starts: np.ndarray, found: np.ndarray) -> int:
    """Fill `found` as far as it reaches, and return the number of sentences."""
    count = 0
    for number in range(len(starts) - 1):
        text = chars[starts[number] : starts[number + 1]]
        at, width = np.int64(0), np.int64(0)
        while at < len(text) and (_kind(text, at) == SPACE or _kind(text, at) >= NEWLINE):
            at += 1
        start = line = at
        while at < len(text):
            while _kind(text, at) < DOT:
                at += 1
            stop = end = at
            while DOT <= _kind(text, end) <= WIDE_MARK or (end > stop and _kind(text, end) == CLOSER):
                end += 1
            at, breaks = end, 0
            while at < len(text) and (_kind(text, at) == SPACE or _kind(text, at) >= NEWLINE):
                is_crlf = text[at] == 10 and text[at - 1] == 13
                breaks += 0 if is_crlf else max(_kind(text, at) - NEWLINE + 1, 0)
                at += 1
            punctuated = end > stop
            while _kind(text, end - 1) == SPACE:
                end -= 1
            ends = at == len(text) or breaks > 1 or (punctuated and _stop_ends(text, start, stop, end, at))
            if breaks and not ends:
                width = width or _longest_line(text)
                ends = _line_ends(text, start, line, end, at, width)
            if breaks:
                line = at
            if ends:
                if count < found.shape[1]:
                    found[0, count], found[1, count], found[2, count] = number, start, end
                count += 1
                start = at
    return count
