"""Any template of words, with each feature told apart by its scope: negated, someone else's, or over."""

from dataclasses import replace

import numpy as np

from notelens.features.template import Occurrences, Template
from notelens.text.batch import Batch
from notelens.text.scope import NEGATED, OTHERS, PAST, scopes

SCOPED = "scoped-"
_WORDING = {NEGATED: "negated", OTHERS: "of someone else", PAST: "in the past"}
# What follows a feature's name, by the scope's bits.
ENDINGS = tuple(
    f" ({', '.join(words for bit, words in _WORDING.items() if scope & bit)})" if scope else ""
    for scope in range(sum(_WORDING) + 1)
)
_SALT = np.uint64(0xD1B54A32D192ED03)  # any large odd number; saved models hold the keys that it makes


def scoped(template: Template) -> Template:
    """The template, which must tie each feature to a token, with the token's scope as part of the feature."""

    def extract(batch: Batch) -> Occurrences:
        found = batch.analysis(template.extract)
        marks = batch.analysis(scopes)[found.tokens]

        def spell(which: np.ndarray) -> list[str]:
            return [name + ENDINGS[mark] for name, mark in zip(found.spell(which), marks[which], strict=True)]

        return Occurrences(found.starts, found.keys + marks * _SALT, found.tokens, spell)

    return replace(template, name=SCOPED + template.name, extract=extract)
