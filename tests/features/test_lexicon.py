import json
import zipfile
from fnmatch import fnmatchcase

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import notelens
from notelens.core.errors import NotelensError
from notelens.features.lexicon_files import read_lexicon
from notelens.features.templates.lexicon import Matcher, lexicon_template
from notelens.text.batch import Batch

WORD = st.text("ab", min_size=1, max_size=3)
ENTRY = st.lists(st.tuples(WORD, st.sampled_from(["", "*"])).map("".join), min_size=1, max_size=3).map(
    " ".join
)
CLASSES = {"hope": ["hope*", "look forward"], "guilt": ["can't forgive", "regret"]}


@given(st.lists(ENTRY, unique=True, max_size=8), st.lists(st.lists(WORD, max_size=6), max_size=4))
def test_matches_equal_enumeration(entries, rows):
    expected, first = [], 0
    for words in rows:
        for number, parts in enumerate(map(str.split, entries)):
            starts = range(len(words) - len(parts) + 1)
            expected += [
                (first + at + len(parts) - 1, number)
                for at in starts
                if all(map(fnmatchcase, words[at:], parts))
            ]
        first += len(words)
    found = Matcher(entries)(Batch(list(map(" ".join, rows))))
    assert sorted(zip(*found, strict=True)) == sorted(expected)


def test_a_word_counts_once_for_its_class():
    found = lexicon_template({"hope": ["hope*", "hopeful"]}).extract(Batch(["HOPEFUL"]))
    assert sorted(found.spell(np.arange(len(found.keys)))) == ['"hope*"', '"hopeful"', "hope"]


@pytest.mark.parametrize(
    "content",
    [
        b"word,class\nhope*,hope\nlook forward,hope\ncan't forgive,guilt\nregret,guilt\n",
        b"Cues;\r\n\r\nCode;Term\r\nhope;HOPE*\r\nhope; look  forward\r\n;\r\nguilt;can\x92t forgive\r\nguilt;regret",
        "hope*\thope\nlook forward\thope\ncan't forgive\tguilt\nregret\tguilt\n".encode("utf-16"),
        b"feeling,word\nhope,hope*\nhope,look forward\nguilt,can't forgive\nguilt,regret\n",
        b"hope*\thope\t1\nhope*\tguilt\t0\nlook forward\thope\t1\ncan't forgive\tguilt\t1\nregret\tguilt\t1\n",
        b"word,hope,guilt\nhope*,1,0\nlook forward,1,\ncan't forgive,0,1\nregret,0,1\ntable,0,0\n",
        b"label,definition,phrases\nhope,Expects good,hope*; look forward\nguilt,,\"can't forgive, regret\"\n",
    ],
    ids=["clean", "excel", "no header", "own header", "emolex", "flags", "codebook"],
)  # fmt: skip
def test_tables_as_people_save_them(content, tmp_path):
    (tmp_path / "words.csv").write_bytes(content)
    assert read_lexicon(tmp_path / "words.csv", "list") == CLASSES


def test_a_workbook(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "words.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Word", *CLASSES["hope"], *CLASSES["guilt"]])
        sheet.write_column(0, 1, ["Class", "hope", "hope", "guilt", "guilt"])
    assert read_lexicon(tmp_path / "words.xlsx", "list") == CLASSES


@pytest.mark.parametrize("content", ["# cues\nHope*\n\nword\nself-blame\n", "hope*, word, self-blame"])
def test_a_word_list(content, tmp_path):
    (tmp_path / "words.txt").write_text(content, encoding="utf-8-sig")
    assert read_lexicon(tmp_path / "words.txt", "list") == {"list": ["hope*", "self - blame", "word"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "can't be read"),
        ("\n\n", "no entry"),
        ("hope\n*less\n", "row 2: a . may only end"),
        ("ho*pe", "row 1: a . may only end"),
        ("hope,guilt\nwish,regret\n", "not clear which column"),
    ],
)
def test_a_bad_file_names_its_cause(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "words.csv").write_text(content, encoding="utf-8")
    with pytest.raises(NotelensError, match=f"words.csv.*{cause}"):
        read_lexicon(tmp_path / "words.csv", "list")


@pytest.fixture
def corpus():
    """Each form of "hope" is in one document. One person wrote all four documents that name Quillon."""
    endings = ["ful", "d", "s", "fully", "fulness", "less", "lessly", "r"]
    texts = [f"so hope{each} today" for each in endings] + [f"so number{each} today" for each in endings]
    texts += ["quillon came today"] * 4
    people = [str(min(number, 16)) for number in range(20)]
    return notelens.Corpus.from_texts(texts, labels=[["hope"]] * 8 + [[]] * 12, person=people)


@pytest.mark.parametrize("recipe", ["standard", "nrc", "oslo"])
def test_a_model_holds_its_lexicon_above_the_floor_and_no_path(recipe, corpus, tmp_path):
    words = tmp_path / "private-folder" / "secret-name.txt"
    words.parent.mkdir()
    words.write_text("hope*\nquillon\nunseenword\n", encoding="utf-8")
    settings = {"features": f"base,spelling,lexicon:{words}", "folds": 3}
    notelens.train(corpus, recipe, settings).save(tmp_path / "study.notelens")
    words.unlink()
    with zipfile.ZipFile(tmp_path / "study.notelens") as archive:
        held = archive.read("model.json").decode()
    assert not [each for each in ("quillon", "unseenword", "private-folder", "secret-name") if each in held]
    model = notelens.load(tmp_path / "study.notelens")
    assert model.strings()["lexicon entries"] == ["hope*"]
    assert model.strings()["spelling entries"] == ["today"]
    assert "hope*" not in json.dumps(model.card)
    for each in (model, notelens.train(corpus, model.recipe, model.settings)):
        assert each.predict(["so hopeinnumerable today", "so numberless today"]).tolist() == [[True], [False]]


def test_with_the_floor_lifted_an_unseen_entry_counts_for_its_class(corpus, tmp_path):
    (tmp_path / "words.txt").write_text("hope*\noptimistic\n", encoding="utf-8")
    model = notelens.train(
        corpus, "nrc", {"features": f"lexicon:{tmp_path / 'words.txt'}", "min_documents": 1}
    )
    optimistic, other = model.scores(["so optimistic today", "so realistic today"])[:, 0]
    assert optimistic > other


def test_mistakes_in_naming_templates(corpus):
    for features, remedy in (
        ("lexicon", "lexicon:words.csv"),
        ("log-odds", "--recipe oslo"),
        ("stem", "stems"),
    ):
        with pytest.raises(NotelensError, match=remedy):
            notelens.train(corpus, "nrc", {"features": features})
