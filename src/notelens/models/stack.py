"""A model as a stack: any number of sources of scores, and a second stage that weighs and calibrates them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, cast

import numpy as np

from notelens.models.kinds import pack, unpack
from notelens.models.linear import LinearModel
from notelens.models.protocol import Predictor, Regions, Weights, uses_encoder
from notelens.models.regions.finder import RegionFinder
from notelens.models.regions.negation import with_negations
from notelens.models.second_stage import SecondStage
from notelens.models.stage_inputs import LOGITS_A_MARGIN, Places, as_margins
from notelens.text.batch import Batch

_REST = "the baseline, other labels and context"


def is_settled(logits: np.ndarray, thresholds: np.ndarray, by: float) -> np.ndarray:
    """The rows whose every logit is at least `by` below its threshold: plainly, no label applies."""
    return (logits < thresholds - by).all(axis=1)


@dataclass(frozen=True, eq=False)
class Stack:
    """A source gives either logits, or margins on an SVM's scale with a last column for "any label"."""

    kind: ClassVar[str] = "stack"

    sources: Sequence[Predictor]
    stage: SecondStage
    thresholds: np.ndarray
    # Over the first source. Without it, the sources mark their own regions.
    finder: RegionFinder | None = None
    shows_negation: bool = False  # for a model that can tell "afraid" from "not afraid"
    last_marks: bool = False  # the last source's regions are better than the others'
    # Where the first source is this far below all its thresholds, it stands in for the others, which are slow.
    settled_by: float | None = None

    @property
    def uses_encoder(self) -> bool:
        return any(map(uses_encoder, self.sources))

    def logits(self, batch: Batch) -> np.ndarray:
        first, *others = self.sources
        found = [batch.analysis(first.logits)]
        if self.settled_by is None:
            found += [batch.analysis(source.logits) for source in others]
        else:
            unsettled = np.flatnonzero(~is_settled(found[0], first.thresholds, self.settled_by))
            for source in others:
                found.append(found[0].copy())
                found[-1][unsettled] = source.logits(batch.take(unsettled))
        margins = [
            each if self._gives_margins(source) else as_margins(each)
            for source, each in zip(self.sources, found, strict=True)
        ]
        return self.stage.logits(margins, Places.of(batch))

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        found = (
            self.finder.find(batch, cast(LinearModel, self.sources[0]), predicted)
            if self.finder
            else self._own(batch, predicted)
        )
        return with_negations(batch, found) if self.shows_negation else found

    def _own(self, batch: Batch, predicted: np.ndarray) -> Regions:
        """Each label is marked by the first source that gives it too, or else by the last."""
        parts, left = [], predicted
        for source in [] if self.last_marks else self.sources[:-1]:
            agreed = left & (batch.analysis(source.logits) > source.thresholds)
            parts.append(source.regions(batch, agreed))
            left = left & ~agreed
        joined = Regions(
            *map(np.concatenate, zip(*parts, self.sources[-1].regions(batch, left), strict=True))
        )
        order = np.lexsort((joined.starts, joined.labels, joined.rows))
        return Regions(*(column[order] for column in joined))

    def contributions(self, batch: Batch, row: int) -> Weights:
        """In logits. They add up to the row's logit."""
        names, values = self._in_logits([source.contributions(batch, row) for source in self.sources])
        kept = [at for at, name in enumerate(names) if name != _REST and not name.startswith("bias:")]
        rest = batch.analysis(self.logits)[row] - values[kept].sum(axis=0)
        return Weights([*(names[at] for at in kept), _REST], np.vstack([values[kept], rest]))

    def weights(self) -> Weights:
        return self._in_logits([source.weights() for source in self.sources])

    def strings(self) -> dict[str, list[str]]:
        return {place: held for source in self.sources for place, held in source.strings().items()}

    def state(self) -> dict[str, Any]:
        return {
            "sources": list(map(pack, self.sources)),
            "stage": self.stage.state(),
            "thresholds": self.thresholds,
            "finder": self.finder and self.finder.state(),
            "shows_negation": self.shows_negation,
            "last_marks": self.last_marks,
            "settled_by": self.settled_by,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        sources, labels = list(map(unpack, state["sources"])), state["thresholds"].size
        if not sources or any(len(source.thresholds) - labels not in (0, 1) for source in sources):
            raise ValueError("a source has another number of labels")
        stage = SecondStage.from_state(state["stage"], len(sources), labels)
        finder = state["finder"] and RegionFinder.from_state(state["finder"], sources[0], labels)
        return cls(
            sources,
            stage,
            state["thresholds"].reshape(labels),
            finder,
            bool(state["shows_negation"]),
            bool(state["last_marks"]),
            None if state["settled_by"] is None else float(state["settled_by"]),
        )

    def _gives_margins(self, source: Predictor) -> bool:
        return len(source.thresholds) > len(self.thresholds)

    def _in_logits(self, parts: Sequence[Weights]) -> Weights:
        values = [
            part.values[:, :-1] * slope
            if self._gives_margins(source)
            else part.values * slope / LOGITS_A_MARGIN
            for source, part, slope in zip(self.sources, parts, self.stage.slopes(len(parts)), strict=True)
        ]
        return Weights([name for part in parts for name in part.names], np.vstack(values))
