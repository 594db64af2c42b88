"""The store of `notelens review`: one SQLite file, read as a corpus.

The input is kept unchanged, as Parquet, so that its metadata keeps its types and a large corpus opens at once.
What people decide is a log that only grows. Labels are stored by a key that never changes, so renaming one
rewrites nothing.
"""

import io
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from notelens.core.codebook import Code
from notelens.core.corpus import NAMES, SPANS, Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.formats.frames import stack
from notelens.formats.options import ReadOptions
from notelens.study.reviewrows import DOCUMENT, SENTENCE, apply_decisions, rename_labels

SUFFIX = ".review"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"NtLn")
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE source (part INTEGER PRIMARY KEY, parquet BLOB NOT NULL);
CREATE TABLE labels (
    position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    definition TEXT NOT NULL, phrases TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sample (document INTEGER PRIMARY KEY, chance REAL NOT NULL, unit TEXT, stratum TEXT);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL, coder TEXT NOT NULL, queue TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, undoes INTEGER UNIQUE REFERENCES actions
);
CREATE INDEX actions_of_document ON actions (document);
CREATE TABLE decisions (
    action INTEGER NOT NULL REFERENCES actions, sentence INTEGER NOT NULL,
    labels TEXT, spans TEXT, rejected TEXT NOT NULL, PRIMARY KEY (action, sentence)
) WITHOUT ROWID;
CREATE VIEW standing AS
    SELECT * FROM actions AS made
    WHERE undoes IS NULL AND NOT EXISTS (SELECT 1 FROM actions WHERE undoes = made.id);
"""
SAMPLE_COLUMNS = {"sample_chance": pl.Float64, "sample_unit": pl.String, "sample_stratum": pl.String}


@dataclass(frozen=True)
class Label:
    key: str
    name: str
    definition: str = ""
    phrases: tuple[str, ...] = ()


def read(path: PathLike, options: ReadOptions | None = None) -> Corpus:
    """One row a sentence and coder. A sentence that nobody decided on has null labels."""
    with snapshot(path) as database:
        labels = read_labels(database)
        return as_corpus(apply_decisions(read_source(database), read_decisions(database)), labels)


def as_corpus(rows: pl.DataFrame, labels: Sequence[Label]) -> Corpus:
    frame = rename_labels(rows.drop(DOCUMENT, SENTENCE), {label.key: label.name for label in labels})
    return Corpus(frame, tuple(Code(label.name, label.definition, label.phrases) for label in labels))


def connect(path: PathLike) -> sqlite3.Connection:
    """Open an existing store. It is opened for writing so that SQLite can recover from a killed server."""
    if not Path(path).is_file():
        raise NotelensError(f"{path} does not exist. Check its name and folder.")
    with explaining(path):
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=20)
        try:
            database.execute("PRAGMA trusted_schema = OFF")
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise NotelensError(
                    f"{path} was not made by `notelens review`. Check that it is the right file."
                )
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise NotelensError(
                    f"{path} has format version {version}, and this notelens reads up to {FORMAT_VERSION}. "
                    "Upgrade notelens to open it."
                )
        except BaseException:
            database.close()
            raise
    return database


@contextmanager
def explaining(path: PathLike) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise NotelensError(
            f"{path} could not be used: {error}. Check the free space and your permissions, "
            "and close the file in other programs."
        ) from error
    except (sqlite3.DatabaseError, pl.exceptions.ComputeError) as error:
        raise NotelensError(
            f"{path} is damaged, or was not made by `notelens review`. Restore it from a copy."
        ) from error


@contextmanager
def snapshot(path: PathLike) -> Iterator[sqlite3.Connection]:
    """A copy in memory: consistent, and a running review waits only for the moment that copying takes."""
    with explaining(path), closing(sqlite3.connect(":memory:")) as copy:
        with closing(connect(path)) as database:
            database.backup(copy)
        yield copy


def read_labels(database: sqlite3.Connection) -> list[Label]:
    query = "SELECT key, name, definition, phrases FROM labels WHERE NOT removed ORDER BY position"
    return [
        Label(key, name, text, tuple(json.loads(cues))) for key, name, text, cues in database.execute(query)
    ]


def read_source(database: sqlite3.Connection) -> pl.DataFrame:
    """The input's rows, numbered by document and sentence, with the chances of a sample drawn since."""
    parts = database.execute("SELECT parquet FROM source ORDER BY part")
    source = stack([pl.read_parquet(io.BytesIO(part)) for (part,) in parts])
    drawn = database.execute("SELECT document, chance, unit, stratum FROM sample").fetchall()
    if not drawn:
        return source
    sample = pl.DataFrame(drawn, schema={DOCUMENT: pl.Int64, **SAMPLE_COLUMNS}, orient="row")
    return source.drop(SAMPLE_COLUMNS, strict=False).join(sample, DOCUMENT, "left", maintain_order="left")


def read_decisions(database: sqlite3.Connection, documents: Sequence[int] | None = None) -> pl.DataFrame:
    """The decisions that were not undone, oldest first."""
    query = (
        "SELECT sentence, coder, queue, labels, spans, rejected FROM standing JOIN decisions ON action = id"
    )
    if documents is not None:
        query += f" WHERE document IN ({', '.join(str(int(number)) for number in documents)})"
    texts = dict.fromkeys(("coder", "queue", "labels", "spans", "rejected"), pl.String)
    log = database.execute(query + " ORDER BY id").fetchall()
    return pl.DataFrame(log, schema={SENTENCE: pl.Int64, **texts}, orient="row").with_columns(
        pl.col("labels", "rejected").str.json_decode(NAMES), pl.col("spans").str.json_decode(SPANS)
    )
