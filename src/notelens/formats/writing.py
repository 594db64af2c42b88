"""A corpus to a file, in the format that its extension names."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output, creating_folder, replacing
from notelens.core.progress import log
from notelens.formats import overwriting
from notelens.formats.input import listed
from notelens.formats.registry import WRITERS

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
# The formats that are folders, and the only columns that each can hold.
_FOLDERS = {".i2b2": ("doc", "text", "labels", "predicted"), ".texts": ("doc", "text", "offset")}
_LIMITS = {
    ".i2b2": "i2b2 can't hold line breaks in a text, empty rows, or the labels of a partly judged document.",
    ".qdc": "a codebook holds only the labels, and no rows.",
}


def check(path: PathLike, inputs: Iterable[PathLike] = ()) -> str:
    """Refuse an output that can't be written, before any long work. Return its format's extension."""
    ending = _ending(Path(path))
    check_output(path, inputs, carries_coding=True)
    return ending


def _ending(target: Path) -> str:
    ending = next((ending for ending in WRITERS if target.name.lower().endswith(ending)), None)
    if ending is None:
        raise NotelensError(f"{target}: its extension must name a format: {', '.join(WRITERS)}.")
    return ending


def write(corpus: Corpus, path: PathLike, inputs: Iterable[PathLike] = (), *, wide: bool = False) -> None:
    """Write `corpus` to `path`. With `wide`, a table gets one column a label in place of a column of names.

    An earlier file is replaced only if it is none of `inputs`, and all of its coding is in `corpus` too.
    """
    if not wide:
        return write_batches([corpus], path, inputs)
    from notelens.formats.tables.flat import widened

    if _ending(Path(path)) not in _TABLES:
        raise NotelensError(f"{path}: only a table ({', '.join(_TABLES)}) can have one column a label.")
    return _write([corpus], Path(path), inputs, widened)


def write_batches(batches: Iterable[Corpus], path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """As `write`. JSON Lines, CSV, TSV and Parquet hold one batch in memory at a time, whatever its columns."""
    _write(batches, Path(path), inputs, lambda batch: batch)


def _write(
    batches: Iterable[Corpus], target: Path, inputs: Iterable[PathLike], shaped: Callable[[Corpus], Corpus]
) -> None:
    ending = _ending(target)
    module, function = WRITERS[ending].rsplit(".", 1)
    writer = getattr(import_module(f"notelens.formats.{module}"), function)
    seen: dict[str, None] = {}
    carried = [np.empty(0, np.uint64)]

    def watched() -> Iterator[Corpus]:
        for batch in batches:
            seen.update(dict.fromkeys(batch.frame.columns))
            if len(earlier):
                carried.append(overwriting.marks_of(batch))
            yield shaped(batch)

    with (
        creating_folder(target)
        if ending in _FOLDERS
        else replacing(target, inputs, carries_coding=True) as draft
    ):
        earlier = overwriting.coding_in(target)
        try:
            writer(watched(), draft)
        except pl.exceptions.ComputeError as error:
            if "os error" not in str(error):  # how Polars passes on a full disk
                raise
            raise OSError(str(error)) from error
        overwriting.refuse_loss(target, earlier[~np.isin(earlier, np.concatenate(carried))])
    if lost := [name for name in seen if name not in _FOLDERS.get(ending, seen)]:
        log.warning(
            "%s can't hold %s, which were left out. JSON Lines holds everything.", target, listed(lost)
        )
    if ending in _LIMITS:
        log.info("%s: %s", target, _LIMITS[ending])
