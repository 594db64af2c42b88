"""Unknown labels, where a row came from, the unit and the codebook's tree, as training sees them."""

import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.core.codebook import Code, ancestors
from notelens.stats.metrics import count
from notelens.text.units import unit_of
from notelens.training.examples import Origin
from notelens.training.gathering import examples_of

TREE = (Code("warmth"), Code("love", parent="warmth"), Code("thanks", parent="warmth"))


def as_posts(corpus, seed=0):
    """One row a document, with its sentences spaced as people space them."""
    chance = random.Random(seed)
    joined = corpus.frame.group_by("doc", maintain_order=True).agg("text", "labels")
    texts = [
        "".join(each + chance.choice([" ", "  ", "\n\n"]) for each in row).strip() for row in joined["text"]
    ]
    labels = [sorted({label for each in row for label in each}) for row in joined["labels"].to_list()]
    return Corpus.from_texts(texts, labels=labels, doc=joined["doc"])


def test_a_label_added_halfway_is_learnt_from_the_later_rows_alone(planted):
    corpus, is_early = planted(150), pl.int_range(pl.len()) < 600
    halfway = corpus.frame.with_columns(
        labels=pl.when(is_early).then(pl.col("labels").list.set_difference(["worry"])).otherwise("labels"),
        unknown=pl.when(is_early).then(pl.lit(["worry"])),
    )
    model, new = notelens.train(Corpus(halfway)), planted(40, seed=1)
    has_worry = new.label_matrix(["worry"])[:, 0]
    assert model.scores(new)[has_worry, 2].mean() > 0.8
    assert notelens.train(Corpus(halfway.drop("unknown"))).scores(new)[has_worry, 2].mean() < 0.4
    assert model.card["labels"]["worry"]["precision"] > 0.9


def test_rows_from_a_codebook_say_nothing_of_other_labels(planted):
    examples = examples_of(replace(planted(20), codebook=(Code("money", phrases=("overdraft",)),)), 3)
    made = examples.origins == Origin.CODEBOOK
    assert examples.labels == ("love", "money", "thanks", "worry")
    assert examples.judged[made].any(axis=0).tolist() == [False, True, False, False]
    assert examples.judged[~made].all()


def test_the_unit_is_found_from_the_rows(planted):
    sentences, posts = planted(20), as_posts(planted(20))
    passages = posts.with_frame(posts.frame.with_columns(doc=pl.int_range(pl.len()) // 4))
    assert list(map(unit_of, [sentences, passages, posts])) == ["sentences", "passages", "documents"]


@pytest.mark.parametrize("unit", ["sentences", "documents"])
def test_the_same_writing_gets_the_same_labels_from_files_and_from_a_table(planted, unit, tmp_path):
    model = notelens.train(
        planted(150, sentences=3) if unit == "sentences" else as_posts(planted(150, sentences=3))
    )
    posts = as_posts(planted(30, seed=1, sentences=3))
    for number, text in enumerate(posts.texts):
        (tmp_path / f"{number:02}.txt").write_text(text, "utf-8")
    files = notelens.read(tmp_path)
    assert (model.unit, len(files)) == (unit, 90)
    highest = np.maximum.reduceat(model.scores(files), np.arange(0, 90, 3))
    np.testing.assert_allclose(highest, model.scores(posts), atol=1e-5)
    labelled = model.label(files)
    np.testing.assert_array_equal(labelled.label_matrix(model.labels, "predicted"), model.predict(files))
    truth = planted(30, seed=1, sentences=3).label_matrix(model.labels)
    assert count(truth, model.predict(files)).micro().precision > 0.8  # the label goes to the right sentence
    assert all(
        0 <= each["start"] < each["end"] <= len(row["text"]) for row in labelled for each in row["regions"]
    )


def test_a_codebook_does_not_change_the_unit(planted):
    posts = as_posts(planted(50))
    cued = notelens.train(replace(posts, codebook=(Code("love", phrases=("adore", "darling")),)))
    assert (cued.unit, cued.narrative_length) == ("documents", notelens.train(posts).narrative_length)


def test_a_parent_includes_its_children_and_their_doubt():
    rows = Corpus.from_texts(
        list("abcd"), labels=[["love"], [], ["love"], None], unknown=[[], ["thanks"], ["thanks"], None]
    )
    rolled = replace(rows, codebook=TREE).with_parents()
    assert rolled.label_matrix(["warmth"])[:, 0].tolist() == [True, False, True, False]
    assert rolled.judged_matrix(["warmth"])[:, 0].tolist() == [True, False, True, False]
    with pytest.raises(NotelensError, match="lies under itself"):
        ancestors((Code("a", parent="b"), Code("b", parent="a")))


def test_a_parent_is_learnt_from_its_children(planted):
    model = notelens.train(replace(planted(60), codebook=TREE))
    assert model.predict(["I adore the garden.", "The blue door."])[
        :, model.labels.index("warmth")
    ].tolist() == [True, False]


def test_copies_of_a_document_count_once_and_a_rare_label_is_left_out(planted):
    text = "Zxqwvj came by the shop on the morning train and left a parcel of bread."
    copies = pl.DataFrame({"text": [text] * 3, "labels": [["about Qwvjx"]] * 3, "doc": ["x", "y", "z"]})
    model = notelens.train(Corpus(pl.concat([planted(40).frame, copies])))
    assert "qwvj" not in str([model.strings(), model.card]).lower()
