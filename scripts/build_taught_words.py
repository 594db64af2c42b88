"""Have the English starter teach the built-in one words that no training sentence has.

    python scripts/build_taught_words.py

It reads each adjective that WordNet and Roget share in two frames, and keeps those that get the same one label
in both. `build_starter.py` then learns them as it does cue phrases.
"""

import re
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

import notelens
from notelens.text.lexicons.tables import roget
from notelens.text.lexicons.wordnet import first_synset
from notelens.training.codebook_rows import starter_sentences

FOLDER = Path(__file__).parent.parent / "src/notelens/starter"
FRAMES = ("I feel {}.", "I have been so {} lately.")
SURE = 0.75  # with no shift


def taught_words() -> pl.DataFrame:
    teacher = notelens.load(FOLDER / "english.notelens")
    known = set(re.findall(r"[a-z]+", " ".join(starter_sentences()["text"]).lower()))
    words = np.array(
        sorted(word for word in set(chain(*roget().values())) - known if first_synset(word, "JJ"))
    )
    agreed = np.ones((len(words), len(teacher.labels)), bool)
    for frame in FRAMES:
        agreed &= teacher.scores([frame.format(word) for word in words]) > SURE
        words, agreed = words[agreed.any(axis=1)], agreed[agreed.any(axis=1)]
    return pl.DataFrame({"label": np.array(teacher.labels)[agreed.argmax(axis=1)], "word": words}).sort(
        pl.all()
    )


if __name__ == "__main__":
    taught_words().write_csv(FOLDER / "taught-words.csv")
