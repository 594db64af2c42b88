"""Any mix of files and folders as one corpus, whole or in batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module

import polars as pl

from notelens.core.codebook import Codebook
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.formats import overlap
from notelens.formats.codebooks import is_codebook
from notelens.formats.frames import stack
from notelens.formats.input import Input
from notelens.formats.locating import find_inputs
from notelens.formats.native import RESERVED
from notelens.formats.options import ReadOptions
from notelens.formats.registry import READERS
from notelens.formats.tables.columns import NoSuchColumn

DEFAULTS = ReadOptions()
LONGEST_DOCUMENT = 200_000  # rows; a longer one is cut between batches, to bound memory


def read(inputs: Sequence[PathLike], options: ReadOptions = DEFAULTS) -> Corpus:
    sources = find_inputs(inputs, options)
    held = {source: list(_frames(source, len(sources) == 1)) for source in sources}
    frame = stack(list(overlap.combine({source: partial(iter, frames) for source, frames in held.items()})))
    unused = [
        name for name in RESERVED[1:] if name in frame.columns and frame[name].null_count() == len(frame)
    ]
    return _corpus(frame.drop(unused), sources)


def read_batches(
    inputs: Sequence[PathLike], options: ReadOptions = DEFAULTS, rows: int = 50_000
) -> Iterator[Corpus]:
    """The rows of `read`, about `rows` at a time, never cut between neighbouring rows of one document.

    Batches may differ in their columns. An input with no rows gives one empty batch.
    """
    sources = find_inputs(inputs, options, streaming=True)
    frames = overlap.combine({source: partial(_frames, source, len(sources) == 1) for source in sources})
    return (_corpus(frame, sources) for frame in _batches(frames, max(rows, 1)))


def _frames(source: Input, is_alone: bool) -> Iterator[pl.DataFrame]:
    """Among several inputs, one that lacks a column that an option names is read without that option."""
    try:
        yield from _read_source(source)
    except NoSuchColumn as error:  # raised before any rows
        if is_alone:
            raise
        source.warn(f"it has no column to match {error.option}, so it is read without that option.")
        source.options = replace(source.options, **{error.option[2:].replace("-", "_"): None})
        yield from _frames(source, is_alone)


def _read_source(source: Input) -> Iterator[pl.DataFrame]:
    module = "formats.documents.plaintext" if source.documents else READERS[source.path.suffix.lower()]
    try:
        if (
            module == "formats.tables.delimited"
            and not source.options.text_column
            and is_codebook(source.path)
        ):
            module = "formats.codebooks"
        reader = import_module(f"notelens.{module}")
        if module == "study.reviewdb":
            corpus = reader.read(source.path, source.options)
            source.codebook, source.notes = corpus.codebook, list(corpus.notes)
            yield corpus.frame
        else:
            yield from reader.read(source)
    except OSError as error:
        raise NotelensError(
            f"{error.filename or source.path} could not be read: {error.strerror or 'it is damaged'}. "
            "Check your permissions, and close it in other programs."
        ) from error
    except UnicodeError:
        raise source.error("its UTF-16 text is damaged or cut short. Save it again as UTF-8.") from None


def _corpus(frame: pl.DataFrame, sources: Sequence[Input]) -> Corpus:
    codes = {code.label: code for source in reversed(sources) for code in source.codebook}
    order = dict.fromkeys(code.label for source in sources for code in source.codebook)
    codebook: Codebook = tuple(codes[label] for label in order)
    if "scores" in frame.columns and frame.schema["scores"] == pl.Null:
        frame = frame.drop("scores")
    return Corpus(frame, codebook, tuple(note for source in sources for note in source.notes))


def _batches(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    count, any_given = 0, False
    for frame in frames:
        waiting.append(frame)
        count += frame.height
        if count <= rows:
            continue
        rest = stack(waiting)
        while rest.height > rows and (cut := _cut(rest, rows)):
            yield rest.head(cut)
            rest, any_given = rest.slice(cut), True
        waiting, count = [rest], rest.height
    if count or not any_given:
        yield stack(waiting)


def _cut(frame: pl.DataFrame, rows: int) -> int:
    """The first row from `rows` on that begins a document, or 0 if more rows are needed to tell."""
    if "doc" not in frame.columns or (last := frame["doc"][rows - 1]) is None:
        return rows
    for reach in (1_000, LONGEST_DOCUMENT):
        others = frame["doc"].slice(rows, reach).ne_missing(last).arg_true()
        if len(others):
            return rows + others[0]
    return rows + LONGEST_DOCUMENT if frame.height > rows + LONGEST_DOCUMENT else 0
