"""`notelens download`"""

from typing import Annotated

import typer

from notelens.cli.console import say


def run(
    multilingual: Annotated[
        bool, typer.Option("--multilingual", help="Fetch the models for other languages instead.")
    ] = False,
    small: Annotated[
        bool,
        typer.Option("--small", help="Fetch one small English encoder instead: faster, and less accurate."),
    ] = False,
) -> None:
    """Fetch the pretrained models that understand meaning, once. None of your text is sent."""
    from notelens.encoders.downloads import download, models_folder, pending

    if wanted := pending(multilingual, small):
        size = sum(each.megabytes for each in wanted)
        say(f"Fetching {size:,} MB from Hugging Face into {models_folder()}:", stderr=True)
        for each in wanted:
            say(f"  {each.name} ({each.megabytes:,} MB, {each.licence}) {each.purpose}", stderr=True)
    folder = download(multilingual, small)
    say(f"The models are in {folder}. The recipe `semantic` is now the default, and needs no network.")
    say("To set up a machine with no network, copy that folder there and name it in NOTELENS_MODELS.")
