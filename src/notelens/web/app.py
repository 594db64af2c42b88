"""The page and the requests that it makes. All are POSTs, so that no text is ever in an address."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.study import exports, labels, suggestions
from notelens.study.documents import Documents
from notelens.study.guide import Guide
from notelens.study.learner import Learner
from notelens.study.reviewrows import SENTENCE, with_coding_columns
from notelens.study.search import search
from notelens.study.store import Conflict
from notelens.study.study import Preferences, Study
from notelens.web import messages

DEFAULT_CODER = "coder 1"  # never the login name, since it goes into exports
# Stated here, since on Windows the registry decides, and often calls JavaScript plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(study: Study) -> FastAPI:
    """The coding screen of one open study. Further routers may be included under /api."""
    app = base_app()
    for routes in (_coding, _tools):
        app.include_router(routes(study.documents, study.learner, study.preferences), prefix="/api")
    return app


def base_app() -> FastAPI:
    """An app with no study: it serves the static files, and turns errors into messages for the page."""
    # FastAPI would hand requests to any OpenTelemetry exporter that the environment has set up.
    silent: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    app = FastAPI(openapi_url=None, telemetry=silent)
    static = Path(__file__).with_name("static")
    assets = {
        path.relative_to(static).as_posix(): path for path in static.rglob("*") if path.suffix in MEDIA_TYPES
    }

    @app.get("/{name:path}")
    def asset(name: str) -> Response:
        path = assets.get(name or "index.html")
        return (
            Response(path.read_bytes(), media_type=MEDIA_TYPES[path.suffix]) if path else Response(None, 404)
        )

    @app.exception_handler(NotelensError)
    def explain(request: Request, error: NotelensError) -> Response:
        return JSONResponse({"error": str(error)}, 409 if isinstance(error, Conflict) else 400)

    @app.exception_handler(RequestValidationError)
    def refuse(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"error": "A field is empty, too long or of the wrong kind."}, 422)

    return app


def _coding(documents: Documents, learner: Learner, preferences: Preferences) -> APIRouter:
    router, store, guide = APIRouter(), documents.store, Guide(documents, learner, preferences.seed)

    def unblinded(asked: messages.Open) -> Corpus:
        if documents.blindness(asked.document, asked.coder):
            raise NotelensError(
                "Suggestions are hidden for this document, so that they can't sway its coding."
            )
        return documents.corpus(asked.document)

    @router.post("/start")
    def start() -> dict:
        learner.start()
        recent = store.coders()
        named = with_coding_columns(documents.source)["coder"].drop_nulls().unique().sort()
        return {
            "name": store.path.stem,
            "coder": preferences.coder or next(iter(recent), DEFAULT_CODER),
            "coders": list(dict.fromkeys([*recent, *named])),
            "batch": preferences.batch or 10,
            "is_resumed": bool(recent),
            "formats": list(exports.FORMATS.items()),
        }

    @router.post("/resume")
    def resume(asked: messages.FromCoder) -> dict:
        return guide.resume(asked.coder)

    @router.post("/status")
    def status() -> dict:
        done, sampled, current = ~documents.is_unfinished(), documents.is_sampled, store.labels()
        counts = {
            "documents": len(done),
            "coded": done.sum(),
            "sampled": sampled.sum(),
            "sampled_coded": done[sampled].sum(),
        }
        return {
            "labels": list(map(asdict, current)),
            "progress": {name: int(value) for name, value in counts.items()},
            "model": suggestions.model_status(learner, current),
        }

    @router.post("/next")
    def next_document(asked: messages.Next) -> dict:
        return guide.next(asked.coder, asked.queue, asked.after, asked.seen)

    @router.post("/document")
    def document(asked: messages.Open) -> dict:
        page = documents.page(asked.document, asked.coder)
        doubts: dict[int, list[str]] = {}
        if asked.queue == "miscoded":
            for sentence, label in (
                guide.doubts(asked.coder, [asked.document]).select(SENTENCE, "label").rows()
            ):
                doubts.setdefault(sentence, []).append(label)
        for each in page["sentences"]:
            each["doubts"] = doubts.get(each["sentence"], [])
        return page

    @router.post("/suggestions")
    def suggest(asked: messages.Open) -> dict:
        return {"sentences": suggestions.suggest(learner, store.labels(), unblinded(asked))}

    @router.post("/why")
    def why(asked: messages.Why) -> dict:
        return {
            "reasons": suggestions.reasons(
                learner, store.labels(), unblinded(asked), asked.sentence, asked.also
            )
        }

    @router.post("/decide")
    def decide(asked: messages.Decide) -> dict:
        documents.check(asked.document, asked.decisions)
        is_sampled = documents.is_sampled[asked.document]
        if asked.queue == "sample" and not is_sampled:
            raise NotelensError("This document is not in the random sample. Reload the page.")
        queue = "sample" if is_sampled else asked.queue
        return {"version": store.decide(asked.document, asked.coder, queue, asked.version, asked.decisions)}

    @router.post("/undo")
    def undo(asked: messages.Undo) -> dict:
        store.undo(asked.action, asked.coder)
        return {}

    return router


def _tools(documents: Documents, learner: Learner, preferences: Preferences) -> APIRouter:
    router, store = APIRouter(), documents.store

    @router.post("/search")
    def find(asked: messages.Search) -> dict:
        return search(
            documents, asked.coder, asked.text, asked.status, asked.label, learner.learned.lesson.suggested
        )

    @router.post("/add-label")
    def add_label(asked: messages.NewLabel) -> dict:
        return {"key": labels.add(store, asked.code)}

    @router.post("/edit-label")
    def edit_label(asked: messages.EditLabel) -> dict:
        labels.edit(store, asked.key, asked.before, asked.code)
        return {}

    @router.post("/remove-label")
    def remove_label(asked: messages.OldLabel) -> dict:
        labels.remove(store, asked.key, Corpus(documents.source).label_names())
        return {}

    @router.post("/draw-sample")
    def draw(asked: messages.Draw) -> dict:
        documents.draw_sample(asked.size, preferences.seed)
        return {}

    @router.post("/retrain")
    def retrain() -> dict:
        learner.want("lesson")
        return {}

    @router.post("/export")
    def export(asked: messages.Export) -> dict:
        return {"path": str(exports.export(documents, learner, asked.suffix, asked.only_coded))}

    return router
