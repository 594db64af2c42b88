"""The `neural` model: the `standard` model and a fine-tuned encoder, weighed by a second stage."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from notelens.models.finetuned import Encoder
from notelens.models.protocol import Regions, Weights
from notelens.models.second_stage import SecondStage
from notelens.models.stack import Stack
from notelens.models.stage_inputs import Places
from notelens.text.batch import Batch

_LOGITS_A_MARGIN = 3


def as_margins(logits: np.ndarray) -> np.ndarray:
    """Logits on the scale that the second stage expects, with its last column for "any label"."""
    margins = logits / np.float32(_LOGITS_A_MARGIN) + np.float32(0.3)
    return np.column_stack([margins, margins.max(axis=1)])


@dataclass(frozen=True, eq=False)
class Blend:
    kind: ClassVar[str] = "blend"

    stack: Stack
    encoder: Encoder
    stage: SecondStage
    thresholds: np.ndarray

    def logits(self, batch: Batch) -> np.ndarray:
        sources = [batch.analysis(self.stack.logits), self.encoder.logits(batch)]
        return self.stage.logits([as_margins(each) for each in sources], Places.of(batch))

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        """The standard model's regions where it gives the label too, and otherwise the encoder's."""
        agreed = predicted & (batch.analysis(self.stack.logits) > self.stack.thresholds)
        parts = self.stack.regions(batch, agreed), self.encoder.regions(batch, predicted & ~agreed)
        joined = Regions(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((joined.starts, joined.labels, joined.rows))
        return Regions(*(column[order] for column in joined))

    def contributions(self, batch: Batch, row: int) -> Weights:
        """In logits. They add up to the row's logit."""
        features, words = self.stack.contributions(batch, row), self.encoder.contributions(batch, row)
        of_stack, of_encoder = self._slopes
        values = np.vstack([features.values[:-1] * of_stack, words.values * of_encoder])
        rest = batch.analysis(self.logits)[row] - values.sum(axis=0)
        return Weights([*features.names[:-1], *words.names, features.names[-1]], np.vstack([values, rest]))

    def weights(self) -> Weights:
        names, values = self.stack.weights()
        return Weights(names, values * self._slopes[0])

    def strings(self) -> dict[str, list[str]]:
        return self.stack.strings() | self.encoder.strings()

    def state(self) -> dict[str, Any]:
        parts = {"stack": self.stack.state(), "encoder": self.encoder.state(), "stage": self.stage.state()}
        return parts | {"thresholds": self.thresholds}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        stack, encoder = Stack.from_state(state["stack"]), Encoder.from_state(state["encoder"])
        labels = len(stack.thresholds)
        if len(encoder.thresholds) != labels:
            raise ValueError("the encoder has another number of labels")
        return cls(
            stack,
            encoder,
            SecondStage.from_state(state["stage"], 2, labels),
            state["thresholds"].reshape(labels),
        )

    @property
    def _slopes(self) -> np.ndarray:
        """How much each label's logit rises with the standard model's and with the encoder's."""
        # The stage sees the two sources' mean and, last, the encoder's difference from that mean.
        lean = self.stage.alone.cells[-1]
        return np.maximum([self.stage.slopes - lean, self.stage.slopes + lean], 0.1) / (2 * _LOGITS_A_MARGIN)
