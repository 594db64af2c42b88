"""Bring the contents of an earlier release's model file to today's format. Its scores do not change."""

from typing import Any

State = dict[str, Any]
_NEW_IN_A_STACK = {"shows_negation": False, "last_marks": False, "settled_by": None}


def current(content: State) -> State:
    """A model file's contents, of any released version, as today's version holds them."""
    if content["version"] == 1:
        return content | {"predictor": _as_stack(content["predictor"])}
    return content


def _as_stack(state: State) -> State:
    """Version 1 had a `stack` over one linear model, and a `blend` of such a stack with an encoder."""
    if state["kind"] == "stack":
        return state | {"sources": [state["linear"]], **_NEW_IN_A_STACK}
    if state["kind"] == "blend":
        sources = [
            _as_stack(state["stack"] | {"kind": "stack"}),
            state["encoder"] | {"kind": "encoder", "span_bar": None},
        ]
        return state | {"kind": "stack", "sources": sources, "finder": None, **_NEW_IN_A_STACK}
    return state
