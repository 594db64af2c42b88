"""How alike texts are in their words: the tf-idf cosine of their stems."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer

from notelens.study.search import folded
from notelens.text.stems import stem

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, where each character counts as a word
_WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+"


class WordIndex:
    """The weighted stems of some texts."""

    def __init__(self, texts: pl.Series) -> None:
        words = _words(texts).to_frame("word").with_row_index("row").explode("word").drop_nulls()
        self._columns: dict[str, int] = {}
        distinct = words["word"].unique().sort()
        numbers = [self._columns.setdefault(stem(word), len(self._columns)) for word in distinct]
        columns = words["word"].replace_strict(distinct, numbers, return_dtype=pl.UInt32)
        self._tfidf = TfidfTransformer(sublinear_tf=True)
        self._weights = self._tfidf.fit_transform(self._counts(words["row"], columns, len(texts)))

    def cosines(self, query: str) -> np.ndarray:
        """Each text's cosine with the query, whose function words count only if there is nothing else."""
        words = _words(pl.Series([query]))[0].to_list()
        words = [word for word in words if word not in ENGLISH_STOP_WORDS and len(word.encode()) > 1] or words
        columns = pl.Series([self._columns.get(stem(word)) for word in words], dtype=pl.UInt32).drop_nulls()
        wanted = self._tfidf.transform(self._counts(columns * 0, columns, 1))
        return (self._weights @ wanted.T).toarray().ravel()

    def _counts(self, rows: pl.Series, columns: pl.Series, height: int) -> csr_array:
        places = rows.to_numpy(), columns.to_numpy()
        # A study of nothing but punctuation still needs a column.
        return csr_array((np.ones(len(rows), np.float32), places), (height, max(len(self._columns), 1)))


def _words(texts: pl.Series) -> pl.Series:
    return folded(texts).str.extract_all(_WORD)
