"""Whether a corpus's rows are sentences, passages or whole documents."""

import numpy as np

from notelens.core.corpus import Corpus, Unit
from notelens.text.codepoints import encode
from notelens.text.sentences import sentence_bounds

_SAMPLE = 2000
# Coders and splitters disagree on some sentence ends, and a few documents are cut in two.
_MOST_ROWS = 0.8


def unit_of(corpus: Corpus) -> Unit:
    """The corpus's own `unit`, or else the one that most of its rows show."""
    if corpus.unit or not len(corpus):
        return corpus.unit or "sentences"
    texts = corpus.frame["text"].gather_every(max(1, len(corpus) // _SAMPLE)).to_list()
    sentences = np.bincount(sentence_bounds(*encode(texts))[0], minlength=len(texts))
    if np.mean(sentences <= 1) >= _MOST_ROWS:
        return "sentences"
    # Each coder's copy of a row is the same row.
    distinct = corpus.frame.select("text").with_columns(document=corpus.documents).n_unique()
    return "documents" if corpus.documents.max() + 1 >= _MOST_ROWS * distinct else "passages"
