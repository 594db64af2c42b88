"""An encoder's own tokenizer. A row that is too long for the encoder is read in several windows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from notelens.core.errors import import_extra

tokenizers = import_extra("tokenizers", "semantic", "A pretrained model")
Windows = list[np.ndarray]
_SURROGATE = re.compile("[\ud800-\udfff]")


class Pieces(NamedTuple):
    windows: Windows  # of word-piece numbers
    offsets: np.ndarray  # [pieces of all the windows, (start, end)] in code points; a marker's are equal

    @property
    def size(self) -> int:
        return len(self.offsets)

    def in_tokens(self, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which pieces are text, not markers, and the number of each one's token, given where tokens begin."""
        start, end = self.offsets[:, 0], self.offsets[:, 1]
        tokens = np.searchsorted(begins, end) - 1
        kept = (start < end) & (tokens >= 0)
        return kept, tokens[kept]


class Tokenizer:
    def __init__(self, definition: str, window: int) -> None:
        self.definition, self.window = definition, window
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        if window <= self._tokenizer.num_special_tokens_to_add(False):
            raise ValueError("the window holds no text")
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(window)
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is text

    @property
    def vocabulary(self) -> dict[str, int]:
        return self._tokenizer.get_vocab()

    def split(self, texts: Sequence[str]) -> list[Pieces]:
        return [self._pieces(text) for text in texts]

    def _pieces(self, text: str) -> Pieces:
        first = self._tokenizer.encode(_SURROGATE.sub("\ufffd", text))
        parts = [first, *first.overflowing]
        # Some tokenizers add no marker, and an encoder can't read nothing.
        if not first.ids:
            return Pieces([np.zeros(1, np.int32)], np.zeros((1, 2), np.int32))
        offsets = [offset for part in parts for offset in part.offsets]
        return Pieces([np.array(part.ids, np.int32) for part in parts], np.array(offsets, np.int32))


def by_length(rows: Sequence[Pieces], most_pieces: int) -> Iterator[list[int]]:
    """Row numbers in groups of similar length, each within this many pieces once padded, or a single row."""
    group: list[int] = []
    for number in np.argsort([row.size for row in rows], kind="stable").tolist():
        if group and (len(group) + 1) * rows[number].size > most_pieces:
            yield group
            group = []
        group.append(number)
    if group:
        yield group
