"""A corpus as the rows of a store."""

import io

import numpy as np
import polars as pl

from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.stats.coders import merge_coders, sentence_ids
from notelens.study import labels
from notelens.study.reviewrows import (
    DOCUMENT,
    SENTENCE,
    rename_labels,
    with_coding_columns,
)
from notelens.study.store import Store

PART_ROWS = 100_000  # keeps each part far below SQLite's limit for one value


def numbered(store: Store, corpus: Corpus) -> pl.DataFrame:
    """The rows with labels as keys. Copies of a sentence shrink to one row for each coder who read it."""
    in_spans = corpus.column("spans").explode().struct.field("label").drop_nulls().unique().sort()
    labels.adopt(store, corpus.codebook)
    keys = labels.adopt(store, map(Code, (*corpus.label_names(), *in_spans)), revive=True)
    frame = rename_labels(corpus.frame, keys)
    frame = frame.with_columns(pl.Series(SENTENCE, sentence_ids(corpus), pl.Int64))
    if frame[SENTENCE].n_unique() == len(frame):
        numbers = {DOCUMENT: corpus.documents, SENTENCE: np.arange(len(frame))}
        return frame.with_columns(pl.Series(name, values, pl.Int64) for name, values in numbers.items())
    copies = _distinct_coding(frame.filter(corpus.is_read))
    sentences = merge_coders(Corpus(frame.drop("labels", "spans", "queue", strict=False)))
    return (
        sentences.frame.with_columns(pl.Series(DOCUMENT, sentences.documents, pl.Int64))
        .join(copies, SENTENCE, "left", maintain_order="left_right")
        .with_columns(pl.col(SENTENCE).rle_id().cast(pl.Int64))
    )


def _distinct_coding(read: pl.DataFrame) -> pl.DataFrame:
    """One row a sentence and coder. Files that disagree under one name, such as the default, are two coders."""
    rows, coder = with_coding_columns(read), pl.col("coder")
    if "input_file" in rows.columns:
        disagrees = pl.col("labels").list.sort().n_unique().over(SENTENCE, "coder") > 1
        by_file = pl.coalesce(pl.format("{} ({})", coder, "input_file"), "input_file")
        rows = rows.with_columns(disagrees=disagrees)
        rows = rows.with_columns(
            coder=pl.when(pl.col("disagrees").any().over("coder")).then(by_file).otherwise(coder)
        )
    rows = rows.select(SENTENCE, "labels", "spans", "coder", "queue").unique(
        [SENTENCE, "coder"], keep="first", maintain_order=True
    )
    return rows.drop(name for name in ("spans", "coder", "queue") if not rows[name].count())


def append(store: Store, rows: pl.DataFrame) -> None:
    with store.transaction(writing=True) as database:
        for part in rows.iter_slices(PART_ROWS):
            part.write_parquet(parquet := io.BytesIO(), compression="lz4")
            database.execute("INSERT INTO source (parquet) VALUES (?)", (parquet.getbuffer(),))
