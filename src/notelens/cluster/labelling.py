"""A model held by every worker, and the finished batches from which an interrupted job resumes."""

import hashlib
import io
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import polars as pl

from notelens.cluster.connection import Cluster, distributed
from notelens.core.corpus import MODEL_COLUMNS, Corpus, Unit
from notelens.core.errors import NotelensError
from notelens.core.files import replacing
from notelens.core.progress import log
from notelens.models.model import Model


class _HeldModel(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """The scheduler gives it once to each worker, including those that join later."""

    def __init__(self, model: Model) -> None:
        self.model = model


@contextmanager
def labeller_on(cluster: Cluster, model: Model, out: Path) -> Iterator["Labeller"]:
    """Give the workers the model. Finished batches are kept beside `out` until the block succeeds."""
    finished = out.absolute().with_name(f"{out.name}.resume")
    labeller = Labeller(f"notelens-{uuid4()}", hashlib.sha256(model.to_bytes()).digest(), finished)
    if finished.is_dir():
        log.info(f"Resuming from {finished}.")
    try:
        cluster.client.register_plugin(_HeldModel(model), name=labeller.name)
    except (ImportError, NotelensError, RuntimeError) as error:
        raise NotelensError(
            f"The cluster can't load the model: {error}. Install the same notelens on it."
        ) from error
    try:
        yield labeller
    finally:
        with suppress(OSError, ValueError, distributed.comm.CommClosedError):
            cluster.client.unregister_worker_plugin(labeller.name)
    shutil.rmtree(finished, ignore_errors=True)


@dataclass(frozen=True)
class Labeller:
    """Small enough to go with each task."""

    name: str  # of the workers' plugin
    model_digest: bytes
    finished: Path  # a file for each finished batch, with the model's columns and no text

    def labelled(self, batch: Corpus, model: Model | None = None) -> Corpus:
        """The batch with the model's columns, worked out in this process unless they are kept from before.

        On a worker, leave out `model` for the one that it holds.
        """
        part = self._part(batch)
        if not part.is_file():
            _keep(part, _model_columns(model or self._held(), batch))
        return _with_columns(batch, part)

    def sent_to(self, cluster: Cluster, batches: Iterable[Corpus]) -> Iterator[Corpus]:
        """As `labelled` for each batch, on workers that get only the text and its documents' numbers."""
        waiting: deque[tuple[Corpus, Path]] = deque()

        def to_send(batch: Corpus) -> tuple[bytes, Unit | None] | None:
            waiting.append((batch, part := self._part(batch)))
            return None if part.is_file() else (packed(_writing(batch)), batch.unit)

        for columns in cluster.map(self._label_sent, map(to_send, batches)):
            batch, part = waiting.popleft()
            if columns is not None:
                _keep(part, columns)
            yield _with_columns(batch, part)

    def _label_sent(self, sent: tuple[bytes, Unit | None] | None) -> bytes | None:
        return (
            None if sent is None else _model_columns(self._held(), Corpus(pl.read_ipc(sent[0]), unit=sent[1]))
        )

    def _held(self) -> Model:
        return distributed.get_worker().plugins[self.name].model

    def _part(self, batch: Corpus) -> Path:
        """Named by its content, so that a changed input or model can never pick up a stale result."""
        content = f"{batch.unit}{_writing(batch).write_json()}".encode()
        return self.finished / hashlib.sha256(self.model_digest + content).hexdigest()


def packed(frame: pl.DataFrame) -> bytes:
    """The frame as bytes for `polars.read_ipc`."""
    file = io.BytesIO()
    frame.write_ipc(file, compression="lz4")
    return file.getvalue()


def _writing(batch: Corpus) -> pl.DataFrame:
    return pl.DataFrame({"text": batch.frame["text"], "doc": batch.documents})


def _model_columns(model: Model, batch: Corpus) -> bytes:
    return packed(model.label(batch).frame.select(MODEL_COLUMNS))


def _keep(part: Path, columns: bytes) -> None:
    if part.is_file():  # two batches of the same text
        return
    with suppress(OSError):  # `replacing` reports it
        part.parent.mkdir(mode=0o700, exist_ok=True)
    with replacing(part) as draft:
        draft.write_bytes(columns)


def _with_columns(batch: Corpus, part: Path) -> Corpus:
    return batch.with_frame(batch.frame.with_columns(pl.read_ipc(part.read_bytes()).get_columns()))
