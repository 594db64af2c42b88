"""A model's card and contents in the terminal."""

import json
from typing import TYPE_CHECKING, Any

from notelens.cli.console import print_json, print_table, say

if TYPE_CHECKING:
    from notelens.models.model import Model


def show_card(card: dict[str, Any]) -> None:
    """How the model was trained, and each label's held-out scores beside those of always answering yes."""
    unit = card.get("unit", "rows")
    within = "" if unit == "documents" else f" in {card['documents']:,} documents"
    say(f"Recipe {card['recipe']}, trained on {card['rows']:,} coded {unit}{within}.")
    for line in (card["privacy"], *card["notes"]):
        say(line)
    if not card["rows"]:
        say(f"Labels: {', '.join(card['labels'])}")
        return
    say("\nHeld-out scores, in per cent:")
    print_table(
        ("label", "examples", "precision", "recall", "F1", "F1 of always yes", "verdict"),
        (
            (label, f"{each['examples']:,}", *_percentages(each), each["verdict"])
            for label, each in card["labels"].items()
        ),
        left=(0, 6),
    )


def _percentages(label: dict[str, Any]) -> list[str]:
    keys = ("precision", "recall", "f1", "baseline")
    return [f"{100 * label[key]:.1f}" if label["gold"] and key in label else "-" for key in keys]


def show_model(model: "Model", as_json: bool) -> None:
    strongest, strings = model.strongest_features(8), model.strings()
    if as_json:
        print_json({"card": model.card, "labels": model.labels, "strongest": strongest, "strings": strings})
        return
    show_card(model.card)
    say("\nSettings: " + _pairs(model.card["settings"]))
    if model.card["chosen"]:
        say("Chosen in training: " + _pairs(model.card["chosen"]))
    say("\nStrongest features:")
    for label, features in strongest.items():
        say(f"  {label}: " + ", ".join(_quoted(name) for name, _ in features))
    say("\nEvery string that the model holds, beside those above:")
    for place, held in strings.items():
        say(f"\n{place} ({len(held):,}): " + " ".join(map(_quoted, sorted(held))))


def _quoted(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_quoted(value)}" for name, value in values.items())
