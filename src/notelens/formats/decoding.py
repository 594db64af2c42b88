"""Bytes as text, whole or in blocks of lines."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from notelens.core.errors import NotelensError
from notelens.formats.input import Input

Item = TypeVar("Item")
BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 64 << 20
MAX_TEXT_BYTES = 64 << 20
UTF8 = "utf-8"
# chardetng's names mean the Windows supersets, where Python's mean the narrower standards.
_AS_ON_WINDOWS = {"shift_jis": "cp932", "euc-kr": "cp949", "big5": "cp950", "windows-874": "cp874"}
_UTF8_ACCENT = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")  # or curly quote, or emoji
# ASCII, and the quotes, dashes and spaces that the Windows encodings share: they say nothing of the language.
_NEUTRAL = bytes([*range(128), 0x82, 0x84, 0x85, *range(0x91, 0x98), 0xA0])
# With fewer accents or a smaller share of them, chardetng needs a hint, or it reads "£5" as the Polish "Ł5".
_FEWEST_ACCENTS, _LEAST_ACCENTED = 4, 0.02


def encoding_of(data: bytes) -> str:
    """The codec for these bytes: UTF-8 or UTF-16 where they say so, and else chardetng's choice."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.startswith(codecs.BOM_UTF8) or _is_utf8(data):
        return UTF8
    accents = data.translate(None, _NEUTRAL)
    is_telling = len(set(accents)) > 1 and len(accents) >= max(_FEWEST_ACCENTS, _LEAST_ACCENTED * len(data))
    try:
        from chardetng_py import detect
    except ImportError:
        # It is built for few systems past Python 3.13. There, all but Western text needs --encoding.
        return UTF8 if is_telling or _UTF8_ACCENT.search(data) else "windows-1252"
    found = detect(data + b"\n", tld=None if is_telling else b"uk").lower()
    # Windows-1252 would accept damaged UTF-8 too, and garble every accent in it.
    is_damaged = found == "windows-1252" and _UTF8_ACCENT.search(data)
    return UTF8 if is_damaged else _AS_ON_WINDOWS.get(found, found)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def encoding_for(infile: Input) -> str:
    """The codec of a file that is read in blocks, which is noted in `infile.encodings`."""
    encoding = infile.options.encoding or _file_encoding(infile.path)
    infile.encodings[encoding] = 1
    return encoding


def _file_encoding(path: Path) -> str:
    """The codec for a file of any size, judged by its start or by the first block that is not UTF-8."""
    with path.open("rb") as file:
        start = file.read(3)
        if start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return encoding_of(start)
        file.seek(0)
        seen_utf8 = False
        while block := file.read(BLOCK_BYTES) + file.readline(MAX_LINE_BYTES):
            if not _is_utf8(block):
                return UTF8 if seen_utf8 else encoding_of(block)
            seen_utf8 = seen_utf8 or not block.isascii()
    return UTF8


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """Text without its byte-order mark. Line ends stay as they are. `name` is for the error."""
    encoding = encoding or encoding_of(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise undecodable(name, encoding) from None


def undecodable(name: object, encoding: str) -> NotelensError:
    """The error for bytes that don't fit their encoding."""
    return NotelensError(
        f"{name}: it is not all {encoding}; it may be damaged, or mix encodings. "
        "Open it and save it as UTF-8, or name its encoding with --encoding."
    )


def read_text(path: str, encoding: str | None = None, seen: Counter[str] | None = None) -> str:
    """A whole text file. Its encoding is counted in `seen`."""
    with open(path, "rb") as file:  # noqa: PTH123 (`Path` costs more than a short file does)
        if os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
            raise NotelensError(f"{path}: one document may hold {MAX_TEXT_BYTES >> 20} MB. Split the file.")
        data = file.read()
    encoding = encoding or encoding_of(data)
    text = decode(data, path, encoding)
    refuse_binary(text, path)
    if seen is not None:
        seen[encoding] += 1
    return text


def refuse_binary(text: str, name: object) -> None:
    """Raise an error if decoded bytes were no text after all."""
    if "\0" in text:
        raise NotelensError(
            f"{name}: it holds NUL characters, as binary files and unmarked UTF-16 do. Save it as UTF-8."
        )


def line_blocks(path: Path, encoding: str, size: int | None = None) -> Iterator[str]:
    """A file's text in blocks of whole lines, with no byte-order mark."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            text = file.read(size or BLOCK_BYTES).removeprefix("\ufeff")
            while text:
                if len(rest := file.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
                    raise NotelensError(f"{path}: a line is over {MAX_LINE_BYTES >> 20} MB. Split its text.")
                yield text + rest
                text = file.read(size or BLOCK_BYTES)
    except UnicodeError:
        raise undecodable(path, encoding) from None


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Fetch the next item in another thread while the caller works on this one. None ends the items."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
