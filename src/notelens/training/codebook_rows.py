"""Training rows made from a codebook, for labels with few coded examples or none.

Each cue phrase is set into a few everyday sentences, which also appear without it, so that the model learns the
phrase and not its surroundings.
"""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import polars as pl

from notelens.core.codebook import Code, Codebook
from notelens.core.corpus import NAMES
from notelens.features.catalogue import name_holding
from notelens.features.lexicon_files import entry_parts
from notelens.features.templates.lexicon import LEXICON

_EVERYDAY_SENTENCES = 600


def cue_phrases(code: Code) -> list[str]:
    return list(dict.fromkeys([*code.phrases, code.label.replace("_", " ")]))


def with_phrases(codebook: Codebook) -> Codebook:
    """The codes that words alone can find. A definition says what a label means, not how people word it."""
    return tuple(code for code in codebook if code.phrases)


def cue_lexicon(codes: Codebook) -> str:
    """The template that matches each label's phrases whole."""
    lists = {
        code.label: sorted({" ".join(each) for each in entry_parts(cue_phrases(code)) if each})
        for code in codes
    }
    return name_holding(LEXICON, lists)


def rows_from(codes: Codebook, labels: Sequence[str], floor: int, seed: int) -> pl.DataFrame:
    """Native rows that teach the phrases of `codes`. They say nothing of the other `labels`."""
    random = np.random.default_rng(seed)
    cues = [(phrase.rstrip("*"), code.label) for code in codes for phrase in cue_phrases(code)]
    cues += [(code.definition, code.label) for code in codes if code.definition]
    labels_of: dict[str, list[str]] = {}
    for phrase, label in cues:
        labels_of.setdefault(phrase.lower(), []).append(label)
    usable = _everyday_sentences(list(labels_of))
    everyday = [usable[at] for at in random.permutation(len(usable))[:_EVERYDAY_SENTENCES].tolist()] or [""]

    texts = list(everyday)
    given: list[list[str]] = [[] for _ in everyday]
    # Two more than the floor, so that a phrase clears it in every fold's training rows too.
    for phrase, names in labels_of.items():
        for copy in range(floor + 2):
            words = everyday[random.integers(len(everyday))].split()[:12] if copy else []
            at = random.integers(len(words) + 1)
            texts.append(" ".join([*words[:at], phrase, *words[at:]]))
            given.append(sorted(set(names)))
    others = sorted(set(labels) - {code.label for code in codes})
    made = pl.DataFrame({"text": texts, "labels": pl.Series(given, dtype=NAMES)})
    return made.with_columns(unknown=pl.lit(others, NAMES))


def starter_sentences() -> pl.DataFrame:
    """The model-written, model-labelled sentences behind the starter: `labels` and `text`."""
    sheets = sorted((files("notelens") / "starter" / "sentences").iterdir(), key=str)
    table = pl.concat(pl.read_csv(sheet.read_bytes(), separator="\t", quote_char=None) for sheet in sheets)
    return table.with_columns(pl.col("labels").str.split(";").list.filter(pl.element() != "none"))


def _everyday_sentences(phrases: list[str]) -> pl.Series:
    """The starter's unlabelled sentences, but for those that hold one of the phrases."""
    texts = starter_sentences().filter(pl.col("labels").list.len() == 0)["text"]
    return texts.filter(
        ~texts.str.to_lowercase().str.contains_any([phrase for phrase in phrases if len(phrase) > 3])
    )
