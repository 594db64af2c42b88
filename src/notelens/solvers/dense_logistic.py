"""Many logistic regressions on the same wide, dense rows at once, by conjugate gradients.

For each column of the targets t (from 0 to 1) it minimises

    penalty * |w|^2 / 2 + sum over rows of weight * (log(1 + exp(z)) - t z),  where z = offset + w.x

Directions follow Polak and Ribiere, with Newton steps along each. All the columns share the two matrix products
of a step, which are nearly all of the work.
"""

import numpy as np
from scipy.special import expit

_MOST_STEPS, _LINE_STEPS = 60, 3
_LONGEST_MOVE = 4.0  # in logits: past it the curvature at the start says little


def fit_dense(
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    penalty: float,
    tolerance: float = 0.01,
) -> np.ndarray:
    """Float32 [features, columns] for `rows` [rows, features]; the other arrays are [rows, columns].

    It stops when each column's gradient proves its objective to be within `tolerance` of the minimum.
    """
    targets, weights, logits = (np.array(each, np.float32) for each in (targets, weights, offsets))
    matrix = np.zeros((rows.shape[1], targets.shape[1]), np.float32)
    direction, before = np.zeros_like(matrix), np.ones_like(matrix)
    for _ in range(_MOST_STEPS):
        gradient = rows.T @ (weights * (expit(logits) - targets)) + penalty * matrix
        objective = (
            _sums(weights, np.logaddexp(0, logits) - targets * logits) + penalty * _sums(matrix, matrix) / 2
        )
        # The objective is `penalty`-strongly convex, so it lies at most |gradient|^2 / (2 penalty) above its least.
        if np.all(_sums(gradient, gradient) / (2 * penalty) <= tolerance * objective):
            break
        carried = np.maximum(_sums(gradient, gradient - before), 0) / (_sums(before, before) + 1e-30)
        direction, before = carried * direction - gradient, gradient
        moves = rows @ direction
        longest = _LONGEST_MOVE / (np.abs(moves).max(axis=0, initial=0) + 1e-12)
        for _ in range(_LINE_STEPS):
            chances = expit(logits)
            slope = _sums(weights * (chances - targets), moves) + penalty * _sums(matrix, direction)
            curve = _sums(weights * chances * (1 - chances), moves**2) + penalty * _sums(direction, direction)
            step = np.clip(-slope / (curve + 1e-30), -longest, longest)
            matrix += step * direction
            logits += step * moves
    return matrix


def _sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("rc,rc->c", left, right)
