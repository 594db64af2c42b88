"""The command line. Each command is the function `run` of its own file, and imports its work late."""

import io
import logging
import sys
from importlib import import_module

import typer

from notelens.cli import console
from notelens.core import progress
from notelens.core.errors import NotelensError

COMMANDS = (
    "label", "train", "evaluate", "crossval", "experiment", "inspect",
    "convert", "sample", "prevalence", "agreement", "report", "review",
)  # fmt: skip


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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    notices = console.Notices()
    progress.log.addHandler(notices)
    progress.log.setLevel(logging.INFO)
    try:
        with progress.shown_by(console.progress_bar if sys.stderr.isatty() else console.progress_lines):
            build_app()(arguments, prog_name="notelens")
    except NotelensError as error:
        console.say(f"Error: {error}", stderr=True)
        sys.exit(1)
    finally:
        progress.log.removeHandler(notices)
