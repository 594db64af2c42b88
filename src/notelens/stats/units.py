"""What is counted (documents, people or sentences), and the groups in which it may be shown."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError, unknown
from notelens.stats.columns import grouped_values
from notelens.stats.disclosure import POOLED, SMALLEST_SHOWN, is_small, small_groups

UNITS = ("documents", "people", "sentences")
MOST_GROUPS = 200
_ADDRESS = re.compile(r"\w@\w")


def unit_numbers(corpus: Corpus, unit: str) -> np.ndarray:
    """Each row's document, person or sentence, numbered from 0."""
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    if unit == "people" and corpus.column("person").null_count() == len(corpus):
        raise NotelensError(
            "The input does not say who wrote each document. Name that column with --person-column, "
            "or count documents."
        )
    if unit == "sentences":
        return np.arange(len(corpus))
    return corpus.groups if unit == "people" else corpus.documents


def whole_units(units: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows of the units that lie wholly within the boolean `rows`."""
    return (np.bincount(units, ~rows) == 0)[units]


def count_units(units: np.ndarray, rows: np.ndarray) -> int:
    """How many units have any of the boolean `rows`."""
    return int(np.count_nonzero(np.bincount(units, rows)))


@dataclass(frozen=True)
class Grouping:
    column: str  # as the user wrote it, with any bands or cross
    names: list[str]
    rows: np.ndarray  # each row's group; -1 throughout where no group can be shown
    notes: list[str]


def group_rows(corpus: Corpus, by: str, unit: str, coded: np.ndarray, show_small: bool) -> Grouping:
    """Group as `columns.grouped_values` does, where `coded` marks the rows of the sample.

    Unless `show_small`, groups with under 10 writers, or coded writers, are pooled and lose their names.
    """
    names, rows = grouped_values(corpus, by)
    if len(names) > MOST_GROUPS:
        raise NotelensError(
            f"{by!r} makes {len(names):,} groups, and at most {MOST_GROUPS} can be compared. Put a number or "
            "a date in bands, as in age:18,30,50 or age:by10 or date:year."
        )
    numbers, notes = unit_numbers(corpus, unit), []
    if len(np.unique(numbers * len(names) + rows)) > numbers.max() + 1:
        notes.append(
            f"Some {unit} fall in several groups of {by}, and count in each for what they say there."
        )
    if show_small:
        return Grouping(by, without_addresses(names), rows, notes)

    present = [np.unique((corpus.groups * len(names) + rows)[chosen]) for chosen in (slice(None), coded)]

    def writers(chosen: np.ndarray) -> list[int]:
        return [len(np.unique(each[chosen[each % len(names)]] // len(names))) for each in present]

    sizes = np.column_stack([np.bincount(each % len(names), minlength=len(names)) for each in present])
    pooled = small_groups(sizes, writers)
    if pooled.all() or is_small(writers(pooled)).any():
        note = f"The groups of {by} can't be shown without revealing one of under {SMALLEST_SHOWN} writers."
        return Grouping(by, [], np.full(len(corpus), -1), [note])
    if pooled.any():
        rows = np.where(pooled, (~pooled).sum(), np.cumsum(~pooled) - 1)[rows]
        names = [*compress(names, ~pooled), POOLED]
        notes.append(
            f"The smallest groups of {by} are pooled, so that none has under {SMALLEST_SHOWN} writers, or "
            "coded ones."
        )
    return Grouping(by, without_addresses(names), rows, notes)


def without_addresses(names: list[str]) -> list[str]:
    """Coding tools name people by e-mail address, which no output should carry."""
    return [f"(address {number})" if _ADDRESS.search(name) else name for number, name in enumerate(names, 1)]
