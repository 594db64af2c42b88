"""Errors that a user can act on."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class NotelensError(ValueError):
    """A mistake in the input or the settings.

    The message names the file, the place, the cause and the remedy, and never quotes the user's text.
    """


def unknown(kind: str, name: str, known: Iterable[str]) -> NotelensError:
    return NotelensError(f"There is no {kind} named {name!r}. Choose from: {', '.join(known)}.")


def import_extra(module: str, extra: str, needed_for: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise NotelensError(
            f"{needed_for} needs the {extra!r} extra. "
            f'In your copy of notelens, run: python -m pip install ".[{extra}]"'
        ) from error
