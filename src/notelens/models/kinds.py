"""Predictors as a model file holds them, under the name of their kind."""

from importlib import import_module
from typing import Any

from notelens.models.protocol import Predictor

# The only classes that a file can name. Each is imported when it is needed.
_KINDS = {
    "linear": ("linear", "LinearModel"),
    "stack": ("stack", "Stack"),
    "tagger": ("tagger", "Tagger"),
    "latent": ("latent", "LatentModel"),
    "oslo": ("oslo", "OsloModel"),
    "probe": ("probe", "Probe"),
    "encoder": ("finetuned", "Encoder"),
}


def pack(predictor: Predictor) -> dict[str, Any]:
    return {"kind": predictor.kind, **predictor.state()}


def unpack(state: dict[str, Any]) -> Any:
    module, name = _KINDS[state["kind"]]
    return getattr(import_module(f"notelens.models.{module}"), name).from_state(state)
