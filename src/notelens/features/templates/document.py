"""NRC's document template: four features of length and case, the same for each of a document's sentences."""

import numpy as np

from notelens.features.template import Occurrences, Template, bucket_names, buckets, flagged, sums
from notelens.text.batch import Batch
from notelens.text.tokens import CAPITALISED, UPPER_CASE, WORD

# Each bucket is two or three times the last: the paper gives none.
_SENTENCES, _WORDS = (1, 3, 7, 15), (10, 30, 100, 300)
_NAMES = (
    *bucket_names("document's sentences", _SENTENCES),
    *bucket_names("document's words", _WORDS),
    "document mostly in capitals",
    "document without capitals",
)


def _summary(batch: Batch) -> Occurrences:
    sentences = np.diff(batch.document_starts)
    starts = batch.tokens.starts[batch.document_starts]
    words, capitalised, upper = (
        sums(batch.tokens.shape & bit > 0, starts) for bit in (WORD, CAPITALISED, UPPER_CASE)
    )
    flags = np.column_stack(
        [buckets(sentences, _SENTENCES), buckets(words, _WORDS), 2 * upper > words, capitalised == 0]
    )
    return flagged(_NAMES, np.repeat(flags, sentences, axis=0))


DOCUMENT = Template("document", _summary)
