"""A REFI-QDA project's or codebook's XML, its codes and its users, read leniently."""

import html
import re
import zipfile
from collections import Counter
from collections.abc import Collection
from xml.etree.ElementTree import Element

from notelens.core.codebook import Code, Codebook
from notelens.formats import archives
from notelens.formats.input import Input

MAX_XML_BYTES = 512 << 20
MAX_CODE_DEPTH = 50
# What our own projects call things.
MODEL_USER, UNNAMED_USER = "notelens model", "notelens coder"
ROW_NAME, PREDICTED_NAME = "notelens row", "notelens predicted"
PHRASES = "Example phrases: "
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FOLDERS = ("nodes", "codes")  # what NVivo calls the folder that holds all the codes


def guid(element: Element | None, attribute: str = "guid") -> str:
    """In one spelling, or empty."""
    return "" if element is None else element.get(attribute, "").strip("{} ").upper()


def target(reference: Element | None) -> str:
    """The GUID that a reference points to."""
    return guid(reference, "targetGUID")


def project_root(archive: zipfile.ZipFile, infile: Input) -> Element:
    """The root of the one .qde file in a .qdpx."""
    found = [
        each for each in archive.infolist() if re.fullmatch(r"([^/]*/)?[^./][^/]*\.qde", each.filename, re.I)
    ]
    if len(found) != 1:
        raise infile.error(f"a project holds one .qde file, and this has {len(found)}. Export it again.")
    if found[0].file_size > MAX_XML_BYTES:
        raise infile.error(f"its .qde file is over {MAX_XML_BYTES >> 20} MB. Export it in parts.")
    return archives.parse_xml(archive.read(found[0]), infile.path)


def codes(root: Element, infile: Input, cases: Collection[str] = ()) -> tuple[Codebook, dict[str, str]]:
    """Return (the codebook, each code's label by GUID), leaving out the codes that stand for `cases`.

    A name that isn't unique becomes `parent/name`. A heading that can't be applied is in the codebook only as
    its codes' parent, unless it has a parent of its own.
    """
    found: list[tuple[Element, tuple[str, ...], int | None]] = []
    waiting: list[tuple[Element, tuple[str, ...], int | None]] = [
        (code, (), None) for code in reversed(root.findall(".//Codes/Code"))
    ]
    while waiting:
        element, path, parent = waiting.pop()
        if len(path) >= MAX_CODE_DEPTH:
            raise infile.error(f"codes may nest {MAX_CODE_DEPTH} deep. Flatten them.")
        path = (*path, element.get("name", "").strip() or "(unnamed)")
        if guid(element) not in cases:
            found.append((element, path, parent))
            is_folder = len(path) == 1 and path[0].casefold() in _FOLDERS and not _is_codable(element)
            parent = None if is_folder else len(found) - 1
        waiting += [(child, path, parent) for child in reversed(element.findall("Code"))]
    uses = Counter(path[-1] for _, path, _ in found)
    names = distinct([path[-1] if uses[path[-1]] == 1 else "/".join(path) for _, path, _ in found])
    parents = {parent for _, _, parent in found}
    codebook = []
    for number, (element, _, parent) in enumerate(found):
        holds_only_cases = number not in parents and element.find("Code") is not None
        if (_is_codable(element) and not holds_only_cases) or (parent is not None and number in parents):
            definition, _, phrases = description(element).partition(PHRASES)
            examples = tuple(filter(None, map(str.strip, phrases.split(";"))))
            codebook.append(
                Code(names[number], definition.strip(), examples, None if parent is None else names[parent])
            )
    return tuple(codebook), {guid(element): name for (element, _, _), name in zip(found, names, strict=True)}


def _is_codable(code: Element) -> bool:
    return code.get("isCodable", "true").lower() not in ("false", "0")


def description(element: Element) -> str:
    """As plain text, where a program wrote HTML."""
    text = element.findtext("Description", "").strip()
    if re.match(r"<(p|div|html)[ >]", text):
        text = html.unescape(re.sub(r"<[^<>]*>", "", re.sub(r"</(p|div)>|<br ?/?>", "\n", text))).strip()
    return text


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


def user_name(coder: object) -> str:
    """The user under whom we write a coder's codes."""
    name = xml_safe(UNNAMED_USER if coder is None else str(coder)).strip() or UNNAMED_USER
    return f"{name} (a person)" if name == MODEL_USER else name


def xml_safe(text: str) -> str:
    """With the replacement character for each one that XML can't hold."""
    return text if text.isprintable() else _NOT_IN_XML.sub("\ufffd", text)
