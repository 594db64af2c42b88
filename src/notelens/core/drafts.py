"""Private, hidden drafts beside an output, which no ending of the program leaves behind for long.

A draft is removed when its block ends and when a signal ends the program. After a kill or a power cut, the
next write to that folder removes it. A lock that the system releases with its process tells the two apart.
"""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

_PREFIX = ".notelens-"
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")]
_open: dict[Path, int] = {}  # each draft, with the process that made it, since a fork copies this


@contextmanager
def draft_in(folder: Path, *, is_folder: bool = False) -> Iterator[Path]:
    """Yield a new, empty file or folder that only its owner can read. Rename it to keep it."""
    _remove_abandoned(folder)
    draft = folder / f"{_PREFIX}{secrets.token_hex(6)}.part"
    with ExitStack() as stack:
        stack.enter_context(_removed_on_signals(draft))
        stack.callback(_remove, draft)
        _lock_of(draft).touch(0o600, exist_ok=False)
        lock = stack.enter_context(_lock_of(draft).open("ab"))
        with suppress(OSError):  # a drive with no locks; there, no draft is ever found abandoned
            _take(lock)
        if is_folder:
            draft.mkdir(0o700)
        else:
            draft.touch(0o600, exist_ok=False)
        yield draft


def _lock_of(draft: Path) -> Path:
    return draft.with_suffix(".lock")


def _take(lock: IO[bytes]) -> None:
    """Raise OSError if another holds it. Windows needs no more than that an open file can't be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    for file in (draft, _lock_of(draft)):
        with suppress(OSError):
            file.unlink()


def _remove_abandoned(folder: Path) -> None:
    for draft in folder.glob(f"{_PREFIX}*.part"):
        with suppress(OSError):
            with suppress(FileNotFoundError), _lock_of(draft).open("rb+") as lock:
                _take(lock)
            _lock_of(draft).unlink(missing_ok=True)
            _remove(draft)


@contextmanager
def _removed_on_signals(draft: Path) -> Iterator[None]:
    """Catch only signals that would end the program at once, and only while there is a draft."""
    may_catch = threading.current_thread() is threading.main_thread()
    caught = [each for each in _SIGNALS if may_catch and signal.getsignal(each) == signal.SIG_DFL]
    _open[draft] = os.getpid()
    for each in caught:
        signal.signal(each, _end)
    try:
        yield
    finally:
        del _open[draft]
        for each in caught:
            signal.signal(each, signal.SIG_DFL)


def _end(number: int, frame: object) -> None:
    for draft, owner in list(_open.items()):
        if owner == os.getpid():
            _remove(draft)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
