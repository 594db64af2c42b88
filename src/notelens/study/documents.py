"""A store's documents as they stood at one moment, and as each coder may see them."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.matching import SETTLED
from notelens.stats.sample_record import AIDED_QUEUES
from notelens.study import contents
from notelens.study.reviewrows import (
    CODING,
    DOCUMENT,
    IS_READ,
    IS_SHARED,
    SENTENCE,
    WAS,
    one_row_a_sentence,
    with_coding_columns,
)
from notelens.study.store import Store


def names_of(rows: pl.DataFrame) -> dict[int, str]:
    """What each document is called: its `doc`, or else its number."""
    firsts = rows.select(DOCUMENT, Corpus(rows).column("doc")).unique(
        DOCUMENT, keep="first", maintain_order=True
    )
    return {number: name or f"Document {number + 1:,}" for number, name in firsts.iter_rows()}


def in_sample(rows: pl.DataFrame) -> pl.Expr:
    """Whether each row's document was drawn."""
    if "sample_chance" not in rows.columns:
        return pl.repeat(False, pl.len())
    return pl.col("sample_chance").is_not_null().any().over(DOCUMENT)


def visible_to(coder: str) -> pl.Expr:
    """Whether a read row is the coder's own, or one that all coders see."""
    return IS_SHARED | pl.col("coder").eq_missing(coder)


class Documents:
    """It never changes, so a request can use it without a lock. `updated` gives the next one.

    `sentences` has one row a sentence, and `read` one for each reading that counts. Arrays go by document
    number; a removed document keeps its number, with no sentences.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        with store.transaction() as database:
            self.revision = store.revision()
            # It changes only when sentences do.
            self.basis = store.query("SELECT max(id) FROM actions WHERE kind IN ('add', 'revise')")[0][0] or 0
            self.source = contents.read_source(database)
            rows = contents.read_rows(database, self.source)
        self.sentences = one_row_a_sentence(self.source)
        self.of_sentence = self.sentences[DOCUMENT].to_numpy()
        self.lengths = np.bincount(self.of_sentence)
        sampled = self.sentences.select(in_sample(self.sentences)).to_series().to_numpy()
        self.is_sampled = np.bincount(self.of_sentence, sampled) > 0
        self.read = self._counting(rows)
        self.memory: dict[str, Any] = {}  # for others to keep what holds until more than the coding changes

    def updated(self) -> "Documents":
        """The documents as they stand now. After coding alone, only the documents concerned are read again."""
        with self.store.transaction() as database:
            actions = self.store.query("SELECT id, kind, document FROM actions WHERE id > ?", self.revision)
            if not actions:
                return self
            if any(kind not in ("decide", "memo") for _, kind, _ in actions):
                return Documents(self.store)
            changed = list({document for _, _, document in actions})
            rows = contents.read_rows(database, self.source, changed)
        later = copy.copy(self)
        later.revision = max(actions)[0]
        later.read = pl.concat([self.read.filter(~pl.col(DOCUMENT).is_in(changed)), self._counting(rows)])
        return later

    def _counting(self, rows: pl.DataFrame) -> pl.DataFrame:
        """What was coded with suggestions before it fell in the sample is to be coded again without them."""
        sampled = pl.Series(self.is_sampled[rows[DOCUMENT].to_numpy()])
        is_blind = ~pl.col("queue").is_in(AIDED_QUEUES).fill_null(False)
        return (
            with_coding_columns(rows)
            .filter(IS_READ & (is_blind | ~sampled))
            .select(DOCUMENT, SENTENCE, *CODING)
        )

    @property
    def votes(self) -> pl.DataFrame:
        """The readings that are not settlements."""
        return self.read.filter(pl.col("coder").ne_missing(SETTLED))

    def count_in_each(self, rows: pl.DataFrame) -> np.ndarray:
        """For each document, how many of its sentences are among the rows."""
        return np.bincount(
            one_row_a_sentence(rows.select(DOCUMENT, SENTENCE))[DOCUMENT].to_numpy(),
            minlength=len(self.lengths),
        )

    def is_covered_by(self, rows: pl.DataFrame) -> np.ndarray:
        """For each document, whether all its sentences are among the rows."""
        return (self.count_in_each(rows) == self.lengths) & (self.lengths > 0)

    def is_unfinished(self) -> np.ndarray:
        """For each document, whether it has a sentence that nobody has read."""
        return self.count_in_each(self.read) < self.lengths

    def seen_by(self, coder: str, documents: Sequence[int] | None = None) -> pl.DataFrame:
        """One row a sentence, with the coder's own labels or else the shared ones. Never another's."""
        chosen = pl.lit(True) if documents is None else pl.col(DOCUMENT).is_in(documents)
        read = self.read.filter(chosen)
        visible = one_row_a_sentence(read.filter(visible_to(coder)).sort(IS_SHARED, maintain_order=True))
        coding = visible.select(SENTENCE, "labels", "unknown", "spans", was=WAS, is_shared=IS_SHARED)
        by_others = pl.col(SENTENCE).is_in(read.filter(~visible_to(coder))[SENTENCE].implode())
        sentences = self.sentences.select(DOCUMENT, SENTENCE, "text").filter(chosen)
        return sentences.with_columns(by_others=by_others).join(
            coding, SENTENCE, "left", maintain_order="left"
        )

    def corpus(self, document: int) -> Corpus:
        """A document's sentences, for a model to label."""
        if not 0 <= document < len(self.lengths) or not self.lengths[document]:
            raise NotelensError("This study has no such document. It may have been removed in another tab.")
        return Corpus(self.sentences.filter(self.of_sentence == document))

    def name(self, document: int) -> str:
        """What a document is called."""
        return names_of(self.corpus(document).frame)[document]

    def blindness(self, document: int, coder: str) -> str | None:
        """Why the coder may see no suggestions here. They would pass on the labels of whoever coded it first."""
        self.corpus(document)
        if self.is_sampled[document]:
            return "sample"
        return "coded" if len(self.read.filter(pl.col(DOCUMENT) == document, ~visible_to(coder))) else None

    def coders(self) -> list[str]:
        """Everyone who has coded here or is named in the input, the most recent first."""
        named = with_coding_columns(self.source).filter(IS_READ)["coder"].drop_nulls().unique().sort()
        return [name for name in dict.fromkeys([*self.store.coders(), *named]) if name != SETTLED]
