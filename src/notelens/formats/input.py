"""One input, with what its reader understood."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from notelens.core.codebook import Codebook
from notelens.core.corpus import Unit
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.formats.options import Ambiguity, ReadOptions

WARNING = "Warning: "  # begins each note that was also logged


@dataclass(eq=False)
class Input:
    """A file, a folder of documents or a frame. A reader may go over it twice; each note is kept and logged once."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    streaming: bool = False
    documents: dict[str, str] = field(default_factory=dict)  # the files' paths, by document name
    concepts: dict[tuple[str, str], str] = field(default_factory=dict)  # i2b2's files, by document and column
    frame: Any = None  # a pandas or Polars frame, given in place of a file
    # What the other inputs tell of this one.
    shared: frozenset[str] = frozenset()  # options given to all, which may be meant for another
    known_labels: tuple[str, ...] = ()
    known_metadata: frozenset[str] = frozenset()
    # What its reader found.
    codebook: Codebook = ()
    unit: Unit | None = None
    encodings: Counter[str] = field(default_factory=Counter)  # how many of its files are in each
    # Shared options that name no column here.
    unmatched: dict[str, NotelensError] = field(default_factory=dict)
    guessed: tuple[str, ...] = ()  # columns that were taken for labels by their look alone
    doubt: Ambiguity | None = None  # why some rows are marked `labels_in_doubt`
    notes: list[str] = field(default_factory=list)

    @property
    def known_unit(self) -> Unit | None:
        """What the rows are, as the user said or else as the reader found."""
        return cast("Unit | None", self.options.rows_are) or self.unit

    def note(self, message: str) -> None:
        """Keep a remark for `inspect`."""
        if (note := f"{self.path}: {message}") not in self.notes:
            self.notes.append(note)

    def warn(self, message: str) -> None:
        """Keep a remark, and log it now."""
        if (note := f"{WARNING}{self.path}: {message}") not in self.notes:
            self.notes.append(note)
            log.warning("%s: %s", self.path, message)

    def error(self, message: str, place: str = "") -> NotelensError:
        """An error that begins with this input's name, and with the place in it, such as "row 3"."""
        return NotelensError(f"{self.path}{', ' if place else ''}{place}: {message}")

    def ask(self, cause: str, option: str, choices: dict[str, str], place: str = "") -> Ambiguity:
        """The error for two readings that differ. `choices` maps each value of `option` to its meaning."""
        return Ambiguity(str(self.path), cause, option, choices, place, among_others=bool(self.shared))

    def empty_documents(self, rows: int, documents: str = "documents with no label") -> None:
        """State the rule that was applied to rows that may or may not have been read."""
        meaning = "read, with nothing applying" if self.options.empty_labels == "none" else "not read"
        if rows:
            self.note(f"{rows:,} rows in {documents} count as {meaning} (--empty-labels).")


def listed(names: list[str], most: int = 30) -> str:
    """Names in quotes, for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
