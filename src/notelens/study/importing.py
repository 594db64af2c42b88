"""Making a store from a corpus, and bringing an existing one up to date with its inputs."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import check_output, replacing
from notelens.core.progress import log
from notelens.formats import reading
from notelens.formats.options import ReadOptions
from notelens.study import reviewdb
from notelens.study.imported_rows import append, numbered
from notelens.study.reviewrows import (
    DOCUMENT,
    SENTENCE,
    apply_decisions,
    with_coding_columns,
)
from notelens.study.store import Store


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
    check_output(path)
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
            update(store, corpus, is_whole=len(others) == len(inputs))
    except BaseException:
        store.close()
        raise
    return store


def create(path: Path, corpus: Corpus) -> None:
    if not len(corpus):
        raise NotelensError("The input holds no text to review. See what was read with `notelens inspect`.")
    with replacing(path) as draft:
        with reviewdb.explaining(path), closing(sqlite3.connect(draft)) as database:
            database.executescript(f"BEGIN; {reviewdb.SCHEMA} COMMIT;")
        with closing(Store(draft)) as store, store.transaction(writing=True):
            append(store, numbered(store, corpus))


def update(store: Store, corpus: Corpus, is_whole: bool) -> None:
    """Add the documents that are new. A store never changes a document under its coding."""
    with store.transaction(writing=True):
        rows = numbered(store, corpus)
        if rows.is_empty():
            return
        source = store.source()
        matches = _match(store, rows, source)
        known = matches.filter(pl.col("known").is_not_null())
        if is_whole and (absent := source[DOCUMENT].n_unique() - len(known)):
            log.warning(
                f"{store.path} also holds {absent:,} documents that are not in this input. They are kept."
            )
        again = rows.join(known.select(DOCUMENT, "known"), DOCUMENT).with_columns(
            pl.col("known").alias(DOCUMENT)
        )
        _adopt_sample(store, again, source)
        new = rows.join(known, DOCUMENT, "anti", maintain_order="left")
        if new.is_empty():
            return
        if store.has_drawn_sample() or (_is_sampled(new) and _is_sampled(source)):
            raise NotelensError(
                f"The input has {new[DOCUMENT].n_unique():,} documents that had no chance to be in the random "
                f"sample of {store.path}. {_remedy(store)}"
            )
        numbers = (
            pl.col(name).rank("dense").cast(pl.Int64) + source[name].max() for name in (DOCUMENT, SENTENCE)
        )
        append(store, new.with_columns(numbers))
    log.info(f"Added {new[DOCUMENT].n_unique():,} new documents to {store.path}.")


def _match(store: Store, rows: pl.DataFrame, source: pl.DataFrame) -> pl.DataFrame:
    """Each incoming document's number in the store, as `known`: null for a new one."""
    held = _fingerprints(source).rename({DOCUMENT: "known"})
    matches = _fingerprints(rows).join(held, ["name", "repeat"], "left", suffix="_held")
    differs = (pl.col("coding") != pl.col("coding_held")) & (pl.col("coding") != 0)
    if matches.select(differs.any()).item():  # unless it is the store's own coding, exported and given back
        now = _fingerprints(apply_decisions(source, store.decisions())).select(known=DOCUMENT, now="coding")
        matches, differs = matches.join(now, "known", "left"), differs & (pl.col("coding") != pl.col("now"))
    if changed := matches.filter((pl.col("text") != pl.col("text_held")) | differs).height:
        raise NotelensError(
            f"The text or labels of {changed:,} documents in the input differ from those in {store.path}. "
            + _remedy(store)
        )
    return matches


def _fingerprints(rows: pl.DataFrame) -> pl.DataFrame:
    """Hashes, compared within one run only. A document with no name goes by its text."""
    text, label_names = pl.col("text"), pl.col("labels").list.sort().list.join("\0")
    documents = (
        with_coding_columns(rows)
        .with_columns(Corpus(rows).column("doc"), first=pl.col(SENTENCE).is_first_distinct())
        .with_columns(text=text.hash(), coding=(text + label_names).hash() * pl.col("labels").is_not_null())
        .group_by(DOCUMENT, maintain_order=True)
        .agg(pl.col("doc").first(), text.filter("first"), pl.col("coding").sum())
        .with_columns(text.hash())
        .with_columns(name=pl.when(pl.col("doc").is_null()).then(text).otherwise(pl.col("doc").hash()))
    )
    return documents.with_columns(repeat=pl.int_range(pl.len()).over("name"))


def _is_sampled(rows: pl.DataFrame) -> bool:
    return "sample_chance" in rows.columns and rows["sample_chance"].count() > 0


def _adopt_sample(store: Store, rows: pl.DataFrame, source: pl.DataFrame) -> None:
    """Take the chances from a file that `notelens sample` drew from documents that the store has."""
    if not _is_sampled(rows):
        return
    if not _is_sampled(source):
        store.set_sample(rows)
        return
    given, held = (set(each.drop_nulls("sample_chance")[DOCUMENT]) for each in (rows, source))
    if not given <= held:
        raise NotelensError(f"{store.path} already has another random sample. {_remedy(store)}")


def _remedy(store: Store) -> str:
    return f"To go on as before, give {store.path.name} as the only input. To start a new review, name it with --store."
