"""The figures of a report, with all that is hidden already taken out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from notelens.stats.design import Design

Result = dict[str, Any]


class LabelGrid(NamedTuple):
    """A share for each of the `labels` in each column. NaN is undefined."""

    labels: list[str]
    shares: np.ndarray
    hidden: np.ndarray


@dataclass(frozen=True)
class Findings:
    """`prevalence` and `regression` are as `--json` prints them."""

    prevalence: Result
    regression: Result | None
    design: Design
    folds: int
    seed: int
    source: str  # of the scores: "cross-fitted", "model", "input" or "none"
    card: Result | None  # of the model whose scores were used
    has_pilot: bool  # a model was given, and lent only its recipe and settings
    accuracy: dict[str, Result] | None
    is_tried: bool  # the accuracy is from this study's sample, and not from the card
    errors: dict[str, dict[str, Result | None]]  # by column, then by group
    together: LabelGrid
    positions: LabelGrid | None
    quotes: dict[str, list[tuple[str, bool]]]

    @property
    def is_counted(self) -> bool:
        """True where the figures are a model's counts, which no coded sample corrects."""
        return self.prevalence["method"] == "model counts"
