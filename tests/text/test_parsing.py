import sys

import pytest

import notelens
from notelens.core.errors import NotelensError
from notelens.text import parsing


@pytest.fixture
def parsed(monkeypatch):
    """Every text that reaches spaCy."""
    pytest.importorskip("spacy")
    seen, parse = [], parsing._parse
    monkeypatch.setattr(parsing, "_parse", lambda texts: seen.extend(texts) or parse(texts))
    return seen


def test_the_least_recent_parses_make_room(parsed):
    parser = parsing.Parser(most_characters=120)
    for texts in (["one", "two", "one"], ["one"], ["three"], ["one"], ["two"]):
        assert [each.words for each in parser(texts)] == [(text,) for text in texts]
    assert parsed == ["one", "two", "three", "two"]
    assert len(parser([f"word {number}" for number in range(9)])) == 9
    assert len(parser.recent) == 2


def test_each_sentence_is_parsed_once_across_folds_and_leaves_no_file(parsed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"We {verb} garden {number}" for number in range(12) for verb in ("love", "sold")]
    corpus = notelens.Corpus.from_texts(texts, labels=[["love"], []] * 12)
    notelens.cross_label(corpus, "oslo", {"features": "stem-pos,synsets", "folds": 2}, folds=3)
    assert sorted(parsed) == sorted(texts)
    assert not list(tmp_path.iterdir())


def test_long_and_odd_texts_keep_their_offsets(parsed):
    texts = ["I  miss\nyou. " * 500, "a" + "!" * 20_000 + " end", "bad \ud800 half", ""]
    parses = parsing.Parser()(texts)
    for text, parse in zip(texts, parses, strict=True):
        assert all(
            text.lower().startswith(word, at) for word, at in zip(parse.words, parse.offsets, strict=True)
        )
        assert all(0 <= head < len(parse.words) for head in parse.heads)
    assert [each.words[-1:] for each in parses] == [(".",), ("end",), ("half",), ()]


@pytest.mark.parametrize("missing", ["extra", "model"])
def test_a_missing_parser_says_how_to_install_it(missing, monkeypatch):
    if missing == "extra":
        monkeypatch.setitem(sys.modules, "spacy", None)
    else:
        pytest.importorskip("spacy")
        monkeypatch.setattr(parsing, "PIPELINE", "not_installed")
    monkeypatch.setattr(parsing, "pipeline", parsing.pipeline.__wrapped__)
    corpus = notelens.Corpus.from_texts([f"no {missing} {each}" for each in "abcdef"], labels=[["x"], []] * 3)
    with pytest.raises(
        NotelensError, match=r"\[syntax\].*spacy download" if missing == "extra" else "spacy download"
    ):
        notelens.train(corpus, "oslo")
