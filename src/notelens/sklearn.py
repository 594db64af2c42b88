"""A scikit-learn estimator over any recipe."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from notelens.core.corpus import Corpus
from notelens.recipes import DEFAULT
from notelens.recipes.train import train
from notelens.stats.metrics import micro_f1


class SentenceClassifier(ClassifierMixin, BaseEstimator):
    """Label raw texts. `settings` are those of `--set`, such as `{"min_documents": 1}`.

    `y` is an indicator matrix, a list of each text's labels (predicted as a matrix whose columns are
    `classes_`), or one class for each text (predicted likewise). The trained model is `model_`.
    """

    def __init__(
        self, recipe: str = DEFAULT, settings: Mapping[str, Any] | None = None, random_state: int = 0
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """`groups` names each text's document or writer, for the inner folds and the privacy floor."""
        if y is None:
            raise ValueError("SentenceClassifier requires y to be passed, but the target y is None.")
        texts = _texts(X)
        self.classes_, gold, self.multilabel_ = _targets(y)
        check_consistent_length(texts, gold, groups)
        names = np.array([str(name) for name in self.classes_], object)
        # Texts stay their own documents, as they will be in `predict`.
        person = None if groups is None else [str(group) for group in groups]
        corpus = Corpus.from_texts(texts, labels=[list(names[row]) for row in gold], person=person)
        self.model_ = train(corpus, self.recipe, self.settings, self.random_state or 0)
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        if self.multilabel_:
            return self._by_class(self.model_.predict(_texts(X))).astype(int)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        scores = self._by_class(self.model_.scores(_texts(X))).astype(float)
        return scores if self.multilabel_ else scores / scores.sum(axis=1, keepdims=True)

    def score(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> float:
        """Micro-F1, which for one class a text is the accuracy."""
        predicted = self.predict(X)
        if not self.multilabel_:
            return float(np.average(predicted == column_or_1d(y), weights=sample_weight))
        if sample_weight is not None:
            raise ValueError("Micro-F1 takes no sample_weight here; use sklearn.metrics.f1_score.")
        classes, gold, _ = _targets(y)
        both = list(dict.fromkeys([*self.classes_, *classes]))
        return micro_f1(
            _aligned(gold, list(classes), both), _aligned(predicted > 0, list(self.classes_), both)
        )

    def _by_class(self, matrix: np.ndarray) -> np.ndarray:
        return _aligned(matrix, self.model_.labels, [str(name) for name in self.classes_])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


def _texts(X: Any) -> list[str]:
    if getattr(X, "ndim", 1) == 2 or len(getattr(X, "shape", ())) == 2:
        X = column_or_1d(np.asarray(X, object))
    texts = list(X)
    if isinstance(X, str) or not all(isinstance(text, str) for text in texts):
        raise ValueError("X must hold one string for each text.")
    return texts


def _targets(y: Any) -> tuple[np.ndarray, np.ndarray, bool]:
    """(classes, booleans [texts, classes], whether a text may have any number of them)."""
    rows = y.toarray() if issparse(y) else np.asarray(y) if len(getattr(y, "shape", ())) == 2 else list(y)
    if len(rows) and isinstance(rows[0], list | tuple | set | frozenset | np.ndarray):
        is_matrix = isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf"
        if is_matrix or (
            len(set(map(len, rows))) == 1 and all(each in (0, 1) for row in rows for each in row)
        ):
            matrix = np.array([list(row) for row in rows]) if isinstance(rows, list) else rows
            if not np.isin(matrix, (0, 1)).all():
                raise ValueError("An indicator matrix must hold only 0 and 1.")
            return np.arange(matrix.shape[1]), matrix.astype(bool), True
        classes = np.array(sorted({label for row in rows for label in row}))
        return classes, np.array([[name in row for name in classes.tolist()] for row in rows], bool), True
    check_classification_targets(rows)
    classes, numbers = np.unique(rows, return_inverse=True)
    return classes, numbers[:, None] == np.arange(len(classes)), False


def _aligned(matrix: np.ndarray, have: list[Any], want: list[Any]) -> np.ndarray:
    """The columns named `want`; one that `matrix` lacks is all zero."""
    places = {name: place for place, name in enumerate(have)}
    return np.pad(matrix, ((0, 0), (0, 1)))[:, [places.get(name, -1) for name in want]]
