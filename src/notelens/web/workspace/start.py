"""The start page's requests: recent studies, the practice study, and a new one."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from pydantic import BaseModel

from notelens.core.errors import NotelensError
from notelens.study.jobs import Job
from notelens.study.workspace import practice, shelf
from notelens.study.workspace.desk import Desk
from notelens.study.workspace.draft import Draft
from notelens.web.app import base_app
from notelens.web.workspace import drafts, work


class Recent(BaseModel):
    key: str


def start_app(desk: Desk, serve: Callable[[Path], str]) -> FastAPI:
    """`serve` opens the study in a file, and gives its address."""
    app, draft = base_app(), Draft(desk.scratch, desk.launch.reading)

    def opening(path: Path) -> Callable[[object], dict]:
        return lambda _: {"address": serve(path)}

    def creating(name: str) -> Job:
        path = desk.new_path(name)
        return draft.finishing("Creating the study", path, opening(path))

    @app.post("/api/shelf")
    def recent() -> dict:
        studies = [
            {
                "key": _key(path),
                "name": path.stem,
                "folder": str(path.parent),
                "changed": path.stat().st_mtime,
            }
            for path in shelf.recent()
        ]
        chosen = desk.launch.new_path
        is_chosen = chosen is not None and not chosen.exists()
        folder = chosen.absolute().parent if chosen and is_chosen else shelf.folder()
        return {
            "studies": studies,
            "folder": str(folder),
            "name": chosen.stem if chosen and is_chosen else "",
        }

    @app.post("/api/open")
    def reopen(asked: Recent) -> dict:
        for path in shelf.recent():
            if _key(path) == asked.key:
                return {"address": serve(path)}
        raise NotelensError("That study has been moved or deleted. To use a copy, drop it into a new study.")

    @app.post("/api/practice")
    def try_it() -> dict:
        path = shelf.new_path(practice.NAME)
        job = Job("changes", "Making the practice study", "practice:create", {"path": str(path)})
        job.then = opening(path)
        return work.begin(desk.jobs, job)

    app.include_router(work.routes(desk.jobs), prefix="/api")
    app.include_router(drafts.routes(desk.jobs, draft, creating), prefix="/api")
    return app


def _key(path: Path) -> str:
    """The page names a study by this, so it can open only one that is listed."""
    return hashlib.sha256(bytes(path)).hexdigest()
