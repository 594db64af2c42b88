"""Label the sentences of personal writing with emotions and topics, and show the words behind each label."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from notelens.core.errors import NotelensError

if TYPE_CHECKING:
    from notelens.api import Model, cached_in, cross_label, download, load, read, train, write
    from notelens.core.corpus import Corpus

__version__ = "0.2.0"
__all__ = [
    "Corpus",
    "Model",
    "NotelensError",
    "cached_in",
    "cross_label",
    "download",
    "load",
    "read",
    "train",
    "write",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `notelens --help` loads neither Polars nor Numba.
    if name in ("findings", "sklearn"):
        return import_module(f"notelens.{name}")
    if name in __all__:
        return getattr(import_module("notelens.api"), name)
    raise AttributeError(f"module 'notelens' has no attribute {name!r}")
