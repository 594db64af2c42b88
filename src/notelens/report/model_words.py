"""What a model card says, in words for a reader who has never seen the settings."""

from pathlib import PureWindowsPath
from typing import Any

from notelens.recipes import recipe_named

Card = dict[str, Any]
_LINEAR = "linear classifiers over words, runs of letters and word lists"
# What each recipe is, and the works that it builds on.
RECIPES = {
    "standard": (_LINEAR, ("nrc", "oslo")),
    "semantic": (_LINEAR, ("nrc", "oslo")),
    "neural": (f"{_LINEAR}, with a fine-tuned language model", ("nrc", "oslo")),
    "latent": ("a sequence model that learns which words carry each label", ("nrc",)),
    "nrc": ("a linear classifier for each label", ("nrc",)),
    "nrc-latent": ("a sequence model that learns which words carry each label", ("nrc",)),
    "oslo": ("a linear classifier with its own features and costs for each label", ("oslo",)),
}
_TOLD_BY_SOURCES = ("encoder", "encoders", "teacher", "teacher_model", "remote_teacher")


def sources(card: Card) -> list[str]:
    """Sentences on the pretrained encoders, the definitions and the teacher that the model learned from."""
    chosen, said = card["chosen"], []
    if tuned := card["settings"].get("encoder"):
        said.append(f"The fine-tuned model began as {_pretrained(tuned)}.")
    if encoders := chosen.get("encoders"):
        named = " and ".join(map(_pretrained, encoders))
        likeness = (
            ", and with each text's likeness to the labels' definitions" if chosen.get("definitions") else ""
        )
        noun = "encoders" if encoders[1:] else "encoder"
        said.append(
            f"Its scores were combined with those from the frozen pretrained {noun} {named}{likeness}."
        )
    if teacher := chosen.get("teacher"):
        said.append(
            f"A teacher, {_pretrained(teacher)}, judged {chosen['teacher_judgements']:,} pairs of a text and a "
            "definition. Its judgements helped to train the classifier, and never counted as people's coding."
        )
    return said


def settings(card: Card) -> str:
    """The settings that differ from the recipe's defaults, as a phrase: "its default settings, but ..."."""
    defaults = recipe_named(card["recipe"]).resolve({})
    changed = [
        f"{name.replace('_', ' ')} set to {_plain(value)}"
        for name, value in card["settings"].items()
        if _plain(value) != _plain(defaults.get(name)) and name not in _TOLD_BY_SOURCES
    ]
    return "its default settings" + (f", but with {'; '.join(changed)}" if changed else "")


def _pretrained(name: str) -> str:
    model, _, revision = name.partition("@")
    return _plain(model) + (f" (revision {revision[:7]})" if revision else "")


def _plain(value: Any) -> str:
    """A file is named but not located, and a server neither: a path may hold its owner's name."""
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value)) or "none"
    if isinstance(value, bool | float):
        return {True: "yes", False: "no"}[value] if isinstance(value, bool) else f"{value:g}"
    if "://" in str(value):
        return "a server"
    path = PureWindowsPath(str(value))
    return path.name if path.anchor or str(value).startswith(("~", ".")) else str(value)
