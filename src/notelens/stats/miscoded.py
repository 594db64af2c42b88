"""Rows whose coding a model that never saw them confidently disputes."""

import numpy as np

from notelens.stats.metrics import ratio

FEWEST_EXAMPLES = 5
# The assumed share of a label's true uses that a coder misses; as many again land on other sentences.
SLIP_RATE = 0.1


def probably_miscoded(
    gold: np.ndarray, scores: np.ndarray, judged: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, label numbers and doubt from 0.5 to 1, the most doubtful first. `scores` must be held out.

    Doubt is the chance of a slip by Bayes' rule. Stray labels are spread over many sentences, so it takes a
    far more extreme score to doubt a label that was given than one that was left out. Labels that the model
    can't tell from the rest are skipped, since there its disagreement says nothing about the coder. Only `judged`
    pairs count.
    """
    lacks = ~gold if judged is None else judged & ~gold
    examples, others = gold.sum(axis=0), lacks.sum(axis=0)
    with_label = ratio((scores * gold).sum(axis=0), examples)
    without = ratio((scores * lacks).sum(axis=0), others)
    learned = (examples >= FEWEST_EXAMPLES) & (with_label - without > 0.1)
    stray = np.minimum(SLIP_RATE * ratio(examples, others), SLIP_RATE)
    slipped = np.where(gold, stray * (1 - scores), SLIP_RATE * scores)
    right = np.where(gold, (1 - SLIP_RATE) * scores, (1 - stray) * (1 - scores))
    rows, labels = np.nonzero((slipped > right) & learned & (gold | lacks))
    doubt = (slipped / np.maximum(slipped + right, 1e-12))[rows, labels]
    order = np.argsort(-doubt, kind="stable")
    return rows[order], labels[order], doubt[order]
