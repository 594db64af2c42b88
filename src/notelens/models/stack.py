"""The `standard` model: a linear first stage, and a second that calibrates it in context."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from notelens.models.kinds import pack, unpack
from notelens.models.linear import LinearModel
from notelens.models.protocol import Regions, Weights
from notelens.models.regions.finder import RegionFinder
from notelens.models.second_stage import SecondStage
from notelens.models.stage_inputs import Places
from notelens.text.batch import Batch


@dataclass(frozen=True, eq=False)
class Stack:
    kind: ClassVar[str] = "stack"

    linear: LinearModel  # with a last column for "any label"
    stage: SecondStage
    thresholds: np.ndarray
    finder: RegionFinder

    def logits(self, batch: Batch) -> np.ndarray:
        return self.stage.logits([self.linear.logits(batch)], Places.of(batch))

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        return self.finder.find(batch, self.linear, predicted)

    def contributions(self, batch: Batch, row: int) -> Weights:
        """In logits. They add up to the row's logit."""
        names, values = self._in_logits(self.linear.contributions(batch, row))
        names, values = names[1:], values[1:]  # the first is the bias
        rest = batch.analysis(self.logits)[row] - values.sum(axis=0)
        return Weights([*names, "the baseline, other labels and context"], np.vstack([values, rest]))

    def weights(self) -> Weights:
        return self._in_logits(self.linear.weights())

    def strings(self) -> dict[str, list[str]]:
        return self.linear.strings()

    def state(self) -> dict[str, Any]:
        parts = {"linear": pack(self.linear), "stage": self.stage.state(), "finder": self.finder.state()}
        return parts | {"thresholds": self.thresholds}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        linear = unpack(state["linear"])
        labels = len(linear.thresholds) - 1
        stage = SecondStage.from_state(state["stage"], 1, labels)
        finder = RegionFinder.from_state(state["finder"], linear, labels)
        return cls(linear, stage, state["thresholds"].reshape(labels), finder)

    def _in_logits(self, weights: Weights) -> Weights:
        return Weights(weights.names, weights.values[:, :-1] * self.stage.slopes)
