"""Oslo's Porter stems and their bigrams."""

import numpy as np

from notelens.features.template import Occurrences, Template
from notelens.features.templates.ngrams import pairs
from notelens.text.batch import Batch
from notelens.text.keys import keys_of
from notelens.text.stems import stems
from notelens.text.words import Words


def one_a_token(batch: Batch, words: Words) -> Occurrences:
    """A feature at each token, named by that token's entry in `words`."""
    keys = keys_of(words.spellings)[words.numbers]
    return Occurrences(batch.tokens.starts, keys, np.arange(len(keys), dtype=np.int32), words.of)


def _stems(batch: Batch) -> Occurrences:
    return one_a_token(batch, batch.analysis(stems))


def _stem_bigrams(batch: Batch) -> Occurrences:
    single = batch.analysis(_stems)
    starts, keys, last = pairs(batch, single.keys)

    def spell(which: np.ndarray) -> list[str]:
        return list(map("{} {}".format, single.spell(last[which] - 1), single.spell(last[which])))

    return Occurrences(starts, keys, last, spell)


STEMS = Template("stems", _stems)
STEM_BIGRAMS = Template("stem-bigrams", _stem_bigrams, reach=2)
