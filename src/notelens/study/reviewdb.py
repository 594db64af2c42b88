"""The store of `notelens review`: one SQLite file, opened safely and read as a corpus."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.formats.options import ReadOptions
from notelens.study import contents, schema

SUFFIX = ".review"
_DAMAGE = (
    sqlite3.DatabaseError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    json.JSONDecodeError,
    UnicodeDecodeError,
)


def read(path: PathLike, options: ReadOptions | None = None, *, numbered: bool = False) -> Corpus:
    """One row a sentence and coder. A sentence that nobody decided on has null labels.

    With `numbered`, the rows keep the store's own columns DOCUMENT and SENTENCE. The file is never changed.
    """
    with snapshot(path) as database:
        return contents.read_corpus(database, contents.read_source(database), numbered)


def connect(path: PathLike) -> sqlite3.Connection:
    """Open an existing store. It is opened for writing so that SQLite can recover from a killed server."""
    if not Path(path).is_file():
        raise NotelensError(f"{path} does not exist. Check its name and folder.")
    with explaining(path):
        database = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=20)
        try:
            database.execute("PRAGMA trusted_schema = OFF")
            if database.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                raise NotelensError(
                    f"{path} was not made by `notelens review`. Check that it is the right file."
                )
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > schema.FORMAT_VERSION:
                raise NotelensError(
                    f"{path} has format version {version}, and this notelens reads up to "
                    f"{schema.FORMAT_VERSION}. Upgrade notelens to open it."
                )
        except BaseException:
            database.close()
            raise
    return database


def check(database: sqlite3.Connection) -> None:
    """Refuse a file with broken pages, which a query might otherwise answer from with rows missing."""
    if database.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("the integrity check failed")


@contextmanager
def explaining(path: PathLike) -> Iterator[None]:
    """Turn a failure of the file into a message. One about its content may quote text, and is never passed on."""
    try:
        yield
    except _DAMAGE as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
        if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
            raise NotelensError(
                f"{path} could not be used: {error}. Check the free space and your permissions, "
                "and close the file in other programs."
            ) from error
        raise NotelensError(
            f"{path} is damaged, or was not made by `notelens review`. Restore it from a copy."
        ) from error


@contextmanager
def snapshot(path: PathLike) -> Iterator[sqlite3.Connection]:
    """A copy in memory, of this version: consistent, and a running review waits only while it is copied."""
    with explaining(path), closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        with closing(connect(path)) as database:
            database.backup(copy)
        copy.execute("PRAGMA trusted_schema = OFF")
        check(copy)
        schema.upgrade(copy)
        yield copy
