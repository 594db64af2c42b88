"""The texts of a REFI-QDA project, with the selections and memos that lie on them."""

import codecs
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from notelens.formats import archives
from notelens.formats.decoding import MAX_TEXT_BYTES, decode
from notelens.formats.input import Input
from notelens.formats.offsets import Selected
from notelens.formats.refi.project import description, distinct, guid, target

Bounds = tuple[int, int]
_TEXT_HOLDERS = ("Representation", "Transcript", "TextDescription")  # of a PDF, a recording and a picture
_ELSEWHERE = ("PDFSelection", "AudioSelection", "VideoSelection")  # of an area or a time, not of the text
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


@dataclass
class Document:
    name: str
    wholes: list[Element]  # the source, and the element that holds its text if that is another
    selected: Selected
    selections: list[Element]  # one for each of `selected.ranges`
    unplaced: list[Element]  # coded selections that have no position in the text


class Sources:
    """The texts inside one archive."""

    def __init__(self, root: Element, archive: zipfile.ZipFile, infile: Input) -> None:
        self._root, self._archive, self._infile = root, archive, infile
        self._members = {
            re.split(r"[/\\]", each.filename)[-1].casefold(): each for each in archive.infolist()
        }

    def documents(self) -> list[Document]:
        """Each text source, PDF text, transcript and picture's description."""
        sources = self._root.findall("Sources/*")
        held = [(source, holder) for source in sources for holder in _holders(source)]
        if lacking := len(sources) - len({source for source, _ in held}):
            self._infile.warn(f"left out {lacking:,} sources that have no plain text, such as recordings.")
        files = [self._member(holder, f"source {number}") for number, (_, holder) in enumerate(held, 1)]
        archives.check_size([member for member in files if member], self._infile.path)
        names = distinct(
            [source.get("name") or f"source {number}" for number, (source, _) in enumerate(held, 1)]
        )
        return [
            self._document(name, *pair, member) for name, pair, member in zip(names, held, files, strict=True)
        ]

    def _document(
        self, name: str, source: Element, holder: Element, member: zipfile.ZipInfo | None
    ) -> Document:
        text, has_mark = self._text(holder, member)
        points = {guid(each): each.get("position") for each in holder.iterfind("SyncPoint")}
        selections, ranges, unplaced = [], [], []
        for each in holder:
            if each.tag == "PlainTextSelection":
                bounds = _bounds(each.get("startPosition"), each.get("endPosition"))
                if bounds is None and each.find("Coding") is not None:
                    message = "a highlight has no valid position. Export the project again."
                    raise self._infile.error(message, f"source {name!r}")
            elif each.tag == "TranscriptSelection":
                bounds = _bounds(*(points.get(guid(each, end)) for end in ("fromSyncPoint", "toSyncPoint")))
            else:
                continue
            if bounds:
                selections.append(each)
                ranges.append(bounds)
            else:
                unplaced.append(each)
        unplaced += [each for each in source if each.tag in _ELSEWHERE]
        selected = Selected(text, has_mark, ranges, [each.get("name", "") for each in selections])
        coded = [each for each in unplaced if each.find("Coding") is not None]
        return Document(name, list(dict.fromkeys([source, holder])), selected, selections, coded)

    def notes(self) -> dict[str, list[str]]:
        """The texts of the notes that point to a selection or source, or that it points to, by its GUID."""
        notes = {guid(each): each for each in self._root.iterfind("Notes/Note")}
        pairs = [
            (guid(each, "targetGUID"), guid(each, "originGUID")) for each in self._root.iterfind("Links/Link")
        ]
        pairs += [(second, first) for first, second in pairs]
        for holder in self._root.iterfind("Sources//NoteRef/..") if notes else ():
            pairs += [(guid(holder), target(each)) for each in holder.iterfind("NoteRef")]
        used = {key: self._member(notes[key], "", needed=False) for _, key in pairs if key in notes}
        archives.check_size([member for member in used.values() if member], self._infile.path)
        texts = {
            key: self._text(notes[key], member)[0].strip() or description(notes[key])
            for key, member in used.items()
        }
        found: dict[str, list[str]] = {}
        for owner, key in pairs:
            if owner and texts.get(key):
                found.setdefault(owner, []).append(texts[key])
        return found

    def _text(self, holder: Element, member: zipfile.ZipInfo | None) -> tuple[str, bool]:
        """The text, and whether it had a byte-order mark."""
        if member is None:
            text = holder.findtext("PlainTextContent", "")
            return text.removeprefix("\ufeff"), text.startswith("\ufeff")
        with self._archive.open(member) as file:
            data = file.read(member.file_size)  # no more than the size that was checked
        return decode(data, self._infile.path, self._infile.options.encoding), data.startswith(_MARKS)

    def _member(self, holder: Element, place: str, needed: bool = True) -> zipfile.ZipInfo | None:
        scheme, _, path = holder.get("plainTextPath", "").rpartition("://")
        name = re.split(r"[/\\]", path)[-1].casefold()
        member = self._members.get(name) or self._members.get(unquote(name))
        if not path or (member is None and (not needed or holder.findtext("PlainTextContent"))):
            return None
        if member is None or scheme.lower() not in ("", "internal") or archives.escapes(path.lstrip("/")):
            message = "its text is not inside the project file. Export again, with the sources included."
            raise self._infile.error(message, place)
        if member.file_size > MAX_TEXT_BYTES:
            raise self._infile.error(f"one document may hold {MAX_TEXT_BYTES >> 20} MB. Split it.", place)
        return member


def _holders(source: Element) -> list[Element]:
    holders = (
        [source] if source.tag == "TextSource" else [each for each in source if each.tag in _TEXT_HOLDERS]
    )
    return [
        each for each in holders if each.get("plainTextPath") or each.find("PlainTextContent") is not None
    ]


def _bounds(start: str | None, end: str | None) -> Bounds | None:
    if start and end and all(re.fullmatch(r"\s*[0-9]{1,12}\s*", each) for each in (start, end)):
        return int(start), int(end)
    return None


def placed_by_quote(document: Document) -> Iterator[tuple[Element, Bounds | None]]:
    """Each unplaced selection, with where its quoted words stand if they occur just once.

    MAXQDA gives a PDF's highlight both as an area and as text; such an area is left out.
    """
    in_text = Counter(
        target(each) for holder in document.selections for each in holder.iterfind("Coding/CodeRef")
    )
    elsewhere = Counter(
        target(each) for holder in document.unplaced for each in holder.iterfind("Coding/CodeRef")
    )
    for selection in document.unplaced:
        if quote := selection.findtext("Representation/PlainTextContent", "").split():
            matches = re.finditer(r"\s*".join(map(re.escape, quote)), document.selected.text)
            if (first := next(matches, None)) and not next(matches, None):
                yield selection, first.span()
                continue
        codes = [target(each) for each in selection.iterfind("Coding/CodeRef")]
        if selection.tag != "PDFSelection" or any(elsewhere[code] > in_text[code] for code in codes):
            yield selection, None
