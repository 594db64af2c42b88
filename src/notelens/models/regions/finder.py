"""Find where in a row each of its labels lies, from a linear model's token scores and the split points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from notelens.core.compute import kernel
from notelens.models.linear import LinearModel
from notelens.models.protocol import Regions
from notelens.models.regions import splits
from notelens.models.regions.cues import CUES, RELATIVE, Pairs, cues_of
from notelens.models.regions.evidence import TokenScores, runs_inside, token_scores
from notelens.solvers.chain import best_marking, trace_marking
from notelens.solvers.lanes import aligned_zeros, any_above, splat, store, to_lanes
from notelens.text.batch import Batch

# Key words are those with a share of the strongest word's score, and they reach out to a split point close by.
# The share is larger where they only stand in for a clause or sentence that was too doubtful to mark.
_KEY_WORD_SHARE, _DOUBTFUL_SHARE = 0.2, 0.5
_KEY_WORD_COSTS = np.array([0.2, 0.05, 0, 0, 0, 0], np.float32)


@dataclass(frozen=True, eq=False)
class RegionFinder:
    """Marks the stretches whose cues sum above zero; where there is none, the label's key words.

    It holds no string. `matrix` weighs the features of the linear model that it was fitted with.
    """

    offsets: np.ndarray  # float32 [labels]: the score of a text with no words
    weights: np.ndarray  # float32 [labels, cues]; zeros mark key words only
    costs: np.ndarray  # float32, for each kind of split point
    matrix: np.ndarray | None = None  # learned from people's spans, and used in place of the model's weights

    @cached_property
    def _lanes(self) -> np.ndarray | None:
        return None if self.matrix is None else to_lanes(self.matrix)

    def find(self, batch: Batch, linear: LinearModel, predicted: np.ndarray) -> Regions:
        """At least one region for each True of `predicted` whose row is not blank."""
        scored = token_scores(
            batch, linear.space, linear.lanes if self._lanes is None else self._lanes, predicted
        )
        pairs = pairs_of(batch, scored)
        return runs_inside(batch, scored, self.mark(pairs, cues_of(pairs, self.offsets)))

    def mark(self, pairs: Pairs, cues: np.ndarray) -> np.ndarray:
        """Whether each token of each pair is in a region."""
        longest = int(np.diff(pairs.starts).max(initial=0))
        inside = np.empty(len(cues), bool)
        shares = np.where(self.weights.any(axis=1), _DOUBTFUL_SHARE, _KEY_WORD_SHARE)
        _mark(pairs.starts, pairs.firsts, pairs.labels, pairs.kinds, cues, self.weights, self.costs,
              shares, _KEY_WORD_COSTS, aligned_zeros(longest), aligned_zeros(3 * longest + 1), inside)  # fmt: skip
        return inside

    def strings(self) -> dict[str, list[str]]:
        return {}

    def state(self) -> dict[str, Any]:
        return {"offsets": self.offsets, "weights": self.weights, "costs": self.costs, "matrix": self.matrix}

    @classmethod
    def from_state(cls, state: dict[str, Any], linear: LinearModel, labels: int) -> Self:
        matrix = state["matrix"]
        return cls(
            state["offsets"].astype(np.float32).reshape(labels),
            state["weights"].astype(np.float32).reshape(labels, len(CUES)),
            state["costs"].astype(np.float32).reshape(len(splits.NAMES)),
            None if matrix is None else matrix.reshape(linear.space.width, labels),
        )


def pairs_of(batch: Batch, scored: TokenScores) -> Pairs:
    kinds = batch.analysis(splits.split_kinds)
    return Pairs(scored.starts, scored.scores, batch.tokens.starts[scored.rows], scored.labels, kinds)


@kernel
def _mark(
    starts: np.ndarray,
    firsts: np.ndarray,
    labels: np.ndarray,
    kinds: np.ndarray,
    cues: np.ndarray,
    weights: np.ndarray,
    costs: np.ndarray,
    shares: np.ndarray,
    key_word_costs: np.ndarray,
    scores: np.ndarray,
    trail: np.ndarray,
    inside: np.ndarray,
) -> None:
    for pair, label in enumerate(labels):
        start, size = starts[pair], starts[pair + 1] - starts[pair]
        highest = np.float32(0)
        for token in range(size):
            score = np.float32(0)
            for cue in range(len(CUES)):
                score += cues[start + token, cue] * weights[label, cue]
            store(scores, token, splat(score))
            highest = max(highest, score)
        if not (highest > 0 and any_above(best_marking(scores, size, kinds, firsts[pair], costs, trail), 0)):
            for token in range(size):
                store(scores, token, splat(cues[start + token, RELATIVE] - shares[label]))
            best_marking(scores, size, kinds, firsts[pair], key_word_costs, trail)
        trace_marking(trail, size, scores, np.int64(0))
        for token in range(size):
            inside[start + token] = scores[token, 0] > 0
