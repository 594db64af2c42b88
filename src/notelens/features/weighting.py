"""How much each feature counts before a model sees it. The powers were chosen by cross-validation."""

from collections import defaultdict

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.sparse import Rows

_RARITY_POWER, _RELEVANCE_POWER = 0.6, 0.7
_SMOOTHING = 0.25  # rows added to both counts, so that one lucky row of a rare label counts for little
_LEAST_RELEVANCE = 0.3  # what a feature keeps if it goes with no label, since it may speak against one


def rarity(in_rows: np.ndarray, total: int) -> np.ndarray:
    """A damped inverse document frequency: (1 + ln((1 + total) / (1 + in_rows))) ^ 0.6 for each feature."""
    return (1 + np.log((1 + total) / (1 + in_rows))) ** _RARITY_POWER


def relevance(
    counts: Rows, rows: np.ndarray, gold: np.ndarray, in_rows: np.ndarray, judged: np.ndarray | None = None
) -> np.ndarray:
    """(0.3 + ln ratio) ^ 0.7 for each feature, from its occurrences in the training `rows`.

    The ratio is the largest, over the labels, of its rows with the label to those expected by chance, and 1 at
    least. `in_rows` counts its rows. A label sees only the rows that are True in its column of `judged`.
    """
    ratios, together = np.ones(counts.width), np.zeros(counts.width, np.int32)
    # Labels are often judged on the same rows, which are then counted once.
    labels_by_rows = defaultdict(list)
    for label in range(gold.shape[1]):
        labels_by_rows[b"" if judged is None else judged[rows, label].tobytes()].append(label)
    for labels in labels_by_rows.values():
        seen = rows if judged is None else rows[judged[rows, labels[0]]]
        in_seen = np.array(in_rows)
        if len(seen) < len(rows):
            _count_rows(counts.starts, counts.columns, np.setdiff1d(rows, seen), -1, in_seen)
        for label in labels:
            with_label = seen[gold[seen, label]]
            _count_rows(counts.starts, counts.columns, with_label, 1, together)
            _raise_ratios(counts.starts, counts.columns, with_label, len(with_label) / max(len(seen), 1),
                          in_seen, together, ratios)  # fmt: skip
    return (_LEAST_RELEVANCE + np.log(ratios)) ** _RELEVANCE_POWER


@kernel
def _count_rows(
    starts: np.ndarray, columns: np.ndarray, rows: np.ndarray, step: int, tally: np.ndarray
) -> None:
    for row in rows:
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            tally[columns[at]] += step


@kernel
def _raise_ratios(
    starts: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    prior: float,
    in_rows: np.ndarray,
    together: np.ndarray,
    ratios: np.ndarray,
) -> None:
    """Leaves `together` all zeros, for the next label."""
    for row in rows:
        for at in range(starts[row], starts[row + 1]):
            column = columns[at]
            ratio = (together[column] + _SMOOTHING) / (in_rows[column] * prior + _SMOOTHING)
            ratios[column], together[column] = max(ratios[column], ratio), 0
