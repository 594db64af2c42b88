import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import notelens
from notelens.sklearn import SentenceClassifier

LABELS = ["love", "thanks", "worry"]
# scikit-learn's other checks feed an estimator numbers.
TEXT_CHECKS = [
    "check_estimator_cloneable", "check_estimator_repr", "check_estimator_tags_renamed", "check_valid_tag_types",
    "check_no_attributes_set_in_init", "check_parameters_default_constructible", "check_get_params_invariance",
    "check_set_params", "check_do_not_raise_errors_in_init_or_set_params", "check_mixin_order",
    "check_estimators_unfitted", "check_requires_y_none",
]  # fmt: skip


@pytest.mark.parametrize("check", TEXT_CHECKS)
def test_scikit_learns_checks(check):
    getattr(estimator_checks, check)("SentenceClassifier", SentenceClassifier())


def test_it_works_in_a_pipeline_under_grid_search(planted):
    corpus, new = planted(50), planted(20, seed=1)
    pipeline = make_pipeline(FunctionTransformer(np.char.strip), SentenceClassifier())
    grid = {"sentenceclassifier__settings": [{"features": "document"}, {"features": "base"}]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="f1_micro").fit(
        corpus.texts, corpus.label_matrix(LABELS)
    )
    assert search.best_index_ == 1
    assert search.score(new.texts, new.label_matrix(LABELS)) > 0.9


def test_each_form_of_y(planted):
    corpus, new = planted(50), planted(20, seed=1)
    gold = new.label_matrix(LABELS)
    lists = SentenceClassifier().fit(corpus.texts, corpus.frame["labels"].to_list(), groups=corpus.documents)
    assert lists.classes_.tolist() == LABELS
    assert lists.score(new.texts, new.frame["labels"].to_list()) == f1_score(
        gold, lists.predict(new.texts), average="micro"
    )

    # Past ten columns their names no longer sort as numbers; some have no example.
    wide = SentenceClassifier().fit(corpus.texts, np.pad(corpus.label_matrix(LABELS), ((0, 0), (8, 1))))
    assert f1_score(np.pad(gold, ((0, 0), (8, 1))), wide.predict(new.texts), average="micro") > 0.9

    one_each = SentenceClassifier().fit(corpus.texts, np.where(corpus.label_matrix(LABELS)[:, 0], 10, 2))
    assert one_each.score(new.texts, np.where(gold[:, 0], 10, 2)) > 0.95
    np.testing.assert_allclose(one_each.predict_proba(new.texts).sum(axis=1), 1)


@pytest.mark.parametrize("recipe", ["standard", "nrc", "latent"])
def test_it_survives_pickling_as_joblib_needs(planted, recipe):
    corpus = planted(30)
    fitted = SentenceClassifier(recipe).fit(corpus.texts, corpus.label_matrix(LABELS))
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(copy.predict_proba(corpus.texts), fitted.predict_proba(corpus.texts))
    with pytest.raises(NotFittedError):
        clone(fitted).predict(corpus.texts)


@pytest.mark.parametrize("columns", [[0, 1], [0, 1, 2], 0], ids=["two labels", "three labels", "binary"])
def test_the_roc_auc_scorer_ranks_as_the_probabilities_do(planted, columns):
    corpus, new = planted(30), planted(20, seed=1)
    fitted = SentenceClassifier().fit(corpus.texts, corpus.label_matrix(LABELS)[:, columns])
    # Some labels are turned over, so that the area is not simply 1.
    gold = new.label_matrix(LABELS)[:, columns]
    gold[::7] ^= True
    scores = fitted.predict_proba(new.texts)
    expected = roc_auc_score(gold, scores if gold.ndim == 2 else scores[:, 1])
    assert 0.6 < expected < 1
    assert get_scorer("roc_auc")(fitted, new.texts, gold) == pytest.approx(expected)
    np.testing.assert_array_equal(fitted.decision_function(new.texts) > 0, fitted.predict(new.texts))


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_a_frame_gives_its_text_and_documents_but_not_its_labels(planted, library):
    frame_of = pytest.importorskip(library).DataFrame
    corpus, new = planted(30), planted(10, seed=1)
    gold = corpus.label_matrix(LABELS)

    def frame(rows):
        return frame_of(
            {"labels": ["decoy"] * len(rows), "text": rows.texts, "doc": rows.frame["doc"].to_list()}
        )

    fitted = SentenceClassifier().fit(frame(corpus), frame_of(dict(zip(LABELS, gold.T, strict=True))))
    np.testing.assert_allclose(
        fitted.predict_proba(frame(new)), notelens.train(corpus).scores(new), atol=1e-4
    )
    np.testing.assert_array_equal(fitted.predict(frame_of({"post": new.texts})), fitted.predict(new.texts))
    with pytest.raises(ValueError, match="named 'text'"):
        fitted.predict(frame_of({"post": ["a"], "site": ["b"]}))
