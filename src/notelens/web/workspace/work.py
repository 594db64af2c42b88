"""Requests about background work, which any tab may watch, cancel or collect."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel

from notelens.core.errors import NotelensError
from notelens.study.jobs import Job, Jobs

# Seconds that a request waits for its job, so that quick work needs no more.
FIRST_LOOK, LATER_LOOKS = 0.15, 0.5


class Numbered(BaseModel):
    number: int


def begin(jobs: Jobs, job: Job) -> dict[str, Any]:
    """Start a job, and give the answer from which the page follows it."""
    return jobs.start(job).report(FIRST_LOOK)


def routes(jobs: Jobs) -> APIRouter:
    """The same for the start page and every study, which share their jobs."""
    router = APIRouter()

    @router.post("/jobs")
    def all_jobs() -> list[dict]:
        return [job.summary() for job in jobs.all()]

    @router.post("/job")
    def one_job(asked: Numbered) -> dict:
        return jobs.numbered(asked.number).report(LATER_LOOKS)

    @router.post("/cancel")
    def cancel(asked: Numbered) -> dict:
        jobs.cancel(asked.number)
        return {}

    @router.post("/file")
    def file(asked: Numbered) -> FileResponse:
        """The page names a job and never a path, so it can fetch only what it asked to have made."""
        job = jobs.numbered(asked.number)
        if not job.is_file:
            raise NotelensError("That file is not ready. Ask for it again.")
        return FileResponse(Path(job.result["path"]), media_type="application/octet-stream")

    return router
