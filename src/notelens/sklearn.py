"""A scikit-learn estimator over any recipe."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from notelens.core.corpus import Corpus, as_corpus, is_frame
from notelens.recipes import default_recipe
from notelens.recipes.train import train
from notelens.stats.metrics import micro_f1

_WRITING = ("text", "doc", "person")  # all that is read of a frame: its own labels must not reach the model
_LEAST_SCORE = 1e-12  # scikit-learn's metrics refuse the infinite logit of a score that was rounded to 0 or 1


def _has_no_lone_label(estimator: "SentenceClassifier") -> bool:
    """scikit-learn takes a matrix of one column for a binary target's first class, and would negate its scores."""
    return not (getattr(estimator, "multilabel_", False) and len(estimator.classes_) == 1)


class SentenceClassifier(ClassifierMixin, BaseEstimator):
    """Label raw texts. `recipe=None` is the default recipe; `settings` are those of `--set`.

    `X` is a sequence of strings, or a pandas or Polars frame: of one column, or with `text` and perhaps `doc`
    and `person`. `y` is an indicator matrix, a list of each text's labels (predicted as a matrix whose columns
    are `classes_`), or one class for each text (predicted likewise). The trained model is `model_`.
    """

    def __init__(
        self, recipe: str | None = None, settings: Mapping[str, Any] | None = None, random_state: int = 0
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.random_state = random_state

    def fit(self, X: Iterable[str], y: Any, groups: Any = None) -> Self:
        """`groups` names each text's document or writer, for the inner folds and the privacy floor."""
        if y is None:
            raise ValueError("SentenceClassifier requires y to be passed, but the target y is None.")
        writing = _writing(X)
        self.classes_, gold, self.multilabel_ = _targets(y)
        check_consistent_length(writing.texts, gold, groups)
        names = np.array([str(name) for name in self.classes_], object)
        # Groups are people, not documents: texts that come alone stay alone, as they will be in `predict`.
        person = None if groups is None else [str(group) for group in groups]
        given = Corpus.from_texts(writing.texts, labels=[list(names[row]) for row in gold], person=person)
        corpus = writing.with_frame(writing.frame.with_columns(given.frame.get_columns()))
        self.model_ = train(corpus, self.recipe or default_recipe(), self.settings, self.random_state or 0)
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """0 and 1 [texts, classes], or each text's class where `y` gave one class a text."""
        check_is_fitted(self)
        if self.multilabel_:
            return self._by_class(self.model_.predict(_to_label(X))).astype(int)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Scores from 0 to 1 [texts, classes]. They sum to 1 where `y` gave one class a text."""
        check_is_fitted(self)
        scores = self._by_class(self.model_.scores(_to_label(X))).astype(float)
        return scores if self.multilabel_ else scores / scores.sum(axis=1, keepdims=True)

    @available_if(_has_no_lone_label)
    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """Logits [texts, classes], above 0 where a label applies; for a binary `y`, those of the second class.

        Scorers such as `roc_auc` use it. They would take `predict_proba` of two labels for a binary target's.
        """
        logits = _logit(self.predict_proba(X))
        if self.multilabel_:
            return logits - self._by_class(_logit(self.model_.thresholds)[None])
        return logits[:, 1] if len(self.classes_) == 2 else logits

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


def _logit(scores: np.ndarray) -> np.ndarray:
    return logit(np.clip(scores.astype(float), _LEAST_SCORE, 1 - _LEAST_SCORE))


def _to_label(X: Any) -> Corpus | list[str]:
    return _writing(X) if _is_table(X) else _texts(X)


def _is_table(X: Any) -> bool:
    return is_frame(X) and len(X.columns) > 1


def _writing(X: Any) -> Corpus:
    if not _is_table(X):
        return Corpus.from_texts(_texts(X))
    if "text" not in X.columns:
        raise ValueError("X has several columns, so the one with the texts must be named 'text'.")
    return as_corpus(X[[name for name in _WRITING if name in X.columns]])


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
