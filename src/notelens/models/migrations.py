"""Bring the contents of an earlier release's model file to today's format. Its scores do not change."""

from typing import Any

State = dict[str, Any]


def current(content: State) -> State:
    """A model file's contents, of any released version, as today's version holds them."""
    if content["version"] == 1:
        return content | {"predictor": _as_stack(content["predictor"])}
    return content


def _as_stack(state: State) -> State:
    """Version 1 had a `stack` over one linear model, and a `blend` of such a stack with an encoder."""
    if state["kind"] == "stack":
        return state | {"sources": [state["linear"]]}
    if state["kind"] == "blend":
        sources = [_as_stack(state["stack"] | {"kind": "stack"}), state["encoder"] | {"kind": "encoder"}]
        return state | {"kind": "stack", "sources": sources, "finder": None}
    return state
