"""Writes that are atomic, private to their owner, and never over an input, people's coding or a review store."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from notelens.core.drafts import draft_in
from notelens.core.errors import NotelensError

PathLike = str | os.PathLike[str]
_DATABASE = b"SQLite format 3\0"


def check_output(path: PathLike, inputs: Iterable[PathLike] = (), *, carries_coding: bool = False) -> None:
    """Refuse an output that can't be written, or would replace what can't be made again. Call it before long work.

    With `carries_coding`, the caller makes sure that the coding in an earlier file is in the new one too.
    """
    target, inputs = Path(path), [Path(each) for each in inputs]
    if not target.parent.is_dir():
        raise NotelensError(f"{target}: the folder {target.parent} does not exist. Create it first.")
    if not target.exists():
        return
    if any(each.exists() and target.samefile(each) for each in inputs):
        raise NotelensError(f"{target} is also an input. Choose another name for the output.")
    if target.is_dir():
        raise NotelensError(f"{target} is a folder, and a folder is never replaced. Choose another name.")
    if not target.is_file():
        raise NotelensError(f"{target} is not an ordinary file. Choose another name for the output.")
    if _is_store(target):
        raise NotelensError(f"{target} is a review store, which holds people's coding. Choose another name.")
    # Only the readers, a layer up, can tell what a folder or a file holds.
    import_module("notelens.formats.overwriting").check(target, inputs, carries_coding)


def _is_store(target: Path) -> bool:
    with suppress(OSError), target.open("rb") as file:
        start = file.read(len(_DATABASE))
        return start == _DATABASE or (bool(start) and target.suffix.lower() == ".review")
    return False


@contextmanager
def replacing(
    path: PathLike, inputs: Iterable[PathLike] = (), *, carries_coding: bool = False
) -> Iterator[Path]:
    """Yield an empty file, readable by its owner alone, that takes `path`'s place if the block succeeds.

    Every file is written through this. It refuses what `check_output` does.
    """
    target = Path(path)
    check_output(target, inputs, carries_coding=carries_coding)
    with _explained(target), draft_in(target.parent) as draft:
        before = _version(target)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if _version(target) != before:  # someone saved it meanwhile
            check_output(target)
        draft.replace(target)


@contextmanager
def creating_folder(path: PathLike) -> Iterator[Path]:
    """Yield a private folder that becomes `path` if the block succeeds. Nothing is ever replaced."""
    target = Path(path)
    check_output(target)
    if target.exists():
        raise NotelensError(f"{target} exists, and is never replaced. Remove it or choose another name.")
    with _explained(target), draft_in(target.parent, is_folder=True) as draft:
        yield draft
        for file in draft.iterdir():
            file.chmod(0o600)
        draft.rename(target)


def _version(target: Path) -> tuple[int, int] | None:
    return (target.stat().st_mtime_ns, target.stat().st_size) if target.exists() else None


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NotelensError(
            f"{target} could not be written: {error.strerror or error}. Any earlier file is unchanged. "
            "Check the free space and your permissions, and close the file in other programs."
        ) from error
