"""From a document's selections to each user's marks on its sentences.

A highlight labels each sentence that it lies within, and each of which it covers at least one whole word.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from notelens.formats import offsets
from notelens.formats.input import Input
from notelens.formats.refi.project import PREDICTED_NAME, ROW_NAME, UNNAMED_USER, guid, target
from notelens.formats.refi.sources import Bounds, Document, placed_by_quote

_WHOLE_WORD = re.compile(r"\b\w+\b|[\u3040-\u9fff\u0e00-\u0e7f]")  # or a character of a script with no spaces
_LINE_END = 2  # a program may count a last line end that its export lacks


class Highlight(NamedTuple):
    start: int
    end: int
    label: str
    user: str
    is_span: bool  # False where a whole row or document was coded


Marks = dict[str, dict[Bounds, list[Highlight]]]  # by user and sentence, with offsets within the sentence


class Codings(NamedTuple):
    """What a project's GUIDs stand for."""

    labels: dict[str, str]
    users: dict[str, str]
    cases: Collection[str]
    infile: Input

    def user(self, *elements: Element) -> str:
        """Who made the first of `elements` that says."""
        keys = (guid(each, role) for role in ("creatingUser", "modifyingUser") for each in elements)
        key = next(filter(None, keys), "")
        return self.users.get(key, key or UNNAMED_USER)

    def on(self, holder: Element, document: Document) -> Iterator[tuple[str, str]]:
        """The (label, user) of each coding on a selection or source."""
        for coding in holder.iterfind("Coding"):
            if (code := target(coding.find("CodeRef"))) in self.cases:
                continue
            if code not in self.labels:
                message = "a highlight's code is not in the codebook. Export again."
                raise self.infile.error(message, f"source {document.name!r}")
            yield self.labels[code], self.user(coding, holder)


def ranges_of(document: Document, convention: str, infile: Input) -> list[Bounds]:
    """Each selection's place, in code points."""
    selected, ranges = document.selected, []
    for (start, end), bounds in zip(
        selected.ranges, offsets.to_code_points(selected, convention), strict=True
    ):
        if bounds is None:
            shorter = replace(selected, ranges=[(start, end - less) for less in range(1, _LINE_END + 1)])
            fits = offsets.to_code_points(shorter, convention)
            bounds = next((each for each in fits if each and each[1] == len(selected.text)), None)
        if bounds is None:
            raise infile.error(
                f"the highlight from {start} to {end} does not fit the text, counting "
                f"{offsets.CONVENTIONS[convention]}. Export again, or pass --offsets with one of: "
                f"{', '.join(offsets.CONVENTIONS)}.",
                f"source {document.name!r}",
            )
        ranges.append(bounds)
    return ranges


def highlights_of(
    document: Document, ranges: list[Bounds], codings: Codings
) -> tuple[list[Highlight], dict[str, list[str]]]:
    """Return (the highlights, each user's labels that were given somewhere that the text doesn't show)."""
    found = []
    unplaced: dict[str, list[str]] = {}
    for holder, bounds in (*zip(document.selections, ranges, strict=True), *placed_by_quote(document)):
        is_span = holder.get("name") not in (ROW_NAME, PREDICTED_NAME)
        for label, user in codings.on(holder, document):
            if bounds:
                found.append(Highlight(*bounds, label, user, is_span))
            else:
                codings.infile.warn(
                    "some codes are on times in a recording or areas of a page, with no place in the text. "
                    "In those documents, their labels are unknown wherever they were not also given to the text."
                )
                unplaced.setdefault(user, []).append(label)
    for holder in document.wholes:
        for label, user in codings.on(holder, document):
            codings.infile.warn("some codes are on whole documents, and label every sentence in them.")
            found.append(Highlight(0, len(document.selected.text), label, user, False))
    return list(dict.fromkeys(found)), unplaced


def touched(units: list[Bounds], highlight: Highlight) -> range:
    """The numbers of the units that a highlight overlaps."""
    if (
        not highlight.is_span
        and units[min(at := bisect_left(units, highlight[:2]), len(units) - 1)] == highlight[:2]
    ):
        return range(at, at + 1)
    first = bisect_right(units, highlight.start, key=lambda unit: unit[1])
    return range(first, bisect_left(units, highlight.end, key=lambda unit: unit[0]))


def _covers_a_word(text: str, start: int, end: int) -> bool:
    """Looks one character further, so that a word cut short doesn't count."""
    return any(match.end() <= end for match in _WHOLE_WORD.finditer(text, start, end + 1))


def marks_of(text: str, units: list[Bounds], highlights: list[Highlight]) -> Marks:
    """The highlights, cut at the ends of `units`."""
    marks: Marks = {}
    for each in highlights:
        overlapped = [units[at] for at in touched(units, each)]
        for start, end in overlapped:
            first, last = max(each.start, start), min(each.end, end)
            if len(overlapped) == 1 or not each.is_span or _covers_a_word(text, first, last):
                inner = each._replace(start=first - start, end=last - start)
                marks.setdefault(each.user, {}).setdefault((start, end), []).append(inner)
    return marks
