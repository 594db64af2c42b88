"""Codes that lie under other codes, as matrices."""

from collections.abc import Sequence

import numpy as np

from notelens.core.codebook import Codebook, ancestors
from notelens.core.corpus import Corpus


def descendants(labels: Sequence[str], codebook: Codebook) -> np.ndarray:
    """Booleans, labels x labels: the column's label lies somewhere under the row's."""
    above = ancestors(codebook)
    return np.array(
        [[parent in above.get(label, ()) for label in labels] for parent in labels], bool
    ).reshape(len(labels), len(labels))


def judged_throughout(corpus: Corpus, labels: Sequence[str]) -> np.ndarray:
    """Booleans, rows x labels: someone looked for the label and for every code under it. Give the rows as coded.

    A row where one child applies and another is unknown surely has the parent. But to count only those of such
    rows would select them by their outcome.
    """
    tree = list(dict.fromkeys([*labels, *ancestors(corpus.codebook)]))
    judged, below = corpus.judged_matrix(tree), descendants(tree, corpus.codebook)
    for parent in np.flatnonzero(below.any(axis=1)):
        judged[:, parent] &= judged[:, below[parent]].all(axis=1)
    return judged[:, : len(labels)]
