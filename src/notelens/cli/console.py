"""Printing: results on stdout, progress and notices on stderr, and users' text as text."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from notelens.core.progress import Advance

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

# One character for one, so that offsets hold: control codes and direction overrides can't reach the terminal.
_VISIBLE = dict.fromkeys(
    [*range(32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"
) | dict.fromkeys(map(ord, "\t\n\r\v\f\x85\u2028\u2029"), " ")


def visible(text: str) -> str:
    return text.translate(_VISIBLE)


@cache
def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if is_terminal else 200
    )


def say(message: str = "", *, stderr: bool = False) -> None:
    console(stderr).print("\n".join(map(visible, message.split("\n"))), soft_wrap=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: Sequence[int] = (0,)
) -> None:
    """Columns are right-aligned, but for those numbered in `left`."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(visible(name), justify="left" if number in left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(visible(str(cell)) for cell in row))
    console().print(table)


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), stderr=True)


@cache
def _bars() -> "Progress":
    from rich import progress

    done = progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}")
    columns = (progress.BarColumn(), done, progress.TimeRemainingColumn())
    description = progress.TextColumn("{task.description}", markup=False)
    return progress.Progress(
        description, *columns, console=console(True), transient=True, redirect_stdout=False
    )


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Advance]:
    bars = _bars()
    task = bars.add_task(visible(description), total=total)
    bars.start()
    try:
        yield lambda amount: bars.advance(task, amount)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@contextmanager
def progress_lines(description: str, total: float | None) -> Iterator[Advance]:
    """For logs and pipes: a line every ten seconds, and none for quick work."""
    from time import monotonic

    began = shown = monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        if done and monotonic() - shown > 10:
            shown = monotonic()
            left = (shown - began) * max((total or 0) - done, 0) / done
            state = f"{done / total:.0%}, about {left:.0f} s left" if total else f"{done:,.0f} done"
            say(f"{description}: {state}", stderr=True)

    yield advance
