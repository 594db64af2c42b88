"""The page and the requests that it makes. All are POSTs, so that no text is ever in an address."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response

from notelens.core.errors import NotelensError
from notelens.study.store import Conflict
from notelens.study.study import Study
from notelens.web import document_routes, session_routes, study_routes

# Stated here, since on Windows the registry decides, and often calls JavaScript plain text.
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def create_app(study: Study) -> FastAPI:
    """The coding screen of one open study. Further routers may be included under /api."""
    app = base_app()
    for area in (session_routes, document_routes, study_routes):
        app.include_router(area.routes(study), prefix="/api")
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
