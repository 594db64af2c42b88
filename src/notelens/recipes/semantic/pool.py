"""The pool: a sample of the study's documents, coded or not, that shows what its text is like.

It is drawn by each document's own text, so it stays the same across folds and as coding grows.
"""

import zlib

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.training.codebook_rows import starter_sentences

# A codebook that comes with less text than this is also tried on the package's sentences.
FEWEST_ROWS, _BORROWED_ROWS = 100, 1500


def pool_of(study: Corpus, size: int) -> Corpus:
    """Whole documents of about `size` rows in all, in an order that looks random. Blank rows are left out."""
    study = study.take((study.frame["text"].str.strip_chars() != "").to_numpy())
    firsts = np.unique(study.documents, return_index=True)[1]
    lots = np.array([zlib.crc32(text.encode()) for text in study.frame["text"].gather(firsts)], np.int64)
    order = np.lexsort((study.documents, lots[study.documents]))
    last = study.documents[order[size - 1]] if len(order) > size else -1
    # One huge document is cut, rather than taken whole.
    return study.take(order[: size + np.count_nonzero(study.documents[order[size : 2 * size]] == last)])


def with_borrowed_rows(pool: Corpus) -> Corpus:
    """The pool, followed by some of the starter's sentences without their labels."""
    borrowed = pool_of(Corpus(starter_sentences().select("text")), _BORROWED_ROWS)
    return pool.with_frame(pl.concat([pool.frame, borrowed.frame], how="diagonal_relaxed"))
