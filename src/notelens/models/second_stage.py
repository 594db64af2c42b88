"""Logistic regression from first-stage margins to calibrated logits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from notelens.models.stage_inputs import CURVE_CELLS, OWN_CELLS, Inputs, Places, inputs
from notelens.solvers.sparse import Rows, starts_of

_LEAST_SLOPE = 0.1  # so that an explanation never turns a source's evidence round


class Head(NamedTuple):
    cells: np.ndarray  # [cell inputs, labels]
    shared: np.ndarray  # [row inputs, then each label's evidence; labels]

    def logits(self, seen: Inputs) -> np.ndarray:
        # Not BLAS, whose rounding depends on how many rows come together.
        logits = Rows.from_dense(np.hstack([seen.rows, seen.evidence])).times(self.shared)
        for values, weights in zip(seen.cells, self.cells, strict=True):
            logits += values * weights
        return logits


def head_sizes(sources: int, labels: int, in_document: bool) -> tuple[int, int]:
    """How many rows a head's `cells` and `shared` have."""
    blank = [np.zeros((1, labels + 1), np.float32)] * sources
    seen = inputs(blank, Places(np.ones(1), np.arange(2)), in_document)
    return len(seen.cells), seen.rows.shape[1] + labels


@dataclass(frozen=True, eq=False)
class SecondStage:
    """One head for a sentence on its own, and one for a sentence among others if training had documents."""

    alone: Head
    in_document: Head | None

    def logits(self, sources: Sequence[np.ndarray], places: Places) -> np.ndarray:
        has_company = places.has_company
        if self.in_document is None or not has_company.any():
            return self.alone.logits(inputs(sources, places, in_document=False))
        if has_company.all():
            return self.in_document.logits(inputs(sources, places, in_document=True))
        logits = self.alone.logits(inputs(sources, places, in_document=False))
        sizes = np.diff(places.document_starts)
        in_company = Places(places.lengths[has_company], starts_of(sizes[sizes > 1]))
        logits[has_company] = self.logits([source[has_company] for source in sources], in_company)
        return logits

    def slopes(self, sources: int) -> np.ndarray:
        """[sources, labels]: how much each label's logit rises with each source's margin, near the threshold."""
        of_mean = np.maximum(self.alone.cells[:CURVE_CELLS].sum(axis=0), _LEAST_SLOPE)
        leads = np.pad(self.alone.cells[OWN_CELLS:], ((1, 0), (0, 0)))
        return np.maximum((of_mean - leads.sum(axis=0)) / sources + leads, _LEAST_SLOPE / sources)

    def state(self) -> dict[str, Any]:
        return {"heads": [head._asdict() for head in (self.alone, self.in_document) if head is not None]}

    @classmethod
    def from_state(cls, state: dict[str, Any], sources: int, labels: int) -> Self:
        heads = [Head(**head) for head in state["heads"]]
        for number, head in enumerate(heads):
            cells, shared = head_sizes(sources, labels, in_document=number > 0)
            if head.cells.shape != (cells, labels) or head.shared.shape != (shared, labels):
                raise ValueError("the second stage has the wrong shape")
        return cls(heads[0], heads[1] if len(heads) > 1 else None)
