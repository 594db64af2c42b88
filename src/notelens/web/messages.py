"""What the page sends."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from notelens.core.codebook import Code
from notelens.study.search import Status
from notelens.study.store import Decision

Queue = Literal["order", "sample", "informative", "miscoded", "search"]
Number = Annotated[int, Field(ge=0, lt=2**53)]


class FromCoder(BaseModel):
    coder: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Next(FromCoder):
    queue: Queue
    after: Number | None = None
    seen: list[Number] = []


class Open(FromCoder):
    document: Number
    queue: Queue = "order"


class Why(Open):
    sentence: Number
    also: list[str] = []


class Decide(Open):
    version: Number
    decisions: Annotated[list[Decision], Field(min_length=1)]


class Undo(FromCoder):
    action: Number


class Search(FromCoder):
    text: Annotated[str, Field(max_length=500)] = ""
    status: Status = "any"
    label: str | None = None


class NewLabel(BaseModel):
    code: Code


class OldLabel(BaseModel):
    key: str


class EditLabel(OldLabel):
    before: Code
    code: Code


class Draw(BaseModel):
    size: int


class Export(BaseModel):
    suffix: str
    only_coded: bool = False
