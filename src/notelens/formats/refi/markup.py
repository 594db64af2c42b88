"""Values as safe pieces of XML, and GUIDs that are the same for the same rows."""

from functools import lru_cache
from hashlib import blake2b
from xml.sax.saxutils import escape

from notelens.formats.refi.project import xml_safe

# QualCoder needs a date on what it imports. A fixed one keeps the same rows giving the same file.
DATED = 'creationDateTime="2000-01-01T00:00:00Z"'
_IN_ATTRIBUTES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


def quoted(value: str) -> str:
    """An attribute's value, with its quotation marks."""
    return f'"{escape(xml_safe(value), _IN_ATTRIBUTES)}"'


def element(tag: str, text: str) -> str:
    """An element that holds only text."""
    return f"<{tag}>{escape(xml_safe(text))}</{tag}>"


def guid_of(*key: object) -> str:
    """A GUID with the form of a random one. Its last group is 0, and may number the things inside it."""
    digits = blake2b(repr(key).encode(), digest_size=9).hexdigest().upper()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[12:15]}-8{digits[15:]}-{0:012}"


named_guid = lru_cache(maxsize=10_000)(guid_of)  # for the codes, users and variables that every row names
