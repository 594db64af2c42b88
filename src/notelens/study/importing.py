"""Making a store from a corpus, and opening one with its inputs."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import replacing
from notelens.core.progress import log
from notelens.formats import reading
from notelens.formats.options import ReadOptions
from notelens.study import given_labels, reviewdb, schema
from notelens.study.imported_rows import numbered
from notelens.study.store import Store
from notelens.study.updating import update


def store_path(inputs: Sequence[Path], chosen: Path | None) -> Path:
    """By default the store lies beside the first input, so that the same command finds it from any folder."""
    if chosen is not None:
        if chosen.suffix.lower() != reviewdb.SUFFIX:
            raise NotelensError(f"--store {chosen}: the name must end in {reviewdb.SUFFIX}.")
        return chosen
    stores = [path for path in inputs if path.suffix.lower() == reviewdb.SUFFIX]
    if len(stores) > 1:
        raise NotelensError("Several inputs are reviews. Name a new one to join them in, with --store.")
    first = inputs[0].resolve()
    return (
        stores[0]
        if stores
        else first.parent / ((first.name if first.is_dir() else first.stem) + reviewdb.SUFFIX)
    )


def open_store(path: Path, inputs: Sequence[Path], options: ReadOptions = reading.DEFAULTS) -> Store:
    """The store at `path`, made from the inputs or brought up to date with them. What changed is logged."""
    if not path.parent.is_dir():
        raise NotelensError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    others = [each for each in inputs if each.resolve() != path.resolve()]
    corpus = reading.read(others, options) if others else None
    if corpus is not None and not path.exists():
        if len(others) < len(inputs):
            raise NotelensError(f"{path} does not exist. Check its name and folder.")
        create(path, corpus)
        corpus = None
    store = Store(path)
    try:
        if corpus is not None:
            for line in update(store, corpus, is_whole=len(others) == len(inputs)).lines():
                log.warning(line)
    except BaseException:
        store.close()
        raise
    return store


def create(path: Path, corpus: Corpus) -> None:
    """Write a new store that holds the corpus and its codebook."""
    if not len(corpus):
        raise NotelensError("The input holds no text to review. See what was read with `notelens inspect`.")
    with replacing(path) as draft:
        with reviewdb.explaining(path), closing(sqlite3.connect(draft)) as database, database:
            database.execute("BEGIN")
            schema.create(database)
        with closing(Store(draft)) as store, store.transaction(writing=True):
            given_labels.follow_codebook(store, corpus.codebook, (), is_complete=True)
            store.append("input", numbered(store, corpus))
            store.set_setting("unit", corpus.unit)
