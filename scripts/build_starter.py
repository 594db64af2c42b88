"""Train the starter model from the package's codebook and model-written sentences: python scripts/build_starter.py"""

from dataclasses import replace
from pathlib import Path

import notelens
from notelens.models.model import STARTER_NOTICE, Model, starter_codebook
from notelens.training.codebook_rows import starter_sentences

FOLDER = Path(__file__).parent.parent / "src/notelens/starter"
SETTINGS = {"features": "base,character,prefixes,edges,sentence"}
# These sentences state feelings plainly, so a model calibrated on them is too sure of itself on people's writing.
# The amount, in logits, was chosen on goemotions' training split.
CAUTION = 1.2


def build() -> Model:
    model = notelens.train(notelens.Corpus(starter_sentences(), starter_codebook()), settings=SETTINGS)
    model.predictor.stage.alone.shared[0] -= CAUTION
    # Scores on its own kind of sentence say nothing about a study's documents.
    unscored = dict.fromkeys(("right", "guessed", "gold"), 0) | dict.fromkeys(
        ("precision", "recall", "f1"), 0.0
    )
    labels = {
        name: each | unscored | {"verdict": "a search aid only"}
        for name, each in model.card["labels"].items()
    }
    privacy = "It was trained on invented sentences only."
    return replace(
        model,
        card=model.card | {"starter": True, "notes": [STARTER_NOTICE], "labels": labels, "privacy": privacy},
    )


if __name__ == "__main__":
    build().save(FOLDER / "starter.notelens")
    (FOLDER / "starter.notelens").chmod(0o644)
