"""An encoder's own tokenizer. A row that is too long for the encoder is read in several windows."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from notelens.core.errors import import_extra
from notelens.encoders.backend import device, on_device, torch

tokenizers = import_extra("tokenizers", "semantic", "A pretrained model")
Result = TypeVar("Result")
# How many word pieces are read at once. On a processor, more no longer fit its cache.
_AT_ONCE, _AT_ONCE_ON_GPU = 768, 8192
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


def each_by_length(rows: Sequence[Pieces], read: Callable[[list[Pieces]], list[Result]]) -> list[Result]:
    """`read`'s result for each row. It is given rows of similar length, on all the threads or on the GPU."""

    def run(group: list[int]) -> dict[int, Result]:
        with torch.no_grad():
            return dict(zip(group, read([rows[number] for number in group]), strict=True))

    groups = by_length(rows, _AT_ONCE if device() == "cpu" else _AT_ONCE_ON_GPU)
    found = {number: result for group in on_device(run, groups) for number, result in group.items()}
    return [found[number] for number in range(len(rows))]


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
