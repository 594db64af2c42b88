import runpy
from pathlib import Path

import numpy as np
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.models.starter import BUILT_IN, starter_file

SPANISH = ["Querida hermana, muchas gracias por todo lo que hiciste.", "Tengo mucho miedo de lo que viene."]


@pytest.fixture(params=[BUILT_IN, "english"])
def starter(request, downloaded):
    if request.param != BUILT_IN:
        downloaded(request.param)
    return notelens.load()


def given(model, texts):
    return [[model.labels[column] for column in np.flatnonzero(row)] for row in model.predict(texts)]


def test_label_uses_the_starter_and_says_so_once(cli, examples, offline):
    ran = cli("label", examples / "letters")
    assert ran.code == 0
    assert ran.err.count("not validated on real notes") == ran.err.count("notelens download") == 1
    assert "recipe standard" in ran.err
    assert "thankfulness" in ran.out


def test_its_reading_view_says_so_too(cli, examples, tmp_path):
    cli("label", examples / "letters", "-o", tmp_path / "view.html")
    assert "not validated on real notes" in (tmp_path / "view.html").read_text("utf-8")


def test_it_knows_the_fifteen_labels_and_plain_cases(starter):
    assert starter.labels == [code.label for code in starter.codebook]
    assert len(starter.labels) == 15
    texts = [
        "Thank you all.",
        "I am so sorry for what I said.",
        "Please feed the cat.",
        "The bus was blue.",
        "I am proud of you.",
    ]
    assert given(starter, texts) == [["thankfulness"], ["guilt"], ["instructions"], [], ["pride"]]


@pytest.mark.parametrize(
    ("label", "own", "not_own"),
    [
        ("fear", "I am afraid.", "I am not afraid."),
        ("love", "I always loved her.", "She never loved me."),
        ("guilt", "I am sorry.", "He said he was sorry."),
    ],
)
def test_it_reads_negation_and_whose_feeling_it_is(starter, label, own, not_own):
    assert [label in each for each in given(starter, [own, not_own])] == [True, False]


def test_a_region_takes_in_its_not(starter):
    row = next(iter(starter.label(Corpus.from_texts(["Truly I can't cope any more."]))))
    assert any("can't" in row["text"][each["start"] : each["end"]] for each in row["regions"])


def test_after_download_it_reads_indirect_wording_and_shows_the_not(downloaded, cli, examples):
    downloaded("english")
    model = notelens.load()
    found = given(model, ["Life has become more than I can bear.", "I bequeath my books to my nephew."])
    assert "hopelessness" in found[0] and found[1] == ["instructions"]
    assert dict(model.explain("I am not afraid.")["fear"].features)["not (in context)"] < -1
    ran = cli("label", examples / "letters/to-my-son.txt")
    assert "recipe semantic" in ran.err and "notelens download" not in ran.err


def test_another_language_stops_it(starter):
    with pytest.raises(NotelensError, match="download --multilingual"):
        starter.predict(SPANISH)


def test_the_multilingual_starter_stands_in(downloaded):
    downloaded("multilingual")
    for model in (notelens.load(), notelens.load(starter_file(f"{BUILT_IN}.notelens"))):
        thanks, fear, sorry = given(model, [*SPANISH, "对不起，都是我的错。"])
        assert "thankfulness" in thanks and fear == ["fear"] and "guilt" in sorry


def test_the_weights_for_the_downloads_are_small():
    sizes = [each.stat().st_size for each in Path(starter_file("")).glob("*.n*") if each.stem != BUILT_IN]
    assert len(sizes) == 4 and sum(sizes) < 5_000_000


def test_the_script_reproduces_the_built_in_model(examples):
    rebuilt = runpy.run_path(str(examples.parent / "scripts/build_starter.py"))["build"](BUILT_IN)
    shipped, corpus = notelens.load(), notelens.read(examples / "coded.csv")
    assert rebuilt.strings() == shipped.strings()
    np.testing.assert_allclose(rebuilt.scores(corpus), shipped.scores(corpus), atol=0.03)
