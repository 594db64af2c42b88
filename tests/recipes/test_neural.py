"""The neural recipe, with the real default encoder once and tiny random ones for the rest."""

import json
import logging
import shutil
import socket
import string
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from functools import cache

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core import progress
from notelens.recipes import recipe_named
from notelens.stats.metrics import micro_f1
from notelens.text.batch import Batch
from notelens.training.gathering import examples_of

pytest.importorskip("torch")
pytest.importorskip("transformers")

import torch
import transformers

from notelens.encoders.network import Checkpoint, Network
from notelens.encoders.pretrained import open_encoder
from notelens.recipes.neural import finetune
from notelens.recipes.neural.recipe import SETTINGS, plan_for
from notelens.recipes.neural.targets import targets_of

AWKWARD = ["", " \r\n", "İİİ cafe\u0301 👩🏽\r\nI adore the garden.", "x" * 5000, "[SEP] grateful " * 300]


def train(corpus, folder, seed=0, **settings):
    return notelens.train(
        corpus, "neural", {"encoder": str(folder), "epochs": 1, "runs": 1, "folds": 3} | settings, seed
    )


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    """The folder of a random one-layer encoder that reads letter by letter."""
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]

    @cache
    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        sizes = {
            "hidden_dim" if kind == "distilbert" else "intermediate_size": 32,
            "max_position_embeddings": 64,
        }
        if kind == "deberta-v2":  # with fields that its configuration class doesn't declare
            sizes |= {
                "relative_attention": True,
                "pos_att_type": ["c2p"],
                "position_buckets": 8,
                "share_att_key": True,
            }
        sizes["trained_on"] = str(folder / "notes.csv")
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(pieces), hidden_size=16, num_hidden_layers=1,
                                                   num_attention_heads=2, pad_token_id=0, **sizes)  # fmt: skip
        torch.manual_seed(0)
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
        transformers.BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)}).save_pretrained(
            folder
        )
        return folder

    return make


@pytest.fixture(scope="module")
def model(planted):
    return notelens.train(planted(40), "neural", {"epochs": 3, "runs": 2})


def test_a_real_encoder_learns_planted_cues_and_their_unseen_synonyms(model, planted):
    new = planted(10, seed=1)
    assert micro_f1(new.label_matrix(model.labels), model.predict(new.texts)) > 0.9
    unseen = Batch(["The door I love.", "The door, with gratitude.", "The door I fear."])
    assert model.predictor.sources[-1].logits(unseen).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_card_withdraws_the_privacy_promise(model):
    assert "can't keep the privacy floor's promise" in model.card["privacy"]
    assert model.settings["encoder"] == SETTINGS["encoder"].default
    assert all(label["gold"] == label["examples"] for label in model.card["labels"].values())


def test_a_saved_model_loads_offline_and_a_cached_encoder_needs_no_network(
    model, planted, tmp_path, monkeypatch
):
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("it opened a socket"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it looked up a host"))
    model.save(tmp_path / "m.notelens")
    corpus = planted(3, seed=2)
    assert notelens.load(tmp_path / "m.notelens").label(corpus).frame.equals(model.label(corpus).frame)
    assert open_encoder(SETTINGS["encoder"].default).width == 384


def test_a_text_scores_the_same_in_any_company(model, planted):
    texts = planted(8, seed=3).texts
    np.testing.assert_allclose(
        model.scores(texts)[:5], [model.scores([text])[0] for text in texts[:5]], atol=1e-5
    )


def test_regions_and_explanations_point_at_the_cue(model):
    text = "The garden I adore had bread."
    regions = model.predictor.sources[-1].regions(Batch([text]), np.array([[True, False, False]]))
    assert any("adore" in text[start:end] for start, end in zip(regions.starts, regions.ends, strict=True))
    explanation = model.explain(text, count=10_000)["love"]
    in_context = [
        name for name, weight in explanation.features if name.endswith("(in context)") and weight > 0
    ]
    assert in_context[0] == "adore (in context)"
    assert 1 / (1 + np.exp(-sum(weight for _, weight in explanation.features))) == pytest.approx(
        explanation.score, abs=1e-4
    )


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "distilbert", "mpnet", "albert", "modernbert", "deberta-v2"]
)
def test_any_encoder_trains_saves_and_labels_awkward_rows(kind, tiny_encoder, planted, tmp_path):
    train(planted(8), tiny_encoder(kind), aim="recall", recall=1).save(tmp_path / "m.notelens")
    model = notelens.load(tmp_path / "m.notelens")
    corpus = Corpus.from_texts(AWKWARD)
    labelled = model.label(corpus)
    np.testing.assert_array_equal(labelled.label_matrix(model.labels, "predicted"), model.predict(AWKWARD))
    for row in labelled:
        assert all(0 <= region["start"] < region["end"] <= len(row["text"]) for region in row["regions"])
    assert np.isfinite(model.scores([*AWKWARD, "a \ud800"])).all()
    assert model.predict([]).shape == (0, 3)
    assert len(model.label(Corpus.from_texts([]))) == 0


@pytest.mark.parametrize("kind", ["roberta", "deberta-v2"])
def test_the_rebuilt_encoder_is_the_one_that_transformers_loads(kind, tiny_encoder):
    folder, texts = tiny_encoder(kind), ["a short one", "and a rather longer one beside it"]
    encoder = open_encoder(str(folder))
    network = Network(Checkpoint(encoder.config, encoder.body, np.eye(17, 16, dtype=np.float32)))
    votes = network.read([row.windows for row in encoder.tokenizer.split(texts)]).votes[0].detach().cpu()
    ids = transformers.AutoTokenizer.from_pretrained(folder)(texts[:1], return_tensors="pt")["input_ids"]
    expected = transformers.AutoModel.from_pretrained(folder)(ids).last_hidden_state[0, :, :8].detach()
    np.testing.assert_allclose(votes[: len(expected)], expected, atol=1e-5)


@pytest.mark.parametrize("runs", [1, 3])
def test_a_seed_gives_one_file_on_any_threads_with_no_path_in_it(
    runs, tiny_encoder, planted, tmp_path, monkeypatch
):
    folder = tiny_encoder("bert")
    for name, threads, seed in (("one", "1", 0), ("two", "2", 0), ("other", "2", 1)):
        monkeypatch.setenv("NOTELENS_THREADS", threads)
        train(planted(10), folder, seed, runs=runs).save(tmp_path / name)
    assert (
        (tmp_path / "one").read_bytes()
        == (tmp_path / "two").read_bytes()
        != (tmp_path / "other").read_bytes()
    )
    with zipfile.ZipFile(tmp_path / "one") as archive:
        held = archive.read("model.json").decode()
    assert folder.parent.name not in held
    assert json.loads(held)["card"]["settings"]["encoder"] == folder.name


def test_the_end_of_a_long_row_is_learned_and_read(tiny_encoder):
    texts = [f"{letter} " * 700 + end for letter in "abcdefgh" for end in "yn"]
    corpus = Corpus.from_texts(texts, labels=[["yes"] if text[-1] == "y" else [] for text in texts])
    encoder = train(corpus, tiny_encoder("bert"), epochs=4, min_documents=1).predictor.sources[-1]
    yes, no = encoder.logits(Batch(texts[:2]))[:, 0]
    assert yes > no


def test_shards_give_the_gradient_of_the_whole_batch(tiny_encoder, planted, monkeypatch):
    monkeypatch.setattr(finetune, "fast_precision", lambda: torch.float32)
    encoder = open_encoder(str(tiny_encoder("bert")))
    targets = targets_of(examples_of(planted(10), 1), encoder.tokenizer)
    start, batches = finetune.fresh(encoder, targets.gold), [np.arange(50)] * 3
    assert len(finetune._shards(targets, batches[0], is_alone=True)) > 1
    whole, shared = (
        finetune.fine_tune(start, targets, batches, 1e-3, int, is_alone=each) for each in (False, True)
    )
    assert np.abs(whole.head - start.head).max() > 1e-3
    np.testing.assert_allclose(whole.head, shared.head, rtol=1e-4, atol=1e-4)
    name = "embeddings.word_embeddings.weight"
    np.testing.assert_array_equal(whole.body[name], encoder.body[name])


def test_spans_reach_their_word_pieces_and_a_label_without_one_teaches_no_place(tiny_encoder):
    spans = [[{"start": 3, "end": 5, "label": "x"}], [], []]
    corpus = Corpus.from_texts(["ab cd e", "fg", "h"], labels=[["x"], ["x"], []], spans=spans)
    inside = targets_of(examples_of(corpus, 1), open_encoder(str(tiny_encoder("bert"))).tokenizer).inside
    assert inside[0][:, 0].tolist() == [0, 0, 0, 1, 1, 0, 0]
    assert inside[1] is None
    assert not inside[2].any()


def test_no_person_is_both_trained_on_and_held_out(tiny_encoder, planted, monkeypatch):
    corpus = planted(30)
    corpus = corpus.with_frame(corpus.frame.with_columns(person=pl.col("doc").str.slice(-1)))
    trained = []

    def spy(start, targets, batches, *rest, **options):
        trained.extend(np.concatenate(batches))
        return start

    monkeypatch.setattr("notelens.recipes.neural.recipe.fine_tune", spy)
    examples, recipe = examples_of(corpus, 3), recipe_named("neural")
    fitted = recipe.fit(examples, recipe.resolve({"encoder": tiny_encoder("bert"), "runs": 1}), 0)
    assert len(set(trained)) + len(fitted.held_out_rows) == len(examples)
    assert not set(examples.groups[trained]) & set(examples.groups[fitted.held_out_rows])
    assert any("did not train on" in note for note in fitted.notes)


def test_progress_reaches_its_total(tiny_encoder, planted):
    left = {}

    @contextmanager
    def display(description, total):
        steps = []
        yield steps.append
        left[description] = (total or 0) - sum(steps), len(steps)

    with progress.shown_by(display):
        train(planted(20), tiny_encoder("bert"), runs=2)
    assert left["Fine-tuning the encoder"] == (0, 8)


def test_tiny_corpora_train_or_are_refused_clearly(tiny_encoder):
    texts, labels = ["so glad", "", "tea", "rain"], [["très bien", "O"], ["O"], ["O", "一度"], ["O"]]
    assert np.isfinite(
        train(Corpus.from_texts(texts, labels=labels), tiny_encoder("bert"), runs=0).scores(texts)
    ).all()
    with pytest.raises(NotelensError, match="at least 2 coded documents"):
        train(Corpus.from_texts(texts, labels=labels, doc=["a"] * 4), tiny_encoder("bert"), min_documents=1)


def test_the_plan_follows_the_corpus_and_the_encoder():
    settings = recipe_named("neural").resolve()
    assert plan_for(4000, 80_000, 384, 6, settings) == (4, 4, 3, 32, 1.5e-4)
    assert plan_for(4000, 80_000, 768, 12, settings) == (1, 5, 3, 32, 5.3e-5)
    assert plan_for(40_000, 800_000, 384, 6, settings | {"learning_rate": 1e-5}) == (1, 10, 2, 32, 1e-5)


def test_a_download_is_announced_first_and_its_failure_gives_a_remedy(monkeypatch, caplog):
    def refuse(name, allow_patterns, **_):
        assert "Downloading the encoder nobody/nothing" in caplog.text
        assert not any(pattern.endswith((".py", ".bin", "/*")) for pattern in allow_patterns)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    monkeypatch.setattr(progress.log, "propagate", True)
    with (
        caplog.at_level(logging.INFO),
        pytest.raises(NotelensError, match=r"ConnectionError.*encoder=FOLDER"),
    ):
        open_encoder("nobody/nothing")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "pickles"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"short"), "could not be read"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        (lambda folder: (folder / "config.json").write_bytes(b'{"model_type": "own_code"}'), "runs no code"),
        (
            lambda folder: (folder / "config.json").write_bytes(b'{"model_type": "bart"}'),
            "not a text encoder",
        ),
        (shutil.rmtree, "neither a folder nor"),
    ],
)
def test_an_unusable_folder_is_refused(spoil, message, tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder("bert"), tmp_path / "copy")
    spoil(folder)
    with pytest.raises(NotelensError, match=message):
        open_encoder(str(folder))


@pytest.mark.parametrize(
    "change",
    [
        {"config": {"model_type": "timm_wrapper"}},
        {"config": {"num_hidden_layers": 10**9}},
        {"config": {"hidden_size": 2**20}},
        {"config": {"hidden_size": "wide"}},
        {"tokenizer": "{}"},
        {"window": 1},
    ],
)
def test_a_damaged_model_file_is_refused(change, tiny_encoder, planted, tmp_path):
    train(planted(4), tiny_encoder("bert")).save(tmp_path / "good")
    with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        content = json.loads(good.read("model.json"))
        encoder = content["predictor"]["sources"][-1]
        encoder |= change | {"config": encoder["config"] | change.get("config", {})}
        for name in good.namelist():
            bad.writestr(name, json.dumps(content) if name == "model.json" else good.read(name))
    with pytest.raises(NotelensError, match="damaged"):
        notelens.load(tmp_path / "bad")


def test_a_missing_extra_names_its_install_command(examples, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from notelens.cli import main; main(sys.argv[1:])"
    arguments = ["train", examples / "coded.csv", "--recipe", "neural", "-o", tmp_path / "m.notelens"]
    ran = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=False)
    assert ran.returncode
    assert b'pip install ".[neural]"' in ran.stderr
    assert b"Traceback" not in ran.stderr
