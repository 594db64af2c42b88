"""What every kind of model provides."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from notelens.text.batch import Batch


class Regions(NamedTuple):
    """Parallel int64 arrays, sorted by row. Offsets count code points within the row's text."""

    rows: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


class Weights(NamedTuple):
    names: list[str]
    values: np.ndarray  # [names, labels]


class Predictor(Protocol):
    """Labels are columns here; their names belong to `Model`. Methods may run in several threads at once."""

    kind: ClassVar[str]

    @property
    def thresholds(self) -> np.ndarray:
        """A label applies where its logit is above its threshold."""

    def logits(self, batch: Batch) -> np.ndarray:
        """Float32 [rows, labels]. A score is the logistic function of a logit."""

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        """The words behind each True of `predicted`."""

    def contributions(self, batch: Batch, row: int) -> Weights:
        """What each of one row's features adds to each label."""

    def weights(self) -> Weights:
        """Every feature's weight for each label."""

    def strings(self) -> dict[str, list[str]]:
        """Every string held, by where it is used."""

    def state(self) -> dict[str, Any]:
        """JSON values and arrays, nested in any way."""

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Raise ValueError if the arrays' shapes disagree: kernels don't check their bounds."""


def uses_encoder(predictor: Predictor) -> bool:
    """Whether it runs a pretrained model, which shares its work among the threads, or takes the GPU, by itself."""
    return getattr(predictor, "uses_encoder", False)


def logistic(logits: np.ndarray) -> np.ndarray:
    """Chances from log odds."""
    return 1 / (1 + np.exp(-np.clip(logits, -60, 60)))
