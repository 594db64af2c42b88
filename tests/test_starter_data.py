"""The starter's training sentences, its codebook and the examples agree with each other."""

import csv
import json
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "src" / "notelens"
LABELS = [
    "abuse",
    "anger",
    "blame",
    "fear",
    "forgiveness",
    "guilt",
    "happiness_peacefulness",
    "hopefulness",
    "hopelessness",
    "information",
    "instructions",
    "love",
    "pride",
    "sorrow",
    "thankfulness",
]


def table(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def words(text):
    return " ".join(re.findall(r"\w+", text.lower())) or text


@pytest.fixture(scope="module")
def sentences():
    paths = sorted((PACKAGE / "starter" / "sentences").glob("*.tsv"))
    return [row for path in paths for row in table(path, delimiter="\t", quoting=csv.QUOTE_NONE)]


def test_rows_are_well_formed(sentences):
    for row in sentences:
        assert list(row) == ["labels", "text"]
        assert row["text"] and not row["text"].startswith('"')
        labels = row["labels"].split(";")
        assert labels == ["none"] or (set(labels) <= set(LABELS) and len(set(labels)) == len(labels))


def test_no_sentence_is_repeated(sentences):
    counts = Counter(words(row["text"]) for row in sentences)
    assert [text for text, count in counts.items() if count > 1] == []


def test_size_and_balance(sentences):
    counts = Counter(label for row in sentences for label in row["labels"].split(";"))
    assert len(sentences) >= 8500
    assert 0.3 <= counts["none"] / len(sentences) <= 0.37
    assert sum(";" in row["labels"] for row in sentences) / len(sentences) >= 0.08
    assert [label for label in LABELS if counts[label] < 300] == []


def test_examples_are_not_training_sentences(sentences):
    # Greetings and stock phrases may coincide; a longer match would flatter the starter on the examples.
    trained = {words(row["text"]) for row in sentences if len(row["text"].split()) > 5}
    paths = [ROOT / "examples" / "coded.csv", *(ROOT / "examples" / "letters").glob("*.txt")]
    examples = words(" ".join(path.read_text(encoding="utf-8") for path in paths))
    assert sorted(text for text in trained if text in examples) == []


def test_codebook_defines_every_label():
    codes = table(PACKAGE / "starter" / "codebook.csv")
    assert [code["label"] for code in codes] == LABELS
    for code in codes:
        phrases = code["phrases"].split(";")
        assert code["definition"]
        assert len(set(phrases)) == len(phrases) >= 25


def test_near_synonyms_are_single_lower_case_words():
    lists = json.loads(
        (PACKAGE / "text" / "lexicons" / "data" / "near_synonyms.json").read_text(encoding="utf-8")
    )
    assert set(lists) == {part for label in LABELS for part in label.split("_")}
    for entries in lists.values():
        assert len(entries) >= 25
        assert all(re.fullmatch("[a-z]+", word) for word in entries)


def test_coded_example_uses_the_starter_labels():
    rows = [row for row in table(ROOT / "examples" / "coded.csv") if row["labels"]]
    assert {label for row in rows for label in row["labels"].split(";")} == set(LABELS)
