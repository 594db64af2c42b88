"""What the coding screen sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from notelens.core.codebook import Code
from notelens.stats.matching import SETTLED
from notelens.study.search import Status
from notelens.study.store import Decision

Queue = Literal[
    "order", "sample", "informative", "miscoded", "search", "double", "settle", "catch-up", "changed"
]
Number = Annotated[int, Field(ge=0, lt=2**53)]


def _not_reserved(name: str) -> str:
    if name == SETTLED:
        raise ValueError("that name signs settlements")
    return name


class FromAnyone(BaseModel):
    coder: str | None = None


class FromCoder(BaseModel):
    coder: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
        AfterValidator(_not_reserved),
    ]


class Resume(FromCoder):
    batch: Annotated[int, Field(ge=1, le=1000)] | None = None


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


class Change(Open):
    version: Number


class Decide(Change):
    decisions: Annotated[list[Decision], Field(min_length=1)]


class Memo(Change):
    sentence: Number | None = None
    text: Annotated[str, Field(max_length=20_000)]


class Join(Change):
    sentence: Number


class Split(Join):
    at: Annotated[list[Number], Field(min_length=1)]


class Undo(FromCoder):
    action: Number


class Search(FromCoder):
    text: Annotated[str, Field(max_length=500)] = ""
    status: Status = "any"
    label: str | None = None
    everyone: bool = False
    after: Number | None = None


class NewLabel(BaseModel):
    code: Code
    shortcut: str | None = None


class OldLabel(BaseModel):
    key: str


class EditLabel(OldLabel, NewLabel):
    before: Code


class RemoveLabel(OldLabel):
    confirmed: bool = False


class MergeLabel(OldLabel):
    into: str


class SampleSize(BaseModel):
    size: int


class Export(BaseModel):
    suffix: str
    only_coded: bool = False
