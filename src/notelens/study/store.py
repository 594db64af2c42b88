"""Writing to a store. Each change is on disk before it is acknowledged."""

import json
import sqlite3
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from notelens.core.errors import NotelensError
from notelens.study import contents, reviewdb, schema
from notelens.study.contents import Label

UNDO_DEPTH = 200
PART_ROWS = 100_000  # keeps each part far below SQLite's limit for one value


class Conflict(NotelensError):
    """The document changed after the page loaded it."""


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Decision:
    """All that a coder says of one sentence. Null labels: not read, though a suggestion may be rejected."""

    sentence: int
    labels: list[str] | None
    spans: list[Span] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


class Store:
    """An open `.review` file. One of an earlier version is brought up to date, unless it proves damaged."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # A rollback journal rather than WAL: the one file is then complete whenever it is copied or backed up.
        self._database = reviewdb.connect(path)
        self._lock = threading.RLock()
        try:
            with reviewdb.explaining(path):
                self._database.execute("PRAGMA synchronous = EXTRA")
            with self.transaction(writing=True) as database:
                reviewdb.check(database)
                if schema.upgrade(database):
                    contents.read_corpus(database, contents.read_source(database))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """The database, unchanged by anyone else meanwhile. Transactions nest, and the outermost commits."""
        with self._lock, reviewdb.explaining(self.path):
            if self._database.in_transaction:
                yield self._database
                return
            self._database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._database:
                yield self._database

    def query(self, query: str, *values: object) -> list[tuple]:
        """The rows that an SQL query gives."""
        with self.transaction() as database:
            return database.execute(query, values).fetchall()

    def labels(self) -> list[Label]:
        """The labels in use."""
        with self.transaction() as database:
            return contents.read_labels(database)

    def setting(self, key: str, default: Any = None) -> Any:
        """The value kept under `key`."""
        with self.transaction() as database:
            return contents.read_setting(database, key, default)

    def set_setting(self, key: str, value: Any) -> None:
        """Keep any JSON value under `key`. This does not change `revision`."""
        with self.transaction(writing=True) as database:
            if self.setting(key) != value:
                database.execute("REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value)))

    def revision(self) -> int:
        """A number that grows with any change to the coding, the labels, the documents or the sample."""
        return self.query("SELECT coalesce(max(id), 0) FROM actions")[0][0]

    def layout(self) -> int:
        """A number that grows with any change to the codebook or the sample, which puts open pages out of date."""
        query = (
            "SELECT coalesce(max(id), 0) FROM actions WHERE document IS NULL AND kind IN ('labels', 'sample')"
        )
        return self.query(query)[0][0]

    def version(self, document: int, coder: str) -> int:
        """A number that grows with any change to what the coder sees of a document, and with each draw."""
        query = """
            SELECT coalesce(max(id), 0) FROM actions
            WHERE (document = ? AND (coder = ? OR is_public)) OR (document IS NULL AND kind = 'sample')"""
        return self.query(query, document, coder)[0][0]

    def coders(self) -> list[str]:
        """Those who have worked in the page, the most recent first."""
        query = "SELECT coder FROM actions WHERE coder IS NOT NULL GROUP BY coder ORDER BY max(id) DESC"
        return [coder for (coder,) in self.query(query)]

    def recent_actions(self, coder: str) -> list[dict[str, Any]]:
        """What the coder can undo, oldest first, each with the first sentence that it touched."""
        query = """
            SELECT id, document, queue, (SELECT min(sentence) FROM decisions WHERE action = id)
            FROM done WHERE coder = ? ORDER BY id DESC LIMIT ?"""
        rows = self.query(query, coder, UNDO_DEPTH)[::-1]
        return [dict(zip(("id", "document", "queue", "sentence"), row, strict=True)) for row in rows]

    def record(
        self,
        kind: str,
        document: int | None = None,
        coder: str | None = None,
        queue: str | None = None,
        *,
        is_public: bool = False,
    ) -> int:
        """Add an action to the log, and return its number. A public one changes what other coders see."""
        insert = "INSERT INTO actions (kind, document, coder, queue, is_public) VALUES (?, ?, ?, ?, ?)"
        with self.transaction(writing=True) as database:
            return database.execute(insert, (kind, document, coder, queue, is_public)).lastrowid or 0

    def decide(
        self,
        document: int,
        coder: str,
        queue: str,
        decisions: Sequence[Decision],
        shared: Collection[int] = (),
    ) -> int:
        """Record decisions as one action. Those on the sentences in `shared` correct labels that all coders see."""
        with self.transaction(writing=True) as database:
            action = self.record(
                "decide", document, coder, queue, is_public=bool(shared) or queue == "settle"
            )
            rows = [(action, *_columns(decision), decision.sentence in shared) for decision in decisions]
            database.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        return action

    def add_memo(self, action: int, sentence: int | None, author: str, text: str) -> None:
        """Give an action a memo on a sentence, or with None on its document. An empty text takes one away."""
        with self.transaction(writing=True) as database:
            database.execute("INSERT INTO memos VALUES (?, ?, ?, ?)", (action, sentence, author, text))

    def set_undone(self, action: int, coder: str, is_undone: bool) -> int:
        """Undo or redo one of the coder's actions, unless later work may rest on it. Returns the new version."""
        insert = f"""
            INSERT INTO actions (kind, document, coder, queue, is_public, {"undoes" if is_undone else "redoes"})
            SELECT kind, document, coder, queue, is_public, id FROM actions AS wanted
            WHERE id = ? AND coder = ? AND is_undone != ? AND undoes IS NULL AND redoes IS NULL AND NOT EXISTS (
                SELECT 1 FROM done WHERE document = wanted.document AND id > wanted.id
                AND (coder = wanted.coder OR kind = 'revise' OR wanted.is_public)
            )"""
        with self.transaction(writing=True) as database:
            if not database.execute(insert, (action, coder, is_undone)).rowcount:
                raise Conflict("It has been changed since, in another tab, by another coder or in the input.")
            database.execute("UPDATE actions SET is_undone = ? WHERE id = ?", (is_undone, action))
            return self.revision()

    def append(self, role: str, rows: pl.DataFrame) -> None:
        """Add rows to `source`, in one of the roles that `schema` describes."""
        insert = "INSERT INTO source (role, after, checksum, parquet) VALUES (?, ?, ?, ?)"
        with self.transaction(writing=True) as database:
            for part in rows.iter_slices(PART_ROWS):
                database.execute(insert, (role, self.revision(), *schema.packed(part)))

    def set_sample(self, sample: pl.DataFrame) -> None:
        """Record how each document of the whole sample was drawn, as `contents.sample_of` gives it."""
        with self.transaction(writing=True) as database:
            insert = "INSERT INTO samples VALUES (?, ?, ?)"
            database.execute(insert, (self.record("sample"), *schema.packed(sample)))


def _columns(decision: Decision) -> tuple[int, str | None, str | None, str, str | None]:
    labels = None if decision.labels is None else json.dumps(list(dict.fromkeys(decision.labels)))
    spans = json.dumps([asdict(span) for span in decision.spans]) if decision.spans else None
    unknown = [key for key in decision.unknown if decision.labels is not None and key not in decision.labels]
    return (
        decision.sentence,
        labels,
        spans,
        json.dumps(decision.rejected),
        json.dumps(unknown) if unknown else None,
    )
