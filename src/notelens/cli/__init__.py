"""The command line. Each command is the function `run` of its own file, and imports its work late."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path

import typer

from notelens.cli import console
from notelens.core import progress
from notelens.core.errors import NotelensError

COMMANDS = (
    "label", "train", "evaluate", "crossval", "experiment", "inspect",
    "convert", "sample", "prevalence", "regress", "agreement", "report", "review", "download",
)  # fmt: skip
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
    )

    @app.callback()
    def describe() -> None:
        """Label sentences with emotions and topics. It describes text; it never predicts a person's risk."""

    for name in COMMANDS:
        app.command(name)(import_module(f"notelens.cli.{name}").run)
    return app


def main(arguments: list[str] | None = None) -> None:
    # Our libraries' start-up makes many lasting objects, and searching them for garbage is a fifth of a short run.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    notices = console.Notices()
    progress.log.addHandler(notices)
    progress.log.setLevel(logging.INFO)
    try:
        with progress.shown_by(console.progress_bar if sys.stderr.isatty() else console.progress_lines):
            build_app()(arguments, prog_name="notelens")
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in Polars is no Exception
        if os.environ.get("NOTELENS_TRACEBACK") and not isinstance(error, NotelensError):
            raise
        message = _explained(error)
        traceback.clear_frames(error.__traceback__)  # frees what filled the memory
        console.say(f"Error: {message}", stderr=True)
        raise SystemExit(1) from error
    finally:
        progress.log.removeHandler(notices)


def _explained(error: BaseException) -> str:
    """One message for any failure. An unforeseen one's own words are left out, since they may quote the text."""
    if isinstance(error, NotelensError):
        return str(error)
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return "There is not enough memory. Close other programs, or give the input in smaller parts."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'} could not be used: {error.strerror}. Check the disk and your permissions."
    package = Path(__file__).parents[1]
    steps = [(Path(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(error.__traceback__)]
    file, line = [step for step in steps if step[0].is_relative_to(package)][-1]
    return (
        f"notelens failed unexpectedly ({type(error).__name__} at {file.relative_to(package).as_posix()}:{line}). "
        "Please report this line. Setting NOTELENS_TRACEBACK=1 shows more, which may include your text."
    )
