"""Model files of every released format open, and give what they gave then. Never regenerate the fixtures."""

import json
from pathlib import Path

import pytest

import notelens
from notelens.models.modelfile import VERSION
from notelens.recipes import NAMES

FIXTURES = Path(__file__).parent / "fixtures"
EXTRAS = {"neural": "transformers", "oslo": "en_core_web_sm"}
# Version 1 had no `semantic`.
RELEASED = [
    (version, name)
    for version in range(1, VERSION + 1)
    for name in NAMES
    if (version, name) != (1, "semantic")
]


@pytest.mark.parametrize(("version", "recipe"), RELEASED)
def test_it_opens_and_gives_what_it_gave(version, recipe, downloaded):
    if recipe in EXTRAS:
        pytest.importorskip(EXTRAS[recipe])
    if recipe == "semantic":
        downloaded("english")
    folder = FIXTURES / f"models-version-{version}"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))[recipe]
    model = notelens.load(folder / f"{recipe}.notelens")
    assert (model.recipe, list(model.card["labels"])) == (recipe, model.labels)
    corpus = notelens.Corpus.from_texts(
        [row["text"] for row in expected], doc=[row["doc"] for row in expected]
    )
    # The frozen encoders run in the precision that suits the processor.
    tolerance = 2e-2 if recipe == "semantic" else 2e-3
    for row, wanted in zip(model.label(corpus), expected, strict=True):
        assert row == wanted | {"scores": pytest.approx(wanted["scores"], abs=tolerance)}
