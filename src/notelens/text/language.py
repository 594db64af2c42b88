"""Whether text is English, so that a model that reads nothing else can say so."""

import re
from collections.abc import Sequence

ENGLISH_ONLY = (
    "Most of this text is not in English, and {what} reads English only. For other languages run "
    "`notelens download --multilingual`, or code a sample and train with --recipe standard."
)
# Common in any English, and not words of its neighbours, as "a", "no", "in" and "was" are.
_GRAMMAR = frozenset(
    "the and of you that it with this have are my your not but they she his what when would been were from "  # noqa: SIM905
    "about there because just i'm don't it's can't could should them their which who our how".split()
)
# English too, and missing from a dictionary of nouns, verbs, adjectives and adverbs.
_OTHER_GRAMMAR = frozenset("i a an to for we her him if or than these those into".split())  # noqa: SIM905
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_TEXTS, _CHARACTERS = 100, 500  # that are looked at
_PLAINLY_ENGLISH = 0.1  # this share of grammar words settles it, with no need to load the dictionary
# The share of known words in an English text, even a misspelt one. Many short Dutch words are in the dictionary too.
_LEAST_KNOWN = 0.6
_FEWEST_BYTES = 30  # of foreign words: fewer may be a name or slang


def is_mostly_foreign(texts: Sequence[str]) -> bool:
    """Whether, in a sample of the texts, most of the writing is in texts that are not English."""
    sample = [
        _WORD.findall(text[:_CHARACTERS].lower().replace("’", "'"))
        for text in texts[:: 1 + len(texts) // _TEXTS]
    ]
    doubtful = [
        words for words in sample if sum(word in _GRAMMAR for word in words) < _PLAINLY_ENGLISH * len(words)
    ]
    enough = max(sum(map(_size, sample)) / 2, _FEWEST_BYTES)
    return sum(map(_size, doubtful)) > enough and sum(map(_size, filter(_is_foreign, doubtful))) > enough


def _size(words: list[str]) -> int:
    """In UTF-8, where a Chinese character weighs about as much as the letters that it stands for."""
    return sum(len(word.encode()) for word in words)


def _is_foreign(words: list[str]) -> bool:
    from notelens.text.lexicons.wordnet import is_english

    known = [word for word in words if word in _GRAMMAR or word in _OTHER_GRAMMAR or is_english(word)]
    return _size(known) < _LEAST_KNOWN * _size(words)
