"""The `latent` model's first stage: a label's margin comes from the row and from the label's best regions in it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from notelens.features.sequences import sequences_of
from notelens.features.space import NORM_POWER, FeatureSpace
from notelens.models.linear import LinearModel
from notelens.models.protocol import Weights
from notelens.models.regions.splits import SENTENCE, split_kinds
from notelens.solvers.lanes import from_lanes
from notelens.solvers.latent_svm import REGION_SHARE, ROW_SHARE, Chains, best_margins, best_marks
from notelens.text.batch import Batch

# Saved weights were fitted under these. Learned from labels alone, they would shrink each region to a key word.
SENTENCE_PRICE = 0.3
SPLIT_COSTS = np.array([1, 0.2, 0.2, 0.2, 0, 0], np.float32)


def chains_of(batch: Batch, space: FeatureSpace) -> Chains:
    """Each sentence is scored as if it stood alone, and its tokens share one price."""
    kinds, data = batch.analysis(split_kinds), sequences_of(batch, space)
    sizes = np.diff(np.flatnonzero(kinds >= SENTENCE))
    lengths = np.repeat(sizes, sizes).astype(np.float32)
    gains = (np.diff(data.starts)[batch.token_rows] / lengths) ** (NORM_POWER / 2)
    rows = batch.analysis(space.vectors).rows
    return Chains(
        rows, data.tokens, data.starts, gains.astype(np.float32), SENTENCE_PRICE / lengths, kinds, SPLIT_COSTS
    )


@dataclass(frozen=True, eq=False)
class LatentModel(LinearModel):
    """One weight a feature and label, as in a linear model; a feature counts for more inside a region."""

    kind: ClassVar[str] = "latent"

    def logits(self, batch: Batch) -> np.ndarray:
        return best_margins(chains_of(batch, self.space), self.lanes, self.matrix.shape[1])

    def contributions(self, batch: Batch, row: int) -> Weights:
        data, labels = chains_of(batch, self.space), self.matrix.shape[1]
        tokens = np.arange(data.starts[row], data.starts[row + 1])
        marks = from_lanes([best_marks(data, block)[tokens] for block in self.lanes], labels)
        own, whole = data.tokens.take(tokens), data.rows.take(np.array([row]))
        inside = (
            np.repeat(marks * data.gains[tokens, None], np.diff(own.starts), axis=0) * own.values[:, None]
        )
        firings = np.concatenate([REGION_SHARE * inside, np.outer(ROW_SHARE * whole.values, np.ones(labels))])
        used, places = np.unique(np.concatenate([own.columns, whole.columns]), return_inverse=True)
        values = np.zeros((len(used), labels))
        np.add.at(values, places, firings)
        values *= self.matrix[used]
        rest = best_margins(data, self.lanes, labels)[row] - values.sum(axis=0)
        names = [self.space.names[column] for column in used.tolist()]
        return Weights([*names, "the regions' length and split points"], np.vstack([values, rest]))
