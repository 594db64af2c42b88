"""`notelens download`, for the page."""

from typing import Any

from notelens.core.errors import NotelensError, import_extra
from notelens.encoders import downloads


def offer(multilingual: bool) -> dict[str, Any]:
    """What `fetch` would get, where it would put it, and what stands in its way."""
    problem = ""
    try:
        import_extra("torch", "semantic", "Using these models")
    except NotelensError as error:
        problem = f"{error}\nAsk whoever installed notelens to do that, and then come back here."
    models = [each._asdict() for each in downloads.pending(multilingual)]
    return {"models": models, "folder": str(downloads.models_folder()), "problem": problem}


def fetch(multilingual: bool) -> None:
    downloads.download(multilingual)
