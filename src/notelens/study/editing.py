"""What a coder can do to a document: decide, write a memo, split or join sentences, or remove it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS
from notelens.core.errors import NotelensError
from notelens.study import contents
from notelens.study.carrying import as_rows, as_sentences, carry, revise, unused_numbers
from notelens.study.disputes import coded_twice
from notelens.study.documents import Documents
from notelens.study.reviewrows import CODING, DOCUMENT, OWN_COLUMNS, SENTENCE
from notelens.study.store import Conflict, Decision


@dataclass(frozen=True)
class Editor:
    """One change by one coder, inside a transaction of the store. Each method returns the new version.

    It is refused unless the document still is at the `version` that the coder saw.
    """

    documents: Documents
    document: int
    coder: str
    queue: str
    version: int

    def __post_init__(self) -> None:
        self.documents.corpus(self.document)
        if self.version != self.documents.store.version(self.document, self.coder):
            raise Conflict(
                "It was changed in another tab or by another coder, or a sample was drawn. "
                "The page now shows what is saved."
            )

    def decide(self, decisions: Sequence[Decision]) -> int:
        """Record the coder's labels, or in the queue "settle" a settlement."""
        documents, store = self.documents, self.documents.store
        seen = documents.seen_by(self.coder, [self.document])
        _check(
            decisions, dict(seen.select(SENTENCE, "text").iter_rows()), {each.key for each in store.labels()}
        )
        if self.queue == "settle":
            twice = coded_twice(documents.read.filter(pl.col(DOCUMENT) == self.document))
            if not {each.sentence for each in decisions} <= set(twice[SENTENCE]):
                raise NotelensError("Only a sentence that two people have coded can be settled.")
            return store.decide(self.document, self.coder, self.queue, decisions)
        is_sampled = documents.is_sampled[self.document]
        if self.queue == "sample" and not is_sampled:
            raise NotelensError("This document is not in the random sample. Reload the page.")
        shared = set(seen.filter("is_shared")[SENTENCE]) & {each.sentence for each in decisions}
        return store.decide(
            self.document, self.coder, "sample" if is_sampled else self.queue, decisions, shared
        )

    def write_memo(self, sentence: int | None, text: str) -> int:
        """Replace the coder's memo on a sentence, or with None on the document. An empty text takes it away."""
        if sentence is not None:
            self._place(sentence)
        store = self.documents.store
        action = store.record("memo", self.document, self.coder, self.queue)
        store.add_memo(action, sentence, self.coder, text.strip())
        return action

    def split(self, sentence: int, at: Sequence[int]) -> int:
        """Begin a new sentence at each of these characters."""
        place = self._place(sentence)
        text, pieces = self.documents.corpus(self.document).texts[place], {}
        for start, end in pairwise([0, *sorted(set(at)), len(text)]):
            if not (piece := text[start:end].strip()):
                raise NotelensError("Choose places inside the sentence, with words between them.")
            pieces[text.index(piece, start)] = piece
        return self._break_anew(place, 1, pieces)

    def join(self, sentence: int) -> int:
        """Make one sentence of this one and the next."""
        place, corpus = self._place(sentence), self.documents.corpus(self.document)
        if place + 1 == len(corpus):
            raise NotelensError("This is the last sentence. To join it to the one before, choose that one.")
        first, second = corpus.texts[place : place + 2]
        offsets = corpus.frame["offset"][place : place + 2] if _has_offsets(corpus.frame) else None
        is_touching = offsets is not None and offsets.diff()[1] == len(first)
        return self._break_anew(place, 2, {0: first + " " * (not is_touching) + second})

    def remove(self) -> int:
        """Take the document out of the study."""
        if np.count_nonzero(self.documents.lengths) == 1:
            raise NotelensError("This is the study’s only document, so it can’t be removed.")
        return self.documents.store.record("revise", self.document, self.coder, self.queue, is_public=True)

    def _place(self, sentence: int) -> int:
        place = self.documents.corpus(self.document).frame[SENTENCE].index_of(sentence)
        if place is None:
            raise NotelensError("That sentence is not in this document. Reload the page.")
        return place

    def _break_anew(self, place: int, count: int, pieces: dict[int, str]) -> int:
        """Put `pieces`, each by its start within the first, in place of `count` sentences."""
        store = self.documents.store
        with store.transaction(writing=True) as database:
            rows = contents.read_rows(database, self.documents.source, [self.document])
        old = as_sentences(rows)[self.document]
        new = carry(
            old[place : place + count], list(pieces.values()), [label.key for label in store.labels()]
        )
        sentences = [*old[:place], *new, *old[place + count :]]
        metadata = rows.drop(*OWN_COLUMNS, *CODING, *MODEL_COLUMNS, strict=False)[
            [each.row for each in sentences]
        ]
        # Rows with no `doc` would each be a document.
        metadata = metadata.with_columns(doc=pl.lit(self.documents.name(self.document)))
        if _has_offsets(metadata):
            shifts = [0] * place + list(pieces) + [0] * (len(old) - place - count)
            metadata = metadata.with_columns(pl.col("offset") + pl.Series(shifts))
        store.set_setting("unit", None)
        revised, heirs = as_rows({self.document: sentences}, metadata, unused_numbers(store)[1])
        return revise(store, revised, heirs, self.coder, self.queue)


def _has_offsets(rows: pl.DataFrame) -> bool:
    return "offset" in rows.columns and rows.schema["offset"].is_integer()


def _check(decisions: Sequence[Decision], texts: dict[int, str], labels: set[str]) -> None:
    if len({decision.sentence for decision in decisions}) < len(decisions):
        raise NotelensError("One change can't decide on a sentence twice.")
    for decision in decisions:
        if decision.sentence not in texts:
            raise NotelensError("That sentence is not in this document. Reload the page.")
        if not labels.issuperset([*(decision.labels or ()), *decision.unknown]):
            raise NotelensError("One of its labels was removed or merged in another tab.")
        for span in decision.spans:
            is_inside = 0 <= span.start <= span.end <= len(texts[decision.sentence])
            if not is_inside or span.label not in (decision.labels or ()):
                raise NotelensError("Marked words must lie in their sentence, and carry one of its labels.")
