"""Give the templates that hold words, a lexicon and spelling, their words for one training set.

The words are cut to the privacy floor and written into the template's name, so any recipe can take them.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.features.catalogue import lists_in, name_holding, public_name
from notelens.features.extraction import Extraction
from notelens.features.templates.lexicon import LEXICON, Matcher, entries_of
from notelens.features.templates.ngrams import UNIGRAMS
from notelens.features.templates.spelling import SPELLING, VOCABULARY
from notelens.features.vocabulary import group_frequencies
from notelens.text.lexicons.tables import WordLists
from notelens.text.spelling import SHORTEST_WORD, is_correctable


class Bound(NamedTuple):
    """One list of templates, in the three forms that training needs."""

    features: list[str]  # for a recipe's `fit`
    public: list[str]  # for the model card: no path and no word
    word_lists: dict[str, WordLists]  # by template, for the model file


def bind(features: Sequence[str], training: Extraction) -> Bound:
    """All the lexicons named become one template."""
    public = list(dict.fromkeys(LEXICON if _is_lexicon(name) else name for name in features))
    word_lists = {}
    if LEXICON in public:
        word_lists[LEXICON] = _above_floor(
            _merged([name for name in features if _is_lexicon(name)]), training
        )
    if SPELLING in public:
        word_lists[SPELLING] = {VOCABULARY: _known_words(training)}
    bound = [name_holding(name, word_lists[name]) if name in word_lists else name for name in public]
    return Bound(bound, public, word_lists)


def with_lexicon(public: Sequence[str], word_lists: dict[str, WordLists]) -> list[str]:
    """A model's features as `train` accepts them, with no need of the lexicon's file."""
    return [name_holding(name, word_lists[name]) if name == LEXICON else name for name in public]


def held_strings(word_lists: dict[str, WordLists]) -> dict[str, list[str]]:
    """The lists' words and class names, for a privacy review."""
    strings = {f"{name} entries": entries_of(lists) for name, lists in word_lists.items()}
    return strings | ({f"{LEXICON} classes": list(word_lists[LEXICON])} if LEXICON in word_lists else {})


def _is_lexicon(name: str) -> bool:
    return public_name(name) == LEXICON


def _merged(names: Sequence[str]) -> WordLists:
    from notelens.features.lexicon_files import read_lexicon

    merged: WordLists = {}
    for number, name in enumerate(names, 1):
        path = name.partition(":")[2].strip()
        if not path:
            raise NotelensError("A lexicon needs its file, as in --set features=base,lexicon:words.csv.")
        lists = lists_in(name)
        for kind, entries in (
            read_lexicon(Path(path).expanduser(), f"list {number}") if lists is None else lists
        ).items():
            merged[kind] = sorted({*merged.get(kind, ()), *entries})
    return merged


def _above_floor(classes: WordLists, training: Extraction) -> WordLists:
    """With the floor lifted every entry stays, and one that training never saw still counts for its class."""
    entries = entries_of(classes)
    if training.floor == 1 or not entries:
        return classes
    matcher, first_row, seen = Matcher(entries), 0, []
    for piece in training.pieces():
        tokens, matched = matcher(piece)
        groups = training.groups[first_row + piece.token_rows[tokens]].astype(np.int64)
        seen.append(np.unique(groups * len(entries) + matched))
        first_row += len(piece)
    in_groups = np.bincount(np.unique(np.concatenate(seen)) % len(entries), minlength=len(entries))
    kept = {
        entry for entry, count in zip(entries, in_groups.tolist(), strict=True) if count >= training.floor
    }
    if len(kept) < len(entries):
        (log.info if kept else log.warning)(
            f"Using {len(kept):,} of the lexicon's {len(entries):,} entries. "
            f"The others match in fewer documents or people than the privacy floor of {training.floor}."
        )
    lists = {name: [entry for entry in members if entry in kept] for name, members in classes.items()}
    return {name: members for name, members in lists.items() if members}


def _known_words(training: Extraction) -> list[str]:
    """The commonest first. A word of one document may itself be a misspelling, whatever the floor."""
    ((vocabulary, counts),) = training.counted([UNIGRAMS])
    in_groups = group_frequencies(counts, np.arange(counts.height), training.groups)[1].tolist()
    ranked = sorted(zip(in_groups, vocabulary.names, strict=True), key=lambda each: (-each[0], each[1]))
    least = max(training.floor, 2)
    return [word for count, word in ranked if count >= least and is_correctable(word, SHORTEST_WORD - 1)]
