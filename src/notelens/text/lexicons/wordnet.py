"""Look words up in WordNet."""

from functools import cache

from notelens.text.lexicons.tables import first_senses

# WordNet's parts of speech, by the first two letters of a Penn Treebank tag.
_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ied", "y"),
    ("ing", ""),
    ("ing", "e"),
)


@cache
def _synsets() -> dict[str, dict[str, str]]:
    by_part: dict[str, dict[str, str]] = {part: {} for part in _PARTS.values()}
    for key, words in first_senses().items():
        by_part[key[0]].update(dict.fromkeys(words, f"{words[0]} ({key})"))
    return by_part


def first_synset(lemma: str, tag: str) -> str | None:
    """A readable name for the commonest sense of a lower-case lemma with this Penn Treebank tag."""
    part = _PARTS.get(tag[:2])
    return _synsets()[part].get(lemma) if part else None


def is_english(word: str) -> bool:
    """Whether WordNet has the word, or one of which it is a regular inflection."""
    if any(word in words for words in _synsets().values()):
        return True
    bases = [word.removesuffix(ending) + added for ending, added in _ENDINGS if word.endswith(ending)]
    bases += [base[:-1] for base in bases if base[-2:] == base[-1:] * 2]  # hopping
    return any(base in _synsets()[part] for base in bases for part in "nv")
