import os
import stat
from importlib import import_module

import numpy as np
import psutil

import notelens
from notelens.study import queues, survey
from notelens.study.worker import Worker


def test_the_model_learns_a_new_label_and_can_be_exported(serve, save, letters, model_file):
    review = serve(save(letters(30, False)), model=model_file)
    before = review.retrain()
    assert {card["source"] for card in before["labels"].values()} == {"the model you gave"}
    assert "labels" not in notelens.read(review.path).frame.columns

    review.ask("add-label", code={"label": "news"})
    for document in range(12):
        review.code(document, ["news"], [], [])
    after = review.retrain()["labels"]
    assert after["news"]["examples"] == 12 and after["news"]["f1"] > 0.8
    assert (after["news"]["source"], after["love"]["source"]) == ("your coding", "the model you gave")
    sentences = review.ask("suggestions", document=18)["sentences"]
    assert [each["suggested"] for each in sentences] == [["news"], ["thanks"], ["love"]]
    assert review.ask("next", queue="informative")["document"] >= 12

    review.ask("edit-label", key="news", before={"label": "news"}, code={"label": "tidings"})
    assert notelens.load(review.ask("export", suffix=".notelens")["path"]).labels == ["tidings"]


def test_a_planted_slip_is_offered_until_it_is_checked(serve, save, letters):
    rows = list(letters(60, True))
    rows[30]["labels"] = ["love"]
    review = serve(save(rows))
    assert review.until("next", lambda answer: not answer.get("waiting"), queue="miscoded")["document"] == 10
    page = review.ask("document", document=10, queue="miscoded")
    assert [row["doubts"] for row in page["sentences"]] == [["love"], [], []]
    review.code(10, ["love"], queue="miscoded")
    assert review.ask("document", document=10, queue="miscoded")["sentences"][0]["doubts"] == []


def test_training_recovers_when_its_process_dies(serve, study):
    review = serve(study)
    earlier = set(psutil.Process().children())
    assert review.retrain()["rows"] == 90
    (trainer,) = (each for each in set(psutil.Process().children()) - earlier if "-m" in each.cmdline())
    trainer.kill()
    review.code(0, [], [], [])
    assert "Retraining failed" in review.retrain()["summary"]
    assert review.retrain()["rows"] == 93


def test_after_a_download_definitions_alone_give_suggestions_and_the_vectors_are_private(
    downloaded, serve, save, letters, tmp_path, monkeypatch
):
    downloaded("small")
    monkeypatch.delenv("NOTELENS_CACHE", raising=False)
    codebook = tmp_path / "codebook.csv"
    codebook.write_text(
        "label,definition\nthanks,The writer thanks someone.\nworry,The writer is worried.\n",
        encoding="utf-8",
    )
    review = serve(save(letters(40, False)), codebook)
    assert {card["source"] for card in review.retrain()["labels"].values()} == {"your codebook"}
    scores = [each["scores"]["thanks"] for each in review.ask("suggestions", document=0)["sentences"]]
    assert np.argmax(scores) == 1
    assert review.server.study.learner.learned.model.recipe == "semantic"
    vectors = review.server.study.cache_folder / "cache.sqlite"
    assert vectors.parent.parent == tmp_path and vectors.is_file()
    assert os.name != "posix" or stat.S_IMODE(vectors.stat().st_mode) == 0o600


def test_a_round_with_no_time_to_read_everything_is_completed_in_the_background(
    serve, save, letters, monkeypatch
):
    calls = []

    def call_here(worker, function, arguments, watch):
        module, name = function.split(":")
        calls.append((name, result := getattr(import_module(module), name)(**arguments)))
        return result

    monkeypatch.setattr(Worker, "start", lambda worker: None)
    monkeypatch.setattr(Worker, "call", call_here)
    monkeypatch.setattr(survey, "PATIENCE", 0)
    review = serve(save([*letters(30, True), *letters(200, False, "new")]))
    review.ask("start")
    review.until("search", lambda found: found["documents"] == 200, status="suggested")
    assert [name for name, _ in calls] == ["learn", "read_on", "read_on", "read_on", "learn"]
    assert 0 < len(calls[0][1]["ranking"]) < 200


def test_the_informative_queue_prefers_doubt_and_rare_labels_and_skips_what_is_read():
    scores = np.array([[0.99, 0.01], [0.5, 0.01], [0.01, 0.5], [0.5, 0.5]])
    is_read = np.array([False, False, False, True])
    assert queues.informative(scores, np.arange(4), is_read, np.array([500, 5])).tolist() == [2, 1, 0]
    assert queues.informative(scores, np.arange(4), is_read, np.array([5, 500])).tolist() == [1, 2, 0]


def test_doubt_counts_for_less_beside_a_plain_example():
    scores, documents = np.array([[0.5], [0.3], [0.95], [0.01]]), np.array([0, 1, 0, 1])
    assert queues.informative(scores, documents, np.zeros(4, bool), np.array([9])).tolist() == [1, 0]


def test_a_shuffle_keeps_units_together_and_favours_none():
    units = np.array([7, 3, 7, 5, 7, 7])
    orders = [units[queues.shuffled(units, seed)] for seed in range(600)]
    assert all(np.count_nonzero(np.diff(order)) == 2 for order in orders)
    assert all(
        160 < count < 240 for count in np.unique([order[0] for order in orders], return_counts=True)[1]
    )
