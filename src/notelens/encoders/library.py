"""The transformers library, through which `neural` fine-tunes any encoder. It takes seconds to import."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from notelens.core.errors import import_extra

import_extra("torch", "neural", "The neural recipe, like any model trained with it,")
import_module("notelens.encoders.hub")  # turns the telemetry off
transformers: Any = import_extra(
    "transformers", "neural", "The neural recipe, like any model trained with it,"
)


@contextmanager
def quiet() -> Iterator[None]:
    """Keep transformers' own bars and reports off the terminal."""
    logging = transformers.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()
