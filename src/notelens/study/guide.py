"""Which document a coder gets next, in each queue, and where she left off."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.study import queues
from notelens.study.documents import Documents
from notelens.study.learner import Learner
from notelens.study.reviewrows import DOCUMENT, SENTENCE

NOTICES = {
    "done": (
        "Every document is coded",
        "Thank you. You can check the probably miscoded ones, or export your work.",
    ),
    "only sample": ("Only the random sample is left", "Choose “Random sample” above to code it."),
    "sample done": (
        "The sample is coded",
        "The command “notelens prevalence” can now use it to correct the model’s counts.",
    ),
    "no sample": (
        "There is no random sample yet",
        "A random sample, coded without suggestions, lets notelens say how common each label is, with an interval. "
        "It can be drawn only once. To stratify it, or to sample people, use the command “notelens sample”.",
    ),
    "learning": ("The model is reading the documents", "The first one will appear here by itself."),
    "checking": ("The model is checking your coding", "This takes a little longer than retraining."),
    "no doubts": (
        "Nothing looks miscoded",
        "The model firmly disputes none of the coding that you have not yet checked.",
    ),
}


class Guide:
    def __init__(self, documents: Documents, learner: Learner, seed: int) -> None:
        self._documents, self._learner, self._seed = documents, learner, seed

    def resume(self, coder: str) -> dict[str, Any]:
        undoable = self._documents.store.recent_actions(coder)
        unfinished = self._documents.is_unfinished()
        queue = "sample" if (unfinished & self._documents.is_sampled).any() else "order"
        document = None
        if undoable:
            last = undoable[-1]
            queue = "order" if last["queue"] == "search" else last["queue"]
            if self._documents.seen_by(coder, [last["document"]])["labels"].has_nulls():
                document = last["document"]
            elif queue == "order":
                document = self.next(coder, queue, last["document"], ())["document"]
        return {"queue": queue, "document": document, "undoable": undoable}

    def next(self, coder: str, queue: str, after: int | None, seen: Collection[int]) -> dict[str, Any]:
        """Documents in `seen` were skipped, and come round again only when no others are left."""
        if queue == "miscoded":
            return self._next_miscoded(coder, seen)
        unfinished, sampled = self._documents.is_unfinished(), self._documents.is_sampled
        if queue == "sample":
            if not sampled.any():
                return _notice("no sample") | {"can_draw": True}
            order = self._sample_order()
            return _first(order[unfinished[order]], seen) or _notice("sample done")
        # The sample is met only in its own random order, so that any first part of it is random too.
        waiting = np.flatnonzero(unfinished & ~sampled)
        if not len(waiting):
            return _notice("only sample" if unfinished.any() else "done")
        if queue == "order":
            later = waiting[waiting > (-1 if after is None else after)]
            return {"document": int((later if len(later) else waiting)[0])}
        learned = self._learner.learned
        if learned.basis is None and self._learner.is_busy_with("lesson"):
            return _notice("learning") | {"waiting": True}
        ranking = np.array(learned.lesson.ranking, int)
        # With no model yet, a random spread is the best start.
        order = np.concatenate(
            [ranking[np.isin(ranking, waiting)], np.random.default_rng(self._seed).permutation(waiting)]
        )
        return _first(order, seen)

    def _sample_order(self) -> np.ndarray:
        documents = self._documents
        rows = documents.sentences.filter(documents.is_sampled[documents.of_sentence])
        by_people = "sample_unit" in rows.columns and "people" in rows["sample_unit"].cast(pl.String)
        numbers, first = np.unique(rows[DOCUMENT].to_numpy(), return_index=True)
        return numbers[queues.shuffled(Corpus(rows).groups[first] if by_people else numbers, self._seed)]

    def doubts(self, coder: str, within: Sequence[int] | None = None) -> pl.DataFrame:
        """The model's doubts about the coder's labels that she has not yet checked, the strongest first."""
        documents = self._documents
        schema = {SENTENCE: pl.Int64, "label": pl.String, "given": pl.Boolean}
        doubts = pl.DataFrame(self._learner.doubts, schema, orient="row")
        numbers = np.unique(documents.of_sentence[doubts[SENTENCE].to_numpy()] if within is None else within)
        # Correcting the sample only where the model objects would bend it towards the model.
        chosen = numbers[~documents.is_sampled[numbers]].tolist()
        checked = documents.store.decisions(chosen).filter(coder=coder, queue="miscoded")
        return (
            doubts.join(documents.seen_by(coder, chosen), SENTENCE, maintain_order="left")
            .join(checked, SENTENCE, "anti", maintain_order="left")
            .filter(pl.col("labels").list.contains(pl.col("label")) == pl.col("given"))
        )

    def _next_miscoded(self, coder: str, seen: Collection[int]) -> dict[str, Any]:
        was_checking = self._learner.is_busy_with("doubts")
        if found := _first(self.doubts(coder)[DOCUMENT].to_numpy(), seen):
            return found
        self._learner.want_fresh_doubts()
        if was_checking or self._learner.is_busy_with("doubts"):
            return _notice("checking") | {"waiting": True}
        return _notice("no doubts")


def _first(order: np.ndarray, seen: Collection[int]) -> dict[str, Any]:
    unseen = order[~np.isin(order, list(seen))]
    return {"document": int((unseen if len(unseen) else order)[0])} if len(order) else {}


def _notice(name: str) -> dict[str, Any]:
    title, text = NOTICES[name]
    return {"document": None, "title": title, "text": text}
