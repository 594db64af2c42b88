"""The text that a Word file shows: its paragraphs and tables in order, with tracked changes accepted."""

import posixpath
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from notelens.core.errors import NotelensError
from notelens.formats import archives

PARAGRAPH_BREAK = "\u2029"  # one character, which always ends a sentence
_REMOVED = ("del", "moveFrom")
_SKIPPED = {*_REMOVED, "pPr", "rPr", "rt"}  # `rt` is the pronunciation written above a word
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
# What Word makes of :) :| :( and -->, as letters of the Wingdings font.
_WINGDINGS = str.maketrans("JKLàèßç", "☺😐☹→→←←")
_SYMBOL_BLOCK = 0xF000  # a symbol font's characters may be moved here


def read_text(path: Path) -> str:
    """The body's text, without hidden text, headers, footnotes or comments."""
    with archives.opened(path, "a Word file") as archive:
        try:
            main = _related(archive, "", "officeDocument", path)[0]
            body = archives.parse_xml(archive.read(main), path).find("body")
            styles = [archive.read(name) for name in _related(archive, main, "styles", path)]
        except (KeyError, IndexError):
            body = None
        if body is None:
            raise NotelensError(f"{path}: this is not a Word file, or it is damaged. Save it again.")
        hidden = {name for part in styles if b"vanish" in part for name in _hidden_styles(part, path)}
        return "".join(_shown(body, hidden, False)).removesuffix(PARAGRAPH_BREAK)


def _related(archive: zipfile.ZipFile, part: str, kind: str, path: Path) -> list[str]:
    """The names of the parts of one kind that `part` points to."""
    folder, name = posixpath.split(part)
    index = posixpath.join(folder, "_rels", f"{name}.rels")
    links = archives.parse_xml(archive.read(index), path) if index in archive.namelist() else ()
    targets = (each.get("Target", "") for each in links if each.get("Type", "").endswith(f"/{kind}"))
    return [posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets]


def _value(element: Element | None, name: str = "val") -> str | None:
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.rpartition("}")[2] == name), None)


def _hidden_styles(part: bytes, path: Path) -> set[str]:
    styles = {_value(each, "styleId") or "": each for each in archives.parse_xml(part, path).iter("style")}
    hidden: set[str] = set()
    while more := {
        name
        for name, style in styles.items()
        if name not in hidden and _vanishes(style.find("rPr"), _value(style.find("basedOn")) in hidden)
    }:
        hidden |= more
    return hidden


def _vanishes(properties: Element | None, inherited: bool) -> bool:
    switch = None if properties is None else properties.find("vanish")
    return inherited if switch is None else _value(switch) not in ("0", "false", "off")


def _shown(element: Element, hidden_styles: set[str], in_hidden_style: bool) -> Iterator[str]:
    for child in element:
        tag = child.tag
        if tag == "t":
            font = _value(element.find("rPr/rFonts"), "ascii")
            yield _from_wingdings(child.text or "") if font == "Wingdings" else child.text or ""
        elif tag == "p":
            is_hidden = _value(child.find("pPr/pStyle")) in hidden_styles
            yield from _shown(child, hidden_styles, is_hidden)
            for box in _text_boxes(child):
                yield PARAGRAPH_BREAK
                yield "".join(_shown(box, hidden_styles, False)).removesuffix(PARAGRAPH_BREAK)
            mark = child.find("pPr/rPr")  # without its mark, a paragraph runs on into the next
            if not (_is_removed(mark) or _vanishes(mark, is_hidden)):
                yield PARAGRAPH_BREAK
        elif tag == "r":
            styled = in_hidden_style or _value(child.find("rPr/rStyle")) in hidden_styles
            if not _vanishes(child.find("rPr"), styled):
                yield from _shown(child, hidden_styles, False)
        elif tag == "AlternateContent":  # the same thing several ways; an emoji has text only in the last
            yield next(filter(None, ("".join(_shown(way, hidden_styles, False)) for way in child)), "")
        elif tag == "br":
            yield " " if _value(child, "type") in ("page", "column") else "\n"
        elif tag == "sym":
            yield _symbol(child)
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag not in _SKIPPED and tag != "txbxContent" and not _is_removed(child.find("trPr")):
            yield from _shown(child, hidden_styles, in_hidden_style)


def _is_removed(properties: Element | None) -> bool:
    return properties is not None and any(each.tag in _REMOVED for each in properties)


def _text_boxes(element: Element) -> Iterator[Element]:
    """Each once, though Word stores two copies. They follow their paragraph, so as not to cut a sentence."""
    for child in element[:1] if element.tag == "AlternateContent" else element:
        if child.tag == "txbxContent":
            yield child
        elif len(child) and child.tag not in _SKIPPED:
            yield from _text_boxes(child)


def _from_wingdings(text: str) -> str:
    return "".join(chr(ord(each) % _SYMBOL_BLOCK) for each in text).translate(_WINGDINGS)


def _symbol(element: Element) -> str:
    """A character of a symbol font, where we know what it shows; else the replacement character."""
    try:
        character = chr(int(_value(element, "char") or "", 16))
    except (ValueError, OverflowError):
        return ""
    shown = _from_wingdings(character) if _value(element, "font") == "Wingdings" else character
    return shown if shown.isprintable() and ord(shown) > 0xFF else "\ufffd"
