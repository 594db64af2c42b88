"""Label on a Dask cluster. This machine reads and writes; workers get only the text and its documents' numbers."""

import hashlib
import io
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, Corpus
from notelens.core.errors import NotelensError, import_extra
from notelens.core.files import replacing
from notelens.core.progress import log
from notelens.models.model import Model

distributed = import_extra("distributed", "cluster", "--scheduler")


class _HeldModel(distributed.WorkerPlugin):  # type: ignore[name-defined]
    """The scheduler gives it once to each worker, including those that join later."""

    def __init__(self, model: Model) -> None:
        self.model = model


@contextmanager
def labelling_on(
    address: str, model: Model, batches: Iterable[Corpus], out: Path
) -> Iterator[Iterator[Corpus]]:
    """Yield the labelled batches in order.

    Finished batches are kept beside `out` until the block succeeds, so that an interrupted job resumes.
    """
    finished = out.with_name(f"{out.name}.resume")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise NotelensError(
            f"No Dask scheduler answered at {address}: {error}. Check the address and TLS settings."
        ) from error
    with client:
        name = f"notelens-{uuid4()}"
        try:
            client.register_plugin(_HeldModel(model), name=name)
        except (ImportError, NotelensError, RuntimeError) as error:
            raise NotelensError(
                f"The cluster can't load the model: {error}. Install the same notelens on it."
            ) from error
        try:
            yield _label(client, name, hashlib.sha256(model.to_bytes()).digest(), batches, finished)
        finally:
            with suppress(OSError, ValueError, distributed.comm.CommClosedError):
                client.unregister_worker_plugin(name)
    shutil.rmtree(finished, ignore_errors=True)


def _label(
    client: Any, name: str, model_digest: bytes, batches: Iterable[Corpus], finished: Path
) -> Iterator[Corpus]:
    if finished.is_dir():
        log.info(f"Resuming from {finished}.")
    if not client.nthreads():
        log.info("Waiting for a worker to join the cluster.")
    waiting: deque[tuple[Corpus, Path, Any]] = deque()
    for batch in batches:
        rows = pl.DataFrame({"text": batch.frame["text"], "doc": batch.documents})
        # Named by its content, so that a changed input or model can never pick up a stale result.
        digest = hashlib.sha256(model_digest + rows.write_json().encode())
        part = finished / digest.hexdigest()
        future = (
            None
            if part.is_file()
            else client.submit(_label_rows, name, _packed(rows), key=f"label-{uuid4()}")
        )
        waiting.append((batch, part, future))
        while len(waiting) > 2 * max(1, sum(client.nthreads().values())):
            yield _collect(*waiting.popleft())
    while waiting:
        yield _collect(*waiting.popleft())


def _collect(batch: Corpus, part: Path, future: Any) -> Corpus:
    if future is not None:
        try:
            result = future.result()
        except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
            raise NotelensError(
                f"The cluster stopped before the job was done ({type(error).__name__}). Run the same command to resume."
            ) from error
        with suppress(OSError):  # `replacing` reports it
            part.parent.mkdir(mode=0o700, exist_ok=True)
        with replacing(part) as draft:
            draft.write_bytes(result)
    return batch.with_frame(batch.frame.with_columns(pl.read_ipc(part.read_bytes()).get_columns()))


def _label_rows(name: str, rows: bytes) -> bytes:
    model = distributed.get_worker().plugins[name].model
    return _packed(model.label(Corpus(pl.read_ipc(rows))).frame.select(MODEL_COLUMNS))


def _packed(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_ipc(file, compression="lz4")
    return file.getvalue()
