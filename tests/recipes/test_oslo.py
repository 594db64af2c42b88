from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import SVC

import notelens
from notelens.recipes import recipe_named
from notelens.recipes.oslo import recipe
from notelens.recipes.oslo.fold import Choice, Fold
from notelens.recipes.oslo.search import combinations_of
from notelens.stats.metrics import count
from notelens.training.examples import Examples, Folds
from notelens.training.gathering import examples_of

UNPARSED = {"features": "stems,stem-bigrams,affect,log-odds", "folds": 3}


def settings(**changes):
    return recipe_named("oslo").resolve(UNPARSED | changes)


def invented(size=600, shuffled=False):
    """`word` follows one word, `order` the order of two, and `noise` nothing."""
    random = np.random.default_rng(0)
    texts, labels = [], []
    for _ in range(size):
        word, order, noise = random.random(3) < (0.3, 0.3, 0.04)
        filler = [f"w{each}" for each in random.integers(150, size=6)]
        texts.append(" ".join([*filler, "cat dog" if order else "dog cat", *["sun"] * int(word)]))
        labels.append(["word"] * int(word) + ["order"] * int(order) + ["noise"] * int(noise))
    labels = [labels[at] for at in random.permutation(size)] if shuffled else labels
    return notelens.Corpus.from_texts(texts, labels=labels, doc=[str(row // 3) for row in range(size)])


@pytest.mark.parametrize("presence", [False, True])
def test_a_classifier_is_svmlights_with_its_default_c_and_a_free_intercept(presence):
    examples = examples_of(invented(shuffled=True), 1)
    rows = np.arange(len(examples))
    model = Fold(examples, rows, rows[:0], settings(presence=presence), 0).model(
        [Choice(("stems",), 3)] * 3, 1e-4
    )
    counts = CountVectorizer(binary=presence).fit_transform(examples.batch.texts).toarray()
    c = np.linalg.norm(counts, axis=1).mean() ** -2
    peer = SVC(kernel="linear", C=c, class_weight={True: 3, False: 1}, tol=1e-5).fit(
        counts, examples.gold[:, 2]
    )
    assert model.logits(examples.batch)[:, 2] == pytest.approx(peer.decision_function(counts), abs=0.03)


@pytest.mark.parametrize("presence", [False, True])
def test_the_compiled_model_equals_the_separate_classifiers(presence):
    examples = examples_of(invented(), 3)
    train, test = next(iter(examples.folds(3, 0)))
    fold = Fold(examples, train, test, settings(presence=presence), 0)
    choices = [
        Choice(("log-odds",), 20),
        Choice(("stem-bigrams", "log-odds"), 2),
        Choice(("stems", "affect"), 1),
    ]
    batch, model = examples.batch.take(test), fold.model(choices, 1e-3)
    logits = model.logits(batch)
    for _, labels, _, scores in fold.chosen(choices, 1e-3):
        assert logits[:, labels] == pytest.approx(scores, abs=1e-4)
    assert model.top_weights.any()
    assert model.contributions(batch, 5).values.sum(axis=0) == pytest.approx(logits[5], abs=1e-4)


def test_values_of_j_in_lanes_equal_separate_fits():
    examples = examples_of(invented(shuffled=True), 3)
    fold = Fold(examples, *next(iter(examples.folds(3, 0))), settings(), 0)
    js = np.array([1.0, 2, 3, 4, 6, 10, 20, 50])
    for j, scores in zip(js, fold.scores_by_j(("stems",), js, 1e-4), strict=True):
        assert scores == pytest.approx(
            next(fold.solve(("stems",), np.arange(3), [np.full(3, j)], 1e-4))[1], abs=0.05
        )


def test_each_label_gets_its_templates_and_an_unreliable_one_is_dropped_and_reported(tmp_path):
    corpus = invented()
    notelens.train(corpus, "oslo", UNPARSED).save(tmp_path / "oslo.notelens")
    model = notelens.load(tmp_path / "oslo.notelens")
    chosen = model.card["chosen"]["labels"]
    assert chosen["word"]["features"] == ["stems"]
    assert "stem-bigrams" in chosen["order"]["features"]
    assert [label for label in chosen if not chosen[label]["kept"]] == ["noise"]
    assert "noise" in model.card["notes"][0]
    assert (model.card["labels"]["noise"]["guessed"], model.card["labels"]["noise"]["recall"]) == (0, 0)
    assert model.card["labels"]["noise"]["gold"] == corpus.label_matrix(["noise"]).sum() > 0
    assert model.predict(["w1 cat dog", "w1 dog cat sun"]).tolist() == [
        [False, True, False],
        [False, False, True],
    ]
    assert not model.predict(corpus)[:, 0].any()
    assert notelens.train(corpus, "oslo", UNPARSED | {"drop_labels": False}).predict(corpus)[:, 0].any()


def test_with_shuffled_labels_log_odds_stay_at_chance():
    corpus = invented(1500, shuffled=True)
    labelled = notelens.cross_label(
        corpus,
        "oslo",
        {"features": "log-odds", "j": 2.4, "drop_labels": False, "folds": 2, "min_documents": 1},
        folds=5,
    )
    gold, predicted = (labelled.label_matrix(["word", "order"], column) for column in ("labels", "predicted"))
    assert 0.1 < predicted.mean() < 0.9
    assert count(gold, predicted).micro().precision == pytest.approx(gold.mean(), abs=0.03)


def test_a_parts_own_labels_play_no_part_in_its_held_out_predictions(monkeypatch):
    examples = examples_of(invented(shuffled=True), 3)
    monkeypatch.setattr(Examples, "folds", lambda self, count, seed: Folds(self.groups % count))
    is_first = examples.groups % 4 == 0
    flipped = replace(examples, gold=examples.gold ^ is_first[:, None])
    before, after = (
        recipe.fit(each, settings(objective="overall"), 0).held_out for each in (examples, flipped)
    )
    assert before[is_first].any()
    assert (before[is_first] == after[is_first]).all()
    assert (before[~is_first] != after[~is_first]).any()


def test_wider_objectives_never_tune_worse():
    found = recipe.fit(examples_of(invented(shuffled=True), 3), settings(), 0).search.whole

    def tuned(objective, drop):
        choices, (right, guessed, gold) = found.choose(settings(objective=objective, drop_labels=drop))
        kept = [choice.is_kept for choice in choices]
        return right[kept].sum() / (guessed[kept].sum() + gold.sum())

    assert tuned("overall", True) >= tuned("label", True) > tuned("label", False)
    assert tuned("overall", True) >= tuned("overall", False) >= tuned("shared", False)
    assert len(set(found.choose(settings(objective="shared", drop_labels=False))[0])) == 1


def test_combinations():
    sizes = {which: len(set(combinations_of(recipe.TEMPLATES, which))) for which in ("one", "some", "all")}
    assert sizes == {"one": 1, "some": 41, "all": 255}
    assert recipe.TEMPLATES[:4] in combinations_of(recipe.TEMPLATES, "some")  # the paper's best


def test_the_threads_change_nothing_and_no_rare_word_is_held(monkeypatch, tmp_path):
    pytest.importorskip("spacy")
    texts = [*invented(60).texts, "Quillon loves sun", "Quillon hates sun", "Quillon sees sun"]
    corpus = notelens.Corpus.from_texts(
        texts,
        labels=[["word"] * ("sun" in each) for each in texts],
        doc=[*map(str, range(60)), "a", "a", "b"],
    )
    for threads in "12":
        monkeypatch.setenv("NOTELENS_THREADS", threads)
        model = notelens.train(corpus, "oslo", {"folds": 3, "combinations": "one"})
        model.save(tmp_path / threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert len(model.predictor.odds) == len(model.strings()["stems"])
    assert "quillon" not in str(model.strings())


@pytest.mark.parametrize("texts", [["", "", ""], ["a b"], ["a", "a", "b"]])
def test_next_to_nothing_to_learn_from(texts):
    corpus = notelens.Corpus.from_texts(texts, labels=[["x"]] + [[]] * (len(texts) - 1))
    model = notelens.train(corpus, "oslo", UNPARSED | {"min_documents": 1})
    assert np.isfinite(model.scores(["a", ""])).all()
