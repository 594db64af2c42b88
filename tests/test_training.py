import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core.codebook import Code
from notelens.recipes import nrc
from notelens.stats.metrics import count, micro_f1
from notelens.training.gathering import examples_of
from notelens.training.thresholds import choose_thresholds


def noisy(planted, documents, seed):
    """Cues that are right only some of the time."""
    corpus, random = planted(documents, seed), np.random.default_rng(seed)
    labels = [[label for label in row if random.random() < 0.8] for row in corpus.frame["labels"]]
    return Corpus.from_texts(corpus.texts, labels=labels, doc=corpus.frame["doc"])


def test_unread_rows_and_predictions_are_not_trained_on(planted, tmp_path):
    coded = planted(30)
    unread = planted(30, seed=5).frame.select("text", doc="new " + pl.col("doc"), predicted=pl.lit(["other"]))
    notelens.train(coded).save(tmp_path / "a")
    notelens.train(Corpus(pl.concat([unread, coded.frame], how="diagonal"))).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    with pytest.raises(NotelensError, match="No row has a label"):
        notelens.train(Corpus(unread))


@pytest.mark.parametrize("recipe", ["standard", "nrc"])
def test_held_out_scores_stay_at_chance_when_only_the_document_tells_the_label(recipe):
    random = np.random.default_rng(0)
    docs = np.repeat(np.arange(120), 5)
    has_label = random.random(120) < 0.2
    corpus = Corpus.from_texts(
        [f"word{doc} tea" for doc in docs],
        labels=[["x"] * int(has_label[doc]) for doc in docs],
        doc=docs.tolist(),
    )
    settings = {"min_documents": 1, "features": "base", "folds": 3}
    model, gold = notelens.train(corpus, recipe, settings), corpus.label_matrix(["x"])
    assert model.card["labels"]["x"]["f1"] < 0.5
    assert (
        micro_f1(
            gold, notelens.cross_label(corpus, recipe, settings, folds=3).label_matrix(["x"], "predicted")
        )
        < 0.5
    )


def test_rows_keep_their_order_when_documents_are_interleaved(planted):
    corpus = planted(30)
    order = np.argsort(np.arange(len(corpus)) % 5, kind="stable")
    model, mixed = notelens.train(corpus), corpus.take(order)
    assert model.label(mixed).frame.equals(model.label(corpus).frame[order])
    assert notelens.cross_label(mixed, folds=3).frame.equals(
        notelens.cross_label(corpus, folds=3).frame[order]
    )


def test_probabilities_are_calibrated(planted):
    model, new = notelens.train(noisy(planted, 400, 0)), noisy(planted, 400, 1)
    scores, gold = model.scores(new), new.label_matrix(model.labels)
    band = (scores > 0.7) & (scores < 0.9)
    assert band.sum() > 300
    assert gold[band].mean() == pytest.approx(scores[band].mean(), abs=0.05)


def test_the_second_stage_uses_the_sentence_before():
    def corpus(seed):
        random = np.random.default_rng(seed)
        asks = random.random((200, 4)) < 0.4
        texts = [
            text
            for ask, (day, shop) in zip(asks.ravel(), random.integers(900, size=(800, 2)), strict=True)
            for text in (
                f"Please ring her on day {day}." if ask else f"It rained on day {day}.",
                f"At shop {shop}.",
            )
        ]
        labels = [["instructions"] * int(ask) for ask in asks.ravel() for _ in range(2)]
        return Corpus.from_texts(texts, labels=labels, doc=np.repeat(np.arange(200), 8).tolist())

    model, new = notelens.train(corpus(0)), corpus(1)
    gold = new.label_matrix(model.labels)
    assert micro_f1(gold, model.predict(new)) > 0.98
    assert micro_f1(gold, model.predict(new.texts)) < 0.9


@pytest.mark.parametrize("recall", [0.5, 0.9])
def test_aiming_at_a_recall_reaches_it(planted, recall):
    model, new = notelens.train(noisy(planted, 300, 0), settings={"recall": recall}), noisy(planted, 300, 1)
    assert count(new.label_matrix(model.labels), model.predict(new)).micro().recall == pytest.approx(
        recall, abs=0.08
    )


def test_a_stack_is_lenient_to_a_label_only_while_its_examples_are_few():
    random, settings = np.random.default_rng(0), {"aim": "balanced", "recall": 0.0}
    chances = random.beta([0.01, 1], [10, 1], (2000, 2)).clip(1e-6, 1 - 1e-6)
    logits, gold = np.log(chances / (1 - chances)), random.random(chances.shape) < chances
    assert gold[:, 0].sum() < 5 and gold[:, 1].sum() > 900
    scarce, common = choose_thresholds(logits, gold, settings) - choose_thresholds(
        logits, gold, settings, logits[:0]
    )
    assert scarce > 0.3 and 0 <= common < 0.01


def test_a_label_that_is_never_given_is_reported(planted):
    corpus = planted(60)
    labels = corpus.frame["labels"].to_list()
    for row in (7, 100, 200):
        labels[row].append("stray")
    notes = notelens.train(Corpus.from_texts(corpus.texts, labels=labels)).card["notes"]
    assert any("Never found" in note and "stray" in note for note in notes)


def test_class_weights_are_the_papers():
    gold = np.array([[1, 0], [0, 0], [0, 0], [0, 0]], bool)
    np.testing.assert_allclose(nrc.class_costs(gold, weighted=True), [[1 / 3, 0], [1, 0]])


def test_the_grid_for_c_extends_past_its_edge(planted, monkeypatch):
    monkeypatch.setattr(nrc, "FIRST_EXPONENTS", range(-10, -8))
    settings = notelens.recipes.recipe_named("nrc").resolve(
        {"class_weights": False, "features": "base", "folds": 3}
    )
    found = nrc.fit(examples_of(planted(60), 3), settings, 0).search
    assert found.best() > 1
    assert np.all(np.diff(found.candidates) > 0)


CODEBOOK = (
    Code("money", "Worry about money.", ("overdraft", "in debt", "cannot afford")),
    Code("sleep", "Trouble with sleep.", ("insomnia", "lay awake", "sleepless")),
)


def test_a_codebook_alone_trains_a_model():
    model = notelens.train(Corpus(pl.DataFrame({"text": []}), CODEBOOK))
    texts = ["We are so deep in debt this year.", "Another sleepless night for me.", "We walked to the shop."]
    assert model.predict(texts).tolist() == [[True, False], [False, True], [False, False]]
    assert model.card["rows"] == 0
    assert model.card["labels"]["money"]["verdict"] == "too few examples"


def test_a_codebook_adds_to_coded_rows_but_not_to_their_scores(planted):
    corpus = Corpus(planted(80).frame, (*CODEBOOK, Code("love", "A memo that quotes Zxqwvj.")))
    model = notelens.train(corpus)
    assert model.predict(["The overdraft again.", "I adore the garden."])[:, :2].tolist() == [
        [False, True],
        [True, False],
    ]
    assert model.card["labels"]["money"]["gold"] == 0
    assert "zxq" not in str(model.strings()).lower()
    assert notelens.cross_label(corpus, folds=2).texts == corpus.texts


@pytest.mark.parametrize(
    ("recipe", "settings", "message"),
    [
        ("best", {}, "no recipe named 'best'.*standard"),
        ("nrc", {"cost": 1}, "no setting.*min_documents"),
        ("nrc", {"min_documents": "0"}, "whole number of 1 or more"),
        ("nrc", {"c": "nan"}, "must be a number"),
        ("nrc", {"class_weights": "perhaps"}, "true or false"),
        ("nrc", {"features": "base,words"}, "no template named 'words'"),
        ("standard", {"aim": "micro", "recall": 0.9}, "not both"),
    ],
)
def test_bad_settings_are_named(planted, recipe, settings, message):
    with pytest.raises(NotelensError, match=message):
        notelens.train(planted(10), recipe, settings)
