"""A corpus to a file, in the format that its extension names."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output, replacing
from notelens.core.progress import log
from notelens.formats.documents import folders
from notelens.formats.input import listed

WRITERS = {
    ".doccano.jsonl": "annotation.doccano.write",
    ".jsonl": "tables.jsonl.write",
    ".ndjson": "tables.jsonl.write",
    ".csv": "tables.delimited.write",
    ".tsv": "tables.delimited.write_tabs",
    ".xlsx": "tables.workbook.write",
    ".parquet": "tables.parquet.write",
    ".qdpx": "refi.writer.write",
    ".qdc": "refi.writer.write_codebook",
    ".json": "annotation.labelstudio.write",
    ".i2b2": "annotation.i2b2.write",
    ".texts": "documents.folders.write",
}
_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
# The formats that are folders, and the only columns that each can hold.
_FOLDERS = {".i2b2": ("doc", "text", "labels", "predicted"), ".texts": ("doc", "text", "offset")}
_LIMITS = {
    ".i2b2": "i2b2 can't hold line breaks in a text, empty rows, or the labels of a partly read document.",
    ".qdc": "a codebook holds only the labels, and no rows.",
}


def check(path: PathLike, inputs: Iterable[PathLike] = ()) -> str:
    """Refuse an output that can't be written, before any long work. Return its format's extension."""
    target, inputs = Path(path), list(inputs)
    ending = next((ending for ending in WRITERS if target.name.lower().endswith(ending)), None)
    if ending is None:
        raise NotelensError(f"{target}: its extension must name a format: {', '.join(WRITERS)}.")
    check_output(target, inputs)
    inside = [given for given in map(Path, inputs) if given.resolve() in target.resolve().parents]
    if inside and target.is_file():
        from notelens.formats.locating import DOCUMENTS, files_in

        if not any(name.lower().endswith(DOCUMENTS) for name in files_in(inside[0])):
            raise NotelensError(f"{target} is also an input, as part of {inside[0]}. Choose another name.")
    return ending


def write(corpus: Corpus, path: PathLike, inputs: Iterable[PathLike] = (), *, wide: bool = False) -> None:
    """With `wide`, a table gets one column a label in place of a column of names."""
    if wide:
        from notelens.formats.tables.flat import widened

        if check(path, inputs) not in _TABLES:
            raise NotelensError(f"{path}: only a table ({', '.join(_TABLES)}) can have one column a label.")
        corpus = widened(corpus)
    write_batches([corpus], path, inputs)


def write_batches(batches: Iterable[Corpus], path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """JSON Lines, CSV, TSV and Parquet hold one batch in memory at a time. Batches may differ in columns."""
    ending = check(path, inputs)
    module, function = WRITERS[ending].rsplit(".", 1)
    writer = getattr(import_module(f"notelens.formats.{module}"), function)
    seen: dict[str, None] = {}

    def watched() -> Iterator[Corpus]:
        for batch in batches:
            seen.update(dict.fromkeys(batch.frame.columns))
            yield batch

    with (folders.creating if ending in _FOLDERS else replacing)(Path(path)) as draft:
        try:
            writer(watched(), draft)
        except pl.exceptions.ComputeError as error:
            if "os error" not in str(error):  # how Polars passes on a full disk
                raise
            raise OSError(str(error)) from error
    if lost := [name for name in seen if name not in _FOLDERS.get(ending, seen)]:
        log.warning("%s can't hold %s, which were left out. JSON Lines holds everything.", path, listed(lost))
    if ending in _LIMITS:
        log.info("%s: %s", path, _LIMITS[ending])
