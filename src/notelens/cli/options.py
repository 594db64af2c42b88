"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from notelens.cli.console import say
from notelens.core.errors import NotelensError
from notelens.recipes import default_recipe, recipe_named

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ModelPath = Annotated[Path | None, typer.Option("--model", "-m", help="A model file, or the word 'starter'.")]
Recipe = Annotated[
    str | None,
    typer.Option(
        help="standard, semantic, neural, latent, nrc, nrc-latent or oslo. "
        "Default: semantic after `notelens download`, else standard."
    ),
]
Seed = Annotated[
    int, typer.Option(min=0, max=2**31 - 1, help="The same input and seed give the same result.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting.")
]


def resolved_recipe(recipe: str | None, pairs: list[str] | None) -> tuple[str, dict[str, Any]]:
    """The recipe to use and all its settings, checked before any long work."""
    name = recipe or default_recipe()
    return name, recipe_named(name).resolve(parse_settings(pairs))


def offer_download() -> None:
    """One line on what the pretrained models would add, unless they are here."""
    from notelens.encoders.downloads import WHAT_IT_ADDS, is_downloaded

    if not is_downloaded():
        say(WHAT_IT_ADDS, stderr=True)


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    settings = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise NotelensError(f"--set {pair}: write it as KEY=VALUE, such as --set min_documents=1.")
        settings[key.strip()] = value.strip()
    return settings
