"""What pretrained models said of each text, kept so that they are never asked twice.

A vector can give away its text, so it is kept in memory or else owner-only beside the user's study.
"""

import hashlib
import os
import sqlite3
import stat
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock

from notelens.core.files import PathLike
from notelens.core.progress import log

FOLDER_NAME = ".notelens-cache"
MOST_IN_MEMORY, MOST_ON_DISK = 300 * 2**20, 4 * 2**30  # bytes; past the latter, nothing more is added
_ENTRY_BYTES = 200  # what Python spends on an entry beside its value
_KEYS_A_QUERY = 500
_WAIT_SECONDS = 60  # for another process's write


class _Memory:
    """The most recently used entries."""

    def __init__(self) -> None:
        self.entries: OrderedDict[bytes, bytes] = OrderedDict()
        self.size, self.lock = 0, Lock()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        with self.lock:
            found = {key: self.entries[key] for key in keys if key in self.entries}
            for key in found:
                self.entries.move_to_end(key)
        return found

    def put(self, entries: dict[bytes, bytes]) -> None:
        with self.lock:
            self.size += sum(
                len(value) + _ENTRY_BYTES for key, value in entries.items() if key not in self.entries
            )
            self.entries.update(entries)
            while self.size > MOST_IN_MEMORY:
                self.size -= len(self.entries.popitem(last=False)[1]) + _ENTRY_BYTES


class _Disk:
    """One SQLite file, made on the first write. If it fails, the work goes on without it."""

    def __init__(self, folder: Path) -> None:
        self.path, self.has_failed = folder / "cache.sqlite", False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if keys and not self.has_failed and os.path.isfile(self.path):  # noqa: PTH113 (it never raises)
            with self._guarded(), closing(self._connect()) as database:
                for first in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[first : first + _KEYS_A_QUERY]
                    marks = ",".join("?" * len(some))
                    found.update(
                        database.execute(f"SELECT key, value FROM answers WHERE key IN ({marks})", some)
                    )
        return found

    def put(self, entries: dict[bytes, bytes]) -> bool:
        """Keep the entries if there is room, and say whether they were kept."""
        if self.has_failed:
            return False
        with self._guarded():
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, exist_ok=True)
                self.path.touch(mode=0o600)
                (self.path.parent / ".gitignore").write_text("*\n", "utf-8")
                log.info(
                    f"Keeping vectors in {self.path.parent}. It is as private as the text; you may delete it."
                )
            if self.path.stat().st_size < MOST_ON_DISK:
                with closing(self._connect()) as database, database:
                    database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", entries.items())
                return True
        return False

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=_WAIT_SECONDS)
        database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
        return database

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error):
            self.has_failed = True
            log.warning(
                f"{self.path.parent} can't be used, so vectors are kept in memory only. Try deleting it."
            )


_memory = _Memory()
_disks: list[_Disk | None] = [None]  # the last is in use, by every thread


def beside(path: PathLike) -> Path | None:
    """The cache folder for the study that this file or folder belongs to, or None for memory only.

    NOTELENS_CACHE overrules it, with a folder or the word "memory". A read-only place gets no cache.
    """
    if named := os.environ.get("NOTELENS_CACHE"):
        return None if named == "memory" else Path(named).expanduser()
    home = Path(path).absolute().parent
    is_writable = os.access(home, os.W_OK) and home.stat().st_mode & stat.S_IWUSR
    return home / FOLDER_NAME if is_writable else None


@contextmanager
def kept_in(folder: PathLike | None) -> Iterator[None]:
    """Within the block, keep vectors and a teacher's judgements in this folder, for its owner alone."""
    disk = None if folder is None else _Disk(Path(folder))
    _disks.append(disk)
    try:
        yield
    finally:
        del _disks[_disks.index(disk, 1)]


def remembered(
    question: str, texts: Sequence[str], answer: Callable[[list[str]], Iterable[dict[str, bytes]]]
) -> list[bytes]:
    """The answer to `question` for each text. `answer` gets the distinct texts that were never asked about.

    It yields its answers some at a time, and each lot is kept at once, so that an interrupted run loses little.
    """
    asking, disk = hashlib.blake2b(question.encode(errors="replace")).digest()[:32], _disks[-1]
    key_of = {
        text: hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16, key=asking).digest()
        for text in dict.fromkeys(texts)
    }
    found = _memory.get(key_of.values())
    if disk:
        found |= disk.get([key for key in key_of.values() if key not in found])
    if missing := [text for text, key in key_of.items() if key not in found]:
        for lot in answer(missing):
            entries = {key_of[text]: value for text, value in lot.items()}
            found |= entries
            if not (disk and disk.put(entries)):
                _memory.put(entries)
    return [found[key_of[text]] for text in texts]
