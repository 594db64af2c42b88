"""Copying a study and drawing its sample. Each is one step on disk, so Cancel leaves nothing half done."""

import sqlite3
from contextlib import closing
from pathlib import Path

from notelens.core.files import PathLike, replacing
from notelens.encoders import cache
from notelens.study import reviewdb, sample
from notelens.study.documents import Documents
from notelens.study.store import Store


def copy_study(path: PathLike, target: Path) -> None:
    """A consistent copy, even while someone is coding."""
    with (
        reviewdb.snapshot(path) as database,
        replacing(target) as draft,
        closing(sqlite3.connect(draft)) as copy,
    ):
        database.backup(copy)


def draw(path: str, size: int, by: str | None, focus: str | None, seed: int) -> None:
    """Draw `size` documents, or as many more: within the groups `by`, or by the model's doubt of the label `focus`."""
    with closing(Store(Path(path))) as store, cache.kept_in(cache.beside(path)):
        store.set_sample(sample.draw(Documents(store), size, seed, by, [focus] if focus else []))
