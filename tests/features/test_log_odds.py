import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from notelens.features.log_odds import cross_fitted_sums, is_top, odds_table
from notelens.solvers.sparse import Rows


def sparse(matrix):
    rows, columns = np.nonzero(matrix)
    starts = np.searchsorted(rows, np.arange(len(matrix) + 1))
    return Rows(starts, columns.astype(np.uint32), matrix[rows, columns].astype(np.float32), matrix.shape[1])


def test_the_table_is_the_smoothed_odds_ratio_of_sentence_counts():
    random = np.random.default_rng(0)
    counts, gold = random.poisson(0.5, (60, 5)), random.random((60, 2)) < 0.3
    table = odds_table(sparse(counts), gold, np.arange(60), 3)
    for (stem, label), value in np.ndenumerate(table):
        has, is_on, prior = counts[:, stem] > 0, gold[:, label], gold[:, label].mean()
        a, b, c, d = (np.sum(one & other) for one in (has, ~has) for other in (is_on, ~is_on))
        assert value == pytest.approx(
            np.log((a + prior) * (d + 1 - prior) / (b + 1 - prior) / (c + prior)), abs=1e-5
        )


def test_a_rare_word_is_not_tied_to_a_rare_label():
    counts, gold = np.arange(4241)[:, None] == 100, np.arange(4241)[:, None] < 6
    assert -1 < odds_table(sparse(counts), gold, np.arange(4241), 1).item() < 0


def test_the_floor_counts_groups_and_a_constant_label_has_no_odds():
    counts = np.array([[1, 1], [1, 0], [1, 1], [0, 1], [0, 0]])
    gold = np.array([[1, 0, 1], [1, 0, 1], [1, 0, 1], [0, 0, 1], [0, 0, 1]], bool)
    table = odds_table(sparse(counts), gold, np.array([0, 0, 1, 2, 3]), 3)
    assert (table != 0).tolist() == [[False] * 3, [True, False, False]]


def test_the_top_label():
    assert is_top(np.array([[-2.0, -1.0], [0.0, 0.0]])).tolist() == [[False, True], [False, False]]


def test_cross_fitting_keeps_a_documents_own_labels_out():
    random = np.random.default_rng(0)
    groups = np.arange(1200) // 3
    # A document's sentences share their words and their random label.
    stems = sparse((random.random((400, 2000)) < 0.005)[groups])
    gold = (random.random((400, 1)) < 0.4)[groups]
    assert roc_auc_score(gold, stems.times(odds_table(stems, gold, groups, 1))) > 0.95
    assert roc_auc_score(gold, cross_fitted_sums(stems, gold, groups, 1, 0)) == pytest.approx(0.5, abs=0.08)
