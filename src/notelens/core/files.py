"""Writes that are atomic, private to their owner and never over an input."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from notelens.core.errors import NotelensError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output that can't be written or would replace an input. Call it before long work."""
    target = Path(path)
    if not target.parent.is_dir():
        raise NotelensError(f"{target}: the folder {target.parent} does not exist. Create it first.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise NotelensError(f"{target} is also an input. Choose another name for the output.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield an empty file, readable by its owner alone, that takes `path`'s place if the block succeeds."""
    target = Path(path)
    check_output(target)
    draft = None
    try:
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".notelens-", suffix=".part")
        os.close(handle)
        draft = Path(name)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise NotelensError(
            f"{target} could not be written: {error.strerror or error}. Any earlier file is unchanged. "
            "Check the free space and your permissions, and close the file in other programs."
        ) from error
    finally:
        if draft is not None:
            draft.unlink(missing_ok=True)
