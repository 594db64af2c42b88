"""Descriptive tables for the report: co-occurrence, and position in the document.

A hidden or undefined figure is NaN. Each table is protected against a reader who also has the report's counts.
"""

import numpy as np

from notelens.stats.disclosure import is_small, protect, side_of, writers_with
from notelens.stats.metrics import ratio

PARTS = 5
FEWEST_ROWS = 3


def cooccurrence(present: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of the units with the row's label, the share that also have the column's.

    Both arguments are units x labels. A weight of 0 means that nobody judged the unit for that label.
    """
    having = present * weights
    return ratio(having.T @ (having > 0), having.T @ (weights > 0), np.nan)


def hidden_pairs(
    present: np.ndarray, judged: np.ndarray, writers: np.ndarray, groups: np.ndarray, published: np.ndarray
) -> np.ndarray:
    """Which cells of `cooccurrence` to hide: those of 1 to 9 writers, and those that would give one away.

    `groups` is booleans, units x the groups of the page's other tables, and `published[label, group]` says
    whether the page gives that count.
    """
    size, having, lacking = present.shape[1], present & judged, ~present & judged
    hidden = np.zeros((size, size), bool)
    for label in range(size):
        for rows, others in [(having, (having, lacking, ~judged)), (lacking, (lacking,))]:
            chosen = rows[:, label]
            for other in others:
                hidden[label] |= is_small(writers_with(other[chosen], writers[chosen]))
    hidden |= hidden.T

    columns = np.c_[having, groups, np.ones(len(having), bool)]
    packed, counts = np.unique(np.packbits(columns, axis=1), axis=0, return_counts=True)
    kinds = np.unpackbits(packed, axis=1, count=columns.shape[1]).astype(bool)
    overlaps = (kinds.T * counts.astype(float)) @ kinds
    is_other = ~np.eye(size, dtype=bool)

    def tells(label: int) -> bool:
        known = np.r_[~hidden[label], published[label], True]
        return bool((known[:size] & is_other[label]).any()) and (
            _adds_an_equation(overlaps, known, size) or _leaves_few(kinds, counts, overlaps, known, label)
        )

    while telling := [label for label in range(size) if tells(label)]:
        hidden[telling[0]] = hidden[:, telling[0]] = is_other[telling[0]]
    return hidden


def _adds_an_equation(overlaps: np.ndarray, known: np.ndarray, labels: int) -> bool:
    """Whether the labels' columns fix a sum of a row's hidden cells that the groups' alone do not.

    They do where some labels split the study between them, or where one is the same as a group.
    """

    def equations(among: np.ndarray) -> int:
        shown, secret, both = (
            np.linalg.matrix_rank(overlaps[np.ix_(each, each)], hermitian=True) if each.any() else 0
            for each in (among & known, among & ~known, among)
        )
        return int(shown + secret - both)

    return not known.all() and equations(np.ones_like(known)) > equations(np.arange(len(known)) >= labels)


def _leaves_few(
    kinds: np.ndarray, counts: np.ndarray, overlaps: np.ndarray, known: np.ndarray, label: int
) -> bool:
    """Whether a hidden cell must lie among under 10 units, once the shown cells that exclude it are taken away.

    `kinds` are the distinct rows of the columns, and `counts` how many units are of each kind.
    """
    shared = overlaps[np.ix_(known, ~known)]
    # A shown column excludes a hidden one that it never meets, and the opposite of one that it lies within.
    excludes = np.c_[shared == 0, shared == overlaps.diagonal()[known, None]]
    excludes[np.count_nonzero(known[:label])] = False
    is_left = ~(kinds[:, known].astype(np.float32) @ excludes).astype(bool)
    secret = np.c_[kinds[:, ~known], ~kinds[:, ~known]]
    return any(
        (is_small(counts[side] @ is_left[side]) & secret[side].any(axis=0)).any()
        for side in (kinds[:, label], ~kinds[:, label])
    )


def parts_of(documents: np.ndarray) -> np.ndarray:
    """The fifth of its document in which each row's middle lies, or `PARTS` in a document that is too short."""
    order = np.argsort(documents, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(documents[order], documents[order])
    lengths = np.bincount(documents)[documents]
    return np.where(lengths >= FEWEST_ROWS, PARTS * (2 * place + 1) // (2 * lengths), PARTS)


def positions(flags: np.ndarray, weights: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Labels x fifths: the share of rows with the label. `flags` and `weights` are rows x labels."""
    inside = (parts == np.arange(PARTS)[:, None]).astype(float)
    return ratio(inside @ (flags * weights), inside @ weights, np.nan).T


def hidden_positions(
    flags: np.ndarray, judged: np.ndarray, writers: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """Which cells of `positions` to hide, where each label's count in the whole study may be known too."""
    cells = np.r_[np.ones((1, PARTS + 1), bool), np.eye(PARTS, PARTS + 1, dtype=bool)]
    sides = [side_of(each & judged, writers, parts, PARTS + 1) for each in (flags, ~flags)]
    hidden = np.zeros((flags.shape[1], PARTS), bool)
    for label in range(len(hidden)):
        own = [side.column(label) for side in sides]
        small = is_small([side.writers[:PARTS] for side in own]).any(axis=0)
        whole, *fifths = protect(cells, own, np.r_[False, small])
        hidden[label] = whole | np.array(fifths)
    return hidden
