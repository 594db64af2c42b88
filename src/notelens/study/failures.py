"""Telling of an error without quoting a document."""

import traceback
from pathlib import Path

from notelens.core.errors import NotelensError


def without_text(error: BaseException) -> str:
    """Our own messages never hold a user's text. Of any other error, only its kind and place are safe."""
    if isinstance(error, NotelensError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}."
