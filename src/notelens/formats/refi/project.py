"""The parts of a REFI-QDA project or codebook, read leniently from its XML."""

import codecs
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from notelens.core.codebook import Code
from notelens.formats import archives, native
from notelens.formats.decoding import MAX_TEXT_BYTES, decode
from notelens.formats.input import Input
from notelens.formats.offsets import Selected

MAX_XML_BYTES = 512 << 20
MAX_CODE_DEPTH = 50
# What our own projects call things.
MODEL_USER, UNNAMED_USER, ROW_NAME = "notelens model", "notelens coder", "notelens row"
PHRASES = "Example phrases: "
_VALUES: dict[str, Any] = {
    "IntegerValue": int,
    "FloatValue": float,
    "BooleanValue": lambda text: text.strip().lower() in ("true", "1"),
}


@dataclass
class Document:
    name: str
    element: Element
    selected: Selected
    selections: list[Element]
    metadata: dict[str, Any] = field(default_factory=dict)


def guid(element: Element | None, attribute: str = "guid") -> str:
    return "" if element is None else element.get(attribute, "").strip("{} ").upper()


def parse_xml(data: bytes, source: Input) -> Element:
    """The root, with every namespace dropped."""
    try:
        root = fromstring(data, forbid_dtd=True)
    except DefusedXmlException:
        raise archives.no_entities(source.path) from None
    except (ParseError, LookupError, ValueError) as error:
        place = f"line {error.position[0]} of its XML" if isinstance(error, ParseError) else ""
        raise source.error("the XML is damaged. Export it again.", place) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def project_root(archive: zipfile.ZipFile, source: Input) -> Element:
    found = [
        each for each in archive.infolist() if re.fullmatch(r"([^/]*/)?[^./][^/]*\.qde", each.filename, re.I)
    ]
    if len(found) != 1:
        raise source.error(f"a project holds one .qde file, and this has {len(found)}. Export it again.")
    if found[0].file_size > MAX_XML_BYTES:
        raise source.error(f"its .qde file is over {MAX_XML_BYTES >> 20} MB. Export it in parts.")
    return parse_xml(archive.read(found[0]), source)


def codes(root: Element, source: Input) -> dict[str, tuple[Code, bool]]:
    """By GUID, each code and whether it can be applied. A name that isn't unique becomes `parent/name`."""
    found: list[tuple[Element, tuple[str, ...]]] = []
    waiting: list[tuple[Element, tuple[str, ...]]] = [
        (code, ()) for code in reversed(root.findall(".//Codes/Code"))
    ]
    while waiting:
        element, parents = waiting.pop()
        if len(parents) >= MAX_CODE_DEPTH:
            raise source.error(f"codes may nest {MAX_CODE_DEPTH} deep. Flatten them.")
        found.append((element, (*parents, element.get("name", "").strip() or "(unnamed)")))
        waiting += [(child, found[-1][1]) for child in reversed(element.findall("Code"))]
    uses = Counter(path[-1] for _, path in found)
    names = distinct([path[-1] if uses[path[-1]] == 1 else "/".join(path) for _, path in found])
    result = {}
    for (element, _), name in zip(found, names, strict=True):
        definition, _, phrases = element.findtext("Description", "").partition(PHRASES)
        code = Code(name, definition.strip(), tuple(filter(None, map(str.strip, phrases.split(";")))))
        result[guid(element)] = (code, element.get("isCodable", "true").lower() not in ("false", "0"))
    return result


def distinct(names: list[str]) -> list[str]:
    """The names, with a number after any repeat."""
    uses, taken, result = Counter[str](), set(names), []
    for name in names:
        uses[name] += 1
        own = name
        while uses[name] > 1 and (own := f"{name} ({uses[name]})") in taken:
            uses[name] += 1
        taken.add(own)
        result.append(own)
    return result


def users(root: Element) -> dict[str, str]:
    """Names by GUID. An e-mail address is replaced by a number."""
    found = root.findall("Users/User")
    names = [user.get("name", "").strip() for user in found]
    names = [name if name and "@" not in name else f"coder {number}" for number, name in enumerate(names, 1)]
    return dict(zip(map(guid, found), names, strict=True))


def documents(root: Element, archive: zipfile.ZipFile, source: Input) -> list[Document]:
    members = {re.split(r"[/\\]", each.filename)[-1].casefold(): each for each in archive.infolist()}
    holders = [
        (each, each if each.tag == "TextSource" else each.find("Representation"))
        for each in root.iterfind("Sources/*")
    ]
    usable = [
        (outer, inner)
        for outer, inner in holders
        if inner is not None and (inner.get("plainTextPath") or inner.find("PlainTextContent") is not None)
    ]
    if len(usable) < len(holders):
        source.warn(
            f"left out {len(holders) - len(usable):,} sources that have no plain text, such as recordings."
        )
    if pages := len(root.findall("Sources/PDFSource/PDFSelection/Coding")):
        source.warn(f"left out {pages:,} codings of areas on PDF pages.")
    files = [_member(inner, members, number, source) for number, (_, inner) in enumerate(usable, 1)]
    archives.check_size([member for member in files if member], source.path)
    names = distinct([outer.get("name") or f"source {number}" for number, (outer, _) in enumerate(usable, 1)])
    found = []
    for name, (outer, inner), member in zip(names, usable, files, strict=True):
        data = _unpack(archive, member) if member else inner.findtext("PlainTextContent", "").encode()
        selections = [
            each
            for each in inner.iterfind("PlainTextSelection")
            if each.find("Coding") is not None or each.get("name") == ROW_NAME
        ]
        has_mark = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        ranges = [_range(each, name, source) for each in selections]
        selected = Selected(
            decode(data, source.path), has_mark, ranges, [each.get("name", "") for each in selections]
        )
        found.append(Document(name, outer, selected, selections))
    _add_variables(root, found, source)
    return found


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # no more than the size that was checked


def _member(
    text: Element, members: dict[str, zipfile.ZipInfo], number: int, source: Input
) -> zipfile.ZipInfo | None:
    scheme, _, path = text.get("plainTextPath", "").rpartition("://")
    if not path:
        return None
    name = re.split(r"[/\\]", path)[-1].casefold()
    member = members.get(name) or members.get(unquote(name))
    if member is None and text.findtext("PlainTextContent"):
        return None
    if member is None or scheme.lower() not in ("", "internal") or archives.escapes(path.lstrip("/")):
        message = "its text is not inside the project file. Export again, with the sources included."
        raise source.error(message, f"source {number}")
    if member.file_size > MAX_TEXT_BYTES:
        raise source.error(f"one document may hold {MAX_TEXT_BYTES >> 20} MB. Split it.", f"source {number}")
    return member


def _range(selection: Element, name: str, source: Input) -> tuple[int, int]:
    start, end = (selection.get(key, "").strip() for key in ("startPosition", "endPosition"))
    if not all(re.fullmatch("[0-9]{1,12}", each) for each in (start, end)):
        raise source.error("a highlight has no valid position. Export the project again.", f"source {name!r}")
    return int(start), int(end)


def _add_variables(root: Element, found: list[Document], source: Input) -> None:
    """A document in exactly one case takes that case as its `person`. Variables become metadata."""
    variables = {guid(each): each.get("name", "") for each in root.iterfind("Variables/Variable")}

    def values(holder: Element) -> dict[str, Any]:
        result = {}
        for each in holder.iterfind("VariableValue"):
            name = variables.get(guid(each.find("VariableRef"), "targetGUID"))
            for value in each:
                if name and value.tag.endswith("Value") and value.text:
                    try:
                        result[name] = _VALUES.get(value.tag, str)(value.text)
                    except ValueError:
                        result[name] = value.text
        return result

    cases = root.findall("Cases/Case")
    owner = {
        guid(each): guid(document.element)
        for document in found
        for each in document.element.iter("PlainTextSelection")
    }
    memberships: dict[str, dict[str, dict[str, Any]]] = {}
    for case, name in zip(cases, distinct([case.get("name") or "case" for case in cases]), strict=True):
        held = values(case)
        for target in (
            guid(each, "targetGUID") for each in case if each.tag in ("SourceRef", "SelectionRef")
        ):
            memberships.setdefault(owner.get(target, target), {})[name] = held
    shared = 0
    for document in found:
        own = memberships.get(guid(document.element), {})
        shared += len(own) > 1
        inherited = next(iter(own.values())) if len(own) == 1 else {}
        document.metadata = {
            native.metadata_name(name): value
            for name, value in (inherited | values(document.element)).items()
        }
        if len(own) == 1:
            document.metadata["person"] = next(iter(own))
    if memberships:
        source.note("each document's case is its person (--person-column none to ignore cases).")
    if shared:
        source.warn(f"{shared:,} documents are in several cases, so take no person or variables from them.")


def user_name(coder: Any) -> str:
    """The user under whom we write a coder's codes."""
    name = xml_safe(UNNAMED_USER if coder is None else str(coder)).strip() or UNNAMED_USER
    return f"{name} (a person)" if name == MODEL_USER else name


def xml_safe(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)
