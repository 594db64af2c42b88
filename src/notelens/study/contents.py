"""What a store's tables hold, as frames. Labels go by a key that never changes, so renaming rewrites nothing."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from notelens.core.codebook import Code, Codebook
from notelens.core.corpus import NAMES, SPANS, Corpus
from notelens.formats.frames import stack
from notelens.stats.matching import SETTLED
from notelens.stats.sample_record import SAMPLE_COLUMNS
from notelens.study import reviewrows
from notelens.study.reviewrows import DOCUMENT, SENTENCE, STAMP
from notelens.study.schema import unpacked

MEMOS = {DOCUMENT: pl.Int64, SENTENCE: pl.Int64, "author": pl.String, "text": pl.String}
SAMPLE = pl.selectors.by_name(*SAMPLE_COLUMNS, require_all=False)


@dataclass(frozen=True)
class Label:
    key: str
    name: str
    definition: str = ""
    phrases: tuple[str, ...] = ()
    parent: str | None = None  # a key
    shortcut: str | None = None


def read_labels(database: sqlite3.Connection) -> list[Label]:
    """The labels in use, in the codebook's order."""
    query = "SELECT key, name, definition, phrases, parent, shortcut FROM labels WHERE NOT removed ORDER BY position"
    return [
        Label(key, name, definition, tuple(json.loads(phrases)), parent, shortcut)
        for key, name, definition, phrases, parent, shortcut in database.execute(query)
    ]


def as_codebook(labels: Sequence[Label]) -> Codebook:
    """The labels by their present names."""
    names: dict[str | None, str] = {label.key: label.name for label in labels}
    return tuple(Code(each.name, each.definition, each.phrases, names.get(each.parent)) for each in labels)


def read_setting(database: sqlite3.Connection, key: str, default: Any = None) -> Any:
    """The JSON value kept under `key`."""
    found = database.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return json.loads(found[0]) if found else default


def read_parts(database: sqlite3.Connection, *roles: str) -> list[pl.DataFrame]:
    """The parts of `source` that have one of these roles, oldest first, each row with its STAMP."""
    query = f"SELECT after, checksum, parquet FROM source WHERE role IN ({', '.join('?' * len(roles))}) ORDER BY part"
    parts = ((after, unpacked(*packed)) for after, *packed in database.execute(query, roles))
    return [
        part if STAMP in part.columns else part.with_columns(pl.lit(after, pl.Int64).alias(STAMP))
        for after, part in parts
    ]


def read_source(database: sqlite3.Connection) -> pl.DataFrame:
    """The rows that decisions apply to: the input's, with each revised document's in their place."""
    rows = stack(read_parts(database, "input"))
    drawn = database.execute("SELECT checksum, parquet FROM samples ORDER BY draw DESC LIMIT 1").fetchone()
    sample = unpacked(*drawn) if drawn else None
    query = "SELECT document, max(id) FROM done WHERE kind = 'revise' GROUP BY document"
    if revised := database.execute(query).fetchall():
        latest = pl.DataFrame(revised, {DOCUMENT: pl.Int64, STAMP: pl.Int64}, orient="row")
        sample = sample_of(rows) if sample is None else sample
        parts = [rows.join(latest, DOCUMENT, "anti", maintain_order="left")]
        for part in read_parts(database, "revised"):
            if len(standing := part.join(latest, [DOCUMENT, STAMP], "semi", maintain_order="left")):
                parts.append(standing)
        rows = stack(parts).sort(DOCUMENT, maintain_order=True)
    return rows if sample is None else rows.drop(SAMPLE).join(sample, DOCUMENT, "left", maintain_order="left")


def sample_of(rows: pl.DataFrame) -> pl.DataFrame | None:
    """One row for each drawn document, with how it was drawn. None where no row was."""
    if "sample_chance" not in rows.columns or not rows["sample_chance"].count():
        return None
    return (
        rows.drop_nulls("sample_chance")
        .select(DOCUMENT, SAMPLE)
        .unique(DOCUMENT, keep="first", maintain_order=True)
    )


def read_decisions(
    database: sqlite3.Connection, documents: Sequence[int] | None = None, *, ever: bool = False
) -> pl.DataFrame:
    """The decisions that count, or with `ever` all that were made, oldest first. SETTLED signs a settlement."""
    query = f"""
        SELECT sentence, id, is_shared, iif(queue = 'settle', ?, coder), queue, labels, unknown, spans, rejected
        FROM {"actions" if ever else "standing"} JOIN decisions ON action = id {_within(documents)} ORDER BY id"""
    texts = dict.fromkeys(("coder", "queue", "labels", "unknown", "spans", "rejected"), pl.String)
    columns = {SENTENCE: pl.Int64, STAMP: pl.Int64, "is_shared": pl.Int64, **texts}
    return pl.DataFrame(database.execute(query, (SETTLED,)).fetchall(), columns, orient="row").with_columns(
        pl.col("labels", "unknown", "rejected").str.json_decode(NAMES),
        pl.col("spans").str.json_decode(SPANS),
        pl.col("is_shared").cast(pl.Boolean),
    )


def read_memos(database: sqlite3.Connection, documents: Sequence[int] | None = None) -> pl.DataFrame:
    """Each author's memo on a sentence, or where SENTENCE is null on the whole document."""
    query = f"SELECT document, sentence, author, text FROM memos JOIN standing ON action = id {_within(documents)}"
    memos = pl.DataFrame(database.execute(query + " ORDER BY id").fetchall(), MEMOS, orient="row")
    return memos.unique([DOCUMENT, SENTENCE, "author"], keep="last", maintain_order=True).filter(
        pl.col("text") != ""
    )


def read_rows(
    database: sqlite3.Connection, source: pl.DataFrame, documents: Sequence[int] | None = None
) -> pl.DataFrame:
    """One row a sentence and coder, under today's codebook, with the store's own columns."""
    if documents is not None:
        source = source.filter(pl.col(DOCUMENT).is_in(documents))
    rows = reviewrows.apply_decisions(source, read_decisions(database, documents))
    # A parent stands for its children, so one that is added to gather old labels needs no catching up.
    query = """
        SELECT key, since FROM labels AS late WHERE since AND NOT removed
        AND NOT EXISTS (SELECT 1 FROM labels WHERE parent = late.key AND NOT removed)"""
    since = dict(database.execute(query))
    return reviewrows.rename_labels(reviewrows.with_unknown(rows, since), read_heirs(database), merging=True)


def read_heirs(database: sqlite3.Connection) -> dict[str, str | None]:
    """For each label that is out of use, the one that it was merged into, or None."""
    return dict(database.execute("SELECT key, merged_into FROM labels WHERE removed"))


def read_corpus(database: sqlite3.Connection, source: pl.DataFrame, numbered: bool = False) -> Corpus:
    """The study as other commands see it: labels by name, and memos as columns."""
    labels = read_labels(database)
    rows = reviewrows.with_memos(read_rows(database, source), read_memos(database))
    own = [name for name in reviewrows.OWN_COLUMNS if not (numbered and name in (DOCUMENT, SENTENCE))]
    frame = reviewrows.rename_labels(rows.drop(own, strict=False), {each.key: each.name for each in labels})
    return Corpus(frame, as_codebook(labels), unit=read_setting(database, "unit"))


def _within(documents: Sequence[int] | None) -> str:
    return (
        "" if documents is None else f"WHERE document IN ({', '.join(str(int(each)) for each in documents)})"
    )
