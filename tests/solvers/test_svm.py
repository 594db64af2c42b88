import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from notelens.solvers.logistic import fit_logistic
from notelens.solvers.sparse import Rows, side_by_side, stacked
from notelens.solvers.svm import fit_svm, svm_path


def rows_of(matrix):
    return Rows(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.uint32),
        matrix.data.astype(np.float32),
        matrix.shape[1],
    )


def dense(rows):
    return sparse.csr_array((rows.values, rows.columns, rows.starts), (rows.height, rows.width)).toarray()


def problem(seed, labels=19):
    """Common columns, columns of one row, empty rows, and more labels than one block of lanes."""
    random = np.random.default_rng(seed)
    common = sparse.random(300, 60, 0.1, random_state=seed)
    matrix = sparse.hstack([common, sparse.random(300, 400, 0.003, random_state=seed + 1)]).tocsr()
    scores = common @ random.normal(size=(60, labels)) + random.normal(0, 0.5, (300, labels))
    return matrix, scores > np.quantile(scores, 0.85, axis=0), random.uniform(0.2, 4, (2, labels))


def objective(matrix, positive, costs, weights, squared, factors=1):
    losses = factors * np.maximum(0, 1 - np.where(positive, 1, -1) * (matrix @ weights)) ** (1 + squared)
    return (weights**2).sum(axis=0) / 2 + (np.where(positive, costs[1], costs[0]) * losses).sum(axis=0)


def liblinear(matrix, positive, costs, squared, factors=None):
    factors = np.ones(positive.shape) if factors is None else factors
    loss = "squared_hinge" if squared else "hinge"
    return np.column_stack(
        [
            LinearSVC(
                loss=loss,
                class_weight=dict(enumerate(cost)),
                fit_intercept=False,
                dual=True,
                tol=1e-7,
                max_iter=10**6,
            )
            .fit(matrix, target.astype(int), sample_weight=factor)
            .coef_[0]
            for target, cost, factor in zip(positive.T, costs.T, factors.T, strict=True)
        ]
    )


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_objective_is_within_a_thousandth_of_liblinear_along_a_path(seed, squared):
    matrix, positive, costs = problem(seed)
    path = [costs * scale for scale in (0.1, 1, 5, 0.5)]
    for step, weights in zip(path, svm_path(rows_of(matrix), positive, path, squared=squared), strict=True):
        best = objective(matrix, positive, step, liblinear(matrix, positive, step, squared), squared)
        np.testing.assert_allclose(objective(matrix, positive, step, weights, squared), best, rtol=1e-3)


@pytest.mark.parametrize("squared", [False, True])
def test_weights_equal_scikit_learns_sample_weight_and_zero_leaves_a_pair_out(squared):
    matrix, positive, costs = problem(4)
    factors = np.random.default_rng(0).choice(np.float32([0, 0.05, 1, 3]), positive.shape)
    ours = fit_svm(rows_of(matrix), positive, costs, weights=factors, squared=squared)
    theirs = np.column_stack(
        [
            liblinear(matrix[kept], positive[kept][:, [at]], costs[:, [at]], squared, factors[kept][:, [at]])
            for at, kept in enumerate(factors.T > 0)
        ]
    )
    np.testing.assert_allclose(
        *(objective(matrix, positive, costs, each, squared, factors) for each in (ours, theirs)), rtol=1e-3
    )
    flipped = fit_svm(rows_of(matrix), positive ^ (factors == 0), costs, weights=factors, squared=squared)
    np.testing.assert_array_equal(flipped, ours)


def test_a_label_that_costs_nothing_gets_no_weights():
    matrix, positive, costs = problem(0, labels=2)
    costs[:, 1] = 0
    weights = fit_svm(rows_of(matrix), positive, costs, squared=True)
    assert weights[:, 0].any()
    assert not weights[:, 1].any()


def test_sparse_operations_equal_scipy():
    matrix, _, _ = problem(1)
    rows, full = rows_of(matrix), matrix.toarray().astype(np.float32)
    weights = np.random.default_rng(0).normal(size=(matrix.shape[1], 21))
    kept, chosen = np.arange(rows.width) % 3 > 0, np.array([5, 2, 299, 2])
    np.testing.assert_allclose(rows.times(weights), full @ weights, atol=1e-4)
    np.testing.assert_array_equal(dense(rows.keep_columns(kept)), full[:, kept])
    np.testing.assert_array_equal(dense(rows.take(chosen)), full[chosen])
    np.testing.assert_array_equal(dense(stacked([rows, rows])), np.vstack([full, full]))
    np.testing.assert_array_equal(dense(side_by_side([rows, Rows.from_dense(full)])), np.hstack([full, full]))


def test_logistic_regression_equals_scikit_learn():
    random = np.random.default_rng(0)
    columns = random.normal(size=(6, 500)).astype(np.float32)
    positive = random.normal(size=6) @ columns + random.logistic(size=500) > 0
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(columns.T.astype(float), positive)
    np.testing.assert_allclose(fit_logistic(columns, positive, np.full(6, 2.0)), expected.coef_[0], atol=1e-3)


def test_soft_weighted_logistic_regression_equals_scikit_learn_on_each_row_twice():
    random = np.random.default_rng(1)
    columns = random.normal(size=(5, 400)).astype(np.float32)
    targets = np.clip(0.5 + 0.3 * random.normal(size=5) @ columns, 0, 1)
    weights = random.choice([0, 0.2, 1, 4], 400)
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(
        np.tile(columns, 2).T.astype(float),
        np.repeat([1, 0], 400),
        sample_weight=np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    ours = fit_logistic(columns, targets, np.full(5, 2.0), weights=weights)
    np.testing.assert_allclose(ours, expected.coef_[0], atol=1e-3)
