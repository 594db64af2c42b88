"""What would be lost if an output replaced a file: an input inside a folder, people's coding or a codebook."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import shown_by, withheld_messages
from notelens.formats.input import Input
from notelens.formats.locating import find_inputs
from notelens.formats.options import Ambiguity, ReadOptions
from notelens.formats.reading import read_batches
from notelens.formats.registry import READERS
from notelens.formats.settling import settle, tables_in
from notelens.formats.tables import columns
from notelens.formats.tables.columns import TO_CHECK
from notelens.stats.matching import comparable

_MOST_READINGS = 20  # tried of a file that can be read in several ways
_PROSE = r"\S+\s+\S+\s+\S"  # three words, which the cells of a table of results seldom have
_STATISTIC = re.compile(r"\b(estimate|kappa|f1|precision|odds ratio)\b", re.IGNORECASE)
_CODED_JSON = re.compile(rb'"(?:labels?|annotations)"\s*:\s*\[\s*[^\s\]]')
_LOOKED_AT = 8 << 20  # bytes
_NONE = np.empty(0, np.uint64)


def check(target: Path, inputs: Sequence[Path], carries_coding: bool) -> None:
    """Refuse a `target` that is read as part of `inputs`, or that holds coding that the output can't keep."""
    with _quietly():
        found = []
        with suppress(NotelensError):  # reading will report it
            found = find_inputs(inputs, ReadOptions())
    for each in found:
        files = [*each.documents.values(), *each.concepts.values()] or [str(each.path)]
        if any(Path(file).exists() and target.samefile(file) for file in files):
            raise NotelensError(f"{target} is also an input, as part of a folder. Choose another name.")
    is_uncoded = bool(found) and all(each.documents and not each.concepts for each in found)
    if not carries_coding or is_uncoded:
        refuse_loss(target, coding_in(target))


def refuse_loss(target: Path, lost: np.ndarray) -> None:
    """Raise an error if there are any `lost` marks."""
    if len(lost):
        raise NotelensError(
            f"{target} holds people's coding or codebook that the output would not. "
            "Choose another name, or delete the file first."
        )


def marks_of(corpus: Corpus) -> np.ndarray:
    """A hash for each coded row, with its labels, and for each code that has a definition or phrases."""
    codes = [(code.label, ["\0"]) for code in corpus.codebook if code.definition or code.phrases]
    rows = corpus.frame.select("text", corpus.column("labels")).filter(corpus.is_read)
    rows = pl.concat([rows, pl.DataFrame(codes if not len(corpus) else [], rows.schema, orient="row")])
    labels = pl.col("labels").list.unique().list.sort().list.join("\0")
    return rows.select((comparable(pl.col("text")) + "\0" + labels).hash()).to_series().to_numpy()


def coding_in(path: Path) -> np.ndarray:
    """`marks_of` an existing file, under any reading of it that finds some. A `.qdc` is ours to write again."""
    if path.suffix.lower() not in READERS or path.suffix.lower() == ".qdc" or not path.is_file():
        return _NONE
    with _quietly():
        marks = _marks_in_any_reading(path)
        return _NONE if not len(marks) or _holds_results(path) else marks


def _marks_in_any_reading(path: Path) -> np.ndarray:
    readings = [ReadOptions()]
    for tried, options in enumerate(readings):
        try:
            if len(marks := _marks_in(path, options)):
                return marks
        except Ambiguity as question:
            if len(marks := _marks_of_cases(path, options)):
                return marks
            if tried < _MOST_READINGS and getattr(options, question.option) is None:
                readings += [replace(options, **{question.option: value}) for value in question.choices]  # type: ignore[arg-type]
        except NotelensError:
            if _looks_coded(path):
                return np.zeros(1, np.uint64)
    return _NONE


def _holds_results(path: Path) -> bool:
    """A table of figures has a column of labels too, but names statistics, and no text, document or person."""
    with suppress(NotelensError, OSError):
        sheets = [table.names for table in tables_in(Input(path, streaming=True))]
        has_figures = any(_STATISTIC.search(name) for names in sheets for name in names)
        roles = {columns.role_of(name) for names in sheets for name in names}
        has_text = any(columns.plain(name) in ("text", "sentence") for names in sheets for name in names)
        return has_figures and not has_text and not roles & {"doc", "person"}
    return False


def _marks_in(path: Path, options: ReadOptions) -> np.ndarray:
    marks, has_prose = [], options.text_column is None
    for batch in read_batches([path], options):
        marks.append(marks_of(batch))
        has_prose |= batch.frame["text"].str.contains(_PROSE).sum() * 2 > len(batch)
    return np.concatenate(marks) if has_prose else _NONE


def _looks_coded(path: Path) -> bool:
    """For a file that can't be read: one bad cell or span must not cost it its protection."""
    with suppress(NotelensError, OSError):
        if path.suffix.lower() == ".qdpx":
            return zipfile.is_zipfile(path)
        if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
            with path.open("rb") as file:
                return bool(_CODED_JSON.search(file.read(_LOOKED_AT)))
        for table in tables_in(Input(path, streaming=True)):
            names = [*columns.best_named("labels", table.names), *{TO_CHECK} & set(table.names)]
            if names and columns.best_named("text", table.names):
                return True
    return False


def _marks_of_cases(path: Path, options: ReadOptions) -> np.ndarray:
    """A case sheet can't be read alone, and no output could carry its codes, so any mark for each row will do."""
    with suppress(NotelensError):
        (found,) = settle([Input(path, options)])
        if found.table and found.layout.kind == "cases" and found.layout.labels:
            return np.zeros(found.table.sample.height, np.uint64)
    return _NONE


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide what the readers say of a file that nobody asked to read."""
    with withheld_messages(), shown_by(None):
        yield
