"""Model files of every released format open, and give what they gave then. Never regenerate the fixtures."""

import json
from pathlib import Path

import pytest

import notelens
from notelens.recipes import NAMES

FIXTURES = Path(__file__).parent / "fixtures" / "models-version-1"
EXTRAS = {"neural": "transformers", "oslo": "en_core_web_sm"}


@pytest.mark.parametrize("recipe", [name for name in NAMES if name != "semantic"])
def test_version_1(recipe):
    if recipe in EXTRAS:
        pytest.importorskip(EXTRAS[recipe])
    expected = json.loads((FIXTURES / "expected.json").read_text("utf-8"))[recipe]
    model = notelens.load(FIXTURES / f"{recipe}.notelens")
    assert (model.recipe, list(model.card["labels"])) == (recipe, model.labels)
    corpus = notelens.Corpus.from_texts(
        [row["text"] for row in expected], doc=[row["doc"] for row in expected]
    )
    for row, wanted in zip(model.label(corpus), expected, strict=True):
        assert row == wanted | {"scores": pytest.approx(wanted["scores"], abs=2e-3)}
