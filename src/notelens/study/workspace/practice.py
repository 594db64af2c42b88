"""An invented study to practise on, and two stand-ins who code it. Its figures mean nothing.

The documents are dealt from the starter's model-written, model-labelled sentences. So that there is something
to find, older writers are dealt more instructions and women more thanks; any other difference is chance.
"""

from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.models.starter import starter_codebook
from notelens.study import importing
from notelens.study.documents import Documents
from notelens.study.progress import waiting
from notelens.study.reviewrows import DOCUMENT, SENTENCE
from notelens.study.store import Decision, Store
from notelens.training.codebook_rows import starter_sentences

NAME, SETTING = "Practice study", "is_practice"
DOCUMENTS, LENGTH = 600, 5
FIRST, SECOND = "stand-in A (not a person)", "stand-in B (not a person)"
DOUBLE_CODED = 50  # documents
SLIPS = 0.04  # of the second coder's sentences: a handful to settle
YOUNGEST, OLDEST = 18, 85


def answers() -> dict[str, list[str]]:
    """The labels that each sentence was written with."""
    return dict(starter_sentences().select("text", "labels").iter_rows())


def corpus() -> Corpus:
    """The documents with no coding, each with its writer's invented `sex`, `age` and `site`."""
    known, chance = answers(), np.random.default_rng(0)
    texts = list(known)
    instructs, thanks = (
        np.array([name in each for each in known.values()]) for name in ("instructions", "thankfulness")
    )
    is_left, rows = np.ones(len(texts)), []
    for number in range(DOCUMENTS):
        age, sex = int(chance.integers(YOUNGEST, OLDEST + 1)), ("female", "male")[chance.integers(2)]
        weights = (
            is_left * np.where(instructs, (age / 45) ** 2, 1) * np.where(thanks & (sex == "female"), 3, 1)
        )
        dealt = chance.choice(len(texts), LENGTH, replace=False, p=weights / weights.sum())
        is_left[dealt] = 0
        about = {"doc": f"d{number + 1:03}", "sex": sex, "age": age, "site": ("north", "south")[number % 2]}
        rows += [about | {"text": texts[each]} for each in dealt]
    return Corpus(pl.DataFrame(rows), starter_codebook())


def second_opinions(first: list[list[str]]) -> list[list[str]]:
    """A second coder's labels: the first's, but now and then another sentence's."""
    chance = np.random.default_rng(0)
    return [first[chance.integers(len(first))] if chance.random() < SLIPS else labels for labels in first]


def create(path: str) -> None:
    """Write the practice study's file."""
    importing.create(Path(path), corpus())
    with closing(Store(Path(path))) as store:
        store.set_setting(SETTING, True)


def stand_in(path: str, queue: str) -> None:
    """Code what is left of the practice study's "sample" queue, or a part of its "double" queue."""
    with closing(Store(Path(path))) as store:
        if not store.setting(SETTING):
            raise NotelensError("Only the practice study can be coded by a stand-in.")
        documents, known = Documents(store), answers()
        if queue == "sample":
            coder, chosen = FIRST, np.flatnonzero(documents.is_sampled & documents.is_unfinished())
        else:
            coder, chosen = SECOND, np.flatnonzero(waiting(documents, "double", SECOND))[:DOUBLE_CODED]
        rows = documents.sentences.filter(pl.col(DOCUMENT).is_in(chosen))
        if queue == "sample":
            rows = rows.join(documents.read, SENTENCE, "anti", maintain_order="left")
        keys = {label.key for label in store.labels()}
        given = [[key for key in known.get(text, ()) if key in keys] for text in rows["text"]]
        decisions: dict[int, list[Decision]] = {}
        for document, sentence, labels in zip(
            rows[DOCUMENT],
            rows[SENTENCE],
            given if queue == "sample" else second_opinions(given),
            strict=True,
        ):
            decisions.setdefault(document, []).append(Decision(sentence, labels))
        with store.transaction(writing=True):
            for document, made in decisions.items():
                store.decide(document, coder, queue, made)
