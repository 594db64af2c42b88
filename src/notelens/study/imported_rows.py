"""A corpus as the rows of a store."""

import numpy as np
import polars as pl

from notelens.core.codebook import Code
from notelens.core.corpus import NAMES, PEOPLE_COLUMNS, Corpus
from notelens.stats.coders import CORRECTION, independent, merge_coders
from notelens.stats.matching import SETTLED, sentence_ids
from notelens.study import given_labels
from notelens.study.reviewrows import (
    DOCUMENT,
    IS_READ,
    SENTENCE,
    rename_labels,
    with_coding_columns,
    without_unused,
)
from notelens.study.store import Store


def names_in(corpus: Corpus) -> list[str]:
    """The labels that people's coding mentions."""
    in_spans = corpus.column("spans").explode().struct.field("label").drop_nulls().unique().sort()
    return list(dict.fromkeys([*corpus.label_names(), *in_spans, *corpus.label_names("unknown")]))


def numbered(store: Store, corpus: Corpus) -> pl.DataFrame:
    """The rows with labels as keys. Copies of a sentence shrink to one row for each coder who read it."""
    names = names_in(corpus)
    keys = given_labels.adopt(store, map(Code, [*names, *(code.label for code in corpus.codebook)]), names)
    corpus = corpus.with_frame(_without_judging(store, rename_labels(corpus.frame, keys), set(keys.values())))
    frame = corpus.frame.with_columns(pl.Series(SENTENCE, sentence_ids(corpus), pl.Int64))
    if frame[SENTENCE].n_unique() == len(frame):
        numbers = {DOCUMENT: corpus.documents, SENTENCE: np.arange(len(frame))}
        return frame.with_columns(pl.Series(name, values, pl.Int64) for name, values in numbers.items())
    copies = _distinct_coding(_with_corrections_made(corpus.with_frame(frame)))
    sentences = merge_coders(Corpus(frame.drop(*PEOPLE_COLUMNS, "queue", strict=False)))
    return (
        sentences.frame.drop("coder", strict=False)
        .with_columns(pl.Series(DOCUMENT, sentences.documents, pl.Int64))
        .join(copies, SENTENCE, "left", maintain_order="left_right")
        .with_columns(pl.col(SENTENCE).rle_id().cast(pl.Int64))
    )


def _without_judging(store: Store, frame: pl.DataFrame, named: set[str]) -> pl.DataFrame:
    """A label that was added midway is unknown on the rows of an input that never names it."""
    late = [
        key
        for (key,) in store.query("SELECT key FROM labels WHERE since AND NOT removed")
        if key not in named
    ]
    if not late or "labels" not in frame.columns:
        return frame
    stated = Corpus(frame).column("unknown").fill_null([])
    return frame.with_columns(unknown=pl.when(IS_READ).then(pl.lit(stated).list.concat(pl.lit(late, NAMES))))


def _with_corrections_made(corpus: Corpus) -> pl.DataFrame:
    """The read rows, without those that a correction replaces. One that settles between coders is signed so."""
    rows = with_coding_columns(corpus.frame)
    if CORRECTION not in rows.columns:
        return rows.filter(IS_READ)
    counts = pl.lit(pl.Series(independent(corpus).is_read))
    is_correction = (
        pl.col(CORRECTION).cast(pl.String).str.to_lowercase().is_in(["true", "1"]).fill_null(False)
    )
    settles = (is_correction & ~counts) | pl.col("coder").eq_missing(SETTLED)
    signed = pl.when(settles).then(pl.lit(SETTLED)).otherwise("coder")
    return rows.with_columns(coder=signed, kept=counts | settles).filter(IS_READ & pl.col("kept"))


def _distinct_coding(rows: pl.DataFrame) -> pl.DataFrame:
    """One row a sentence and coder. Files that disagree under one name, such as the default, are two coders."""
    coder = pl.col("coder")
    if "input_file" in rows.columns:
        disagrees = pl.col("labels").list.sort().n_unique().over(SENTENCE, "coder") > 1
        by_file = pl.coalesce(pl.format("{} ({})", coder, "input_file"), "input_file")
        rows = rows.with_columns(disagrees=disagrees)
        rows = rows.with_columns(
            coder=pl.when(pl.col("disagrees").any().over("coder")).then(by_file).otherwise(coder)
        )
    rows = rows.select(SENTENCE, *PEOPLE_COLUMNS, "coder", "queue")
    return without_unused(rows.unique([SENTENCE, "coder"], keep="first", maintain_order=True), ["labels"])
