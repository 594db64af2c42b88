"""Thresholds on calibrated logits, for the measure that the user aims at."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from notelens.core.errors import NotelensError
from notelens.models.protocol import logistic
from notelens.training.settings import Setting, Settings

# How much a point of macro-F1 is worth, in points of micro-F1.
_MACRO_WORTH = {"balanced": 0.25, "micro": 0.0, "macro": 100.0}
SETTINGS = {"aim": Setting("balanced", choices=(*_MACRO_WORTH, "recall")), "recall": Setting(0.0, most=1)}
_USUAL_RECALL = 0.8
_MOST_CELLS = 6_000_000  # more would not move a threshold
# Half an F1 is at most 0.5. Below the range's floor, a label is given to rows at random.
_THRESHOLD_RANGE, _NEGLIGIBLE = (0.03, 0.5), 0.005
# Each part of a stack learns for itself that a label is scarce in the coding, so together they overdo it. Its
# threshold is lower by this many logits, and by half as many once it has so many examples.
_LENIENCY, _HALVING_EXAMPLES = 0.7, 4
_FIRST_THRESHOLD, _ROUNDS = 0.3, 12  # each round halves the distance to the fixed point


def judged_only(logits: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """The logits, with each pair that nobody judged put below any threshold, where it counts for nothing."""
    return np.where(judged, logits, np.float32(-np.inf))


def choose_thresholds(
    logits: np.ndarray, gold: np.ndarray, settings: Settings, uncoded: np.ndarray | None = None
) -> np.ndarray:
    """Each label's threshold in logits, from held-out logits and people's labels, both [rows, labels].

    A stack of several models also gives the logits of any `uncoded` rows. They steady it where coding is scarce:
    each counts for the labels that it is expected to have.
    """
    if settings["recall"] and settings["aim"] not in ("balanced", "recall"):
        raise NotelensError(f"Aim at either {settings['aim']} F1 or a recall, not both.")
    if settings["recall"] or settings["aim"] == "recall":
        return _for_recall(logits, gold, settings["recall"] or _USUAL_RECALL)
    leniency = np.zeros(gold.shape[1], np.float32)
    if uncoded is not None:
        if len(gold):
            leniency[:] = _LENIENCY * _HALVING_EXAMPLES / (_HALVING_EXAMPLES + gold.sum(axis=0))
        logits, gold = np.vstack([logits, uncoded]), np.vstack([gold, logistic(uncoded)])
    step = 1 + gold.size // _MOST_CELLS
    return _for_f1(logits[::step], gold[::step], _MACRO_WORTH[settings["aim"]]) - leniency


def held_out_predictions(
    logits: np.ndarray,
    gold: np.ndarray,
    folds: np.ndarray,
    settings: Settings,
    uncoded: np.ndarray | None = None,
) -> np.ndarray:
    """Each row predicted by thresholds that were chosen without its fold."""
    predicted, parts = np.zeros(gold.shape, bool), folds % 3
    for part in np.unique(parts):
        own = parts == part
        predicted[own] = logits[own] > choose_thresholds(logits[~own], gold[~own], settings, uncoded)
    return predicted


def never_found(labels: Sequence[str], gold: np.ndarray, predicted: np.ndarray) -> tuple[str, ...]:
    """A note on the labels that the model has in effect given up on, if any."""
    lost = list(compress(labels, gold.any(axis=0) & ~(gold & predicted).any(axis=0)))
    remedy = "Code more examples, add cue phrases in a codebook, or use --set aim=macro."
    return (f"Never found on held-out rows: {', '.join(lost)}. {remedy}",) if lost else ()


def _for_f1(logits: np.ndarray, gold: np.ndarray, macro_worth: float) -> np.ndarray:
    """Maximise micro-F1 + `macro_worth` x macro-F1.

    A prediction raises an F1 when its probability is above half that F1, and moves it in inverse proportion to
    (guessed + gold). So a label's threshold is a mean, so weighted, of half the micro-F1 and half its own F1.
    Only those smooth totals are estimated, which is why it holds up where a search overfits a rare label.
    """
    scores, examples = logistic(logits), gold.sum(axis=0)
    rows, labels = np.nonzero(scores > _NEGLIGIBLE)
    scores = scores[rows, labels]
    # Half observed and half expected, to steady the labels with few examples.
    worth = (scores + gold[rows, labels]) / 2
    thresholds = np.full(gold.shape[1], _FIRST_THRESHOLD)
    for _ in range(_ROUNDS):
        given = scores > thresholds[labels]
        right = np.bincount(labels[given], worth[given], gold.shape[1])
        sizes = np.bincount(labels[given], minlength=gold.shape[1]) + examples + 1
        micro_weight, own_weight = 1 / sizes.sum(), macro_worth / (len(sizes) * sizes) * (examples > 0)
        wanted = (micro_weight * right.sum() / sizes.sum() + own_weight * right / sizes) / (
            micro_weight + own_weight
        )
        thresholds = (thresholds + wanted.clip(*_THRESHOLD_RANGE)) / 2
    return np.log(thresholds / (1 - thresholds)).astype(np.float32)


def _for_recall(logits: np.ndarray, gold: np.ndarray, recall: float) -> np.ndarray:
    """A new example lies above the k-th lowest of n held-out ones with chance 1 - k / (n + 1)."""
    thresholds = np.zeros(gold.shape[1], np.float32)
    for label in np.flatnonzero(gold.any(axis=0)):
        examples = np.sort(logits[gold[:, label], label])
        rank = int((1 - recall) * (len(examples) + 1) + 1e-9)
        thresholds[label] = examples[min(max(rank, 1), len(examples)) - 1] - 1e-3
    return thresholds
