"""Beginning a session, and finding the way through the queues."""

from dataclasses import asdict

from fastapi import APIRouter

from notelens.study import exports, sample, suggestions
from notelens.study.schema import SHORTCUTS
from notelens.study.search import Query, search
from notelens.study.study import Study
from notelens.web import messages

DEFAULT_CODER = "coder 1"  # never the login name, since it goes into exports
DEFAULT_BATCH = 10


def routes(study: Study) -> APIRouter:
    router, store, learner, preferences = APIRouter(), study.store, study.learner, study.preferences

    @router.post("/start")
    def start() -> dict:
        learner.start()
        coders = study.documents.coders()
        # Where several might be at the keyboard, the page asks rather than offer the last.
        unasked = None if coders else DEFAULT_CODER
        return {
            "name": store.path.stem,
            "coder": study.known_as(preferences.coder) if preferences.coder else unasked,
            "coders": coders,
            "batch": preferences.batch or store.setting("batch", DEFAULT_BATCH),
            "formats": list(exports.FORMATS.items()),
            "shortcuts": SHORTCUTS,
        }

    @router.post("/resume")
    def resume(asked: messages.Resume) -> dict:
        if asked.batch:
            store.set_setting("batch", asked.batch)
        coder = study.known_as(asked.coder)
        return study.guide.resume(coder) | {"coder": coder}

    @router.post("/status")
    def status(asked: messages.FromAnyone | None = None) -> dict:
        labels = store.labels()
        return {
            "labels": list(map(asdict, labels)),
            "progress": study.progress(asked.coder or None if asked else None),
            "model": suggestions.model_status(learner, labels),
            "layout": store.layout(),
        }

    @router.post("/next")
    def next_document(asked: messages.Next) -> dict:
        return study.guide.next(asked.coder, asked.queue, asked.after, asked.seen)

    @router.post("/previous")
    def previous_document(asked: messages.Open) -> dict:
        return {"document": study.guide.previous(asked.document)}

    @router.post("/search")
    def find(asked: messages.Search) -> dict:
        query = Query(**asked.model_dump(exclude={"coder"}))
        with store.transaction():
            return search(study.documents, asked.coder, query, learner.learned.lesson.suggested)

    @router.post("/sample")
    def about_sample() -> dict:
        return {"stays": sample.why_it_stays(study.documents)}

    return router
