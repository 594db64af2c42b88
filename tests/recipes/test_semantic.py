"""What `semantic` adds to the contract of every recipe."""

import os
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core.codebook import Code
from notelens.encoders import cache, running
from notelens.encoders.meaning import embed
from notelens.recipes.semantic import grounding

CODEBOOK = (Code("money", "The writer worries about money."), Code("sleep", "The writer can't sleep."))
TOPICS = {
    "money": [
        "The rent is overdue",
        "We are deep in debt",
        "I cannot pay the bills",
        "The bank wants its loan back",
    ],
    "sleep": [
        "I lay awake until dawn",
        "My insomnia is back",
        "I tossed and turned all night",
        "I never got a wink",
    ],
    None: [
        "We walked the dog",
        "The roses are out",
        "Tom painted the shed",
        "It was a good match",
        "We had soup",
    ],
}
TAILS = [
    "",
    " again",
    " this week",
    ", as you know",
    " these days",
    ", I must say",
    " in March",
    ", Jo",
    " as ever",
]
NEW = ["I owe more than my wages can cover.", "Another sleepless night.", "The bus was blue."]


def study(is_coded=False):
    rows = [
        (f"{text}{tail}.", [label] * bool(label))
        for label in TOPICS
        for text in TOPICS[label]
        for tail in TAILS
    ]
    texts, labels = zip(*rows, strict=True)
    return replace(Corpus.from_texts(texts, labels=labels if is_coded else None), codebook=CODEBOOK)


@pytest.fixture
def work(monkeypatch):
    """The texts that a pretrained model is run on, from an empty memory."""
    monkeypatch.setattr(cache, "_memory", cache._Memory())
    seen = []
    with running.run_by(lambda run, lots: [seen.extend(lot) or run(lot) for lot in lots]):
        yield seen


def test_with_nothing_downloaded_definitions_alone_stop(offline):
    with pytest.raises(NotelensError, match=r"notelens download.*cue phrases"):
        notelens.train(study())
    with pytest.raises(NotelensError, match="notelens download"):
        notelens.train(study(is_coded=True), "semantic")


def test_download_says_the_size_and_its_folder_can_be_copied(cli, tmp_path, monkeypatch, request):
    pytest.importorskip("torch")
    monkeypatch.setenv("NOTELENS_MODELS", str(tmp_path / "here"))
    assert "Fetching 91 MB" in cli("download", "--small").err
    shutil.move(tmp_path / "here", tmp_path / "there")
    monkeypatch.setenv("NOTELENS_MODELS", str(tmp_path / "there"))
    request.getfixturevalue("offline")
    assert "Fetching" not in cli("download", "--small").err
    assert notelens.train(study()).recipe == "semantic"


@pytest.mark.parametrize("kit", ["small", "english"])
def test_definitions_alone_find_new_wording(downloaded, kit, work, request):
    downloaded(kit)
    request.getfixturevalue("offline")
    model = notelens.train(study())
    assert model.predict(NEW).tolist() == [[True, False], [False, True], [False, False]]
    assert (model.card["rows"], model.card["labels"]["money"]["gold"]) == (0, 0)
    assert model.card["chosen"]["teacher_judgements"] == (2 * len(study()) if kit == "english" else 0)
    before = len(work)
    notelens.cross_label(study(is_coded=True), folds=2)
    assert [text for text in work[before:] if " " in text] == []  # regions may need single words


def test_the_teacher_keeps_to_its_budget_and_is_skipped_with_enough_coding(downloaded, monkeypatch):
    downloaded("english")
    assert notelens.train(study(), settings={"teacher_rows": 40}).card["chosen"]["teacher_judgements"] == 80
    monkeypatch.setattr(grounding, "ENOUGH_EXAMPLES", 30)
    assert notelens.train(study(is_coded=True)).card["chosen"]["teacher"] is None


def test_a_codebook_with_no_text_still_makes_a_model(downloaded):
    downloaded("small")
    model = notelens.train(Corpus(pl.DataFrame({"text": []}), CODEBOOK))
    assert model.predict(NEW).tolist() == [[True, False], [False, True], [False, False]]


def test_peoples_coding_overrules_a_misleading_definition(downloaded):
    downloaded("small")
    swapped = (replace(CODEBOOK[0], label="sleep"), replace(CODEBOOK[1], label="money"))
    model = notelens.train(replace(study(is_coded=True), codebook=swapped))
    assert model.predict(["The rent is overdue now.", "I lay awake until six."]).tolist() == [
        [True, False],
        [False, True],
    ]


def test_a_label_under_the_floor_has_no_weights_from_its_row(downloaded):
    downloaded("small")
    texts, labels = study().texts, study(is_coded=True).frame["labels"].to_list()
    secret = "Zxqwvj keeps a llama in the attic."

    def pull(copies):
        extra = [secret, "Tom brought an alpaca upstairs.", "There was once a camel on our roof."]
        corpus = Corpus.from_texts(texts + extra, labels=labels + [["rare"]] * copies + [[]] * (3 - copies))
        model = notelens.train(replace(corpus, codebook=(Code("rare", "Something unusual."),)))
        weights = model.predictor.sources[-1].matrix[:-1, model.labels.index("rare")]
        assert len(model.to_bytes()) < 200_000
        definitions = embed(["Something unusual.", "This is about money.", "This is about sleep."]).T
        return np.abs(weights - definitions @ np.linalg.lstsq(definitions, weights)[0]).max()

    assert pull(2) < 1e-4 < 0.01 < pull(3)


def test_a_second_command_encodes_nothing(downloaded, cli, tmp_path, work, monkeypatch):
    downloaded("small")
    monkeypatch.delenv("NOTELENS_CACHE")
    notelens.write(study(is_coded=True), tmp_path / "coded.jsonl")
    command = ("train", tmp_path / "coded.jsonl", "-o", tmp_path / "m.notelens")
    assert "Recipe semantic" in cli(*command).out
    assert len(work) == len(set(work)) >= len(study())
    work.clear()
    monkeypatch.setattr(cache, "_memory", cache._Memory())
    assert cli(*command).code == 0
    assert work == []
    assert os.name == "nt" or (tmp_path / ".notelens-cache").stat().st_mode & 0o077 == 0


def test_a_model_whose_encoder_is_missing_names_the_download(
    downloaded, tmp_path, monkeypatch, cli, examples
):
    downloaded("small")
    notelens.train(study()).save(tmp_path / "m.notelens")
    monkeypatch.setenv("NOTELENS_MODELS", str(tmp_path))
    monkeypatch.setattr(cache, "_memory", cache._Memory())
    assert cli("inspect", tmp_path / "m.notelens").code == 0
    assert (
        "notelens download --small" in cli("label", examples / "letters", "-m", tmp_path / "m.notelens").err
    )


def test_an_english_encoder_stops_on_another_language(downloaded):
    downloaded("small")
    spanish = [
        "Querida hermana, gracias por todo lo que hiciste.",
        "No puedo dormir desde que llegó la carta.",
    ]
    with pytest.raises(NotelensError, match="--multilingual"):
        notelens.train(study()).predict(spanish)
    with pytest.raises(NotelensError, match="--multilingual"):
        notelens.train(replace(Corpus.from_texts(spanish), codebook=CODEBOOK))


def test_with_plenty_of_coding_plain_rows_are_not_encoded(downloaded, planted, work, tmp_path):
    downloaded("small")
    notelens.train(planted(80)).save(tmp_path / "m.notelens")
    model, new = notelens.load(tmp_path / "m.notelens"), planted(20, seed=1)
    gold = new.label_matrix(model.labels)
    work.clear()
    np.testing.assert_array_equal(model.predict(new), gold)
    assert gold.any(axis=1).sum() <= len(work) < 0.7 * len(new)
    assert model.predict(["The garden."]).tolist() == [[False] * 3]
    assert notelens.train(planted(80), settings={"shortcut": False}).predictor.settled_by is None
