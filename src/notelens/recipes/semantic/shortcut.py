"""Spare the encoders the rows that a well-trained `standard` can settle alone, where that costs no accuracy."""

from dataclasses import replace

import numpy as np

from notelens.models.stack import Stack, is_settled
from notelens.models.stage_inputs import Places, as_margins
from notelens.stats.metrics import count
from notelens.training.examples import Examples
from notelens.training.stacking import Source

_DISTANCES = (1.5, 2.0, 2.5, 3.0)  # in logits, the boldest first
FEWEST_EXAMPLES = 50  # of every label: with fewer, the held-out rows can't show what would be lost
_MOST_LOST = 0.001  # of micro-F1, and of macro-F1
_LEAST_SPARED = 0.2


def with_shortcut(stack: Stack, sources: list[Source], examples: Examples) -> Stack:
    """The stack of `standard` and a probe, with the boldest `settled_by` that the held-out logits allow, if any."""
    coded = np.flatnonzero(examples.is_coded)
    gold, judged = examples.gold[coded], examples.judged[coded]
    if len(sources) < 2 or gold.sum(axis=0).min() < FEWEST_EXAMPLES:
        return stack
    words, meaning = (each.held_out[coded] for each in sources)
    places = Places(examples.features.token_counts[coded], examples.batch.take(coded).document_starts)

    def f1(second: np.ndarray) -> np.ndarray:
        logits = stack.stage.logits([as_margins(words), as_margins(second)], places)
        counts = count(gold, (logits > stack.thresholds) & judged)
        return np.array([counts.micro().f1, counts.macro().f1])

    least = f1(meaning) - _MOST_LOST
    for distance in _DISTANCES:
        settled = is_settled(words, sources[0].predictor.thresholds, distance)
        if settled.mean() >= _LEAST_SPARED and np.all(
            f1(np.where(settled[:, None], words, meaning)) >= least
        ):
            return replace(stack, settled_by=distance)
    return stack
