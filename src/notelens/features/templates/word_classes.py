"""Templates that count the words found on each of several lists: NRC's thesaurus, for one."""

from collections.abc import Callable
from functools import cache
from itertools import chain

import numpy as np

from notelens.core.compute import kernel
from notelens.features.template import Occurrences, Template
from notelens.solvers.sparse import starts_of
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, keys_of
from notelens.text.lexicons.tables import WordLists, near_synonyms, roget


class WordClasses:
    """Lists of lower-case single words, indexed by word."""

    def __init__(self, lists: WordLists) -> None:
        self.names = list(lists)
        self.words = KeyTable()
        words = self.words.add(keys_of(list(chain.from_iterable(lists.values()))))
        classes = np.repeat(np.arange(len(lists)), [len(each) for each in lists.values()])
        self.class_keys = keys_of(self.names)
        self.member_keys = self.class_keys[classes[np.argsort(words, kind="stable")]]
        # A word that is on no list has the number -1, which finds the count of 0 at the end.
        self.counts = np.bincount(words, minlength=len(self.words) + 1)
        self.starts = starts_of(self.counts)

    def __call__(self, batch: Batch) -> Occurrences:
        words = self.words.find(batch.tokens.keys)
        token_starts = starts_of(self.counts[words])
        keys, tokens = np.empty(token_starts[-1], np.uint64), np.empty(token_starts[-1], np.int32)
        _expand(words, self.starts, self.member_keys, keys, tokens)

        def spell(which: np.ndarray) -> list[str]:
            return [self.names[number] for number in KeyTable(self.class_keys).find(keys[which])]

        return Occurrences(token_starts[batch.tokens.starts], keys, tokens, spell)


def shipped_lists(name: str, read: Callable[[], WordLists]) -> Template:
    """The lists are read when the template is first used."""
    classes = cache(lambda: WordClasses(read()))
    return Template(name, lambda batch: classes()(batch))


ROGET = shipped_lists("roget", roget)
NEAR_SYNONYMS = shipped_lists("near-synonyms", near_synonyms)


@kernel
def _expand(
    words: np.ndarray, starts: np.ndarray, member_keys: np.ndarray, keys: np.ndarray, tokens: np.ndarray
) -> None:
    size = np.uint64(0)
    for token, word in enumerate(words):
        if word >= 0:
            for member in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                keys[size], tokens[size] = member_keys[member], token
                size += np.uint64(1)
