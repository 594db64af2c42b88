"""One contract, run on every recipe. Those with an encoder use the smallest."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.recipes import NAMES
from notelens.stats.metrics import micro_f1

SETTINGS = {
    "oslo": {"features": "stems,stem-bigrams,log-odds", "folds": 3},
    "neural": {"runs": 1, "epochs": 1, "folds": 3},
}
AWKWARD = ["", " \r\n", "İİİ cafe\u0301 👩🏽\r\nI adore the garden.", "x" * 5000, "grateful " * 300]


@pytest.fixture(scope="module", params=NAMES)
def recipe(request, kit_folder):
    with pytest.MonkeyPatch.context() as patch:
        if request.param in ("semantic", "neural"):
            patch.setenv("NOTELENS_MODELS", str(kit_folder("small")))
        yield request.param


@pytest.fixture(scope="module")
def corpus(planted):
    """With a name that two documents use often."""
    corpus = planted(80)
    named = pl.when(pl.col("doc").is_in(["d1", "d2"])).then(pl.lit("Zxqwvj ")).otherwise(pl.lit(""))
    return corpus.with_frame(corpus.frame.with_columns(text=named + pl.col("text")))


def train(corpus, recipe, **settings):
    return notelens.train(corpus, recipe, SETTINGS.get(recipe, {}) | settings)


@pytest.fixture(scope="module")
def model(corpus, recipe):
    return train(corpus, recipe)


def test_it_learns_planted_cues(model, planted):
    new = planted(30, seed=1)
    assert model.labels == ["love", "thanks", "worry"]
    assert micro_f1(new.label_matrix(model.labels), model.predict(new.texts)) > 0.9
    assert all(label["verdict"] == "usable" for label in model.card["labels"].values())


def test_label_agrees_with_predict_and_regions_lie_in_the_text(model, planted):
    corpus = Corpus.from_texts([*AWKWARD, *planted(5, seed=2).texts])
    labelled = model.label(corpus)
    assert labelled.texts == corpus.texts
    np.testing.assert_array_equal(
        labelled.label_matrix(model.labels, "predicted"), model.predict(corpus.texts)
    )
    np.testing.assert_allclose(
        labelled.frame["scores"].struct.unnest().to_numpy(), model.scores(corpus), atol=1e-4
    )
    for row in labelled:
        assert {region["label"] for region in row["regions"]} <= set(row["predicted"])
        assert all(0 <= region["start"] < region["end"] <= len(row["text"]) for region in row["regions"])
    row = labelled.frame.row(2, named=True)
    assert any(
        "adore" in row["text"][each["start"] : each["end"]]
        for each in row["regions"]
        if each["label"] == "love"
    )


def test_no_texts_give_no_rows(model):
    assert model.predict([]).shape == (0, 3)
    assert len(model.label(Corpus.from_texts([]))) == 0


def test_a_text_scores_the_same_in_any_company(model, planted):
    texts = planted(900, seed=3).texts
    alone = [model.scores([text])[0] for text in texts[-7:]]
    # A fine-tuned encoder pads its batches, which changes the rounding.
    np.testing.assert_allclose(
        model.scores(texts)[-7:], alone, rtol=0, atol=1e-5 * (model.recipe == "neural")
    )


def test_a_narrative_gets_the_union_of_its_sentences(model):
    sentences = [
        "The train went near the river again.",
        "I adore the small blue door.",
        "So anxious after the shop.",
    ]
    row = next(iter(model.label(Corpus.from_texts([" ".join(sentences * 3)]))))
    assert row["predicted"] == ["love", "worry"]
    assert sum("anxious" in row["text"][each["start"] : each["end"]] for each in row["regions"]) >= 3


def test_explanations_name_the_cue(model):
    explanation = model.explain("The garden I adore had bread.")["love"]
    assert explanation.predicted
    assert explanation.score > explanation.threshold
    assert any("ador" in name and weight > 0 for name, weight in explanation.features)
    assert any(
        "grat" in name or "oblig" in name or "thank" in name
        for name, _ in model.strongest_features()["thanks"]
    )


def test_a_saved_model_is_the_same_model_and_keeps_the_floor(model, corpus, tmp_path):
    model.save(tmp_path / "m.notelens")
    loaded = notelens.load(tmp_path / "m.notelens")
    assert loaded.label(corpus).frame.equals(model.label(corpus).frame)
    assert loaded.card == json.loads(json.dumps(model.card))
    with zipfile.ZipFile(tmp_path / "m.notelens") as archive:
        held = archive.read("model.json").decode().lower()
    assert "ador" in held
    assert "zxq" not in held
    assert "qwvj" not in held


def test_the_floor_can_be_lifted_and_counts_people(corpus, recipe):
    assert "zxqwvj" in json.dumps(train(corpus, recipe, min_documents=1).strings())
    two_people = corpus.with_frame(corpus.frame.with_columns(person=pl.col("doc").str.len_chars()))
    with pytest.raises(NotelensError, match=r"3 people.*min_documents"):
        train(two_people, recipe)


def test_the_same_seed_gives_the_same_file_on_any_threads_and_offline(
    corpus, recipe, tmp_path, monkeypatch, offline
):
    for threads in "12":
        monkeypatch.setenv("NOTELENS_THREADS", threads)
        train(corpus, recipe).save(tmp_path / threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_single_label_works(recipe):
    corpus = Corpus.from_texts(
        [f"{words} {word}" for word in "abcdefgh" for words in ("so glad", "the tea")],
        labels=[["joy"], []] * 8,
    )
    assert train(corpus, recipe).label(corpus).frame["predicted"].equals(corpus.frame["labels"])


def test_odd_labels_and_tiny_corpora_do_not_fail(recipe):
    texts = ["so glad", "", "very glad today", "tea", "glad of the cake", "rain"]
    labels = [["très bien", "O"], ["O"], ["très bien", "O"], ["O", "一度"], ["très bien", "O"], ["O"]]
    corpus = Corpus.from_texts(texts, labels=labels)
    assert train(corpus, recipe).labels == ["O", "très bien"]
    model = train(corpus, recipe, min_documents=1)
    assert model.labels == ["O", "très bien", "一度"]
    assert np.isfinite(model.scores(texts)).all()
    assert model.card["labels"]["一度"]["verdict"] == "too few examples"
    docs = "aaabbb" if recipe == "neural" else "aaaaaa"  # it must hold one document out
    alone = train(Corpus.from_texts(texts, labels=labels, doc=list(docs)), recipe, min_documents=1)
    assert np.isfinite(alone.scores(texts)).all()
