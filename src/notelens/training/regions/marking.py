"""Fit a region finder's cue weights and split costs to people's markings."""

from dataclasses import replace

import numpy as np

from notelens.models.protocol import logistic
from notelens.models.regions import cues as cue
from notelens.models.regions import splits
from notelens.models.regions.cues import CUES, Pairs
from notelens.models.regions.finder import RegionFinder
from notelens.solvers.sparse import runs

# A span's tokens are far from independent, so the weights are held firmly to those that usually work.
_USUAL = cue.cue_weights(
    {
        cue.WORD: 1,
        cue.CLAUSE: 0.6,
        cue.OWN: 1.4,
        cue.BEFORE: 0.5,
        cue.AFTER: 0.5,
        cue.ROW: 0.3,
        cue.ROW_LENGTH: -0.3,
    }
)
_SHARED_PENALTY, _OWN_PENALTY, _BIAS_PENALTY = 100.0, 300.0, 10.0


def fit_marking(
    finder: RegionFinder,
    learned: np.ndarray,
    pairs: Pairs,
    cues: np.ndarray,
    inside: np.ndarray,
    is_word: np.ndarray,
    gold_words: int,
) -> RegionFinder:
    """Weigh the cues by logistic regression; then set the bar and the split costs for the best token F1."""
    tokens, labels = runs(pairs.firsts, np.diff(pairs.starts)), np.repeat(pairs.labels, np.diff(pairs.starts))
    truth, counts = inside[tokens, labels], is_word[tokens]
    weights = _regress(cues, truth, labels, len(learned))
    kinds, switches = pairs.kinds[tokens], truth != np.roll(truth, 1)
    seen, switched = (np.bincount(kinds, each, len(splits.NAMES))[:-1] for each in (None, switches))
    reluctance = -np.log((switched + 1) / (seen + 10))
    costs = np.append(reluctance - reluctance.min(), 0)
    # The best F1 that the fitted chances promise; it pays to mark a word whose chance is above half of it.
    chances = np.sort(logistic(np.einsum("tc,tc->t", cues, weights[labels]))[counts])[::-1]
    half = np.max(np.cumsum(chances) / (np.arange(len(chances)) + 1 + gold_words), initial=0.05).clip(max=0.5)
    weights[:, cue.ALWAYS] -= np.log(half / (1 - half))
    finder = replace(finder, weights=np.where(learned[:, None], weights, finder.weights).astype(np.float32))

    def token_f1(each: RegionFinder) -> float:
        marked = each.mark(pairs, cues) & counts
        return (marked & truth).sum() / max(marked.sum() + gold_words, 1)

    return max(
        (replace(finder, costs=(scale * costs).astype(np.float32)) for scale in (0.3, 1, 0.1)), key=token_f1
    )


def _regress(cues: np.ndarray, truth: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Weights [labels, cues]: a part that all labels share, and a smaller part of each label's own."""
    from scipy.optimize import minimize

    penalties = np.full((count + 1, len(CUES)), _OWN_PENALTY)
    penalties[-1], penalties[:, cue.ALWAYS] = _SHARED_PENALTY, _BIAS_PENALTY

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parts = flat.reshape(penalties.shape)
        logits = np.einsum("tc,tc->t", cues, (_USUAL + parts[-1] + parts[:-1])[labels])
        errors = logistic(logits) - truth
        own = np.column_stack([np.bincount(labels, errors * column, count) for column in cues.T])
        loss = (np.logaddexp(0, logits) - truth * logits).sum() + (penalties * parts**2).sum() / 2
        return loss, (np.vstack([own, own.sum(axis=0)]) + penalties * parts).ravel()

    found = minimize(objective, np.zeros(penalties.size), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    parts = found.x.reshape(penalties.shape)
    return _USUAL + parts[-1] + parts[:-1]
