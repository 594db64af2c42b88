"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from notelens.core.errors import NotelensError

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


def parse_settings(pairs: list[str] | None) -> dict[str, str]:
    settings = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise NotelensError(f"--set {pair}: write it as KEY=VALUE, such as --set min_documents=1.")
        settings[key.strip()] = value.strip()
    return settings
