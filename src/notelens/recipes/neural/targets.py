"""Training rows as an encoder takes them: word pieces, labels and people's spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from notelens.encoders.word_pieces import Pieces, Tokenizer
from notelens.training.examples import Examples
from notelens.training.regions.spans import marked_tokens


class Targets(NamedTuple):
    rows: Sequence[Pieces]
    gold: np.ndarray
    weights: np.ndarray  # 0 where nobody judged the pair
    # Booleans [word pieces, labels] for a row where it is known which words have each label; else None.
    inside: Sequence[np.ndarray | None]

    def size(self, rows: np.ndarray) -> int:
        return sum(self.rows[row].size for row in rows)


def targets_of(examples: Examples, tokenizer: Tokenizer) -> Targets:
    rows = tokenizer.split(examples.batch.texts)
    return Targets(rows, examples.gold, examples.weights, _inside_spans(examples, rows))


def _inside_spans(examples: Examples, rows: Sequence[Pieces]) -> list[np.ndarray | None]:
    found: list[np.ndarray | None] = [None] * len(rows)
    if not examples.corpus.column("spans").list.len().sum():
        return found
    batch = examples.batch
    marked, has_span = marked_tokens(examples, batch)
    for row, pieces in enumerate(rows):
        own = slice(*batch.tokens.starts[row : row + 2])
        # A label without a span says nothing of where it lies.
        if np.array_equal(has_span[row], examples.gold[row]):
            found[row] = inside = np.zeros((pieces.size, len(examples.labels)), bool)
            kept, tokens = pieces.in_tokens(batch.tokens.begin[own])
            inside[kept] = marked[own][tokens]
    return found
