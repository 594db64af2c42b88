"""Requests that bring files in: receiving them, saying how they are understood, and taking corrections."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError

from notelens.study.jobs import Job, Jobs
from notelens.study.workspace.draft import Draft
from notelens.study.workspace.uploads import SUFFIXES, Piece
from notelens.web.workspace import work


class Coming(BaseModel):
    files: int
    size: int


class OfDrop(BaseModel):
    drop: int


class Parcel(OfDrop):
    pieces: list[Piece]


class OfInput(BaseModel):
    key: int


class Answer(OfInput):
    option: str | None = None
    value: int | str | None = None
    column: str | None = None
    role: Literal["text", "doc", "person", "coder", "labels", "metadata"] = "metadata"


class Named(BaseModel):
    name: Annotated[str, Field(max_length=80)] = ""


def routes(jobs: Jobs, draft: Draft, finishing: Callable[[str], Job]) -> APIRouter:
    """`finishing` gives the job that puts the draft into a study, from the name that was typed for it."""
    router = APIRouter()

    @router.post("/draft")
    def about() -> dict:
        return {"inputs": len(draft.inputs), "version": draft.version, "suffixes": SUFFIXES}

    @router.post("/begin-drop")
    def begin_drop(asked: Coming) -> dict:
        return {"drop": draft.begin_drop(asked.files, asked.size)}

    @router.post("/upload")
    async def upload(request: Request) -> dict:
        """A line of JSON that lists pieces of files, and then their bytes."""
        line, _, content = (await request.body()).partition(b"\n")
        try:
            parcel = Parcel.model_validate_json(line)
        except ValidationError:
            raise RequestValidationError([]) from None
        await run_in_threadpool(draft.receive, parcel.drop, parcel.pieces, content)
        return {}

    @router.post("/end-drop")
    def end_drop(asked: OfDrop) -> dict:
        draft.end_drop(asked.drop)
        return {}

    @router.post("/look")
    def look() -> dict:
        return work.begin(jobs, draft.looking())

    @router.post("/answer")
    def answer(asked: Answer) -> dict:
        fields = (
            {"option", "value"} if asked.option else {"column", "role"} if asked.column is not None else set()
        )
        draft.answer(asked.key, asked.model_dump(include=fields))
        return {}

    @router.post("/remove-input")
    def remove(asked: OfInput) -> dict:
        draft.remove(asked.key)
        return {}

    @router.post("/clear-draft")
    def clear() -> dict:
        draft.clear()
        return {}

    @router.post("/finish-draft")
    def finish(asked: Named) -> dict:
        return work.begin(jobs, finishing(asked.name))

    return router
