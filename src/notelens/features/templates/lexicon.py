"""A user's lexicon: classes of words and phrases, in which a final * stands for any ending."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from notelens.features.template import Occurrences, Template, named
from notelens.solvers.sparse import runs, starts_of
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, keys_of
from notelens.text.lexicons.tables import WordLists
from notelens.text.words import distinct_words

LEXICON = "lexicon"


class Ragged:
    """Lists of numbers, from which many are gathered at once."""

    def __init__(self, lists: Sequence[Sequence[int]]) -> None:
        self.lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        self.starts = starts_of(self.lengths)
        self.items = np.array([item for each in lists for item in each], np.int64)

    def gather(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chosen lists end to end: for each item, its list's place in `chosen`, and the item."""
        lengths = self.lengths[chosen]
        return np.repeat(np.arange(len(chosen)), lengths), self.items[runs(self.starts[chosen], lengths)]


class Matcher:
    """A trie of distinct entries, walked from every token at once. An entry is its tokens, joined by spaces."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.parts: dict[str, int] = {}
        children: dict[tuple[int, int], int] = {}
        ends = []
        for entry in entries:
            node = 0
            for part in entry.split(" "):
                edge = node, self.parts.setdefault(part, len(self.parts))
                node = children.setdefault(edge, len(children) + 1)
            ends.append(node)
        self.entry_at = np.full(len(children) + 1, -1)
        self.entry_at[ends] = np.arange(len(entries))
        edges = np.array([node * len(self.parts) + part for node, part in children], np.int64)
        order = np.argsort(edges)
        self.edges, self.children = np.append(edges[order], np.iinfo(np.int64).max), order + 1
        self.prefix_lengths = sorted({len(part) - 1 for part in self.parts if part[1:].endswith("*")})
        self.part_table = KeyTable(keys_of(list(self.parts)))
        self.is_first = np.zeros(len(self.parts) + 1, bool)
        self.is_first[[part for node, part in children if node == 0]] = True

    def _token_parts(self, batch: Batch) -> np.ndarray:
        """[ways, tokens]: the part that each token is, then the wildcard of each length that it fits; or -1."""
        exact = self.part_table.find(batch.tokens.keys)
        if not self.prefix_lengths:
            return exact[None]
        words = batch.analysis(distinct_words)
        wildcards = [
            [
                self.parts.get(word[:length] + "*", -1) if length <= len(word) else -1
                for word in words.spellings
            ]
            for length in self.prefix_lengths
        ]
        return np.vstack([exact, np.array(wildcards, np.int32)[:, words.numbers]])

    def __call__(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Each match's last token and entry, in no order."""
        token_parts = self._token_parts(batch)
        is_last = np.zeros(token_parts.shape[1] + 1, bool)
        is_last[batch.tokens.starts - 1] = True
        tokens = np.flatnonzero(self.is_first[token_parts].any(axis=0))
        nodes = np.zeros(len(tokens), np.int64)
        found = [np.zeros((2, 0), np.int64)]
        while len(tokens):
            ways, walks = np.nonzero(token_parts[:, tokens] >= 0)
            edges = nodes[walks] * len(self.parts) + token_parts[ways, tokens[walks]]
            places = np.searchsorted(self.edges, edges)
            exists = self.edges[places] == edges
            tokens, nodes = tokens[walks[exists]], self.children[places[exists]]
            found.append(np.array([tokens, self.entry_at[nodes]])[:, self.entry_at[nodes] >= 0])
            goes_on = ~is_last[tokens]
            tokens, nodes = tokens[goes_on] + 1, nodes[goes_on]
        tokens, entries = np.hstack(found)
        return tokens, entries


def entries_of(classes: WordLists) -> list[str]:
    """The distinct entries of all the classes, sorted."""
    return sorted({entry for entries in classes.values() for entry in entries})


def lexicon_template(classes: WordLists) -> Template:
    """A match fires its entry and the entry's classes. Matches that end together count once for a class."""
    entries = entries_of(classes)
    names = [*(f'"{entry}"' for entry in entries), *classes]
    fired = {entry: [number] for number, entry in enumerate(entries)}
    for number, members in enumerate(classes.values(), len(entries)):
        for entry in members:
            fired[entry].append(number)
    features, matcher = Ragged(list(fired.values())), cache(lambda: Matcher(entries))

    def extract(batch: Batch) -> Occurrences:
        tokens, matched = matcher()(batch)
        matches, chosen = features.gather(matched)
        tokens, chosen = np.divmod(np.unique(tokens[matches] * len(names) + chosen), max(len(names), 1))
        return named(batch, names, chosen, tokens)

    return Template(LEXICON, extract, data=classes)
