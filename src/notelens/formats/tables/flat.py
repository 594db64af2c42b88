"""Native rows as plain cells, laid out so that `tables` reads them back the same."""

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.progress import log
from notelens.formats.frames import MIXED, column, to_json
from notelens.formats.input import listed
from notelens.formats.tables import columns
from notelens.formats.tables.flagcolumns import PREFIX
from notelens.formats.tables.namecells import UNREAD, to_cells
from notelens.formats.tables.native_rows import SCORE

_FIRST = ("doc", "person", "text", "labels", "predicted")


def flatten(corpus: Corpus) -> pl.DataFrame:
    frame = corpus.frame
    if "labels" in frame.columns or not any(name.startswith(PREFIX) for name in frame.columns):
        frame = frame.with_columns(labels=to_cells(corpus.column("labels")))
        frame = frame.with_columns(
            pl.when(_would_be_misread(frame)).then(pl.lit(UNREAD)).otherwise("labels").alias("labels")
        )
    if "predicted" in frame.columns:
        frame = frame.with_columns(to_cells(frame["predicted"]).fill_null(UNREAD))
    for role in ("doc", "person", "predicted", "coder"):
        # An empty column under the exact name keeps metadata such as `author` from being taken for it.
        if role not in frame.columns and columns.best_named(role, frame.columns):
            frame = frame.with_columns(pl.lit(None, pl.String).alias(role))
    if isinstance(frame.schema.get("scores"), pl.Struct):
        scores = frame["scores"].struct.unnest()
        frame = frame.drop("scores").with_columns(
            each.fill_nan(None).alias(SCORE + each.name) for each in scores
        )
    order = sorted(
        frame.columns,
        key=lambda name: _FIRST.index(name) if name in _FIRST else 5 + (name in ("spans", "regions")),
    )
    return frame.select(_cells(name, frame.schema[name]).alias(name) for name in order)


def _would_be_misread(frame: pl.DataFrame) -> pl.Expr:
    """Unread rows that a blank would not describe: those beside read ones, and those that are wholly empty."""
    unread, blank = pl.col("labels").is_null(), pl.col("text").str.strip_chars() == ""
    if "doc" not in frame.columns:
        return unread & blank
    coded = frame["doc"].filter(frame["labels"].is_not_null()).unique()
    return unread & pl.col("doc").is_in(coded.implode()).fill_null(blank)


def _cells(name: str, kind: pl.DataType) -> pl.Expr:
    if kind.is_nested():
        return to_json(column(name))
    if kind == pl.Binary:
        return column(name).bin.encode("hex")
    if kind == pl.Duration:
        return column(name).dt.to_string()
    return column(name) if kind.is_numeric() or kind == pl.Boolean else column(name).cast(pl.String)


def tell_of_lost_types(corpus: Corpus, told: set[str]) -> None:
    schema = corpus.frame.schema
    lost = [name for name in corpus.metadata_columns if schema[name].is_nested() or schema[name] == MIXED]
    if lost := [name for name in lost if name not in told]:
        log.info(
            "A table can't hold lists, objects or mixed types, so %s will read back as text.", listed(lost)
        )
        told.update(lost)


def widened(corpus: Corpus) -> Corpus:
    """One 1/0 column a label in place of `labels`, blank where the row was not read."""
    names = corpus.label_names()
    if not names:
        return corpus
    marks = np.where(corpus.is_read[:, None], corpus.label_matrix(names), np.nan)
    flags = [
        pl.Series(PREFIX + name, marks[:, at], nan_to_null=True).cast(pl.Int8)
        for at, name in enumerate(names)
    ]
    vanishing = (
        corpus.column("doc").is_null() & (corpus.frame["text"].str.strip_chars() == "") & flags[0].is_null()
    )
    if vanishing.any():
        flags[0] = flags[0].cast(pl.String).set(vanishing, UNREAD)
    return corpus.with_frame(corpus.frame.drop("labels").with_columns(flags))
