"""Workers that see the user's files read, label and write them. Only names and counts reach this machine.

They read into batches in a private folder beside the output, label each batch as a task of its own, and one of
them joins the results. The readers and writers are those of a local run, so the output is the same.
"""

import logging
import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import polars as pl

from notelens.cluster.connection import Cluster
from notelens.cluster.labelling import Labeller, packed
from notelens.core import progress
from notelens.core.codebook import Codebook
from notelens.core.corpus import PEOPLE_COLUMNS, Corpus, Unit
from notelens.core.errors import NotelensError
from notelens.core.files import replacing
from notelens.core.progress import Message, log, withheld_messages
from notelens.formats import reading, writing
from notelens.formats.input import Input
from notelens.formats.locating import find_inputs
from notelens.formats.options import ReadOptions
from notelens.formats.overlap import short_names
from notelens.formats.registry import WRITERS
from notelens.formats.tables import jsonl

_LINES = WRITERS[".jsonl"]  # the one format whose parts, end to end, are the whole


class WaitingBatch(NamedTuple):
    """A batch that a worker has read, waiting on the shared storage."""

    path: Path
    rows: int
    codebook: Codebook
    unit: Unit | None

    def opened(self) -> Corpus:
        """The batch, from its file."""
        return Corpus(pl.read_ipc(self.path.read_bytes()), self.codebook, unit=self.unit)


class Survey(NamedTuple):
    """What a worker found in some inputs."""

    batches: list[WaitingBatch]
    messages: list[Message]
    shapes: set[str | None]  # of the batches' columns; None for one that other inputs might change
    documents: np.ndarray  # the distinct hashes of their ids


def is_shared(cluster: Cluster, folder: Path, inputs: Sequence[Path]) -> bool:
    """Whether every worker finds the same `inputs` at these paths, and may write in the new `folder`."""
    return cluster.is_true_everywhere(partial(_sees, folder, {path: _stamp(path) for path in inputs}))


def label_files(cluster: Cluster, work: "FileSteps", inputs: Sequence[Path]) -> None:
    """Read, label and write, all on the workers."""
    batches = _read(cluster, work, inputs)
    with progress.task("Labelling", sum(batch.rows for batch in batches)) as advance:
        for batch, _ in zip(batches, cluster.map(work.label, batches), strict=True):
            advance(batch.rows)
    with progress.task("Writing"):
        _tell(*cluster.map(work.join, [batches]))


def _read(cluster: Cluster, work: "FileSteps", inputs: Sequence[Path]) -> list[WaitingBatch]:
    """Each file on its own where that gives the same rows. Otherwise one worker reads all, to compare them."""
    with withheld_messages() as messages:
        found = find_inputs(inputs, work.options)
    with progress.task("Reading"):
        if _is_data_set(found):
            parts = [(each.path, name) for each, name in zip(found, short_names(found), strict=True)]
            readings = list(cluster.map(work.read_one, parts))
            if _are_independent(readings):
                _tell(
                    messages + [each for one in readings for each in one.messages if each[0] > logging.INFO]
                )
                batches = [batch for each in readings for batch in each.batches]
                log.info(
                    f"Read {sum(batch.rows for batch in batches):,} rows in {len(found):,} files; none coded."
                )
                return batches
            for batch in (batch for each in readings for batch in each.batches):
                batch.path.unlink()
        (whole,) = cluster.map(work.read, [inputs])
    _tell(whole.messages)
    return whole.batches


def _is_data_set(found: Sequence[Input]) -> bool:
    """Several files, too large for the reader to look for the same writing in each."""
    are_files = len(found) > 1 and not any(each.documents for each in found)
    return are_files and sum(each.path.stat().st_size for each in found) > reading.COMPARED_BYTES


def _are_independent(readings: Sequence[Survey]) -> bool:
    shapes = {shape for each in readings for shape in each.shapes}
    documents = np.concatenate([each.documents for each in readings])
    return len(shapes) == 1 and None not in shapes and len(np.unique(documents)) == len(documents)


class FileSteps:
    """The workers' side. Each step may run again after a worker dies, so its files appear whole or not at all."""

    def __init__(
        self,
        labeller: Labeller,
        folder: Path,
        options: ReadOptions,
        rows: int,
        out: Path,
        sources: Sequence[Path],
    ) -> None:
        self.labeller = labeller
        self.folder = folder
        self.options = options
        self.rows = rows
        self.out = out
        self.sources = sources
        # An earlier file may hold coding, which only the ordinary writer can check that it keeps.
        self.writes_lines = _is_lines(out) and not out.exists()

    def read_one(self, part: tuple[Path, str]) -> Survey:
        """As `read` for one (file, its name in `input_file`) of a data set."""
        try:
            return self.read([part[0]], input_file=part[1])
        except NotelensError:  # it may be a case sheet, or need a codebook
            return Survey([], [], {None}, np.empty(0, np.uint64))

    def read(self, inputs: Sequence[Path], input_file: str | None = None) -> Survey:
        """Read the inputs into batches in the folder."""
        self._check()
        log.setLevel(logging.INFO)
        batches, shapes, documents = [], set(), [np.empty(0, np.uint64)]
        with withheld_messages() as messages:
            for batch in reading.read_batches(inputs, self.options, self.rows):
                frame = batch.frame
                if input_file:
                    shapes.add(_shape(batch))
                    documents.append(batch.column("doc").drop_nulls().unique().hash().to_numpy())
                    frame = frame.with_columns(input_file=pl.lit(input_file))
                batches.append(
                    WaitingBatch(self.folder / uuid4().hex, len(batch), batch.codebook, batch.unit)
                )
                batches[-1].path.write_bytes(packed(frame))
        return Survey(batches, messages, shapes, np.unique(np.concatenate(documents)))

    def label(self, staged: WaitingBatch) -> None:
        """Write the labelled batch beside the one that was read."""
        self._check()
        labelled, draft = self.labeller.labelled(staged.opened()), self.folder / uuid4().hex
        if self.writes_lines:
            jsonl.write([labelled], draft)
        else:
            draft.write_bytes(packed(labelled.frame))
        draft.replace(_done(staged).path)

    def join(self, batches: Sequence[WaitingBatch]) -> list[Message]:
        """Write the output from the labelled batches, and return what the writer said."""
        self._check()
        with withheld_messages() as messages:
            if not self.writes_lines:
                writing.write_batches((_done(each).opened() for each in batches), self.out, self.sources)
                return messages
            with replacing(self.out, self.sources) as draft, draft.open("wb") as whole:
                for each in batches:
                    with _done(each).path.open("rb") as part:
                        shutil.copyfileobj(part, whole)
        return messages

    def _check(self) -> None:
        if not _sees(self.folder, {}):
            raise NotelensError("it joined late, and can't see the files. Run the same command again.")


def _done(staged: WaitingBatch) -> WaitingBatch:
    return staged._replace(path=staged.path.with_suffix(".done"))


def _shape(batch: Corpus) -> str | None:
    """Coding and a codebook are read in the light of the other inputs."""
    frame = batch.frame
    is_coded = bool(batch.codebook) or any(name in frame.columns for name in (*PEOPLE_COLUMNS, "coder"))
    return None if is_coded else f"{frame.schema} {batch.unit}"


def _is_lines(out: Path) -> bool:
    return (
        next((writer for ending, writer in WRITERS.items() if out.name.lower().endswith(ending)), None)
        == _LINES
    )


def _stamp(path: Path) -> tuple[int, int] | None:
    """The same for one file or folder on every machine. Some network drives keep only whole seconds."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_size if path.is_file() else 0, int(status.st_mtime))


def _sees(folder: Path, stamps: dict[Path, tuple[int, int] | None]) -> bool:
    """The folder's name is random and only its owner may enter it, so this is the same user on the same storage."""
    return os.access(folder, os.R_OK | os.W_OK | os.X_OK) and all(
        stamp and _stamp(path) == stamp and os.access(path, os.R_OK) for path, stamp in stamps.items()
    )


def _tell(messages: Sequence[Message]) -> None:
    for level, message in messages:
        log.log(level, "%s", message)
