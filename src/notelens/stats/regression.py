"""Logistic regression of a label on covariates, from a coded sample and a model's scores on everything.

The coefficients b solve, over all units,

    sum x (expected - p(x b)) + sum over the sample, weight * x (truth - expected) = 0

where `expected` is any chance of the label that needs no coding. The second sum removes whatever bias it has,
also one that depends on x (Angelopoulos, Duchi and Zrnic, "PPI++", 2023; Egami and others' design-based
supervised learning, 2023). Here `expected` is itself a logistic fit of the sample's labels on x and the score,
so a useless score gets no weight and the second sum is zero. The variance is the sandwich over clusters.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.special import expit, logit, stdtr, stdtrit

from notelens.stats.intervals import TAIL
from notelens.stats.metrics import summing
from notelens.stats.shares import MOST_LEVERAGE

# Scores beyond these say no more about a label, and their log odds would outweigh all the others'.
_SCORE_RANGE = (0.01, 0.99)
# A normal prior's precision on the weight of the score's standardised log odds. It keeps a model that made no
# error in the sample from separating it, and the covariates are never penalised.
_SCORE_PENALTY = 1.0
_MOST_STEPS, _TOLERANCE = 100, 1e-9
# Fitted log odds beyond this are worth a check for separation.
_EXTREME = 10


class Fit(NamedTuple):
    """One figure a column of the covariates, in log odds."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


class Separated(Exception):
    """The covariates predict the label perfectly in some part of the sample, so no finite estimate exists."""

    def __init__(self, column: int) -> None:
        self.column = column


def fit_logistic(
    covariates: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray,
    scores: np.ndarray | None = None,
) -> Fit:
    """Coefficients and 95% intervals for one label. All arrays have one row a unit, coded or not.

    The first column of `covariates` is the intercept. `weights` are 1 / chance in the sample and 0 outside
    it. `scores` run from 0 to 1, from a model that never saw the unit's cluster; without them only the sample
    is used. Raises `Separated`.
    """
    coded = weights > 0
    if scores is None or coded.all() or not np.ptp(scores[coded]):
        covariates, truth, weights, clusters = (
            each[coded] for each in (covariates, truth, weights, clusters)
        )
        scores, coded = None, coded[coded]
    # Years and the like are far from 0 and 1, so the fit is in standard units, and `back` undoes that.
    spread = np.r_[1, covariates[:, 1:].std(axis=0)]
    back = np.diag(1 / spread)
    back[0, 1:] = -covariates[:, 1:].mean(axis=0) / spread[1:]
    x, y, weights = covariates @ back, truth[coded].astype(float), weights[coded] / weights[coded].mean()
    _, member = np.unique(clusters, return_inverse=True)

    coefficients = _newton(x[coded], y, weights, np.zeros(x.shape[1]))
    if np.abs(x[coded] @ coefficients).max() > _EXTREME:
        _check_overlap(x[coded], y)
    if scores is None:
        expected, bread = expit(x @ coefficients), _information(x, coefficients, weights)
        parts = _residual_parts(x, x, y, expected, weights, member, bread)
    else:
        coefficients, parts, bread = _with_scores(x, y, weights, member, coded, scores)
    influence = parts @ np.linalg.inv(bread) @ back.T
    estimate, error = back @ coefficients, np.linalg.norm(influence, axis=0)
    freedom = max(len(np.unique(member[coded])) - x.shape[1], 1)
    if scores is not None:
        # A good model leaves few errors to measure the variance by: Satterthwaite's degrees of freedom.
        freedom = np.minimum(freedom, 2 * error**4 / (len(influence) * (influence**2).var(axis=0)))
    margin = -stdtrit(freedom, TAIL) * error
    return Fit(estimate, estimate - margin, estimate + margin, 2 * stdtr(freedom, -np.abs(estimate) / error))


def _with_scores(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    member: np.ndarray,
    coded: np.ndarray,
    scores: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coefficients, each cluster's part in the estimating equation, and the equation's slope."""
    odds = logit(np.clip(scores.astype(float), *_SCORE_RANGE))
    both = np.c_[x, (odds - odds.mean()) / (odds.std() or 1)]
    penalty = np.r_[np.zeros(x.shape[1]), _SCORE_PENALTY]
    calibration = _newton(both[coded], y, weights, penalty)
    expected = expit(both @ calibration)
    share = np.full(len(x), len(y) / len(x))  # so that all units together weigh what the sample does
    coefficients = _newton(x, expected, share, penalty[:-1])
    information = _information(both[coded], calibration, weights) + np.diag(penalty)
    parts = summing(member, member.max() + 1) @ (x * (share * (expected - expit(x @ coefficients)))[:, None])
    residuals = _residual_parts(
        x[coded], both[coded], y, expected[coded], weights, member[coded], information
    )
    parts[: len(residuals)] += residuals
    return coefficients, parts, _information(x, coefficients, share)


def _residual_parts(
    x: np.ndarray,
    fitted_on: np.ndarray,
    y: np.ndarray,
    expected: np.ndarray,
    weights: np.ndarray,
    member: np.ndarray,
    information: np.ndarray,
) -> np.ndarray:
    """Each cluster's sum of weight * x (truth - expected), enlarged by its leverage on the fit of `expected`."""
    by_cluster = summing(member, member.max() + 1)
    reach = (fitted_on * np.linalg.solve(information, fitted_on.T).T).sum(axis=1)
    leverage = np.minimum(by_cluster @ (weights * expected * (1 - expected) * reach), MOST_LEVERAGE)
    return by_cluster @ (x * (weights * (y - expected))[:, None]) / (1 - leverage)[:, None]


def _information(x: np.ndarray, coefficients: np.ndarray, weights: np.ndarray) -> np.ndarray:
    chance = expit(x @ coefficients)
    return (x.T * (weights * chance * (1 - chance))) @ x


def _newton(x: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Minimise the weighted log loss of targets `y` from 0 to 1, plus penalty * coefficient² / 2."""

    def loss(coefficients: np.ndarray) -> float:
        odds = x @ coefficients
        return weights @ (np.logaddexp(0, odds) - y * odds) + penalty @ coefficients**2 / 2

    coefficients = np.zeros(x.shape[1])
    before = loss(coefficients)
    for _ in range(_MOST_STEPS):
        gradient = x.T @ (weights * (expit(x @ coefficients) - y)) + penalty * coefficients
        step = np.linalg.lstsq(_information(x, coefficients, weights) + np.diag(penalty), gradient)[0]
        while (after := loss(coefficients - step)) > before + _TOLERANCE:
            step /= 2
        coefficients = coefficients - step
        if before - after < _TOLERANCE:
            break
        before = after
    return coefficients


def _check_overlap(x: np.ndarray, y: np.ndarray) -> None:
    """Raise if some direction puts no unit on its wrong side and some on their right one (Konis, 2007)."""
    signed = np.unique(x * (2 * y - 1)[:, None], axis=0)
    found = linprog(-signed.sum(axis=0), -signed, np.zeros(len(signed)), bounds=(-1, 1))
    if -found.fun > np.sqrt(_TOLERANCE):
        raise Separated(1 + int(np.abs(found.x[1:]).argmax()))


def redundant_column(covariates: np.ndarray) -> int | None:
    """The first column, after the intercept, that adds nothing to those before it; None with too few rows to tell."""
    if len(covariates) <= covariates.shape[1]:
        return None
    others = covariates[:, 1:]
    added = np.abs(np.diagonal(np.linalg.qr(others - others.mean(axis=0), mode="r")))
    useless = np.flatnonzero(added <= _TOLERANCE * np.linalg.norm(others, axis=0))
    return int(useless[0]) + 1 if len(useless) else None
