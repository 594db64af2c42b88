"""The ways in which programs count characters, and finding the one that fits a project."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from notelens.core.errors import unknown
from notelens.formats.input import Input
from notelens.text.codepoints import encode

CONVENTIONS = {
    f"{unit}{line_end}{mark}": f"{unit_words}, {line_words}{mark_words}"
    for mark, mark_words in (("", ""), ("-bom", ", with the byte-order mark"))
    for line_end, line_words in (("", "CRLF as two"), ("-lf", "CRLF as one"))
    for unit, unit_words in (("codepoints", "code points"), ("utf16", "UTF-16 units"))
}
# What each program is known to count, which settles ties only.
_BY_ORIGIN = {"nvivo": "utf16$", "atlas": ".*-lf$", "doccano": "utf16$", "python": "codepoints$"}
_COUNTED_DIFFERENTLY = re.compile("\r\n|[\U00010000-\U0010ffff]")
_UNCUT = 4  # outweighs the three lesser signs of a fit together
_WORD = re.compile(r"\w\w")


@dataclass
class Selected:
    """A text, and ranges in it as some program counted them. A range's name is often its first words."""

    text: str
    has_mark: bool
    ranges: list[tuple[int, int]]
    names: list[str]


def to_code_points(selected: Selected, convention: str) -> list[tuple[int, int] | None]:
    """None for a range that falls outside the text or inside a character."""
    if _counts_alike(selected):
        return [
            (start, end) if 0 <= start <= end <= len(selected.text) else None
            for start, end in selected.ranges
        ]
    chars, _ = encode([selected.text])
    widths = 1 + (chars > 0xFFFF) * convention.startswith("utf16")
    if "-lf" in convention:
        widths[:-1][(chars[:-1] == 13) & (chars[1:] == 10)] = 0
    counted = np.concatenate([[0], np.cumsum(widths)])
    given = np.array(selected.ranges, np.int64).reshape(-1, 2)
    if selected.has_mark and convention.endswith("-bom"):
        given = given - (given > 0)
    found = np.minimum(np.searchsorted(counted, given), len(chars))
    fits = (counted[found] == given).all(1) & (given[:, 0] <= given[:, 1])
    return [(start, end) if fit else None for (start, end), fit in zip(found.tolist(), fits, strict=True)]


def _counts_alike(selected: Selected) -> bool:
    return not selected.has_mark and not _COUNTED_DIFFERENTLY.search(selected.text)


def choose(texts: Sequence[Selected], origin: str, infile: Input) -> str:
    """The convention under which the most ranges begin and end at the edges of words.

    `origin` names the program that counted, which settles a tie.
    """
    if asked := infile.options.offsets:
        if asked not in CONVENTIONS:
            raise unknown("--offsets convention", asked, CONVENTIONS)
        return asked
    if origin == "notelens":
        return "codepoints"
    texts = [each for each in texts if each.ranges]
    readings = {name: [to_code_points(each, name) for each in texts] for name in CONVENTIONS}
    fits = {
        name: [
            _fit(each.text, bounds, words)
            for each, ranges in zip(texts, reading, strict=True)
            for bounds, words in zip(ranges, each.names, strict=True)
        ]
        for name, reading in readings.items()
    }
    best = max(map(sum, fits.values()))
    tied = [name for name in CONVENTIONS if sum(fits[name]) == best]
    for vendor, pattern in _BY_ORIGIN.items():
        if vendor in origin.lower():
            tied = [name for name in tied if re.match(pattern, name)] or tied
    if rivals := [name for name in tied if readings[name] != readings[tied[0]]]:
        cause = "its highlights fit two ways of counting characters equally well. Check one after choosing."
        raise infile.ask(cause, "offsets", {name: CONVENTIONS[name] for name in (tied[0], rivals[0])})
    clean, total = sum(fit >= 2 * _UNCUT for fit in fits[tied[0]]), len(fits[tied[0]])
    tell = infile.warn if clean < 0.8 * total else infile.note
    if total:
        tell(
            f"offsets count {CONVENTIONS[tied[0]]} (--offsets {tied[0]}): {clean:,} of {total:,} highlights "
            "begin and end between words."
        )
    return tied[0]


def _fit(text: str, bounds: tuple[int, int] | None, name: str) -> int:
    """_UNCUT for each end that cuts no word; 1 for each that takes in no space, and 1 if the name agrees."""
    if bounds is None:
        return -2 * _UNCUT
    start, end = bounds
    uncut = sum(not (at and _WORD.match(text, at - 1)) for at in bounds)
    tight = (not text[start : start + 1].isspace()) + (not text[end - 1 : end].isspace())
    return _UNCUT * uncut + tight + bool(name and text.startswith(name[:12], start))
