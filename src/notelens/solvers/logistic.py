"""Logistic regression on a few dense columns, by Newton's method with step halving.

With z = offset + w.x, a target t from 0 to 1 and a weight u for each row, it minimises

    sum over rows of u * (log(1 + exp(z)) - t z)  +  sum over features of penalty * w^2 / 2

The offset lets a small model correct a larger one, and shrink towards it.
"""

import numpy as np

_MOST_STEPS = 40  # Newton's method needs under ten; the rest is for nearly separable rows
_MOST_HALVINGS = 20  # a millionth of a step is lost in float32 rounding
_MARGINS = (-60, 30)  # exp() stays finite and normal in float32 between these
# Stop when a step promises less than this share of the objective plus this amount: float32 can't see less.
_RELATIVE_GAIN, _ABSOLUTE_GAIN = 1e-5, 1e-4


def fit_logistic(
    columns: np.ndarray,
    positive: np.ndarray,
    penalty: np.ndarray,
    offset: np.ndarray | float = 0.0,
    *,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Coefficients [features] for float32 `columns` [features, rows].

    `positive` [rows] is boolean, or soft targets from 0 to 1. Every `penalty` [features] must be above zero.
    `weights` [rows] multiplies each row's loss, and 0 leaves the row out.
    """
    targets = np.asarray(positive, np.float32)
    counts = np.float32(1) if weights is None else np.asarray(weights, np.float32)
    # Measured towards its nearer end, a row's loss is log(1 + exp(-margin)) + doubt * margin.
    signs = np.where(targets > 0.5, np.float32(1), np.float32(-1))
    doubt = np.minimum(targets, 1 - targets)

    def evaluate(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (coefficients.astype(np.float32) @ columns + offset)
        odds = np.exp(-np.clip(margins, *_MARGINS))
        loss = (counts * (np.log1p(odds) + doubt * margins)).sum(dtype=np.float64)
        return loss + penalty @ coefficients**2 / 2, odds / (1 + odds)

    coefficients = np.zeros(len(columns))
    objective, error = evaluate(coefficients)
    for _ in range(_MOST_STEPS):
        gradient = penalty * coefficients - columns @ (counts * signs * (error - doubt))
        scaled = columns * np.sqrt(counts * error * (1 - error))
        step = np.linalg.solve(scaled @ scaled.T + np.diag(penalty), gradient)
        if gradient @ step < _RELATIVE_GAIN * objective + _ABSOLUTE_GAIN:
            return coefficients - step
        for _ in range(_MOST_HALVINGS):
            trial, trial_error = evaluate(coefficients - step)
            if trial < objective:
                break
            step /= 2
        else:
            break
        coefficients, objective, error = coefficients - step, trial, trial_error
    return coefficients
