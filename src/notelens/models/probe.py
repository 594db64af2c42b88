"""A linear head on frozen encoders' vectors: the source of scores that understands meaning."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from notelens.models.protocol import Regions, Weights
from notelens.models.regions.evidence import TokenScores, runs_inside
from notelens.models.regions.splits import SENTENCE, split_kinds
from notelens.models.vector_space import VectorSpace
from notelens.solvers.sparse import Rows, runs, starts_of
from notelens.text.batch import Batch
from notelens.text.tokens import WORD
from notelens.text.words import distinct_words

_STANDS_ALONE, _NEARLY_AS_STRONG = 0.0, 1.5  # in logits
_MOST_LEFT_OUT = 40  # each costs a reading of the row, so a longer one has its words left out in runs


@dataclass(frozen=True, eq=False)
class Probe:
    kind: ClassVar[str] = "probe"
    uses_encoder: ClassVar[bool] = True

    space: VectorSpace
    matrix: np.ndarray  # float32 [space.width, labels], in logits

    @property
    def thresholds(self) -> np.ndarray:
        return np.zeros(self.matrix.shape[1], np.float32)

    def logits(self, batch: Batch) -> np.ndarray:
        # Not BLAS, whose rounding depends on how many rows come together.
        return Rows.from_dense(self.space.rows(batch.texts)).times(self.matrix)

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        """The words that would get the label on their own; where none would, the sentence of the likeliest."""
        rows, labels = np.nonzero(predicted)
        sizes = np.diff(batch.tokens.starts)[rows]
        tokens, starts = runs(batch.tokens.starts[rows], sizes), starts_of(sizes)
        words, pairs = batch.analysis(distinct_words), np.repeat(np.arange(len(rows)), sizes)
        used, places = np.unique(words.numbers[tokens], return_inverse=True)
        scores = self.logits(Batch([words.spellings[word] for word in used.tolist()]))[places, labels[pairs]]
        scores[batch.tokens.shape[tokens] & WORD == 0] = -np.inf
        best = np.lexsort((-scores, pairs))[starts[pairs]]
        sentences = np.cumsum(batch.analysis(split_kinds) >= SENTENCE)[tokens]
        is_key = scores > np.maximum(scores[best] - _NEARLY_AS_STRONG, _STANDS_ALONE)
        inside = np.where(is_key[best], is_key, sentences == sentences[best])
        return runs_inside(batch, TokenScores(rows, labels, starts, scores), inside)

    def contributions(self, batch: Batch, row: int) -> Weights:
        """What each word adds in its context: the row's logits less those of the row without it."""
        text, tokens = batch.texts[row], np.arange(*batch.tokens.starts[row : row + 2])
        tokens = tokens[batch.tokens.shape[tokens] & WORD > 0]
        parts = np.array_split(tokens, min(len(tokens), _MOST_LEFT_OUT)) if len(tokens) else []
        places = [(batch.tokens.begin[part[0]], batch.tokens.end[part[-1]]) for part in parts]
        logits = self.logits(Batch([text, *(text[:begin] + text[end:] for begin, end in places)]))
        return Weights(
            [f"{text[begin:end].lower()} (in context)" for begin, end in places], logits[0] - logits[1:]
        )

    def weights(self) -> Weights:
        """An encoder has no weight for a word outside a text."""
        return Weights([], self.matrix[:0])

    def strings(self) -> dict[str, list[str]]:
        return {}

    def state(self) -> dict[str, Any]:
        return {"space": self.space.state(), "matrix": self.matrix}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        space = VectorSpace.from_state(state["space"])
        return cls(space, state["matrix"].astype(np.float32).reshape(space.width, -1))
