"""`notelens download`, for the page."""

from importlib.util import find_spec
from typing import Any

from notelens.core.errors import NotelensError, import_extra
from notelens.encoders import downloads


def offer(multilingual: bool) -> dict[str, Any]:
    """What `fetch` would get, where it would put it, and what stands in its way."""
    problem = ""
    try:
        if not find_spec("torch"):  # which is slow to import where it is installed
            import_extra("torch", "semantic", "Using these models")
    except NotelensError as error:
        problem = f"{error}\nAsk whoever installed notelens to do that, and then come back here."
    models = [each._asdict() for each in downloads.pending(multilingual)]
    return {"models": models, "folder": str(downloads.models_folder()), "problem": problem}


def fetch(multilingual: bool) -> None:
    """Fetch the English models, or those for other languages."""
    downloads.download(multilingual)
