"""Stems of words after spelling correction towards the training vocabulary."""

from functools import cache

from notelens.features.template import Occurrences, Template
from notelens.features.templates.stems import one_a_token
from notelens.text.batch import Batch
from notelens.text.lexicons.tables import WordLists
from notelens.text.lexicons.wordnet import is_english
from notelens.text.spelling import Corrector
from notelens.text.stems import stem
from notelens.text.words import Words, distinct_words

SPELLING, VOCABULARY = "spelling", "vocabulary"


def spelling_template(lists: WordLists) -> Template:
    """`lists[VOCABULARY]` holds the known words, the commonest first."""
    known = lists[VOCABULARY]
    corrector = cache(lambda: Corrector(known, is_english))

    def extract(batch: Batch) -> Occurrences:
        words = batch.analysis(distinct_words)
        return one_a_token(batch, Words(list(map(stem, map(corrector(), words.spellings))), words.numbers))

    return Template(SPELLING, extract, data=lists)
