"""One input, with what its reader understood and assumed."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from notelens.core.codebook import Codebook
from notelens.core.corpus import Unit
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.formats.options import Ambiguity, ReadOptions

WARNING = "Warning: "  # begins each note that was also logged


@dataclass(eq=False)
class Input:
    """A reader may go over its source more than once; each note is kept and logged once."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)
    streaming: bool = False
    documents: dict[str, str] = field(default_factory=dict)  # text and Word files, by document name
    concepts: dict[tuple[str, str], str] = field(
        default_factory=dict
    )  # i2b2 label files, by document and column
    codebook: Codebook = ()
    unit: Unit | None = None  # set by a reader that knows what its rows are
    encodings: Counter[str] = field(default_factory=Counter)  # how many of its files are in each
    notes: list[str] = field(default_factory=list)

    def note(self, message: str) -> None:
        if (note := f"{self.path}: {message}") not in self.notes:
            self.notes.append(note)

    def warn(self, message: str) -> None:
        if (note := f"{WARNING}{self.path}: {message}") not in self.notes:
            self.notes.append(note)
            log.warning("%s: %s", self.path, message)

    def error(self, message: str, place: str = "") -> NotelensError:
        return NotelensError(f"{self.path}{', ' if place else ''}{place}: {message}")

    def ask(self, cause: str, option: str, choices: dict[str, str], place: str = "") -> Ambiguity:
        """The error for two readings that differ. `choices` maps each value of `option` to its meaning."""
        return Ambiguity(str(self.path), cause, option, choices, place)

    def empty_documents(self, rows: int, documents: str = "documents with no label") -> None:
        """State the rule that was applied to rows that may or may not have been read."""
        if rows and self.options.empty_labels == "none":
            self.note(f"{rows:,} rows in {documents} count as read, with nothing applying, as you asked.")
        elif rows:
            self.warn(
                f"{rows:,} rows in {documents} count as not read, and won't train or score a model. "
                "If they were read and nothing applies, pass --empty-labels none."
            )


def listed(names: list[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
