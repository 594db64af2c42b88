"""Sentence boundaries in unedited writing: wrapped lines, any letter case, lists and missing spaces.

Splitting is idempotent: a sentence, given alone, comes back whole. So a text is cut alike whether it is read
from a file, from a table's cell, or from the rows of an earlier output.
"""

import numpy as np

from notelens.text.codepoints import encode
from notelens.text.sentences import layout
from notelens.text.sentences.layout import FIRST_LETTER, FIRST_NUMBER, NO_ITEM, item_at
from notelens.text.sentences.letters import CLOSER, COLON, NEWLINE, SPACE, is_blank, is_stop, kind, rule
from notelens.text.sentences.stops import after_stops, stop_ends

_TEXT, _START, _END, _IS_WRAPPED = range(4)  # the rows of the kernel's table of sentences
_SHORT_SENTENCE = 24  # characters; the table is made again if the average is shorter
_CR, _LF = map(ord, "\r\n")


def sentence_bounds(chars: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sentence's (text number, start, end) within its text. Only white space is left out.

    `chars` and `starts` hold the texts as `codepoints.encode` gives them.
    """
    found = _sentences(chars, starts[:-1], starts[1:])
    # Line lengths look different without the text around them, so split wrapped sentences again, alone.
    while len(wrapped := np.flatnonzero(found[_IS_WRAPPED])):
        parts = _sentences(chars, found[_START, wrapped], found[_END, wrapped])
        if parts.shape[1] == len(wrapped):
            break
        counts = np.bincount(parts[_TEXT])
        parts[_IS_WRAPPED] &= np.repeat(counts > 1, counts)
        parts[_TEXT] = found[_TEXT, wrapped[parts[_TEXT]]]
        found = np.hstack([np.delete(found, wrapped, axis=1), parts])
        found = found[:, np.argsort(found[_START], kind="stable")]
    offsets = starts[found[_TEXT]]
    return np.ascontiguousarray(found[_TEXT]), found[_START] - offsets, found[_END] - offsets


def split(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence, in code points: `split("Hi. Bye.")` is `[(0, 3), (4, 8)]`."""
    _, starts, ends = sentence_bounds(*encode([text]))
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _sentences(chars: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    found = np.empty((4, len(starts) + int((ends - starts).sum()) // _SHORT_SENTENCE), np.int64)
    while (count := _find(chars, starts, ends, found)) > found.shape[1]:
        found = np.empty((4, count), np.int64)
    return found[:, :count]


@rule
def _after_blanks(text: np.ndarray, at: int) -> tuple[int, int]:
    """Return (the next visible character's place, the line breaks passed). A paragraph mark counts as two."""
    breaks = 0
    while at < len(text) and is_blank(text, at):
        is_crlf = text[at] == _LF and at > 0 and text[at - 1] == _CR
        breaks += 0 if is_crlf else max(kind(text, at) - NEWLINE + 1, 0)
        at += 1
    return at, breaks


@rule
def _next_pause(text: np.ndarray, at: int, item: int) -> int:
    """The next stop, colon or line break, or the space before the list's next `item`."""
    if item == NO_ITEM:
        while kind(text, at) < COLON:
            at += 1
    else:
        while kind(text, at) < COLON and not (kind(text, at) == SPACE and item_at(text, at + 1)[0] == item):
            at += 1
    return at


@rule
def _find(chars: np.ndarray, starts: np.ndarray, ends: np.ndarray, found: np.ndarray) -> int:
    """Fill `found` as far as it reaches, with places in `chars`, and return the number of sentences."""
    count = 0
    for number in range(len(starts)):
        whole = chars[starts[number] : ends[number]]
        while len(whole) and is_blank(whole, len(whole) - 1):
            whole = whole[:-1]
        start, _ = _after_blanks(whole, np.int64(0))
        line, width, item = start, np.int64(0), np.int64(NO_ITEM)
        first, opens_with_short_line = count, False
        while start < len(whole):
            text, line = whole[start:], line - start
            mark, at = item_at(text, np.int64(0))
            item = item if mark == NO_ITEM else mark + 1
            is_wrapped = is_cut = False
            end = breaks = 0
            while not is_cut:
                stop = _next_pause(text, at, item)
                end = stop + 1 if kind(text, stop) == COLON else after_stops(text, stop)
                at, breaks = _after_blanks(text, end)
                while is_blank(text, end - 1):
                    end -= 1
                mark = item_at(text, at)[0] if at > end else NO_ITEM
                if layout.only_stops_on_line(text, at):
                    is_wrapped, line = is_wrapped or breaks > 0, at if breaks else line
                    continue
                if at == len(text) or breaks > 1 or mark == item != NO_ITEM:
                    is_cut = True
                elif kind(text, stop) == COLON:
                    is_cut = mark in (FIRST_NUMBER, FIRST_LETTER)
                elif is_stop(text, stop):
                    is_cut = stop_ends(text, stop, end, at)
                if breaks and not is_cut:
                    width = width or layout.longest_line(whole)
                    verdict = layout.line_break(text, line, end, at, width)
                    is_cut = verdict != layout.WRAPS
                    opens_with_short_line |= count == first and verdict == layout.SHORT_LINE
                is_wrapped |= breaks > 0 and not is_cut
                line = at if breaks else line
            if count < found.shape[1]:
                place = starts[number] + start
                found[_TEXT, count], found[_IS_WRAPPED, count] = number, is_wrapped
                found[_START, count], found[_END, count] = place, place + end
            count += 1
            item = np.int64(NO_ITEM) if breaks > 1 else item
            start, line = start + at, start + line
        if opens_with_short_line and count == first + 2 and count <= found.shape[1]:
            # Alone, a wrapped sentence that began in mid-line looks like a short line and one more sentence.
            last = found[_END, count - 1] - 1
            if is_stop(chars, last) or kind(chars, last) == CLOSER:
                found[_END, first], count = last + 1, count - 1
    return count
