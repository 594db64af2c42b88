"""A store's documents as they stand, and as each coder may see them."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.sampling import draw_sample
from notelens.study.reviewdb import SAMPLE_COLUMNS
from notelens.study.reviewrows import DOCUMENT, SENTENCE, apply_decisions, with_coding_columns
from notelens.study.store import Decision, Store

_UNSHOWN = {DOCUMENT, SENTENCE, "offset", "input_file", "coder", "queue", *SAMPLE_COLUMNS}
MOST_FACTS, LONGEST_FACT = 6, 60


def one_row_a_sentence(source: pl.DataFrame) -> pl.DataFrame:
    """Row n is sentence n."""
    return source.filter(pl.col(SENTENCE).is_first_distinct())


def in_sample(rows: pl.DataFrame) -> pl.Expr:
    if "sample_chance" not in rows.columns:
        return pl.repeat(False, pl.len())
    return pl.col("sample_chance").is_not_null().any().over(DOCUMENT)


class Documents:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._lock = threading.Lock()
        self._load()

    def _load(self) -> None:
        with self._lock:
            self.source = self.store.source()
            self.sentences = one_row_a_sentence(self.source)
            self.of_sentence = self.sentences[DOCUMENT].to_numpy()
            self.count = int(self.of_sentence.max()) + 1
            sampled = self.sentences.select(in_sample(self.sentences)).to_series().to_numpy()
            self.is_sampled = np.bincount(self.of_sentence, sampled) > 0
            self._counted = self.store.last_action()
            self._is_read = np.zeros(len(self.sentences), bool)
            self._count(self.rows())

    def rows(self, documents: Sequence[int] | None = None) -> pl.DataFrame:
        """One row a sentence and coder."""
        source = self.source if documents is None else self.source.filter(pl.col(DOCUMENT).is_in(documents))
        decisions = self.store.decisions(documents)
        return with_coding_columns(apply_decisions(source, decisions))

    def _unaided(self, rows: pl.DataFrame) -> pl.DataFrame:
        """What was coded with suggestions before it fell in the sample is to be coded again without them."""
        sampled = pl.Series(self.is_sampled[rows[DOCUMENT].to_numpy()])
        counts = pl.col("queue").is_null() | (pl.col("queue") == "sample") | ~sampled
        return rows.with_columns(pl.when(counts).then(pl.col("labels", "spans")))

    def _count(self, rows: pl.DataFrame) -> None:
        self._is_read[rows[SENTENCE].to_numpy()] = False
        self._is_read[self._unaided(rows).drop_nulls("labels")[SENTENCE].to_numpy()] = True

    def is_unfinished(self) -> np.ndarray:
        """For each document, whether it has a sentence that nobody has read."""
        with self._lock:
            last = self.store.last_action()
            if last != self._counted:
                self._count(self.rows(self.store.changed_since(self._counted)))
                self._counted = last
            return np.bincount(self.of_sentence[~self._is_read], minlength=self.count) > 0

    def seen_by(self, coder: str, documents: Sequence[int] | None = None) -> pl.DataFrame:
        """One row a sentence, with the coder's own labels or else the input's unsigned ones. Never another's."""
        rows = self._unaided(self.rows(documents)).select(
            DOCUMENT, SENTENCE, "text", "labels", "spans", "coder"
        )
        read = rows.drop_nulls("labels").with_columns(is_own=pl.col("coder") == coder)
        visible = read.filter(pl.col("is_own").fill_null(True)).sort("is_own", nulls_last=True)
        return (
            one_row_a_sentence(rows)
            .select(
                DOCUMENT,
                SENTENCE,
                "text",
                by_others=pl.col(SENTENCE).is_in(read.filter(~pl.col("is_own"))[SENTENCE].implode()),
            )
            .join(
                one_row_a_sentence(visible).select(SENTENCE, "labels", "spans"),
                SENTENCE,
                "left",
                maintain_order="left",
            )
        )

    def corpus(self, document: int) -> Corpus:
        """A document's sentences, for a model to label."""
        self.check(document)
        return Corpus(self.sentences.filter(self.of_sentence == document))

    def blindness(self, document: int, coder: str) -> str | None:
        """Why the coder may see no suggestions here. They would pass on the labels of whoever coded it first."""
        self.check(document)
        if self.is_sampled[document]:
            return "sample"
        return "coded" if self.seen_by(coder, [document])["by_others"].any() else None

    def name(self, sentence: int) -> str:
        name = self.sentences["doc"][sentence] if "doc" in self.sentences.columns else None
        return name or f"Document {self.of_sentence[sentence] + 1:,}"

    def page(self, document: int, coder: str) -> dict[str, Any]:
        corpus = self.corpus(document)
        # The version first: if a change slips in between, the next save is refused rather than laid over it.
        version = self.store.version(document, coder)
        own = self.store.decisions([document]).filter(coder=coder)
        rejected = dict(zip(own[SENTENCE], own["rejected"].to_list(), strict=True))
        rows = self.seen_by(coder, [document]).select(SENTENCE, "text", "labels", "spans")
        sentences = [
            {
                "sentence": number,
                "text": text,
                "labels": labels,
                "spans": spans or [],
                "rejected": rejected.get(number, []),
            }
            for number, text, labels, spans in rows.iter_rows()
        ]
        return {
            "number": document,
            "name": self.name(rows[SENTENCE][0]),
            "facts": _facts(corpus),
            "version": version,
            "blind": self.blindness(document, coder),
            "sentences": sentences,
        }

    def check(self, document: int, decisions: Sequence[Decision] = ()) -> None:
        if not 0 <= document < self.count:
            raise NotelensError("This review has no such document. Reload the page.")
        for decision in decisions:
            if (
                not 0 <= decision.sentence < len(self.of_sentence)
                or self.of_sentence[decision.sentence] != document
            ):
                raise NotelensError("That sentence is not in this document. Reload the page.")
            length = len(self.sentences["text"][decision.sentence])
            for span in decision.spans:
                if not 0 <= span.start <= span.end <= length or span.label not in (decision.labels or ()):
                    raise NotelensError(
                        "Marked words must lie in their sentence, and carry one of its labels."
                    )
        if len({decision.sentence for decision in decisions}) < len(decisions):
            raise NotelensError("One change can't decide on a sentence twice.")

    def draw_sample(self, size: int, seed: int) -> None:
        if self.is_sampled.any():
            raise NotelensError("This review already has a random sample.")
        if not 1 <= size <= self.count:
            raise NotelensError(f"Choose a size from 1 to {self.count:,}, the number of documents.")
        rows = self.sentences.select(DOCUMENT, "text", doc=pl.col(DOCUMENT))
        self.store.set_sample(draw_sample(Corpus(rows), size, seed=seed).frame)
        self._load()


def _facts(corpus: Corpus) -> list[str]:
    """The metadata that holds for the whole document."""
    names = [name for name in ("person", *corpus.metadata_columns) if name in corpus.frame.columns]
    columns = (corpus.frame[name].drop_nulls() for name in names if name not in _UNSHOWN)
    facts = [
        f"{each.name}: {each[0]}" for each in columns if not each.dtype.is_nested() and each.n_unique() == 1
    ]
    return [fact for fact in facts if len(fact) <= LONGEST_FACT][:MOST_FACTS]
