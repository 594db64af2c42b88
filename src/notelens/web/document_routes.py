"""Showing one document, and changing it."""

from collections.abc import Callable

from fastapi import APIRouter

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.study import pages, suggestions
from notelens.study.editing import Editor
from notelens.study.reviewrows import SENTENCE
from notelens.study.study import Study
from notelens.web import messages


def routes(study: Study) -> APIRouter:
    router = APIRouter()
    router.include_router(_showing(study))
    router.include_router(_changing(study))
    return router


def _showing(study: Study) -> APIRouter:
    router, store, learner = APIRouter(), study.store, study.learner

    def unblinded(asked: messages.Open) -> Corpus:
        documents = study.documents
        if documents.blindness(asked.document, asked.coder):
            raise NotelensError(
                "Suggestions are hidden for this document, so that they can't sway its coding."
            )
        return documents.corpus(asked.document)

    @router.post("/document")
    def document(asked: messages.Open) -> dict:
        with store.transaction():
            page = pages.page(study.documents, asked.document, asked.coder, asked.queue)
        doubts: dict[int, list[str]] = {}
        if asked.queue == "miscoded":
            for sentence, label in (
                study.guide.doubts(asked.coder, [asked.document]).select(SENTENCE, "label").rows()
            ):
                doubts.setdefault(sentence, []).append(label)
        for each in page["sentences"]:
            each["doubts"] = doubts.get(each["sentence"], [])
        return page

    @router.post("/suggestions")
    def suggest(asked: messages.Open) -> dict:
        return suggestions.suggest(learner, store.labels(), unblinded(asked))

    @router.post("/why")
    def why(asked: messages.Why) -> dict:
        return {
            "reasons": suggestions.reasons(
                learner, store.labels(), unblinded(asked), asked.sentence, asked.also
            )
        }

    return router


def _changing(study: Study) -> APIRouter:
    router, store = APIRouter(), study.store

    def change(asked: messages.Change, make: Callable[[Editor], int]) -> dict:
        with study.editing(asked.document, asked.coder, asked.queue, asked.version) as editor:
            return {"version": make(editor)}

    @router.post("/decide")
    def decide(asked: messages.Decide) -> dict:
        return change(asked, lambda editor: editor.decide(asked.decisions))

    @router.post("/memo")
    def memo(asked: messages.Memo) -> dict:
        return change(asked, lambda editor: editor.write_memo(asked.sentence, asked.text))

    @router.post("/split")
    def split(asked: messages.Split) -> dict:
        return change(asked, lambda editor: editor.split(asked.sentence, asked.at))

    @router.post("/join")
    def join(asked: messages.Join) -> dict:
        return change(asked, lambda editor: editor.join(asked.sentence))

    @router.post("/remove-document")
    def remove(asked: messages.Change) -> dict:
        return change(asked, Editor.remove)

    @router.post("/keep-document")
    def keep(asked: messages.Open) -> dict:
        with store.transaction(writing=True):
            store.set_setting("kept", [*store.setting("kept", []), asked.document])
            store.set_setting(
                "absent", [each for each in store.setting("absent", []) if each != asked.document]
            )
        return {}

    @router.post("/undo")
    def undo(asked: messages.Undo) -> dict:
        return {"version": store.set_undone(asked.action, asked.coder, True)}

    @router.post("/redo")
    def redo(asked: messages.Undo) -> dict:
        return {"version": store.set_undone(asked.action, asked.coder, False)}

    return router
