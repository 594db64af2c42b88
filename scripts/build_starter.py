"""Train the starter models from the package's codebook and model-written sentences.

    python scripts/build_starter.py [built-in] [english] [multilingual]

`english` and `multilingual` need their kits, and `english` holds the built-in starter as one of its sources.
"""

import io
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

import notelens
from notelens.encoders.catalogue import KITS
from notelens.models.model import Model
from notelens.models.probe import Probe
from notelens.models.stack import Stack
from notelens.models.starter import BUILT_IN, STARTER_NOTICE, starter_codebook
from notelens.models.vector_space import VectorSpace, raw_vectors
from notelens.solvers.dense_logistic import fit_dense
from notelens.stats.verdicts import SEARCH_AID
from notelens.training.codebook_rows import starter_sentences
from notelens.training.second_stage import Trust, untrained_stage

FOLDER = Path(__file__).parent.parent / "src/notelens/starter"
SETTINGS = {"features": "base,four-grams,prefixes,edges,shape,near-synonyms,scope"}
PENALTY = 0.15
# The adapter has seen these sentences, so nothing learnt from them could say how far to trust it. The sources'
# shares, and what is added to each label's logit, were chosen by benchmarks/starter_settings.py.
SHARES = {BUILT_IN: (1.0,), "english": (0.5, 0.5), "multilingual": (1.0,)}
SHIFTS = {  # in the labels' order
    BUILT_IN: (0.0, 0.4, 1.4, 0.6, 0.6, -0.2, 0.0, 0.0, 1.2, 1.2, 1.2, 0.4, -0.4, 0.8, 0.8),
    "english": (1.2, 1.0, 0.4, 0.4, 1.0, 1.2, 1.0, 1.0, 0.8, 1.8, 1.8, 1.0, -0.2, 1.2, 1.0),
    "multilingual": (1.4, 1.0, 0.8, 1.2, 0.8, 0.6, 1.0, -0.2, 0.4, 0.2, 1.2, 0.8, 0.4, 0.6, 1.2),
}


def built_in(sentences: pl.DataFrame) -> Model:
    taught = pl.read_csv(FOLDER / "taught-words.csv")
    codebook = tuple(
        replace(code, phrases=(*code.phrases, *taught.filter(label=code.label)["word"]))
        for code in starter_codebook()
    )
    model = notelens.train(notelens.Corpus(sentences, codebook), "standard", SETTINGS)
    # Eight bits of each weight are plenty, and the file then compresses to half.
    model.predictor.sources[0].matrix.view(np.uint32)[...] &= 0xFFFF0000
    return model


def probe(sentences: pl.DataFrame, labels: list[str], kit_name: str) -> Probe:
    corpus, kit = notelens.Corpus(sentences), KITS[kit_name]
    space, gold = VectorSpace.around(raw_vectors(corpus.texts, kit), kit), corpus.label_matrix(labels)
    odds = np.log(gold.mean(axis=0) / (1 - gold.mean(axis=0)))
    matrix = fit_dense(
        space.rows(corpus.texts), gold, np.ones(gold.shape), np.tile(odds, (len(gold), 1)), PENALTY, 1e-4
    )
    matrix[-1] += odds
    return Probe(space, matrix)


def build(name: str) -> Model:
    sentences = starter_sentences()
    words = built_in(sentences)
    labels, sources, card = words.labels, [words.predictor], {"english_only": True}
    if name != BUILT_IN:
        kit = KITS[name]
        sources = [*sources * kit.is_english_only, probe(sentences, labels, name)]
        encoders = [f"{part.model.name}@{part.model.revision}" for part in kit.parts]
        card = {"recipe": "semantic", "english_only": kit.is_english_only, "chosen": {"encoders": encoders}}
    stage = untrained_stage(Trust(SHARES[name]), np.array(SHIFTS[name]))
    # The same thresholds in every starter, so that one can stand in for another.
    stack = Stack(sources, stage, np.zeros(len(labels), np.float32), shows_negation=True)
    # Scores on its own kind of sentence say nothing about a study's documents.
    unscored = dict.fromkeys(("right", "guessed", "gold", "precision", "recall", "f1"), 0) | {
        "verdict": SEARCH_AID
    }
    card |= {
        "starter": True,
        "notes": [STARTER_NOTICE],
        "privacy": "It was trained on invented sentences only.",
        "labels": {
            label: {"examples": each["examples"]} | unscored for label, each in words.card["labels"].items()
        },
    }
    return replace(
        words,
        card=words.card | card,
        predictor=stack,
        word_lists=words.word_lists if name != "multilingual" else {},
    )


def save_compressed(model: Model, path: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as plain, zipfile.ZipFile(path, "w") as packed:
        for member in plain.namelist():
            packed.writestr(zipfile.ZipInfo(member), plain.read(member), zipfile.ZIP_DEFLATED, 9)


if __name__ == "__main__":
    for each in sys.argv[1:] or SHARES:
        save_compressed(build(each), FOLDER / f"{each}.notelens")
