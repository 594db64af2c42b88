"""ZIP-based files (.xlsx, .docx, .qdpx), checked before anything in them is parsed."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from notelens.core.errors import NotelensError

MAX_MEMBERS = 200_000
MAX_UNPACKED = 2 << 30
MAX_RATIO = 200  # of unpacked to packed size, once past SMALL; real files stay under 50
SMALL = 16 << 20
_ESCAPING = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)")
_PARSED = (".xml", ".rels", ".qde", ".txt")  # a project's recordings are never unpacked, so may be any size


def escapes(name: str) -> bool:
    """Whether a path would lead out of its archive."""
    return bool(_ESCAPING.search(name))


@contextmanager
def opened(path: Path, kind: str) -> Iterator[zipfile.ZipFile]:
    """Yield the archive, once it is within the limits. `kind`, such as "a Word file", is for errors."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check(archive, path)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise NotelensError(
            f"{path}: this is not {kind}, or it is damaged or has a password. Save it again, without one."
        ) from None


def _check(archive: zipfile.ZipFile, path: Path) -> None:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise NotelensError(f"{path}: it holds over {MAX_MEMBERS:,} files. Export it in parts.")
    if any(escapes(member.filename) for member in members):
        raise NotelensError(
            f"{path}: it names a file outside itself, so it is not safe to read. Export it again."
        )
    is_project = path.suffix.lower() == ".qdpx"
    used = [member for member in members if not is_project or member.filename.lower().endswith(_PARSED)]
    check_size(used, path)
    for member in used:
        # Other libraries unpack without regard to the size declared, so make sure that it is true.
        longer = copy(member)
        longer.file_size += 1
        with archive.open(longer) as file:
            start = file.read(1 << 16)
            if len(start) + sum(map(len, iter(partial(file.read, 1 << 20), b""))) != member.file_size:
                raise zipfile.BadZipFile
        if member.filename.lower().endswith((".xml", ".rels", ".qde")) and b"<!DOCTYPE" in start.replace(
            b"\0", b""
        ):
            raise no_entities(path)


def check_size(members: list[zipfile.ZipInfo], path: Path) -> None:
    """Refuse members that would unpack to more than the limits."""
    packed = min(sum(member.compress_size for member in members), path.stat().st_size)
    if sum(member.file_size for member in members) > min(MAX_UNPACKED, max(SMALL, MAX_RATIO * packed)):
        raise NotelensError(
            f"{path}: it unpacks to over {MAX_UNPACKED >> 30} GB, or over {MAX_RATIO} times its size. "
            "Export it in parts."
        )


def parse_xml(data: bytes, path: Path) -> Element:
    """The root, with every tag's namespace dropped. `path` is for errors."""
    try:
        root = fromstring(data, forbid_dtd=True)
    except DefusedXmlException:
        raise no_entities(path) from None
    except (ParseError, LookupError, ValueError) as error:
        place = f", line {error.position[0]} of its XML" if isinstance(error, ParseError) else ""
        raise NotelensError(f"{path}{place}: the XML is damaged. Save or export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def no_entities(path: Path) -> NotelensError:
    """The error for XML with a DTD."""
    return NotelensError(
        f"{path}: its XML declares a DTD or entities, which are not safe to read. Export it again."
    )
