import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from notelens.solvers.dense_logistic import fit_dense


@pytest.mark.parametrize("shape", [(300, 20), (30, 200)])
def test_each_column_equals_scikit_learn(shape):
    random = np.random.default_rng(0)
    rows = random.normal(size=shape).astype(np.float32) / np.float32(shape[1] ** 0.5)
    targets = rows @ random.normal(size=(shape[1], 3)) + random.normal(size=(len(rows), 3)) > [0, 0.5, 1]
    weights = random.choice([0, 0.5, 1], targets.shape)
    found = fit_dense(rows, targets, weights, np.zeros(targets.shape), 0.2, tolerance=1e-8)
    for column in range(3):
        oracle = LogisticRegression(C=5, fit_intercept=False, tol=1e-8).fit(
            rows, targets[:, column], weights[:, column]
        )
        np.testing.assert_allclose(found[:, column], oracle.coef_[0], atol=5e-3)


def test_offsets_that_already_fit_soft_targets_need_no_weights():
    rows, offsets = np.random.default_rng(0).normal(size=(2, 40, 4)).astype(np.float32)
    np.testing.assert_allclose(
        fit_dense(rows, 1 / (1 + np.exp(-offsets)), np.ones((40, 4)), offsets, 0.1), 0, atol=1e-4
    )
