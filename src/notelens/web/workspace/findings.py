"""Requests for a study's findings, the sentences behind them, and files to take away."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from notelens.recipes import default_recipe
from notelens.study.jobs import Job
from notelens.study.study import Study
from notelens.study.workspace import offers, overview
from notelens.study.workspace.desk import Desk
from notelens.study.workspace.questions import Question, Source
from notelens.web.workspace import work

TITLES = {"shares": "Counting", "odds": "Fitting the regression", "agreement": "Comparing the coders"}


class Asked(BaseModel):
    question: Question


class Finding(Asked):
    view: Literal["shares", "odds", "agreement"]


class Width(Asked):
    width: Annotated[float, Field(ge=0.01, le=0.5)]


class Behind(Asked):
    label: str
    by: str | None = None
    group: str | None = None
    limit: Annotated[int, Field(ge=1, le=100_000)] = 20


class Wanted(Asked):
    kind: str
    suffix: str


def routes(desk: Desk, study: Study) -> APIRouter:
    router, launch = APIRouter(), desk.launch

    def source() -> Source:
        model = launch.given_path and (
            launch.given_path if launch.given_path == "starter" else str(Path(launch.given_path).absolute())
        )
        return Source(str(study.store.path.absolute()), study.store.revision(), model, study.preferences.seed)

    def finding(title: str, function: str, asked: dict[str, Any]) -> Job:
        arguments = {"source": asdict(source()), **asked}
        return Job(
            "findings",
            title,
            f"results:{function}",
            arguments,
            basis=default_recipe(),
            slot=function,
        )

    @router.post("/finding")
    def show(asked: Finding) -> dict:
        return work.begin(
            desk.jobs, finding(TITLES[asked.view], asked.view, asked.model_dump(exclude={"view"}))
        )

    @router.post("/more-to-code")
    def more(asked: Width) -> dict:
        return work.begin(desk.jobs, finding("Working out the intervals", "more_to_code", asked.model_dump()))

    @router.post("/behind")
    def behind(asked: Behind) -> dict:
        job = finding("Finding the sentences", "behind", asked.model_dump())
        job.then = lambda kinds: {
            kind: each | {"hits": overview.described(study.documents, each["sentences"])}
            if isinstance(each, dict)
            else each
            for kind, each in kinds.items()
        }
        return work.begin(desk.jobs, job)

    @router.post("/offers")
    def on_offer() -> dict:
        question = Question(**overview.choices(study)["question"])
        made = [
            job for job in desk.jobs.all() if job.is_file and job.arguments["source"]["path"] == source().path
        ]
        return {
            "offers": offers.described(source(), question, launch.training),
            "made": [
                {
                    "number": job.number,
                    "name": job.result["name"],
                    "revision": job.arguments["source"]["revision"],
                }
                for job in made
            ],
        }

    @router.post("/make")
    def make(asked: Wanted) -> dict:
        title = offers.checked(asked.kind, asked.suffix).title
        arguments = {
            "source": asdict(source()),
            "training": launch.training,
            "folder": str(desk.scratch.path),
        }
        return work.begin(desk.jobs, Job("findings", title, "takeaway:make", arguments | asked.model_dump()))

    return router
