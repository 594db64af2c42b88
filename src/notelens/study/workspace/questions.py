"""What the page asks of a study's findings, and the commands that ask the same."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from notelens.stats.formula import quoted


@dataclass(frozen=True)
class StudyFile:
    """A study's file at one `revision`, with the `-m` and `--seed` that `review` was given."""

    path: str
    revision: int
    model: str | None = None
    seed: int = 0


@dataclass(frozen=True)
class Question:
    """The choices on the Findings screen, which are kept with the study."""

    unit: str = "documents"
    by: list[str] = field(default_factory=list)  # as `--by` takes them
    on: list[str] = field(default_factory=list)  # columns
    assume_random: bool = False

    @property
    def formula(self) -> str:
        return " + ".join(map(quoted, self.on))


def command(verb: str, source: StudyFile, question: Question, *more: str) -> str:
    """The `prevalence`, `regress`, `report` or `agreement` command for a question, to run beside the study.

    Files go by their names alone, since a folder may hold its owner's name.
    """
    words = []
    if verb != "agreement":
        words += ["-m", Path(source.model).name] if source.model else []
        words += ["--unit", question.unit] if question.unit != "documents" else []
        words += ["--assume-random"] if question.assume_random else []
    if verb in ("prevalence", "report"):
        words += [word for each in question.by for word in ("--by", each)]
    if verb in ("regress", "report") and question.on:
        words += ["--on", question.formula]
    words += ["--seed", str(source.seed)] if source.seed else []
    return typed([verb, file_name(source), *words, *more])


def file_name(source: StudyFile) -> str:
    """The study's file, as a command names it."""
    name = Path(source.path).name
    return f"./{name}" if name.startswith("-") else name


def typed(arguments: Sequence[str]) -> str:
    """A notelens command, quoted for this system's terminal: on Windows, the Command Prompt."""
    return " ".join(map(_for_windows if sys.platform == "win32" else shlex.quote, ["notelens", *arguments]))


def _for_windows(word: str) -> str:
    """`subprocess.list2cmdline` would leave the & of "Q&A" bare, where it begins another command."""
    return word if re.fullmatch(r"[\w./:=-]+", word) else '"' + word.replace('"', '""') + '"'
