"""What kind each code point is, and its lower case, as tables for kernels."""

import re
import unicodedata
from functools import cache

import numpy as np

SPACE, LETTER, MARK, SYMBOL, IDEOGRAPH = range(5)
# Code points past the table are rare ideographs, and share its last entry's kind.
TABLE_SIZE = 0x20001
_UNSPACED_SCRIPTS = (
    (0x3041, 0x3096),
    (0x30A1, 0x30FA),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x20000),
)
_JOINER, _SKIN_TONES = 0x200D, slice(0x1F3FB, 0x1F400)
# Normalising takes time as the square of a run of accents, so a long text goes a stretch at a time.
_LONGEST_STRETCH = 2000
_STRETCH = re.compile(rf".{{1,{_LONGEST_STRETCH}}}(?:\s|\Z)|.{{{_LONGEST_STRETCH}}}", re.DOTALL)


@cache
def tables() -> tuple[np.ndarray, np.ndarray]:
    """Return (kind, lower case) by code point. Lower case is one for one, so offsets never shift."""
    lower = np.arange(TABLE_SIZE, dtype=np.uint32)
    characters = lower.view("U1")
    kinds = np.full(TABLE_SIZE, SYMBOL, np.uint8)
    kinds[np.strings.isalnum(characters)] = LETTER
    others = np.flatnonzero(kinds == SYMBOL)
    categories = np.array(list(map(unicodedata.category, map(chr, others.tolist()))))
    kinds[others[np.strings.startswith(categories, "M")]] = MARK
    kinds[others[np.strings.startswith(categories, "Z") | (categories == "Cc") | (categories == "Cf")]] = (
        SPACE
    )
    kinds[_JOINER] = kinds[_SKIN_TONES] = MARK
    for first, last in _UNSPACED_SCRIPTS:
        kinds[first : last + 1] = IDEOGRAPH
    capitals = np.flatnonzero(np.strings.isupper(characters))
    lower[capitals] = [ord(chr(code).lower()[0]) for code in capitals.tolist()]
    for variant, plain in ("’'", "‘'", '“"', '”"', "ςσ"):
        lower[ord(variant)] = ord(plain)
    return kinds, lower


def compose(text: str) -> str:
    """The text with each accent joined to its letter (Unicode's NFC). Its tokens are as many as before."""
    if len(text) <= _LONGEST_STRETCH:
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", stretch) for stretch in _STRETCH.findall(text))


def fold(text: str) -> str:
    """The spelling under which a word is looked up."""
    if text.isascii():
        return text.lower()
    lower = tables()[1]
    return "".join(chr(lower[code]) if code < TABLE_SIZE else chr(code) for code in map(ord, compose(text)))
