"""The requests of a study's own page, beside those of its coding screen."""

from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, FastAPI
from pydantic import BaseModel, Field

from notelens.study.jobs import Job
from notelens.study.study import Study
from notelens.study.workspace import overview
from notelens.study.workspace.desk import Desk
from notelens.study.workspace.draft import Draft
from notelens.study.workspace.questions import Question
from notelens.web.app import create_app
from notelens.web.workspace import drafts, findings, work


class Choices(BaseModel):
    width: Annotated[float, Field(ge=0.01, le=0.5)] | None = None
    works_alone: bool | None = None
    has_enough: bool | None = None
    question: Question | None = None


class WantedSample(BaseModel):
    size: int
    by: str | None = None
    focus: str | None = None


class StandIn(BaseModel):
    queue: Literal["sample", "double"]


class Near(BaseModel):
    text: Annotated[str, Field(max_length=20_000)] = ""
    sentence: Annotated[int, Field(ge=0, lt=2**53)] | None = None
    limit: Annotated[int, Field(ge=1, le=200)] = 20


class Languages(BaseModel):
    multilingual: bool = False


def study_app(desk: Desk, study: Study) -> FastAPI:
    """Everything that is served for one open study."""
    app, path = create_app(study), study.store.path.absolute()
    draft = Draft(desk.scratch, desk.launch.reading, path)
    for router in (
        work.routes(desk.jobs),
        drafts.routes(desk.jobs, draft, lambda name: draft.finishing("Adding to the study", path, dict)),
        findings.routes(desk, study),
        _overview(desk, study),
        _exploring(desk, study),
    ):
        app.include_router(router, prefix="/api")
    return app


def _overview(desk: Desk, study: Study) -> APIRouter:
    router, store = APIRouter(), study.store

    @router.post("/overview")
    def where_it_stands() -> dict:
        return overview.overview(study)

    @router.post("/choose")
    def choose(asked: Choices) -> dict:
        with store.transaction(writing=True):
            store.set_setting(
                overview.CHOICES, store.setting(overview.CHOICES, {}) | asked.model_dump(exclude_none=True)
            )
        return {}

    @router.post("/draw")
    def draw(asked: WantedSample) -> dict:
        about = {"path": str(store.path.absolute()), "seed": study.preferences.seed}
        return work.begin(
            desk.jobs,
            Job("changes", "Drawing the sample", "changing:draw", about | asked.model_dump()),
        )

    @router.post("/stand-in")
    def stand_in(asked: StandIn) -> dict:
        arguments = {"path": str(store.path.absolute()), "queue": asked.queue}
        return work.begin(desk.jobs, Job("changes", "A stand-in is coding", "practice:stand_in", arguments))

    return router


def _exploring(desk: Desk, study: Study) -> APIRouter:
    router = APIRouter()

    def index() -> dict[str, Any]:
        return {"path": str(study.store.path.absolute()), "basis": study.documents.basis}

    @router.post("/index")
    def encode() -> dict:
        return work.begin(desk.jobs, Job("meaning", "Reading for meaning", "nearest:encode", index()))

    @router.post("/nearest")
    def nearest(asked: Near) -> dict:
        documents = study.documents
        # A sentence that was met as an example of a label could not then be coded blind.
        held_back = np.flatnonzero(documents.is_sampled & documents.is_unfinished()).tolist()

        def with_text(found: dict) -> dict:
            return found | {
                "hits": overview.described(documents, [{"sentence": each} for each in found["sentences"]])
            }

        arguments = index() | asked.model_dump() | {"held_back": held_back}
        job = Job("meaning", "Finding sentences", "nearest:find", arguments, slot="search", then=with_text)
        return work.begin(desk.jobs, job)

    @router.post("/download-offer")
    def offer(asked: Languages) -> dict:
        return work.begin(desk.jobs, Job("changes", "Checking", "fetching:offer", asked.model_dump()))

    @router.post("/download")
    def download(asked: Languages) -> dict:
        return work.begin(desk.jobs, Job("download", "Language models", "fetching:fetch", asked.model_dump()))

    return router
