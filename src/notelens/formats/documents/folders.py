"""Writing whole documents: as a folder of text files, and for the formats that build on that."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from notelens.core.corpus import Corpus
from notelens.formats.frames import records, stack

Row = dict[str, Any]
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|^[. ~]|[. ]$|\.(?=con$)|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)
_WIDEST_GAP = 1_000
ORDER = "notelens order"  # a row's number in the whole corpus


def documents_of(batches: Iterable[Corpus]) -> Iterator[tuple[str, list[Row]]]:
    """Each document's name and rows. A row with no `doc` is named by its number."""
    documents: dict[str | int, list[Row]] = {}
    frame = stack([batch.frame for batch in batches])
    with collector_paused():
        for number, row in enumerate(records(frame), 1):
            row[ORDER] = number
            documents.setdefault(number if row.get("doc") is None else row["doc"], []).append(row)
    return ((key if isinstance(key, str) else f"row {key}", rows) for key, rows in documents.items())


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python would search the rows for cycles again and again as they are made, for half of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def joined(rows: Sequence[Row]) -> tuple[str, list[int]]:
    """A document's text and each row's start in it: at its `offset` where that fits, else on a new line."""
    parts: list[str] = []
    starts, length = [], 0
    for row in rows:
        offset = row.get("offset")
        fits = isinstance(offset, int) and 0 <= offset - length <= _WIDEST_GAP
        gap = offset - length if fits else min(len(parts), 1) * 2  # type: ignore[operator]
        parts.append("\n" * gap + row["text"])
        starts.append(length + gap)
        length += len(parts[-1])
    return "".join(parts), starts


def file_names() -> Callable[[str], str]:
    """A function that gives each document a name of its own that is safe on every system."""
    uses: dict[str, int] = {}

    def name_file(document: str) -> str:
        name = stem = _UNSAFE.sub("_", document.encode()[:180].decode(errors="ignore")) or "_"
        while name.casefold() in uses:
            uses[stem.casefold()] += 1
            name = f"{stem} ({uses[stem.casefold()]})"
        uses[name.casefold()] = 1
        return name

    return name_file


def write(batches: Iterable[Corpus], folder: Path) -> None:
    """Write each document into `folder` as a text file."""
    name_file = file_names()
    for name, rows in documents_of(batches):
        (folder / f"{name_file(name)}.txt").write_bytes(joined(rows)[0].encode())
