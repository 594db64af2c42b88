"""What kind of character stands at a place, for the rules that find sentence ends."""

from collections.abc import Callable
from typing import Any

import numpy as np

from notelens.core.compute import kernel

# In this order: a scan passes over everything before COLON, and DOT to WIDE_MARK are stops.
OTHER, LOWER, UPPER, DIGIT, SPACE, CLOSER, BULLET, COLON, DOT, MARK, WIDE_MARK, NEWLINE, PARAGRAPH = range(13)
FULL_STOP, COMMA, ROUND_OPENER, ROUND_CLOSER, SQUARE_OPENER, SQUARE_CLOSER, GUILLEMET = map(ord, ".,()[]»")
CASED = 0x2000  # Latin, Greek, Cyrillic and the other alphabets with capitals lie below this
_TABLE_SIZE = 0x10000


def rule(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that makes no array, and so needs no counts of references, which took half of the time."""
    compiled: Any = kernel(function)
    compiled.targetoptions["_nrt"] = False
    return compiled


def _character_kinds() -> np.ndarray:
    kinds = np.zeros(_TABLE_SIZE, np.uint8)
    cased = np.arange(CASED, dtype=np.uint32).view("U1")
    kinds[:CASED] = UPPER * np.strings.isupper(cased) + LOWER * np.strings.islower(cased)
    kinds[0x300:0x370] = LOWER  # an accent that is its own character continues its word
    for kind, members in {
        OTHER: "ªº",
        DIGIT: "0123456789",
        SPACE: " \t\x1c\x1d\x1e\x1f\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B))),
        CLOSER: "\"')]}’”“»«」』）",
        BULLET: "-*•·–—●▪⁃",
        COLON: ":",
        DOT: ".…",
        MARK: "!?؟۔।",
        WIDE_MARK: "。！？",
        NEWLINE: "\n\r\v\x85\u2028",
        PARAGRAPH: "\f\u2029",
    }.items():
        kinds[[ord(member) for member in members]] = kind
    return kinds


_KINDS = _character_kinds()


@rule
def kind(text: np.ndarray, at: int) -> int:
    """Outside the text, PARAGRAPH."""
    place = np.uint64(at)  # one test for both ends, and no counting from the end
    if place >= np.uint64(len(text)):
        return PARAGRAPH
    return np.int64(_KINDS[min(text[place], np.uint32(_TABLE_SIZE - 1))])  # type: ignore[return-value]


@rule
def code(text: np.ndarray, at: int) -> int:
    """Outside the text, 0."""
    return np.int64(text[at]) if 0 <= at < len(text) else 0  # type: ignore[return-value]


@rule
def is_letter(text: np.ndarray, at: int) -> bool:
    return LOWER <= kind(text, at) <= UPPER


@rule
def is_stop(text: np.ndarray, at: int) -> bool:
    return DOT <= kind(text, at) <= WIDE_MARK


@rule
def is_blank(text: np.ndarray, at: int) -> bool:
    """White space of any kind, or outside the text."""
    found = kind(text, at)
    return found == SPACE or found >= NEWLINE


@rule
def after_spaces(text: np.ndarray, at: int) -> int:
    """The first place from `at` that is not a space within a line."""
    while kind(text, at) == SPACE:
        at += 1
    return at
