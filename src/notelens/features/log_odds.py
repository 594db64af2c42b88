"""Oslo's log odds: how strongly a sentence's stems go with each label. It is learnt from labels."""

import numpy as np

from notelens.features.vocabulary import group_frequencies
from notelens.solvers.sparse import Rows
from notelens.stats.folds import grouped_folds

CROSS_FITTING_FOLDS = 5  # so that a training row's sums come from a table nearly as full as the final one


def odds_table(
    stems: Rows, gold: np.ndarray, groups: np.ndarray, floor: int, judged: np.ndarray | None = None
) -> np.ndarray:
    """ln(ad / bc) over sentence counts, [stems, labels]; 0 for a stem in fewer than `floor` groups.

    Each count is smoothed with the label's share of the sentences. Adding a half instead would tie every
    rare word to every rare label. A label counts only the rows that are True in its column of `judged`.
    """
    from scipy.sparse import csr_array

    judged = np.ones(gold.shape, bool) if judged is None else judged
    in_groups = group_frequencies(stems, np.arange(stems.height), groups)[1]
    present = csr_array(
        (np.ones_like(stems.values), stems.columns, stems.starts), (stems.height, stems.width)
    )
    has, lacks = gold & judged, ~gold & judged
    both, stem_only = (present.T @ each.astype(np.float64) for each in (has, lacks))
    with_label, without = has.sum(axis=0), lacks.sum(axis=0)
    label_only, neither = with_label - both, without - stem_only
    varies = (with_label > 0) & (without > 0)
    prior = np.where(varies, with_label / np.maximum(with_label + without, 1), 0.5)
    odds = (both + prior) * (neither + 1 - prior) / ((stem_only + 1 - prior) * (label_only + prior))
    return np.where((in_groups >= floor)[:, None] & varies, np.log(odds), 0).astype(np.float32)


def is_top(sums: np.ndarray) -> np.ndarray:
    """Marks the label with the largest sum in each row; none where no stem was known."""
    return (sums.argmax(axis=1)[:, None] == np.arange(sums.shape[1])) & sums.any(axis=1, keepdims=True)


def odds_features(sums: np.ndarray) -> Rows:
    """The sum for each label, then an indicator for each."""
    matrix = np.hstack([sums, is_top(sums)])
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Rows(starts, columns.astype(np.uint32), matrix[rows, columns], matrix.shape[1])


def cross_fitted_sums(
    stems: Rows, gold: np.ndarray, groups: np.ndarray, floor: int, seed: int, judged: np.ndarray | None = None
) -> np.ndarray:
    """Each training row's sums, from a table that saw no label of its document or person."""
    folds, sums = grouped_folds(gold, groups, CROSS_FITTING_FOLDS, seed), np.zeros(gold.shape, np.float32)
    for fold in np.unique(folds):
        own, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        known = None if judged is None else judged[others]
        table = odds_table(stems.take(others), gold[others], groups[others], floor, known)
        sums[own] = stems.take(own).times(table)
    return sums
