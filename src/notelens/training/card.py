"""The model card: how a model was trained, and how far to trust each label. It holds no user text."""

from typing import Any

import numpy as np

from notelens import __version__
from notelens.stats.metrics import count, sum_by_group
from notelens.training.examples import Examples, Fitted

USABLE, SEARCH_AID, TOO_FEW = "usable", "a search aid only", "too few examples"
FEWEST_EXAMPLES, FEWEST_GROUPS, USABLE_F1 = 10, 5, 0.5


def model_card(
    examples: Examples, fitted: Fitted, recipe: str, settings: dict[str, Any], seed: int
) -> dict[str, Any]:
    is_coded = examples.is_coded
    return {
        "version": __version__,
        "recipe": recipe,
        "settings": settings,
        "seed": seed,
        "chosen": fitted.chosen,
        "rows": int(is_coded.sum()),
        "documents": len(np.unique(examples.batch.documents[is_coded])),
        "groups": len(np.unique(examples.groups[is_coded])),
        "privacy": fitted.privacy or _privacy(examples),
        "notes": list(fitted.notes),
        "labels": _label_cards(examples, fitted),
    }


def _privacy(examples: Examples) -> str:
    if examples.features.floor == 1:
        return "The privacy floor is off: it may hold words from a single document."
    promise = f"It holds no feature seen in fewer than {examples.features.floor} {examples.unit}"
    if examples.is_coded.all():
        return f"{promise}."
    return f"{promise}, apart from the codebook's own words and those of the package's everyday sentences."


def verdict(examples: int, groups: int, f1: float) -> str:
    if examples < FEWEST_EXAMPLES or groups < FEWEST_GROUPS:
        return TOO_FEW
    return USABLE if f1 >= USABLE_F1 else SEARCH_AID


def _label_cards(examples: Examples, fitted: Fitted) -> dict[str, dict[str, Any]]:
    rows = np.arange(len(examples)) if fitted.held_out_rows is None else fitted.held_out_rows
    is_coded = examples.is_coded[rows]
    gold, groups = (
        examples.gold[rows[is_coded]],
        np.unique(examples.groups[rows[is_coded]], return_inverse=True)[1],
    )
    counts = count(gold, fitted.held_out[is_coded] & examples.judged[rows[is_coded]])
    with_label = np.count_nonzero(sum_by_group(gold, groups, len(groups)), axis=0)
    columns = (
        {"examples": examples.gold[examples.is_coded].sum(axis=0)}
        | counts._asdict()
        | counts.per_label()._asdict()
    )
    return {
        label: {name: values[column].item() for name, values in columns.items()}
        | {"verdict": verdict(counts.gold[column], with_label[column], columns["f1"][column])}
        for column, label in enumerate(examples.labels)
    }
