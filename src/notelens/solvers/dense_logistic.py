"""Many logistic regressions on the same wide, dense rows at once, by preconditioned conjugate gradients.

For each column of the targets t (from 0 to 1) it minimises

    penalty * |w|^2 / 2 + sum over rows of weight * (log(1 + exp(z)) - t z),  where z = offset + w.x

Directions follow Polak and Ribiere, with Newton steps along each. All the columns share the two matrix products
of a step, which are nearly all of the work. An encoder's vectors vary mostly along a few axes, so the gradient
is divided by the curvature along each of those, which saves four steps in five.
"""

import numpy as np
from scipy.special import expit

_MOST_STEPS, _LINE_STEPS = 60, 2
_LONGEST_MOVE = 4.0  # in logits: past it the curvature at the start says little
_SAMPLED_ROWS, _MOST_AXES = 320, 160


def fit_dense(
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    penalty: float,
    tolerance: float = 0.01,
) -> np.ndarray:
    """Float32 [features, columns] for `rows` [rows, features]; the other arrays are [rows, columns].

    It stops when a step lowers no column's objective by more than the share `tolerance`.
    """
    targets, weights, logits = (np.array(each, np.float32) for each in (targets, weights, offsets))
    matrix = np.zeros((rows.shape[1], targets.shape[1]), np.float32)
    axes = _main_axes(rows)
    along = np.square(rows @ axes)
    # The mean square of a row's part along any one of the other axes.
    elsewhere = (np.vdot(rows, rows) - along.sum()).clip(0) / max(rows.size - along.size, 1)
    direction, before, size_before, objective = np.zeros_like(matrix), np.zeros_like(matrix), 1.0, np.inf
    for _ in range(_MOST_STEPS):
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - targets * logits
        earlier, objective = objective, _sums(weights, losses) + penalty * _sums(matrix, matrix) / 2
        if np.all(earlier - objective <= tolerance * objective):
            break
        chances = expit(logits)
        gradient = ((weights * (chances - targets)).T @ rows).T + penalty * matrix
        curves = weights * chances * (1 - chances)
        flat = penalty + elsewhere * curves.sum(axis=0)
        steep = np.maximum(penalty + along.T @ curves, flat)
        scaled = gradient / flat + axes @ (axes.T @ gradient * (1 / steep - 1 / flat))
        carried = np.maximum(_sums(scaled, gradient - before), 0) / size_before
        direction = carried * direction - scaled
        before, size_before = gradient, _sums(scaled, gradient) + 1e-30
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


def _main_axes(rows: np.ndarray) -> np.ndarray:
    """Orthonormal columns [features, axes]: those along which an even sample of the rows is longest."""
    sample = rows[:: 1 + len(rows) // _SAMPLED_ROWS].astype(np.float64)
    squares, mixes = np.linalg.eigh(sample @ sample.T)
    kept = np.flatnonzero(squares > 1e-9 * squares.max(initial=0))[-_MOST_AXES:]
    return (sample.T @ (mixes[:, kept] / np.sqrt(squares[kept]))).astype(np.float32)


def _sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("rc,rc->c", left, right)
