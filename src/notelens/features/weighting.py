"""How much each feature counts before a model sees it. The powers were chosen by cross-validation."""

import numpy as np

from notelens.core.compute import kernel
from notelens.solvers.sparse import Rows

_RARITY_POWER, _RELEVANCE_POWER = 0.6, 0.7
_SMOOTHING, _LEAST_RELEVANCE = 0.25, 0.3


def rarity(in_rows: np.ndarray, total: int) -> np.ndarray:
    """A damped inverse document frequency."""
    return (1 + np.log((1 + total) / (1 + in_rows))) ** _RARITY_POWER


def relevance(counts: Rows, rows: np.ndarray, gold: np.ndarray, in_rows: np.ndarray) -> np.ndarray:
    """From the largest ratio, over the labels, of a feature's rows with the label to those expected by chance."""
    ratios, together = np.ones(counts.width), np.zeros(counts.width, np.int32)
    in_rows = np.ascontiguousarray(in_rows)
    for has_label in gold[rows].T:
        with_label = rows[has_label]
        _raise_ratios(counts.starts, counts.columns, with_label, len(with_label) / max(len(rows), 1),
                      in_rows, together, ratios)  # fmt: skip
    return (_LEAST_RELEVANCE + np.log(ratios)) ** _RELEVANCE_POWER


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
    for row in rows:
        for at in range(starts[row], starts[row + 1]):
            together[columns[at]] += 1
    for row in rows:
        for at in range(starts[row], starts[row + 1]):
            column = columns[at]
            ratio = (together[column] + _SMOOTHING) / (in_rows[column] * prior + _SMOOTHING)
            ratios[column], together[column] = max(ratios[column], ratio), 0
