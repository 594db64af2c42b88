"""The distinct words of a batch, so that work on a word is done once however often it occurs."""

from typing import NamedTuple

import numpy as np

from notelens.text.batch import Batch
from notelens.text.keys import KeyTable


class Words(NamedTuple):
    """Token i is `spellings[numbers[i]]`."""

    spellings: list[str]
    numbers: np.ndarray

    def of(self, tokens: np.ndarray) -> list[str]:
        """The spellings of the tokens with these numbers."""
        return [self.spellings[number] for number in self.numbers[tokens].tolist()]


def distinct_words(batch: Batch) -> Words:
    """Lower-cased, punctuation included. Use it through `batch.analysis`."""
    table = KeyTable()
    numbers = table.add(batch.tokens.keys)
    example = np.empty(len(table), np.int64)
    example[numbers] = np.arange(len(numbers))
    return Words(batch.words(example), numbers)
