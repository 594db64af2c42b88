"""A template's features, numbered, and the counts of them in each row."""

from dataclasses import dataclass
from itertools import compress
from typing import Any
from unicodedata import is_normalized

import numpy as np

from notelens.core.compute import kernel
from notelens.core.progress import log
from notelens.features.catalogue import restore
from notelens.features.template import Template
from notelens.features.templates.ngrams import UNIGRAMS
from notelens.solvers.sparse import GrowingRows, Rows
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable


@dataclass(frozen=True)
class Vocabulary:
    """A template's features: column i has the key `table.keys[i]` and the name `names[i]`."""

    template: Template
    table: KeyTable
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    def keep(self, kept: np.ndarray) -> "Vocabulary":
        """Only the features that are True in `kept`, renumbered."""
        return Vocabulary(
            self.template, KeyTable(self.table.keys[kept]), list(compress(self.names, kept.tolist()))
        )

    def columns(self, batch: Batch) -> np.ndarray:
        """The column of each of the template's occurrences in the batch, or -1."""
        return self.table.find(batch.analysis(self.template.extract).keys)

    def state(self) -> dict[str, Any]:
        """What a model file holds: JSON and arrays."""
        return {
            "template": self.template.name,
            "data": self.template.data,
            "keys": self.table.keys,
            "names": self.names,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Vocabulary":
        """The inverse of `state`."""
        table = KeyTable(state["keys"].astype(np.uint64))
        if len(table) != len(state["names"]):
            raise ValueError("a vocabulary's keys and names differ in number")
        if state["template"] == UNIGRAMS.name and not is_normalized("NFC", " ".join(state["names"])):
            log.warning(
                "This model learned from text with its accents stored apart. Train it again to use those words."
            )
        return cls(restore(state["template"], state["data"]), table, state["names"])


class Collector:
    """Gathers one template's counts over the pieces of a corpus."""

    def __init__(self, template: Template, floor: int) -> None:
        self.template, self.floor = template, floor
        self.table = KeyTable()
        self.counts = GrowingRows(are_whole=True)
        self.seen = np.zeros(0, np.int32)
        self.names: dict[int, str] = {}

    def add(self, batch: Batch) -> None:
        """Count the next piece's rows."""
        found = batch.analysis(self.template.extract)
        columns = self.table.add(found.keys)
        self.counts.append(count(found.starts, columns, len(self.table)))
        # Most features are too rare to keep, so one is spelled out only once it has fired `floor` times.
        self.seen = np.pad(self.seen, (0, len(self.table) - len(self.seen)))
        ripe = np.empty(len(columns), np.int64)
        ripe = ripe[: _tally(columns, self.floor, self.seen, ripe)]
        self.names.update(zip(columns[ripe].tolist(), found.spell(ripe), strict=True))

    def finish(self) -> tuple[Vocabulary, Rows]:
        """The features that fired at least `floor` times, and every row's counts of them."""
        kept = self.seen >= self.floor
        names = [self.names[column] for column in np.flatnonzero(kept).tolist()]
        counts = self.counts.finish(kept)
        return Vocabulary(self.template, KeyTable(self.table.keys[kept]), names), counts


def count(starts: np.ndarray, columns: np.ndarray, width: int) -> Rows:
    """Merge each row's repeated columns into counts, and drop the -1s."""
    size = len(columns) + 1
    rows = Rows(np.zeros(len(starts), np.int64), np.empty(size, np.uint32), np.empty(size, np.float32), width)
    _count(starts, columns, np.zeros(width + 1, np.uint32), *rows[:3])
    return Rows(rows.starts, rows.columns[: rows.starts[-1]], rows.values[: rows.starts[-1]], width)


def group_frequencies(counts: Rows, rows: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, in how many of these rows it occurs and in how many of their groups."""
    tally = np.zeros((counts.width, 3), np.int32)
    _count_groups(counts.starts, counts.columns, rows[np.argsort(groups[rows], kind="stable")], groups, tally)
    return tally[:, 0], tally[:, 1]


@kernel
def _tally(columns: np.ndarray, floor: int, seen: np.ndarray, ripe: np.ndarray) -> int:
    size = 0
    for at, column in enumerate(columns):
        seen[column] += 1
        ripe[size] = at
        size += seen[column] == floor
    return size


@kernel
def _count(
    starts: np.ndarray,
    columns: np.ndarray,
    places: np.ndarray,
    out_starts: np.ndarray,
    out_columns: np.ndarray,
    counts: np.ndarray,
) -> None:
    """`places` holds one more than where each column was last written. No branch depends on the data."""
    one = np.uint64(1)
    size = np.uint64(0)
    for row in range(len(starts) - 1):
        opening = size
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            slot = np.uint64(columns[at] + 1)
            is_known, place = np.uint64(slot > 0), np.uint64(places[slot])
            is_new = np.uint64(place <= opening)
            target = is_new * size + (one - is_new) * (place - one)
            counts[size] = 0
            counts[target] += 1
            out_columns[target] = columns[at]
            places[slot] = (target + one) * is_known
            size += is_new & is_known
        out_starts[row + 1] = size


@kernel
def _count_groups(
    starts: np.ndarray, columns: np.ndarray, rows: np.ndarray, groups: np.ndarray, tally: np.ndarray
) -> None:
    for row in rows:
        mark = groups[row] + 1
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = columns[at]
            tally[column, 0] += 1
            tally[column, 1] += tally[column, 2] != mark
            tally[column, 2] = mark
