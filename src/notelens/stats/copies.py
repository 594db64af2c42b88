"""Copies and near-copies of a document, which count once for the privacy floor and for folds.

Documents are compared by their pairs of neighbouring words, whatever the case and the punctuation. A
near-copy must be near the original itself, not just another copy, so that small differences never add up.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from notelens.core.compute import kernel
from notelens.core.corpus import Corpus
from notelens.core.grouping import components
from notelens.text.codepoints import encode
from notelens.text.tokens import WORD, combine, tokenise

# A near-copy has this share of its words in the original, which has the second share of its own in the copy.
COPY_SHARED, ORIGINAL_SHARED = 0.65, 0.5
LONGEST_EDIT = 2  # words in a row; more are writing of a document's own
SHORTEST_PHRASE = 4  # words; anything shorter is a stock text, such as "I love you"
# Fewer words than this can recur by chance ("Thank you so much for everything"), unless one is unusual.
LONG_ENOUGH = 12
# Wording is boilerplate once it is in a tenth of the documents, kept within these bounds.
BOILERPLATE_BOUNDS = (3, 20)
# A text that more writers than this have beside their other writing is a form, and says nothing of who wrote.
MOST_WRITERS = 5
_CANDIDATES = 3  # the documents compared in full with each one; boilerplate takes the first places
_MOST_COUNTED = 255  # a count is one byte
_ACCENTS = "[\u0300-\u036f]"  # as separate characters; composing is too slow to do blindly
_ROWS_AT_ONCE = 5_000
_MOST_SLOTS = 1 << 25  # 160 MB of tables; past about 16 million words, some near-copies are missed


class _Words(NamedTuple):
    """Document i's words have the hashes `keys[starts[i]:starts[i + 1]]`."""

    keys: np.ndarray
    starts: np.ndarray


class _Likeness(NamedTuple):
    """Counts of one document's words, beside another document. Rare is what is not boilerplate."""

    shared: int
    rare: int  # shared, and rare
    own: int  # not shared, and rare
    run: int  # the most in a row that are not shared
    is_novel: bool  # most of what is not shared is rare


def distinct_groups(corpus: Corpus) -> np.ndarray:
    """Each row's group, from 0: `corpus.groups`, joined where they hold copies of one document.

    A stock text such as "Thank you.", or a form that many have, does not join writers who also wrote others.
    """
    if not len(corpus):
        return corpus.groups
    words = _words_by_document(corpus)
    groups = np.empty(len(words.starts) - 1, np.int64)
    groups[corpus.documents] = corpus.groups
    originals = _originals(words, is_alone=np.bincount(groups)[groups] == 1)
    if np.array_equal(originals, np.arange(len(originals))):
        return corpus.groups
    families = components(np.arange(len(originals)), originals, len(originals))
    return components(*_group_links(words, families, groups), groups.max() + 1)[corpus.groups]


def _words_by_document(corpus: Corpus) -> _Words:
    order = np.argsort(corpus.documents, kind="stable")
    keys, counts = [], []
    for first in range(0, len(corpus), _ROWS_AT_ONCE):
        texts = corpus.frame["text"].gather(order[first : first + _ROWS_AT_ONCE])
        if texts.str.contains(_ACCENTS).any():
            texts = texts.str.normalize("NFC")
        tokens = tokenise(*encode(texts.to_list()))
        places = np.flatnonzero(tokens.shape & WORD)
        keys.append(tokens.keys[places])
        counts.append(np.diff(np.searchsorted(places, tokens.starts)))
    lengths = np.bincount(corpus.documents[order], np.concatenate(counts)).astype(np.int64)
    return _Words(np.concatenate(keys), np.concatenate([[0], np.cumsum(lengths)]))


def _originals(words: _Words, is_alone: np.ndarray) -> np.ndarray:
    """For each document, the one that it copies, or itself. `is_alone`: its group has no other document."""
    lengths = np.diff(words.starts)
    originals = np.arange(len(lengths))
    worded = np.flatnonzero(lengths)
    if not len(worded):
        return originals
    _, first, same = np.unique(
        np.add.reduceat(words.keys, words.starts[worded]), return_index=True, return_inverse=True
    )
    originals[worded] = worded[first[same]]
    distinct = np.sort(worded[first])
    longest_first = distinct[np.argsort(-lengths[distinct], kind="stable")]
    slots = min(_MOST_SLOTS, 1 << max(16, int(lengths[distinct].sum()).bit_length() + 1))
    holders, candidates = _count_and_vote(words, longest_first, np.bincount(originals), slots)
    is_rare = holders <= np.clip(len(worded) // 10, *BOILERPLATE_BOUNDS)
    _tie(words, longest_first, candidates, is_rare, is_alone, originals)
    return originals


def _group_links(words: _Words, families: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of groups to join. A family is an original with its copies."""
    held = pl.DataFrame({"family": families, "group": groups, "length": np.diff(words.starts)})
    held = held.with_columns(has_others=(pl.col("family").min() < pl.col("family").max()).over("group"))
    held = held.filter(np.bincount(families)[families] > 1)
    joins = ~pl.col("has_others")  # a group that holds nothing else can't carry the link any further
    if held["has_others"].any():
        writers = pl.col("group").filter("has_others").n_unique().over("family")
        is_personal = (pl.col("length").max().over("family") >= LONG_ENOUGH) | (
            (pl.col("length") >= SHORTEST_PHRASE)
            & pl.col("family").is_in(_with_own_word(words, families).implode())
        )
        joins |= is_personal & (writers <= MOST_WRITERS)
    links = held.with_columns(first=pl.col("group").first().over("family")).filter(joins)
    return links["group"].to_numpy(), links["first"].to_numpy()


def _with_own_word(words: _Words, families: np.ndarray) -> pl.Series:
    """The families that repeat a word that no other document has, such as a name."""
    family = pl.col("family")
    uses = pl.DataFrame({"word": words.keys, "family": np.repeat(families, np.diff(words.starts))})
    is_own = (family.min() == family.max()) & (pl.len() > 1)
    return uses.group_by("word").agg(family.first(), is_own=is_own).filter("is_own")["family"]


@kernel
def _pairs(words: _Words, document: int, room: np.ndarray) -> np.ndarray:
    """Hashes of neighbouring words, in `room`. Word i is in pairs i and i + 1: both ends count as a word."""
    first, length = words.starts[document], words.starts[document + 1] - words.starts[document]
    before = np.uint64(0)
    for at in range(length):
        room[at], before = combine(before, words.keys[first + at]), words.keys[first + at]
    room[length] = combine(before, np.uint64(0))
    return room[: length + 1]


@kernel
def _count_and_vote(
    words: _Words, order: np.ndarray, copies: np.ndarray, slots: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return (documents that hold each pair, exact `copies` included; each document's candidates or -1).

    Each pair votes for the last document before this one to hold it. The tables are indexed by a pair's low
    bits; a clash costs a vote at worst, since candidates are then compared in full.
    """
    mask, lengths = np.uint64(slots - 1), words.starts[1:] - words.starts[:-1]
    holders, last_holder = np.zeros(slots, np.uint8), np.full(slots, -1, np.int32)
    room, voters = np.empty(lengths.max() + 1, np.uint64), np.empty(lengths.max() + 1, np.int32)
    votes, candidates = np.zeros(len(lengths), np.int32), np.full((len(lengths), _CANDIDATES), -1, np.int32)
    for document in order:
        count = 0
        for pair in _pairs(words, document, room):
            voter, last_holder[pair & mask] = last_holder[pair & mask], document
            holders[pair & mask] = min(
                holders[pair & mask] + (voter != document) * copies[document], _MOST_COUNTED
            )
            voters[count] = voter
            count += (voter >= 0) & (voter != document)
        for at in range(count):
            votes[voters[at]] += 1
        for place in range(_CANDIDATES):
            best, most = -1, 1 + (lengths[document] > SHORTEST_PHRASE)  # in a longer text, one pair is chance
            for at in range(count):
                if votes[voters[at]] >= most:
                    best, most = voters[at], votes[voters[at]] + 1
            if best < 0:
                break
            candidates[document, place], votes[best] = best, 0
        for at in range(count):
            votes[voters[at]] = 0
    return holders, candidates


@kernel
def _tie(
    words: _Words,
    order: np.ndarray,
    candidates: np.ndarray,
    is_rare: np.ndarray,
    is_alone: np.ndarray,
    originals: np.ndarray,
) -> None:
    """Make each document's original that of the first of its candidates, if it nearly copies that.

    Most of their words must be shared. Leaving boilerplate aside, they must share more than either has of its
    own. A text that was copied so often as to look like boilerplate counts too, if it differs only by
    short edits that few others have.
    """
    lengths = words.starts[1:] - words.starts[:-1]
    room = np.empty((2, lengths.max() + 1), np.uint64)
    seen = np.zeros(len(is_rare), np.bool_)
    for copy in order:
        for candidate in candidates[copy]:
            original = originals[candidate]
            if candidate < 0 or lengths[copy] < ORIGINAL_SHARED * lengths[original]:
                continue
            pairs, original_pairs = _pairs(words, copy, room[0]), _pairs(words, original, room[1])
            ours = _compare(pairs, original_pairs, is_rare, seen)
            if ours.shared < COPY_SHARED * lengths[copy]:
                continue
            theirs = _compare(original_pairs, pairs, is_rare, seen)
            is_long = ours.shared >= LONG_ENOUGH
            is_telling = ours.rare > max(ours.own, theirs.own) and (
                not is_long or ours.rare >= LONG_ENOUGH // 2
            )
            is_edited = is_alone[copy] and is_long and max(ours.run, theirs.run) <= LONGEST_EDIT
            is_edited &= ours.is_novel or theirs.is_novel
            if theirs.shared >= ORIGINAL_SHARED * lengths[original] and (is_telling or is_edited):
                originals[copy] = original
                break


@kernel
def _compare(pairs: np.ndarray, others: np.ndarray, is_rare: np.ndarray, seen: np.ndarray) -> _Likeness:
    """How a document's pairs lie in another's. `seen` is all False before and after."""
    mask = np.uint64(len(seen) - 1)
    for pair in others:
        seen[pair & mask] = True
    shared = rare = own = longest = novelty = 0
    run = int(not seen[pairs[0] & mask])  # as if a word stood before the first, and one after the last
    for word in range(len(pairs) - 1):
        left, right = seen[pairs[word] & mask], seen[pairs[word + 1] & mask]
        rare_left, rare_right = is_rare[pairs[word] & mask], is_rare[pairs[word + 1] & mask]
        shared += left | right
        rare += (left & rare_left) | (right & rare_right)
        own += (not (left | right)) & (rare_left | rare_right)
        novelty += (not left) * (2 * rare_left - 1) + (not right) * (2 * rare_right - 1)
        run = 0 if left & right else run + 1  # one shared pair is chance, so it does not end a run
        longest = max(longest, run - 2)  # the words on both sides of an edit lose a pair too
    if not seen[pairs[-1] & mask]:
        longest = max(longest, run - 1)
    for pair in others:
        seen[pair & mask] = False
    return _Likeness(shared, rare, own, longest, novelty > 0)
