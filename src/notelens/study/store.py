"""Writing to a store: decisions, undoing and labels. Each is on disk before it is acknowledged."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import polars as pl

from notelens.core.errors import NotelensError
from notelens.study import reviewdb
from notelens.study.reviewdb import SAMPLE_COLUMNS, Label
from notelens.study.reviewrows import DOCUMENT

UNDO_DEPTH = 200


class Conflict(NotelensError):
    """The document changed after the page loaded it."""

    def __init__(self) -> None:
        super().__init__(
            "This document was changed in another tab, so your last change was not saved. "
            "It now shows what is saved."
        )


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


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        # A rollback journal rather than WAL: the one file is then complete whenever it is copied or backed up.
        self._database = reviewdb.connect(path)
        self._database.execute("PRAGMA synchronous = EXTRA")
        self._lock = threading.RLock()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, reviewdb.explaining(self.path):
            if self._database.in_transaction:
                yield self._database
                return
            self._database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._database:
                yield self._database

    def _query(self, query: str, *values: object) -> list[tuple]:
        with self.transaction() as database:
            return database.execute(query, values).fetchall()

    def source(self) -> pl.DataFrame:
        with self.transaction() as database:
            return reviewdb.read_source(database)

    def decisions(self, documents: Sequence[int] | None = None) -> pl.DataFrame:
        with self.transaction() as database:
            return reviewdb.read_decisions(database, documents)

    def labels(self) -> list[Label]:
        with self.transaction() as database:
            return reviewdb.read_labels(database)

    def last_action(self) -> int:
        return self._query("SELECT coalesce(max(id), 0) FROM actions")[0][0]

    def changed_since(self, action: int) -> list[int]:
        return [row[0] for row in self._query("SELECT DISTINCT document FROM actions WHERE id > ?", action)]

    def version(self, document: int, coder: str) -> int:
        query = "SELECT coalesce(max(id), 0) FROM actions WHERE document = ? AND coder = ?"
        return self._query(query, document, coder)[0][0]

    def recent_actions(self, coder: str) -> list[dict]:
        """What the coder can undo, oldest first."""
        query = "SELECT id, document, queue FROM standing WHERE coder = ? ORDER BY id DESC LIMIT ?"
        rows = self._query(query, coder, UNDO_DEPTH)
        return [
            {"id": action, "document": document, "queue": queue} for action, document, queue in rows[::-1]
        ]

    def coders(self) -> list[str]:
        """The most recent first."""
        return [
            row[0] for row in self._query("SELECT coder FROM actions GROUP BY coder ORDER BY max(id) DESC")
        ]

    def decide(
        self, document: int, coder: str, queue: str, version: int, decisions: Sequence[Decision]
    ) -> int:
        """Record one undoable action, unless the document has moved on from `version`. Returns the new version."""
        with self.transaction(writing=True) as database:
            if version != self.version(document, coder):
                raise Conflict
            known = {label.key for label in self.labels()}
            if not all(known.issuperset(decision.labels or ()) for decision in decisions):
                raise NotelensError("That label was removed in another tab, so the change was not saved.")
            insert = "INSERT INTO actions (document, coder, queue) VALUES (?, ?, ?)"
            action = database.execute(insert, (document, coder, queue)).lastrowid or 0
            rows = [(action, *_columns(decision)) for decision in decisions]
            database.executemany("INSERT INTO decisions VALUES (?, ?, ?, ?, ?)", rows)
        return action

    def undo(self, action: int, coder: str) -> None:
        """Undo an action, if it is still the coder's last one in its document."""
        insert = """
            INSERT INTO actions (document, coder, queue, undoes)
            SELECT document, coder, queue, id FROM standing AS wanted WHERE id = ? AND coder = ? AND NOT EXISTS (
                SELECT 1 FROM standing WHERE document = wanted.document AND coder = wanted.coder AND id > wanted.id
            )"""
        with self.transaction(writing=True) as database:
            if not database.execute(insert, (action, coder)).rowcount:
                raise Conflict

    def set_sample(self, rows: pl.DataFrame) -> None:
        """Record the chances of the documents that `rows` come from."""
        columns = (
            pl.col(name) if name in rows.columns else pl.lit(None).alias(name) for name in SAMPLE_COLUMNS
        )
        drawn = rows.select(DOCUMENT, *columns).cast(pl.Schema(SAMPLE_COLUMNS)).drop_nulls("sample_chance")
        with self.transaction(writing=True) as database:
            if self.has_drawn_sample():
                raise NotelensError(f"{self.path} already has a random sample, and can hold only one.")
            database.executemany("INSERT INTO sample VALUES (?, ?, ?, ?)", drawn.unique(DOCUMENT).iter_rows())

    def has_drawn_sample(self) -> bool:
        return bool(self._query("SELECT 1 FROM sample LIMIT 1"))


def _columns(decision: Decision) -> tuple[int, str | None, str | None, str]:
    labels = None if decision.labels is None else json.dumps(list(dict.fromkeys(decision.labels)))
    spans = json.dumps([asdict(span) for span in decision.spans]) if decision.spans else None
    return decision.sentence, labels, spans, json.dumps(decision.rejected)
