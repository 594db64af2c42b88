"""How far to trust a model on each label, judged against always answering yes."""

from typing import Any

import numpy as np

from notelens.stats.intervals import wilson
from notelens.stats.metrics import Counts, count, ratio, summing

USABLE, SEARCH_AID = "usable", "a search aid only"
NO_BETTER, TOO_FEW = "no better than always yes", "too few examples"
FEWEST_EXAMPLES, FEWEST_WRITERS, USABLE_F1 = 10, 5, 0.5
BASELINE_DEFINITION = "The baseline is the F1 of giving the label to every row, without reading any."
DEFINITIONS = {
    USABLE: f"F1 is {100 * USABLE_F1:.0f} or more, and its whole 95% interval is above the baseline.",
    SEARCH_AID: f"The whole interval is above the baseline, but F1 is under {100 * USABLE_F1:.0f}: good for "
    "finding examples, not for labelling unchecked.",
    NO_BETTER: "The interval reaches the baseline, so the model is not shown to have learned the label.",
    TOO_FEW: f"Under {FEWEST_EXAMPLES} coded examples, or examples from under {FEWEST_WRITERS} writers: "
    "too few to tell.",
}


def label_verdicts(
    gold: np.ndarray,
    predicted: np.ndarray,
    judged: np.ndarray | None,
    groups: np.ndarray,
    weights: np.ndarray | None = None,
) -> list[dict[str, Any]]:
    """Each label's counts, scores, 95% interval of F1 (`low`, `high`), `baseline` and `verdict`.

    The matrices are booleans, rows x labels, and `predicted` must be held out. Only `judged` pairs count
    (None: all). Rows of one of the `groups` are not taken to be independent. With a sample's `weights`, one a
    row, the scores are the whole study's, and the counts are still the sample's.
    """
    judged = np.ones(gold.shape, bool) if judged is None else judged
    gold, predicted = gold & judged, predicted & judged
    weights = np.ones(len(gold)) if weights is None else weights
    names, member = np.unique(groups, return_inverse=True)
    weighing = summing(member, len(names)) * weights
    by_group = Counts(*(weighing @ each for each in (gold & predicted, predicted, gold)))
    counts, weighted = count(gold, predicted), Counts(*(each.sum(axis=0) for each in by_group))
    low, high = _f1_interval(by_group, counts.guessed + counts.gold - counts.right)
    columns = counts._asdict() | weighted.per_label()._asdict()
    columns |= {"low": low, "high": high, "baseline": baseline(weighted.gold, weights @ judged)}
    entries = [{name: each[label].item() for name, each in columns.items()} for label in range(gold.shape[1])]
    writers = np.count_nonzero(by_group.gold, axis=0)
    return [entry | {"verdict": verdict(entry, each)} for entry, each in zip(entries, writers, strict=True)]


def baseline(examples: np.ndarray, judged: np.ndarray) -> np.ndarray:
    """The F1 of answering yes on all the `judged` rows, of which `examples` have the label."""
    return ratio(2 * examples, examples + judged)


def verdict(entry: dict[str, Any], writers: int) -> str:
    """The verdict on a label's `gold`, `f1`, `low` and `baseline`, whose examples came from `writers`."""
    if entry["gold"] < FEWEST_EXAMPLES or writers < FEWEST_WRITERS:
        return TOO_FEW
    if entry["low"] <= entry["baseline"]:
        return NO_BETTER
    return USABLE if entry["f1"] >= USABLE_F1 else SEARCH_AID


def _f1_interval(by_group: Counts, most: np.ndarray) -> np.ndarray:
    """F1 = 2J / (1 + J), where J is the share of all marks that both sides made.

    J gets Wilson's interval, at the number of independent marks that would vary as the groups do, but no
    more than the `most` that there are.
    """
    right, marks = by_group.right, by_group.guessed + by_group.gold - by_group.right
    total = marks.sum(axis=0)
    shared = ratio(right.sum(axis=0), total)
    size = ratio(total**2 * shared * (1 - shared), ((right - shared * marks) ** 2).sum(axis=0), np.inf)
    bounds = wilson(shared, np.minimum(size, most))
    return 2 * bounds / (1 + bounds)
