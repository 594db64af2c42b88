"""Requests for a study's findings, the sentences behind them, and files to take away."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from notelens.recipes import default_recipe
from notelens.study.jobs import Job
from notelens.study.study import Study
from notelens.study.workspace import offers, overview
from notelens.study.workspace.desk import Desk
from notelens.study.workspace.questions import Question, StudyFile
from notelens.web.workspace import work

TITLES = {"shares": "Counting", "odds": "Fitting the regression", "agreement": "Comparing the coders"}


class Asked(BaseModel):
    question: Question


class Finding(Asked):
    view: Literal["shares", "odds", "agreement"] = "shares"


class Width(Asked):
    width: Annotated[float, Field(ge=0.01, le=0.5)]


class Behind(Finding):
    label: str
    by: str | None = None
    group: str | None = None
    limit: Annotated[int, Field(ge=1, le=100_000)] = 20


class Wanted(Asked):
    kind: str
    suffix: str


def routes(desk: Desk, study: Study) -> APIRouter:
    """All but "offers" answer with a job, to be followed through `work.routes`."""
    router, launch = APIRouter(), desk.launch

    def source() -> StudyFile:
        model = launch.given_path
        if model and Path(model).exists():  # and is not the word "starter"
            model = str(Path(model).absolute())
        return StudyFile(
            str(study.store.path.absolute()), study.store.revision(), model, study.preferences.seed
        )

    def find(title: str, function: str, asked: BaseModel, then: Callable | None = None) -> dict:
        arguments = {"source": asdict(source()), **asked.model_dump(exclude={"view"})}
        return work.begin(
            desk.jobs, Job("findings", title, function, arguments, default_recipe(), function, then)
        )

    @router.post("/finding")
    def show(asked: Finding) -> dict:
        return find(TITLES[asked.view], f"results:{asked.view}", asked)

    @router.post("/more-to-code")
    def more(asked: Width) -> dict:
        return find("Working out the intervals", "results:more_to_code", asked)

    @router.post("/behind")
    def behind(asked: Behind) -> dict:
        def with_text(found: dict) -> dict:
            return {
                kind: each | {"hits": overview.described(study.documents, each["hits"])}
                for kind, each in found.get("kinds", {}).items()
            }

        function = "behind:kappa" if asked.view == "agreement" else "behind:share"
        return find("Finding the sentences", function, asked, with_text)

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
