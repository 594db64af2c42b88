"""The model card: how a model was trained, and how far to trust each label. It holds no user text."""

from typing import Any

import numpy as np

from notelens import __version__
from notelens.stats.overlap import training_summary
from notelens.stats.verdicts import label_verdicts
from notelens.training.examples import Examples, Fitted


def model_card(
    examples: Examples, fitted: Fitted, recipe: str, settings: dict[str, Any], seed: int
) -> dict[str, Any]:
    """The card, as JSON. Its counts and scores are of people's rows alone."""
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
        "overlap": training_summary(examples.corpus.take(is_coded)),
        "privacy": fitted.privacy or floor_promise(examples),
        "english_only": fitted.is_english_only,
        "notes": list(fitted.notes),
        "labels": _label_cards(examples, fitted),
    }


def floor_promise(examples: Examples) -> str:
    """What the privacy floor guarantees of the words in a model of these examples."""
    if examples.features.floor == 1:
        return "The privacy floor is off: it may hold words from a single document."
    promise = f"It holds no feature seen in fewer than {examples.features.floor} {examples.unit}"
    if examples.is_coded.all():
        return f"{promise}."
    return f"{promise}, apart from the codebook's own words and those of the package's everyday sentences."


def _label_cards(examples: Examples, fitted: Fitted) -> dict[str, dict[str, Any]]:
    rows = np.arange(len(examples)) if fitted.held_out_rows is None else fitted.held_out_rows
    is_coded = examples.is_coded[rows]
    rows, totals = rows[is_coded], examples.gold[examples.is_coded].sum(axis=0).tolist()
    groups = np.unique(examples.groups[rows], return_inverse=True)[1]
    verdicts = label_verdicts(examples.gold[rows], fitted.held_out[is_coded], examples.judged[rows], groups)
    return {
        label: {"examples": total} | entry
        for label, total, entry in zip(examples.labels, totals, verdicts, strict=True)
    }
