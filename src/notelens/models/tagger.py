"""NRC's latent sequence model: each token takes one label or O, and a row has the labels of its tokens."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from notelens.features.sequences import sequences_of
from notelens.features.space import FeatureSpace
from notelens.models.protocol import Regions, Weights
from notelens.solvers.decode import OUTSIDE, tag_rows
from notelens.solvers.pegasos import Sequences
from notelens.text.batch import Batch

_LOWEST_LOGIT = -60.0


class Tagged(NamedTuple):
    data: Sequences
    tags: np.ndarray  # each token's
    margins: np.ndarray  # [rows, labels]: above zero where the label is used


@dataclass(frozen=True, eq=False)
class Tagger:
    kind: ClassVar[str] = "tagger"

    space: FeatureSpace
    matrix: np.ndarray  # float32 [features, tags]: O, and then the labels

    @property
    def thresholds(self) -> np.ndarray:
        return np.zeros(self.matrix.shape[1] - 1, np.float32)

    def tag(self, batch: Batch) -> Tagged:
        data = sequences_of(batch, self.space)
        tags = np.empty(data.tokens.height, np.int64)
        margins = np.empty((len(batch), len(self.thresholds)), np.float32)
        openings = data.wholes.times(self.matrix).astype(np.float64)
        tag_rows(data.tokens.times(self.matrix), data.starts, openings, tags, margins)
        return Tagged(data, tags, np.maximum(margins, _LOWEST_LOGIT))

    def logits(self, batch: Batch) -> np.ndarray:
        return batch.analysis(self.tag).margins

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        tags = batch.analysis(self.tag).tags
        edges = np.flatnonzero(_is_edge(tags, batch.tokens.starts))
        firsts, lasts = edges[:-1], edges[1:] - 1
        rows, labels = batch.token_rows[firsts], tags[firsts] - 1
        kept = (tags[firsts] != OUTSIDE) & predicted[rows, labels]
        begin, end = batch.tokens.begin[firsts[kept]], batch.tokens.end[lasts[kept]]
        return Regions(rows[kept], labels[kept], begin.astype(np.int64), end.astype(np.int64))

    def contributions(self, batch: Batch, row: int) -> Weights:
        """What each feature gives a label over O: in the label's segments or, if it has none, in the whole row."""
        data, tags, _ = batch.analysis(self.tag)
        tokens = np.arange(data.starts[row], data.starts[row + 1])
        inside = tags[tokens, None] == np.arange(1, self.matrix.shape[1])
        inside |= ~inside.any(axis=0)
        own, whole = data.tokens.take(tokens), data.wholes.take(np.array([row]))
        used, places = np.unique(np.concatenate([own.columns, whole.columns]), return_inverse=True)
        segments = inside[:1].sum(axis=0) + (inside[1:] & ~inside[:-1]).sum(axis=0)
        firings = [
            np.repeat(inside, np.diff(own.starts), axis=0) * own.values[:, None],
            np.outer(whole.values, segments),
        ]
        amounts = np.zeros((len(used), inside.shape[1]))
        np.add.at(amounts, places, np.concatenate(firings))
        return Weights(
            [self.space.names[column] for column in used.tolist()], amounts * self.weights().values[used]
        )

    def weights(self) -> Weights:
        return Weights(self.space.names, self.matrix[:, 1:] - self.matrix[:, :1])

    def strings(self) -> dict[str, list[str]]:
        return self.space.strings()

    def state(self) -> dict[str, Any]:
        return {"space": self.space.state(), "matrix": self.matrix}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        space = FeatureSpace.from_state(state["space"])
        return cls(space, state["matrix"].astype(np.float32).reshape(space.width, -1))


def _is_edge(tags: np.ndarray, starts: np.ndarray) -> np.ndarray:
    is_edge = np.zeros(len(tags) + 1, bool)
    is_edge[1:-1] = tags[1:] != tags[:-1]
    is_edge[starts] = True
    return is_edge
