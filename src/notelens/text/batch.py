"""Texts that are processed together, with the analyses that templates share."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import filterfalse, pairwise
from typing import Any, TypeVar

import numpy as np

from notelens.text.characters import compose, fold
from notelens.text.codepoints import encode
from notelens.text.tokens import Tokens, tokenise

Analysis = TypeVar("Analysis")
_ROW_OVERHEAD = 16  # characters that each row counts for beside its own, so that empty rows fill a piece too


class Batch:
    """Rows in reading order. `documents` never decreases; left out, each text is its own document."""

    def __init__(self, texts: Sequence[str], documents: np.ndarray | None = None) -> None:
        self.texts = texts
        self.documents = np.arange(len(texts)) if documents is None else documents
        self._analyses: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def encoded(self) -> tuple[np.ndarray, np.ndarray]:
        """The texts' code points, and where each text starts."""
        return encode(self.texts)

    @property
    def composed(self) -> "Batch":
        """The same tokens with accents joined to their letters, for templates that read characters."""
        return self if self._recomposed is None else self._recomposed

    @cached_property
    def _recomposed(self) -> "Batch | None":
        if all(compose(text) == text for text in filterfalse(str.isascii, self.texts)):
            return None
        batch = Batch(list(map(compose, self.texts)), self.documents)
        batch._recomposed = None
        return batch

    @cached_property
    def tokens(self) -> Tokens:
        """Offsets are into the texts as given; keys and shapes are the same however accents are stored."""
        tokens = tokenise(*self.encoded)
        if self._recomposed is None:
            return tokens
        return self._recomposed.tokens._replace(begin=tokens.begin, end=tokens.end)

    @cached_property
    def token_rows(self) -> np.ndarray:
        """Each token's row."""
        return np.repeat(np.arange(len(self)), np.diff(self.tokens.starts))

    @cached_property
    def document_starts(self) -> np.ndarray:
        """Document d holds the rows from `document_starts[d]` to `document_starts[d + 1]`."""
        is_edge = np.ones(len(self) + 1, bool)
        is_edge[1:-1] = self.documents[1:] != self.documents[:-1]
        return np.flatnonzero(is_edge)

    @property
    def words(self) -> Callable[[np.ndarray], list[str]]:
        """A function from tokens' numbers to their lower-cased spelling.

        An analysis may keep it. One that kept the batch would make a cycle, and hold its memory long after use.
        """
        return partial(_spelled, self.texts, self.tokens)

    def analysis(self, analyse: Callable[["Batch"], Analysis]) -> Analysis:
        """Run `analyse` once for this batch, however many templates ask. It is kept in memory only."""
        if analyse not in self._analyses:
            self._analyses[analyse] = analyse(self)
        return self._analyses[analyse]

    def forget(self) -> None:
        """Free what was worked out, which takes a hundred times the room of the text."""
        self._analyses.clear()
        for name in ("encoded", "tokens", "token_rows", "_recomposed"):
            vars(self).pop(name, None)

    def take(self, rows: np.ndarray) -> "Batch":
        """A new batch of the rows with these numbers."""
        return Batch([self.texts[row] for row in rows.tolist()], self.documents[rows])

    def pieces(self, characters: int) -> Iterator["Batch"]:
        """Consecutive batches of whole documents, each of about this many characters."""
        if len(self) < 2:
            yield self
            return
        sizes = np.cumsum(np.fromiter(map(len, self.texts), np.int64, len(self)) + _ROW_OVERHEAD)
        wanted = np.searchsorted(sizes, np.arange(characters, sizes[-1], characters))
        cuts = self.document_starts[np.searchsorted(self.document_starts, wanted)]
        edges = sorted({0, *cuts.tolist(), len(self)})
        if len(edges) == 2:
            yield self
        else:
            yield from (
                Batch(self.texts[start:end], self.documents[start:end]) for start, end in pairwise(edges)
            )


def _spelled(texts: Sequence[str], tokens: Tokens, chosen: np.ndarray) -> list[str]:
    places = np.searchsorted(tokens.starts, chosen, "right") - 1, tokens.begin[chosen], tokens.end[chosen]
    return [
        fold(texts[row][begin:end])
        for row, begin, end in zip(*(each.tolist() for each in places), strict=True)
    ]
