"""Spelling correction towards a vocabulary. A general dictionary would turn "sory" into "story"."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from notelens.text.stems import LONGEST_WORD

SHORTEST_WORD = 4  # letters; a shorter word is one edit from too many others


class Corrector:
    """Maps an unknown word to the commonest known word that has its first letter and is one edit away.

    An edit adds, drops or changes a letter, or swaps two neighbours. `known` has the commonest word first.
    `is_word` tells rare words, which are left alone, from misspellings.
    """

    def __init__(self, known: Sequence[str], is_word: Callable[[str], bool]) -> None:
        self.ranks = {word: rank for rank, word in enumerate(known)}
        self.is_word = is_word
        # Two words within one edit are equal once each has lost one letter at most.
        self.by_remnant: dict[str, list[str]] = defaultdict(list)
        for word in known:
            for remnant in _remnants(word):
                self.by_remnant[remnant].append(word)

    def __call__(self, word: str) -> str:
        if word in self.ranks or not is_correctable(word):
            return word
        near = {each for remnant in _remnants(word) for each in self.by_remnant.get(remnant, ())}
        near = {each for each in near if each[0] == word[0] and _is_one_edit(word, each)}
        return min(near, key=self.ranks.__getitem__) if near and not self.is_word(word) else word


def is_correctable(word: str, shortest: int = SHORTEST_WORD) -> bool:
    """Whether it is all letters, and neither too short to correct safely nor too long to be a word."""
    return shortest <= len(word) <= LONGEST_WORD and word.replace("'", "").isalpha()


def _remnants(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def _is_one_edit(one: str, other: str) -> bool:
    """For two different words that share a remnant."""
    if len(one) != len(other):
        return True
    first, *rest = (at for at in range(len(one)) if one[at] != other[at])
    return not rest or (rest == [first + 1] and one[first : first + 2] == other[first : first + 2][::-1])
