import datetime

import numpy as np
import polars as pl
import pytest

import notelens
from notelens.core.codebook import Code
from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.formats.frames import records

pd = pytest.importorskip("pandas")
COLUMNS = {"Note ID": [7, 7, 8], "Sentence": ["One.", "Two.", "Three."], "age": [31, 31, None]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
@pytest.mark.parametrize(
    "labels",
    [
        {"labels": [["hope", "fear"], [], None]},
        {"Codes": ["hope; fear", None, None]},
        {"hope": [1, 0, None], "fear": [True, False, None]},
    ],
)
def test_a_frame_is_read_as_a_table_is(make, labels):
    corpus = as_corpus(make(COLUMNS | labels))
    assert [(row["doc"], row["text"], row["age"], row["labels"]) for row in corpus] == [
        ("7", "One.", 31, ["hope", "fear"]),
        ("7", "Two.", 31, []),
        ("8", "Three.", None, None),
    ]


def test_pandas_own_types():
    frame = pd.DataFrame(
        {
            "text": pd.array(["One.", None], "string"),
            "labels": [np.array(["hope"]), np.nan],
            "site": pd.Categorical(["north", "south"]),
            "when": pd.to_datetime(["2020-01-02", None]),
            "year": [2020, "unknown"],
        },
        index=pd.Index([1.0, 2.0], name="doc"),
    )
    corpus = notelens.read(frame)
    assert corpus.frame["when"].to_list() == [datetime.datetime(2020, 1, 2), None]
    assert records(corpus.frame.drop("when")) == [
        {"doc": "1", "text": "One.", "labels": ["hope"], "site": "north", "year": 2020},
        {"doc": "2", "text": "", "labels": None, "site": "south", "year": "unknown"},
    ]


def test_to_pandas_and_back(save):
    span = {"start": 0, "end": 3, "label": "hope"}
    rows = [
        {"doc": "a", "text": "One.", "labels": ["hope"], "spans": [span], "scores": {"hope": 0.5}, "n": 1},
        {"text": "Two."},
    ]
    corpus = notelens.read(save("in.jsonl", rows))
    assert corpus.to_pandas()["labels"].tolist() == [["hope"], None]
    assert records(as_corpus(corpus.to_pandas()).frame) == records(corpus.frame)


def test_a_frame_to_label_keeps_its_rows():
    frame = pd.DataFrame({"document": "d", "tag": ["a", "b", None], "content": ["Same.", "Same.", "Other."]})
    assert (len(as_corpus(frame)), len(as_corpus(frame, to_label=True))) == (2, 3)


def test_from_texts_takes_plain_names():
    corpus = Corpus.from_texts(
        pd.Series(list("abcd")), labels=pd.Series(["love", ("love", "fear"), "", None])
    )
    assert corpus.column("labels").to_list() == [["love"], ["love", "fear"], [], None]
    for texts, labels in (("abc", None), (["a", "b"], "xy"), (["a"], ["x", "y"])):
        with pytest.raises(NotelensError):
            Corpus.from_texts(texts, labels=labels)
    with pytest.raises(NotelensError, match="from_texts"):
        as_corpus(["a"])


def test_parents_beside_uncoded_rows():
    corpus = Corpus(
        Corpus.from_texts(["a"], labels=[None], predicted=["grief"]).frame, (Code("grief", parent="loss"),)
    )
    assert list(corpus.with_parents()) == [{"text": "a", "labels": None, "predicted": ["grief", "loss"]}]
