"""Labelling, encoding and the teacher's judging on a Dask cluster, with the same results as on one machine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from notelens.cluster.connection import connected
from notelens.cluster.labelling import labeller_on
from notelens.cluster.shared_storage import FileSteps, is_shared, label_files
from notelens.core.corpus import Corpus
from notelens.core.drafts import draft_in
from notelens.core.progress import log
from notelens.encoders.running import run_by
from notelens.formats.options import ReadOptions
from notelens.models.model import Model


@contextmanager
def encoding_on(address: str) -> Iterator[None]:
    """Within the block, the pretrained encoders and the teacher run on the cluster. Their results are cached here."""
    with connected(address) as cluster, run_by(cluster.map):
        yield


@contextmanager
def labelling_on(
    address: str, model: Model, batches: Iterable[Corpus], out: Path
) -> Iterator[Iterator[Corpus]]:
    """Yield, in order and labelled on the cluster, batches that this machine reads.

    Finished batches are kept beside `out` until the block succeeds, so that an interrupted job resumes.
    """
    with connected(address) as cluster, labeller_on(cluster, model, out) as labeller, run_by(cluster.map):
        yield (
            (labeller.labelled(batch, model) for batch in batches)
            if _only_encodes(model)
            else labeller.sent_to(cluster, batches)
        )


def labelled_in_place(
    address: str,
    model: Model,
    inputs: Sequence[Path],
    reading: ReadOptions,
    out: Path,
    sources: Sequence[Path],
    rows: int,
) -> bool:
    """Have the workers read `inputs`, label them `rows` at a time and write `out`, which may replace none of `sources`.

    False, with nothing done, where they do not see the files or it would gain nothing: use `labelling_on` then.
    """
    if _only_encodes(model):
        return False
    inputs = [each.absolute() for each in inputs]
    sources = [each.absolute() for each in sources]
    out = out.absolute()
    with connected(address) as cluster, draft_in(out.parent, is_folder=True) as folder:
        if not is_shared(cluster, folder, inputs):
            log.info("The workers do not see these files, so this machine reads and writes them.")
            return False
        log.info("The workers see these files, and read and write them.")
        with labeller_on(cluster, model, out) as labeller:
            label_files(cluster, FileSteps(labeller, folder, reading, rows, out, sources), inputs)
    return True


def _only_encodes(model: Model) -> bool:
    """Nearly all of such a model's work is encoding, which divides far more finely than batches of rows do."""
    return model.recipe == "semantic"
