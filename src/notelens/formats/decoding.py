"""Bytes as text, whole or in blocks of lines."""

import codecs
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, AnyStr, TypeVar

from notelens.core.errors import NotelensError

Item = TypeVar("Item")
BLOCK_BYTES = 8 << 20
MAX_LINE_BYTES = 64 << 20
MAX_TEXT_BYTES = 64 << 20
_UTF8_ACCENT = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")  # or curly quote, or emoji


def decode(data: bytes, name: object) -> str:
    """Text without its byte-order mark. Line ends stay as they are."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        match = from_bytes(data, cp_isolation=["utf_16", "cp1252"], threshold=1.0).best()
    # Windows-1252 would accept damaged UTF-8 too, and garble every accent in it.
    if match is None or not (match.bom or (match.encoding == "cp1252" and not _UTF8_ACCENT.search(data))):
        raise NotelensError(
            f"{name}: this is not all in one of UTF-8, UTF-16 or Windows-1252. Open it, and save it as UTF-8."
        )
    return str(match)


def read_text(path: str) -> str:
    with open(path, "rb") as file:  # noqa: PTH123 (`Path` costs more than a short file does)
        if os.fstat(file.fileno()).st_size > MAX_TEXT_BYTES:
            raise NotelensError(f"{path}: one document may hold {MAX_TEXT_BYTES >> 20} MB. Split the file.")
        text = decode(file.read(), path)
    refuse_binary(text, path)
    return text


def refuse_binary(text: str, name: object) -> None:
    if "\0" in text:
        raise NotelensError(
            f"{name}: it holds NUL characters, as binary files and unmarked UTF-16 do. Save it as UTF-8."
        )


def line_blocks(path: Path, size: int | None = None) -> Iterator[bytes]:
    """Blocks of whole lines, with no byte-order mark. UTF-16 comes as UTF-8, and the rest as it is."""
    size = size or BLOCK_BYTES
    with path.open("rb") as file:
        mark = file.read(3)
        if mark[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            with path.open(encoding="utf-16", newline="") as wide:
                while text := wide.read(size):
                    yield (text + _rest_of_line(wide, path)).encode()
            return
        start, length = 3 if mark == codecs.BOM_UTF8 else 0, path.stat().st_size
        while start < length:  # finding the end first saves copying each block
            end = file.seek(start + size) + len(_rest_of_line(file, path))
            file.seek(start)
            yield file.read(min(end, length) - start)
            start = end


def _rest_of_line(file: IO[AnyStr], path: Path) -> AnyStr:
    if len(rest := file.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
        raise NotelensError(f"{path}: a line is over {MAX_LINE_BYTES >> 20} MB. Split its text.")
    return rest


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Fetch the next item in another thread while the caller works on this one. None ends the items."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
