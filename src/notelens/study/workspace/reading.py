"""The files dropped on the page: how the commands' readers understand them, and taking them into a study."""

import json
import os
import re
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats import reading
from notelens.formats.input import WARNING
from notelens.formats.offsets import CONVENTIONS
from notelens.formats.options import Ambiguity, ReadOptions
from notelens.formats.preview import Preview, preview, with_role
from notelens.formats.understood import ReadCounts
from notelens.study import importing, reviewdb
from notelens.study.store import Store
from notelens.study.updating import update
from notelens.study.workspace.changing import copy_study

ROWS_SHOWN, LONGEST_CELL = 5, 160
HIGHLIGHTED = (".qdpx", ".json", ".jsonl")  # where other programs have counted characters


@dataclass(frozen=True)
class Files:
    """`options` hold for all `inputs`. `answers` are those of `Draft.answer`, in order."""

    inputs: list[str]
    options: dict[str, Any]
    answers: list[dict[str, Any]]
    study: str | None = None

    def reading_options(self) -> ReadOptions:
        """The options that the answers come to. A role is given on the layout as it was seen at the time."""
        if not self.answers:
            return ReadOptions(**self.options)
        earlier, last = Files(self.inputs, self.options, self.answers[:-1], self.study), self.answers[-1]
        if "option" in last:
            return earlier.reading_options().for_input(last["input"], **{last["option"]: last["value"]})
        (seen,) = (each for each in earlier.previews() if each.input == last["input"])
        return with_role(earlier.reading_options(), seen, last["column"], last["role"])

    def previews(self) -> list[Preview]:
        """One for each input."""
        return [each for each in self._all_previews() if each.input != self.study]

    def corpus(self) -> Corpus:
        """All the inputs as one."""
        return reading.read([each.input for each in self._all_previews()], self.reading_options())

    def _all_previews(self) -> list[Preview]:
        return _previews(json.dumps(asdict(self)))


@lru_cache(maxsize=64)
def _previews(files: str) -> list[Preview]:
    given = Files(**json.loads(files))
    seen = preview(given.inputs, given.reading_options(), ROWS_SHOWN)
    if given.study and any(each.layout and each.layout.kind == "cases" for each in seen):
        # A case sheet is read with the study, whose documents it describes.
        return preview([given.study, *given.inputs], given.reading_options(), ROWS_SHOWN)
    return seen


def look(files: dict[str, Any]) -> dict[str, Any]:
    """Each input's preview; and, once none has a question, what they make together or what stops them."""
    given = Files(**files)
    inputs = [_shown(each, given) for each in given.previews()]
    seen: dict[str, Any] = {
        "inputs": inputs,
        "understood": None,
        "notes": [],
        "question": None,
        "error": None,
    }
    if any(each["question"] or each["error"] for each in inputs):
        return seen
    try:
        corpus = given.corpus()
    except Ambiguity as doubt:
        question = {"input": doubt.input, "option": doubt.option, "choices": doubt.choices}
        return seen | {"question": question | {"cause": f"{Path(doubt.input).name}: {doubt.cause}"}}
    except NotelensError as error:
        return seen | {"error": _plain(str(error), given)}
    if not len(corpus) and not given.study:
        return seen | {"error": "There is no writing here yet. Add your documents too."}
    told = tuple(note for each in inputs for note in each["notes"])
    notes = [_plain(note, given) for note in corpus.notes]
    return seen | {
        "understood": ReadCounts().add(corpus).line([]),
        "notes": [note for note in notes if not note.endswith(told)],
    }


def take_in(files: dict[str, Any], path: str) -> dict[str, list[str]]:
    """Make the study at `path` from the files, or add them to it. "changes" says what an addition did.

    A study's file that is dropped alone is copied, so that its history and memos come too.
    """
    given = Files(**files)
    if given.study:
        corpus = given.corpus()
        with closing(Store(Path(path))) as store:
            before = store.revision()
            lines = update(store, corpus, is_whole=False).lines()
            has_changed = store.revision() > before
        return {
            "changes": lines or ["The files are taken in." if has_changed else "Nothing in them was new."]
        }
    if [Path(each).suffix.lower() for each in given.inputs] == [reviewdb.SUFFIX]:
        copy_study(given.inputs[0], Path(path))
    else:
        importing.create(Path(path), given.corpus())
    return {"changes": []}


def _shown(seen: Preview, files: Files) -> dict[str, Any]:
    cells = [
        [cell and cell[:LONGEST_CELL] + "…" * (len(cell) > LONGEST_CELL) for cell in row]
        for row in seen.cells
    ]
    return asdict(seen) | {
        "name": Path(seen.input).name,
        "is_folder": Path(seen.input).is_dir(),
        "cells": cells,
        "understood": _plain(seen.understood, files),
        "offsets": CONVENTIONS if seen.input.lower().endswith(HIGHLIGHTED) else None,
        "notes": [_plain(note, files) for note in seen.notes],
        "error": seen.error and _plain(seen.error, files),
        "own": files.reading_options().own(Path(seen.input)),
    }


def _plain(message: str, files: Files) -> str:
    """Without the private folder that the copies lie in, or an aside that names an option."""
    message = re.sub(r" \(--[^()]*\)", "", message.removeprefix(WARNING))
    for folder in sorted({str(Path(each).parent) for each in files.inputs}, key=len, reverse=True):
        message = message.replace(folder + os.sep, "")
    return message
