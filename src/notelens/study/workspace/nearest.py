"""The sentences nearest to some words or to another sentence: by meaning after `download`, else by words."""

from contextlib import suppress
from functools import cached_property, lru_cache
from time import monotonic
from typing import Any

import numpy as np
import polars as pl

from notelens.core.errors import NotelensError
from notelens.encoders import cache
from notelens.encoders.catalogue import Kit
from notelens.encoders.downloads import downloaded_kits
from notelens.encoders.meaning import embed, kit_for
from notelens.study import contents, reviewdb
from notelens.study.jobs import UNFINISHED
from notelens.study.reviewrows import DOCUMENT, SENTENCE, one_row_a_sentence
from notelens.study.workspace.by_words import WordIndex

TURN = 1.5  # seconds of encoding before a waiting search has its turn
# What descriptions share. Left in, "The writer is worn out" finds greetings and sentences about writing.
EMPTY_DESCRIPTION = "The writer says something."
LOT = 64  # sentences encoded at once
_COMPARED = 8192  # vectors widened to 32 bits at once


class _Index:
    """A study's sentences in a random order, so that the part encoded so far is a fair sample of them."""

    def __init__(self, path: str) -> None:
        with reviewdb.snapshot(path) as database:
            rows = one_row_a_sentence(contents.read_source(database))
        self.rows = rows.select(DOCUMENT, SENTENCE, "text").sample(fraction=1, shuffle=True, seed=0)
        self.texts = self.rows["text"].to_list()
        self.kit: Kit | None = None
        with suppress(NotelensError):  # nothing is downloaded that reads this language
            self.kit = kit_for(self.texts)
        self.encoded = 0
        self._vectors = np.empty((0, 0), np.float16)
        self._folder = cache.beside(path)

    def encode_more(self) -> None:
        until = monotonic() + TURN
        with cache.kept_in(self._folder):
            while self.encoded < len(self.texts) and monotonic() < until:
                lot = embed(self.texts[self.encoded : self.encoded + LOT], self.kit)
                if not self.encoded:
                    self._vectors = np.empty((len(self.texts), lot.shape[1]), np.float16)
                self._vectors[self.encoded : self.encoded + LOT] = lot
                self.encoded += len(lot)

    def by_meaning(self, lines: list[str], is_description: bool) -> np.ndarray:
        """How near each sentence encoded so far lies to the mean of the lines."""
        if not self.encoded:
            self.encode_more()
        query = embed(lines, self.kit).mean(axis=0)
        if is_description:
            (frame,) = embed([EMPTY_DESCRIPTION], self.kit)
            query -= (query @ frame) * frame
        parts = np.array_split(self._vectors[: self.encoded], self.encoded // _COMPARED + 1)
        return np.concatenate([part.astype(np.float32) @ query for part in parts])

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self.rows["text"])


@lru_cache(maxsize=1)
def _index(path: str, basis: int, kits: tuple[str, ...]) -> _Index:
    return _Index(path)


def _current(path: str, basis: int) -> _Index:
    return _index(path, basis, tuple(kit.name for kit in downloaded_kits()))


def encode(path: str, basis: int) -> dict[str, Any]:
    """Encode the study's sentences for a moment, and ask to be called again until all are done."""
    index = _current(path, basis)
    if index.kit:
        index.encode_more()
    if not index.kit or index.encoded == len(index.texts):
        return {}
    return {UNFINISHED: [{"description": "sentences", "done": index.encoded, "total": len(index.texts)}]}


def find(
    path: str, basis: int, text: str, sentence: int | None, limit: int, held_back: list[int]
) -> dict[str, Any]:
    """The numbers of the sentences nearest to `text`, or else to `sentence`, outside the documents `held_back`.

    `basis` changes when the study's sentences do. Copies of one text are given once.
    """
    index = _current(path, basis)
    like = index.rows.filter(pl.col(SENTENCE).eq_missing(sentence))["text"].to_list()
    lines = like or [line for line in text.splitlines() if line.strip()]
    if not lines:
        raise NotelensError("Type some words to look for.")
    scores = (
        index.by_meaning(lines, is_description=not like)
        if index.kit
        else index.words.cosines(" ".join(lines))
    )
    found = (
        index.rows.head(len(scores))
        .with_columns(score=scores)
        .filter(pl.col("score") > 0, ~pl.col(DOCUMENT).is_in(held_back), ~pl.col("text").is_in(like))
        .sort("score", SENTENCE, descending=[True, False])
        .unique("text", keep="first", maintain_order=True)
    )
    return {
        "sentences": found[SENTENCE].head(limit).to_list(),
        "by": "meaning" if index.kit else "words",
        "searched": len(scores),
        "total": len(index.texts),
        "held_back": len(held_back),
    }
