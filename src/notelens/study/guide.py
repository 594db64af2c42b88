"""Which document a coder gets next, in each queue, and where she left off."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from notelens.study import progress, sample
from notelens.study.documents import Documents, visible_to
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
        "The findings can now use it to correct the model’s counts. Drawing more narrows their intervals.",
    ),
    "no sample": (
        "There is no random sample yet",
        "A random sample, coded without suggestions, lets notelens say how common each label is, with an interval. "
        "You can draw more later.",
    ),
    "learning": ("The model is reading the documents", "The first one will appear here by itself."),
    "checking": ("The model is checking your coding", "This takes a little longer than retraining."),
    "no doubts": (
        "Nothing looks miscoded",
        "The model firmly disputes none of your coding outside the random sample that you have not yet checked.",
    ),
    "nothing to check": (
        "Nothing was checked",
        "You have coded nothing outside the random sample. The sample is never checked, since correcting it only "
        "where the model objects would bend it towards the model.",
    ),
    "too little to check": (
        "Nothing was checked",
        "No label has enough coded examples yet for a model to judge your coding by.",
    ),
    "double": (
        "Nothing to double-code",
        "Documents that one other person has coded appear here, with their labels hidden.",
    ),
    "settle": ("Nothing to settle", "Sentences on which two coders disagree appear here."),
    "catch-up": (
        "You have caught up",
        "When a label is added, the documents that you coded before it appear here. Each coder catches up on her own.",
    ),
    "changed": (
        "No change needs a look",
        "Coding that you gave to a text that has since changed appears here.",
    ),
}


@dataclass(frozen=True)
class Guide:
    documents: Documents
    learner: Learner
    seed: int

    def resume(self, coder: str) -> dict[str, Any]:
        """The queue, document and sentence to go on from, the documents before them, and what can be undone."""
        documents = self.documents
        undoable = documents.store.recent_actions(coder)
        exists = set(np.flatnonzero(documents.lengths).tolist())
        visits = {
            each["document"]: _resumed(each["queue"])
            for each in reversed(undoable)
            if each["document"] in exists
        }
        trail = [{"number": number, "queue": queue} for number, queue in reversed(visits.items())]
        queue = "sample" if (documents.is_unfinished() & documents.is_sampled).any() else "order"
        place = {"queue": queue, "document": None, "sentence": None, "trail": trail, "undoable": undoable}
        if not trail:
            return place
        number, queue = trail[-1].values()
        rows = documents.seen_by(coder, [number])
        unread = np.flatnonzero(rows["labels"].is_null().to_numpy())
        if len(unread) and queue != "settle":
            last = next((each["sentence"] for each in reversed(undoable) if each["document"] == number), None)
            reached = -1 if last is None else rows[SENTENCE].index_of(last) or 0
            # With only skipped sentences left, she goes on from where she stopped and not from the first of those.
            at = next(iter(unread[unread > reached]), max(reached, 0))
            return place | {
                "queue": queue,
                "document": number,
                "sentence": rows[SENTENCE][int(at)],
                "trail": trail[:-1],
            }
        following = self.next(coder, queue, number, ())["document"] if queue == "order" else None
        return place | {"queue": queue, "document": following}

    def previous(self, before: int) -> int | None:
        """The document before another in the study's own order, outside the sample."""
        earlier = np.flatnonzero(((self.documents.lengths > 0) & ~self.documents.is_sampled)[:before])
        return int(earlier[-1]) if len(earlier) else None

    def next(self, coder: str, queue: str, after: int | None, seen: Collection[int]) -> dict[str, Any]:
        """The next `document`, or None and a notice. Those in `seen` come round again when no others are left."""
        documents = self.documents
        if queue == "miscoded":
            return self._next_miscoded(coder, after, seen)
        if queue in ("double", "settle", "catch-up", "changed"):
            order = np.flatnonzero(progress.waiting(documents, queue, coder))
            # At random, so that the agreement stands for all; the sample and begun ones first.
            if queue == "double":
                begun = documents.count_in_each(documents.votes.filter(coder=coder)) > 0
                chance = np.random.default_rng(self.seed).random(len(begun))
                order = order[np.lexsort((chance[order], ~documents.is_sampled[order], ~begun[order]))]
            return _first(order, after, seen) or _notice(queue)
        unfinished, sampled = documents.is_unfinished(), documents.is_sampled
        if queue == "sample":
            if not sampled.any():
                return _notice("no sample")
            order = sample.order(documents, self.seed)
            return _first(order[unfinished[order]], after, seen) or _notice("sample done")
        # The sample is met only in its own random order, so that any first part of it is random too.
        waiting = np.flatnonzero(unfinished & ~sampled)
        if not len(waiting):
            return _notice("only sample" if unfinished.any() else "done")
        if queue == "order":
            later = waiting[waiting > (-1 if after is None else after)]
            return {"document": int((later if len(later) else waiting)[0])}
        learned = self.learner.learned
        if learned.basis is None and self.learner.is_busy_with("lesson"):
            return _notice("learning") | {"waiting": True}
        ranking = np.array(learned.lesson.ranking, int)
        # With no model yet, a random spread is the best start.
        rest = np.random.default_rng(self.seed).permutation(np.setdiff1d(waiting, ranking))
        return _first(np.concatenate([ranking[np.isin(ranking, waiting)], rest]), after, seen)

    def doubts(self, coder: str, within: Sequence[int] | None = None) -> pl.DataFrame:
        """The model's doubts about the coder's labels that she has not yet checked, the strongest first."""
        documents = self.documents
        schema = {SENTENCE: pl.Int64, "label": pl.String, "given": pl.Boolean}
        doubts = pl.DataFrame(self.learner.doubts or [], schema, orient="row")
        query = (
            "SELECT sentence FROM done JOIN decisions ON action = id WHERE coder = ? AND queue = 'miscoded'"
        )
        checked = [sentence for (sentence,) in documents.store.query(query, coder)]
        # Correcting the sample only where the model objects would bend it towards the model.
        sampled = np.flatnonzero(documents.is_sampled).tolist()
        return doubts.join(documents.seen_by(coder, within), SENTENCE, maintain_order="left").filter(
            ~pl.col(DOCUMENT).is_in(sampled),
            ~pl.col(SENTENCE).is_in(checked),
            pl.col("label").is_in([label.key for label in documents.store.labels()]),
            pl.col("labels").list.contains(pl.col("label")) == pl.col("given"),
        )

    def _next_miscoded(self, coder: str, after: int | None, seen: Collection[int]) -> dict[str, Any]:
        documents, learner = self.documents, self.learner
        if not documents.count_in_each(documents.read.filter(visible_to(coder)))[~documents.is_sampled].any():
            return _notice("nothing to check")
        was_checking = learner.is_busy_with("doubts")
        if found := _first(self.doubts(coder)[DOCUMENT].unique(maintain_order=True).to_numpy(), after, seen):
            return found
        learner.want_fresh("doubts")
        if was_checking or learner.is_busy_with("doubts"):
            return _notice("checking") | {"waiting": True}
        if learner.doubts is None:
            return _notice("too little to check") | ({"text": learner.failure} if learner.failure else {})
        return _notice("no doubts")


def _resumed(queue: str) -> str:
    """A search's results are gone after a restart."""
    return "order" if queue == "search" else queue


def _first(order: np.ndarray, after: int | None, seen: Collection[int]) -> dict[str, Any]:
    """The first that is unseen, or on a later lap the one that follows `after`."""
    unseen = order[~np.isin(order, list(seen))]
    lap = np.roll(order, -1 - np.flatnonzero(order == after)[0]) if after in order else order
    return {"document": int((unseen if len(unseen) else lap)[0])} if len(order) else {}


def _notice(name: str) -> dict[str, Any]:
    title, text = NOTICES[name]
    return {"document": None, "title": title, "text": text}
