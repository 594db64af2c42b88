"""Which labels a study reports on, how they nest, and which may be named."""

from collections.abc import Sequence

import numpy as np

from notelens.core.codebook import ancestors
from notelens.core.corpus import Corpus
from notelens.findings.scoring import score_names
from notelens.models.model import Model
from notelens.models.starter import starter_codebook
from notelens.stats.copies import distinct_groups
from notelens.stats.disclosure import is_small, writers_with
from notelens.stats.tally import Predictions

# A code made from a writer's own words may hold a name. As for a model's features, it takes three to be no one's.
FEWEST_TO_NAME = 3


def study_labels(corpus: Corpus, model: Model | None) -> list[str]:
    """The labels to report on, each parent before its children. With coded rows, those that coders could use."""
    coded = {*corpus.label_names(), *corpus.label_names("unknown"), *(code.label for code in corpus.codebook)}
    offered = set(model.labels if model else [*corpus.label_names("predicted"), *score_names(corpus)])
    same_codebook = coded <= offered and not (coded and model and model.is_starter)
    labels = coded | offered if same_codebook or not corpus.is_read.any() else coded
    above = ancestors(corpus.codebook)
    return sorted(labels.union(*above.values()), key=lambda label: [*reversed(above.get(label, ())), label])


def with_parents(predictions: Predictions, below: np.ndarray) -> Predictions:
    """Predictions in which a parent applies wherever it or a label under it does."""
    parts = [each.copy() for each in (predictions.scores, predictions.predicted, predictions.known)]
    for parent in np.flatnonzero(below.any(axis=1)):
        for each in parts:
            each[..., parent] = np.maximum(each[..., parent], each[..., below[parent]].max(axis=-1))
    return Predictions(*parts)


def nameable(corpus: Corpus, labels: Sequence[str], gold: np.ndarray, model: Model | None) -> np.ndarray:
    """For each label, whether an output may carry its name: not if just one or two writers' coding holds it."""
    rare = is_small(writers_with(gold, corpus.groups))
    if rare.any():
        # As the privacy floor counts them: copies of a document are one, and so are all the rows with no person.
        coded = corpus.take(corpus.is_read)
        counts = (
            writers_with(gold[corpus.is_read], each) for each in (distinct_groups(coded), coded.writers)
        )
        rare &= np.minimum(*counts) < FEWEST_TO_NAME
    if not rare.any():
        return ~rare
    described = [
        code.label for code in (*corpus.codebook, *starter_codebook()) if code.definition or code.phrases
    ]
    return ~rare | np.isin(labels, described)
