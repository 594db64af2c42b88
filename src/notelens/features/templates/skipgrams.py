"""Pairs of tokens with one or two others between them: "never … you" in "never really told you"."""

import numpy as np

from notelens.features.template import Occurrences, Template
from notelens.features.templates.ngrams import pairs
from notelens.text.batch import Batch


def _skip_grams(batch: Batch) -> Occurrences:
    near, far = (pairs(batch, batch.tokens.keys, distance) for distance in (2, 3))
    last = np.concatenate([near[2], far[2]])
    order = np.argsort(last, kind="stable")
    last = last[order]
    words_at = batch.words

    def spell(which: np.ndarray) -> list[str]:
        firsts = last[which] - np.where(order[which] < len(near[2]), 2, 3)
        return list(map("{} … {}".format, words_at(firsts), words_at(last[which])))

    return Occurrences(near[0] + far[0], np.concatenate([near[1], far[1]])[order], last, spell)


SKIP_GRAMS = Template("skip-grams", _skip_grams, reach=3)
