"""Porter stems, in NLTK's default mode as the Oslo system used them."""

from collections.abc import Callable
from functools import cache, lru_cache

from notelens.text.batch import Batch
from notelens.text.words import Words, distinct_words

LONGEST_WORD = 40  # letters; anything longer is a run-on or a code


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return lru_cache(maxsize=200_000)(PorterStemmer().stem)


def stem(word: str) -> str:
    """The stem of a lower-case word. What is too long to be a word stays as it is."""
    return _porter()(word) if len(word) <= LONGEST_WORD else word


def stems(batch: Batch) -> Words:
    """Each token's stem. Use it through `batch.analysis`."""
    words = batch.analysis(distinct_words)
    return Words(list(map(stem, words.spellings)), words.numbers)
