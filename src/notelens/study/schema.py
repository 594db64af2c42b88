"""The tables of a `.review` file, and how those of earlier versions become them.

`actions` is a log that only grows. Undoing or redoing adds a line to it, and sets `is_undone` on the action
meant. Its kinds:

- `decide` and `memo` hold a coder's `decisions` and `memos` on one document.
- `revise` puts new rows in a document's place: after a split or a join, or with no coder after a change in the
  input. The rows hold the coding as it then stood, so earlier actions on that document no longer count. A
  revision with no rows removes the document.
- `add`, `labels` and `sample` mark the moment at which documents were added, or the codebook or sample changed.

`source` holds rows as Parquet, so that metadata keeps its types and a large corpus opens at once. A part's role
is `input` (new documents) or `revised`. Later states of the input are kept only to compare the next with, as
`given`, or as `excerpt` where they held just some of a document's sentences.
"""

import io
import sqlite3
import zlib
from string import ascii_uppercase

import polars as pl

from notelens.study.reviewrows import DOCUMENT

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"NtLn")
# The keys that no command of the page uses. A capital is that letter with Shift.
SHORTCUTS = (*"123456789abcdefghimopqrstuvy", *(key for key in ascii_uppercase if key not in "JLMSZ"))
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE source (
    part INTEGER PRIMARY KEY, role TEXT NOT NULL, after INTEGER NOT NULL, checksum INTEGER NOT NULL,
    parquet BLOB NOT NULL
);
CREATE TABLE labels (
    position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    definition TEXT NOT NULL, phrases TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0,
    parent TEXT, shortcut TEXT, merged_into TEXT, since INTEGER NOT NULL DEFAULT 0, as_given TEXT
);
CREATE TABLE samples (draw INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, parquet BLOB NOT NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, document INTEGER, coder TEXT, queue TEXT,
    is_public INTEGER NOT NULL DEFAULT 0, is_undone INTEGER NOT NULL DEFAULT 0,
    made_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, undoes INTEGER, redoes INTEGER
);
CREATE INDEX actions_by_document ON actions (document, kind);
CREATE TABLE decisions (
    action INTEGER NOT NULL, sentence INTEGER NOT NULL, labels TEXT, spans TEXT, rejected TEXT NOT NULL,
    unknown TEXT, is_shared INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (action, sentence)
) WITHOUT ROWID;
CREATE TABLE memos (action INTEGER NOT NULL, sentence INTEGER, author TEXT NOT NULL, text TEXT NOT NULL);
CREATE VIEW done AS SELECT * FROM actions WHERE NOT is_undone AND undoes IS NULL AND redoes IS NULL;
CREATE VIEW standing AS SELECT * FROM done AS made WHERE NOT EXISTS (
    SELECT 1 FROM done WHERE document = made.document AND kind = 'revise' AND id > made.id
)"""
_VERSION_1_TABLES = ("source", "labels", "sample", "actions", "decisions")
_FROM_VERSION_1 = """
INSERT INTO source SELECT part, 'input', 0, crc32(parquet), parquet FROM old_source;
INSERT INTO labels (position, key, name, definition, phrases, removed) SELECT * FROM old_labels;
INSERT INTO actions (id, kind, document, coder, queue, made_at, undoes, is_undone)
    SELECT id, 'decide', document, coder, queue, made_at, undoes,
        id IN (SELECT undoes FROM old_actions WHERE undoes IS NOT NULL)
    FROM old_actions;
INSERT INTO decisions (action, sentence, labels, spans, rejected) SELECT * FROM old_decisions"""


def create(database: sqlite3.Connection) -> None:
    """Make the tables of an empty store, inside the caller's transaction."""
    _run(database, _SCHEMA)


def upgrade(database: sqlite3.Connection) -> bool:
    """Bring a store to this version, inside the caller's transaction. Returns whether it was older."""
    if database.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
        return False
    database.execute("DROP VIEW standing")
    for table in _VERSION_1_TABLES:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create(database)
    database.create_function("crc32", 1, zlib.crc32)
    _run(database, _FROM_VERSION_1)
    keys = database.execute("SELECT key FROM labels WHERE NOT removed ORDER BY position").fetchall()
    places = [(shortcut, key) for shortcut, (key,) in zip(SHORTCUTS, keys, strict=False)]
    database.executemany("UPDATE labels SET shortcut = ? WHERE key = ?", places)
    if drawn := database.execute("SELECT * FROM old_sample").fetchall():
        columns = {DOCUMENT: pl.Int64, "sample_chance": pl.Float64}
        sample = pl.DataFrame(
            drawn, columns | dict.fromkeys(("sample_unit", "sample_stratum"), pl.String), orient="row"
        )
        database.execute("INSERT INTO samples VALUES (0, ?, ?)", packed(sample))
    for table in _VERSION_1_TABLES:
        database.execute(f"DROP TABLE old_{table}")
    return True


def packed(rows: pl.DataFrame) -> tuple[int, bytes]:
    """A frame as the `checksum` and `parquet` of a table."""
    rows.write_parquet(parquet := io.BytesIO(), compression="lz4")
    return zlib.crc32(parquet.getbuffer()), parquet.getvalue()


def unpacked(checksum: int, parquet: bytes) -> pl.DataFrame:
    """The frame that `packed` was given. SQLite itself would not notice a changed byte inside a value."""
    if not isinstance(parquet, bytes) or zlib.crc32(parquet) != checksum:
        raise sqlite3.DatabaseError("a checksum is wrong")
    return pl.read_parquet(io.BytesIO(parquet))


def _run(database: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit the transaction first."""
    for statement in script.split(";"):
        database.execute(statement)
