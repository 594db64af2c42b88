"""Fit the probe: the codebook's prior, weighed and then corrected by people's coding.

The correction is a logistic regression whose weights are held near zero, so the prior, and with it the teacher,
counts for less as coding grows.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.models.probe import Probe
from notelens.recipes.semantic.grounding import Grounding
from notelens.recipes.semantic.prior import Prior, starting_weights
from notelens.solvers.dense_logistic import fit_dense
from notelens.solvers.logistic import fit_logistic
from notelens.training.examples import Examples, Folds

_MOST_ROWS = 50_000  # that the probe learns from, to bound memory
_PENALTY = 0.25
_SHARED_PENALTY, _INTERCEPT_PENALTY = 10.0, 1.0
_SOME_ROWS = 2000


def fit_probe(examples: Examples, grounding: Grounding, folds: Folds) -> tuple[Probe, np.ndarray]:
    """The probe, and each example's logits from one that was fitted without its fold."""
    coded = np.flatnonzero(examples.is_coded)
    used = np.sort(np.random.default_rng(0).permutation(coded)[:_MOST_ROWS])
    rows = grounding.space.rows([examples.batch.texts[row] for row in used])
    weights = examples.weights[used]
    # Weights that fewer writers moved would point at their rows.
    may_learn = examples.writers_with_labels(used) >= examples.features.floor
    logits = np.zeros(examples.gold.shape, np.float32)

    def fit(fold: int) -> np.ndarray:
        own = slice(None) if fold < 0 else folds.numbers[used] != fold
        return _corrected(grounding.prior, rows[own], examples.gold[used][own], weights[own], may_learn)

    with threadpool_limits(1, "blas"), progress.task("Learning from meaning", len(folds) + 1) as advance:
        matrices = []
        for matrix in in_threads(fit, range(-1, len(folds))):
            matrices.append(matrix)
            advance(1)
        for fold, matrix in enumerate(matrices[1:]):
            logits[used[folds.numbers[used] == fold]] = rows[folds.numbers[used] == fold] @ matrix
        unused = np.setdiff1d(coded, used)
        for part in np.array_split(unused, 1 + len(unused) // _SOME_ROWS):
            logits[part] = grounding.space.rows([examples.batch.texts[row] for row in part]) @ matrices[0]
    return Probe(grounding.space, matrices[0]), logits


def _corrected(
    prior: Prior, rows: np.ndarray, gold: np.ndarray, weights: np.ndarray, may_learn: np.ndarray
) -> np.ndarray:
    kinds, labels = len(prior.evidence), gold.shape[1]
    sample = slice(None, None, 1 + len(rows) // _SOME_ROWS)  # enough for so few weights
    evidence = (rows[sample] @ np.hstack(list(prior.evidence))).reshape(-1, kinds, labels).transpose(1, 0, 2)
    columns = np.concatenate([evidence, np.ones_like(evidence[:1])]).reshape(kinds + 1, -1)
    starting = (rows[sample] @ prior.matrix(starting_weights())).ravel()
    penalty = np.append(np.full(kinds, _SHARED_PENALTY), _INTERCEPT_PENALTY)
    moved = fit_logistic(columns, gold[sample].ravel(), penalty, starting, weights=weights[sample].ravel())
    matrix = prior.matrix(starting_weights() + moved[:-1])
    matrix[-1] += moved[-1]
    offsets = rows @ matrix
    for label in range(labels):
        ones, penalty = np.ones((1, len(rows)), np.float32), np.array([_INTERCEPT_PENALTY])
        shift = fit_logistic(
            ones, gold[:, label], penalty, offsets[:, label].copy(), weights=weights[:, label].copy()
        )
        matrix[-1, label] += shift[0]
        offsets[:, label] += shift[0]
    matrix[:, may_learn] += fit_dense(
        rows, gold[:, may_learn], weights[:, may_learn], offsets[:, may_learn], _PENALTY
    )
    return matrix
