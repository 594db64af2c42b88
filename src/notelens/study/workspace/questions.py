"""What the page asks of a study's findings, and the commands that ask the same."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from notelens.stats.formula import quoted


@dataclass(frozen=True)
class Source:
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


def command(verb: str, source: Source, question: Question, *more: str) -> str:
    """The `prevalence`, `regress`, `report` or `agreement` command for a question, to run beside the study."""
    words = []
    if verb != "agreement":
        words += ["-m", source.model] if source.model else []
        words += ["--unit", question.unit] if question.unit != "documents" else []
        words += ["--assume-random"] if question.assume_random else []
    if verb in ("prevalence", "report"):
        words += [word for each in question.by for word in ("--by", each)]
    if verb in ("regress", "report") and question.on:
        words += ["--on", question.formula]
    words += ["--seed", str(source.seed)] if source.seed else []
    return typed([verb, file_name(source), *words, *more])


def file_name(source: Source) -> str:
    """The study's name without its folder, which may hold its owner's name."""
    name = Path(source.path).name
    return f"./{name}" if name.startswith("-") else name


def typed(arguments: Sequence[str]) -> str:
    """A notelens command, quoted for this system's terminal."""
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(["notelens", *arguments])
