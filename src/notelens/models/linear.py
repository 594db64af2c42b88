"""One weight vector a label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from notelens.features.space import FeatureSpace
from notelens.models.protocol import Regions, Weights
from notelens.models.regions.evidence import strongest_runs, token_scores
from notelens.solvers.lanes import aligned_zeros, from_lanes, to_lanes
from notelens.solvers.sparse import add_product
from notelens.text.batch import Batch


@dataclass(frozen=True, eq=False)
class LinearModel:
    kind: ClassVar[str] = "linear"

    space: FeatureSpace
    matrix: np.ndarray  # float32 [features, labels]
    thresholds: np.ndarray

    @classmethod
    def above_floor(
        cls, space: FeatureSpace, matrix: np.ndarray, thresholds: np.ndarray | None = None
    ) -> Self:
        """A model that holds only the features that passed the privacy floor."""
        pruned, kept = space.pruned()
        return cls(
            pruned, matrix[kept], np.zeros(matrix.shape[1], np.float32) if thresholds is None else thresholds
        )

    @cached_property
    def lanes(self) -> np.ndarray:
        return to_lanes(self.matrix)

    def logits(self, batch: Batch) -> np.ndarray:
        product = aligned_zeros(len(self.lanes), len(batch))
        add_product(*batch.analysis(self.space.vectors).rows[:3], self.lanes, product)
        return from_lanes(product, self.matrix.shape[1])

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        return strongest_runs(batch, token_scores(batch, self.space, self.lanes, predicted))

    def contributions(self, batch: Batch, row: int) -> Weights:
        vector = batch.analysis(self.space.vectors).rows.take(np.array([row]))
        names = [self.space.names[column] for column in vector.columns.tolist()]
        return Weights(names, self.matrix[vector.columns] * vector.values[:, None])

    def weights(self) -> Weights:
        return Weights(self.space.names, self.matrix)

    def strings(self) -> dict[str, list[str]]:
        return self.space.strings()

    def state(self) -> dict[str, Any]:
        return {"space": self.space.state(), "matrix": self.matrix, "thresholds": self.thresholds}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        space, thresholds = FeatureSpace.from_state(state["space"]), state["thresholds"]
        return cls(space, state["matrix"].reshape(space.width, len(thresholds)), thresholds)
