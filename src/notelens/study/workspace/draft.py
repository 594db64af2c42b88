"""Files on their way into a study, with the answers given about them. It outlives the tab that began it."""

import shutil
import threading
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from notelens.core.errors import NotelensError
from notelens.formats.options import ReadOptions
from notelens.study.jobs import Job
from notelens.study.scratch import Scratch
from notelens.study.workspace.uploads import MOST_BYTES, MOST_FILES, TOO_MUCH, Drop, Piece

MOST_INPUTS = 100  # each is shown with its first rows; a folder of documents counts once


class Draft:
    """`study` is the file of the open study that it adds to, if any. The page knows each input only by a key."""

    def __init__(self, scratch: Scratch, reading: ReadOptions, study: Path | None = None) -> None:
        self._scratch, self._reading, self._study = scratch, reading, study
        self._numbers = count(1)
        self._drops: dict[int, Drop] = {}
        self._answers: list[dict[str, Any]] = []
        self._lock = threading.RLock()
        self.inputs: dict[int, Path] = {}
        self.version = 0

    def begin_drop(self, files: int, size: int) -> int:
        """The number under which `files` files of `size` bytes in all are to be received."""
        if files > MOST_FILES or size > MOST_BYTES:
            raise NotelensError(TOO_MUCH)
        with self._lock:
            self._abandon_drops()
            self._drops[number := next(self._numbers)] = Drop(self._scratch.folder())
        return number

    def receive(self, drop: int, pieces: Sequence[Piece], content: bytes) -> None:
        """Write some more of a drop's files."""
        with self._lock:
            _known(self._drops, drop).receive(pieces, content)

    def end_drop(self, drop: int) -> None:
        """All its files have arrived, and become inputs."""
        with self._lock:
            inputs = _known(self._drops, drop).inputs()
            if len(self.inputs) + len(inputs) > MOST_INPUTS:
                raise NotelensError(
                    f"The page takes up to {MOST_INPUTS} tables and folders at a time. Add them in parts."
                )
            del self._drops[drop]
            self.inputs |= {next(self._numbers): path for path in inputs}
            self.version += 1

    def answer(self, key: int, answer: dict[str, Any]) -> None:
        """Set an `option` of one input to a `value`, or give its `column` a `role`. An empty answer forgets all."""
        with self._lock:
            answer = {"input": str(_known(self.inputs, key))} | answer
            if "option" in answer:
                # This refuses a value that the option can't have.
                self._reading.updated(**{answer["option"]: answer["value"]})
            if len(answer) == 1:
                self._answers = [each for each in self._answers if each["input"] != answer["input"]]
            else:
                # Arrow keys pass through a list's other roles on their way, and those were never meant.
                is_again = (
                    self._answers
                    and "role" in answer
                    and self._answers[-1] | {"role": answer["role"]} == answer
                )
                self._answers = [*self._answers[: -1 if is_again else None], answer]
            self.version += 1

    def remove(self, key: int) -> None:
        """Drop an input, and delete its copy."""
        with self._lock:
            self.answer(key, {})
            path = self.inputs.pop(key)
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()

    def clear(self) -> None:
        """Drop every input, and delete the copies."""
        with self._lock:
            self._abandon_drops()
            for key in list(self.inputs):
                self.remove(key)

    def looking(self) -> Job:
        """The job that says how each input is understood, and all of them together."""
        with self._lock:
            version, keys = self.version, {str(path): key for key, path in self.inputs.items()}
            job = Job("changes", "Reading", "reading:look", self._arguments(), version, slot="look")

        def keyed(seen: dict[str, Any]) -> dict[str, Any]:
            for each in (*seen["inputs"], seen["question"] or {}):
                each["key"] = keys.get(each.pop("input", None))
            return seen | {"version": version}

        job.then = keyed
        return job

    def finishing(self, title: str, path: Path, then: Callable[[Any], Any]) -> Job:
        """The job that puts the inputs into the study at `path`, which it makes if need be."""
        with self._lock:
            keys, arguments = list(self.inputs), self._arguments() | {"path": str(path)}

        def finished(result: Any) -> Any:
            with self._lock:
                for key in set(keys) & set(self.inputs):
                    self.remove(key)
            return then(result)

        return Job("changes", title, "reading:take_in", arguments, then=finished)

    def _abandon_drops(self) -> None:
        """Delete what arrived of a drop that was cancelled or refused."""
        while self._drops:
            shutil.rmtree(self._drops.popitem()[1].folder, ignore_errors=True)

    def _arguments(self) -> dict[str, Any]:
        return {
            "files": {
                "inputs": list(map(str, self.inputs.values())),
                "options": self._reading.given(),
                "answers": self._answers,
                "study": self._study and str(self._study),
            }
        }


def _known(held: dict[int, Any], key: int) -> Any:
    if key not in held:
        raise NotelensError("That file was removed in another tab. Reload the page.")
    return held[key]
