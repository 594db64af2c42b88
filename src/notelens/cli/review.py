from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import ModelPath, Recipe, Seed, Settings, parse_settings
from notelens.formats.options import ReadOptions
from notelens.recipes import DEFAULT, recipe_named


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    store: Annotated[
        Path | None,
        typer.Option(metavar="FILE.review", help="Where your work is kept. Default: beside the input."),
    ] = None,
    coder: Annotated[
        str | None, typer.Option(help="The name that your decisions are recorded under.")
    ] = None,
    batch: Annotated[
        int, typer.Option(min=1, max=1000, help="Offer a break after this many documents.")
    ] = 10,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Default: any free port.", show_default=False)
    ] = 0,
    recipe: Recipe = DEFAULT,
    settings: Settings = None,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Code documents in your browser, with a model that learns as you go. Run it again to resume."""
    training = {
        "recipe": recipe,
        "settings": recipe_named(recipe).resolve(parse_settings(settings)),
        "seed": seed,
    }

    import threading
    import webbrowser

    from notelens.models.model import load
    from notelens.study.importing import open_store, store_path
    from notelens.study.study import Preferences
    from notelens.web.server import Server

    given = load(model) if model else None
    path = store_path(inputs, store)
    with closing(open_store(path, inputs, reading)) as opened:
        server = Server(
            opened, given, str(model) if model else None, training, Preferences(coder, batch, seed), port
        )
        if recipe == "neural":  # the trainer's own notice would not be seen
            say(
                "Retraining will download the encoder if it is not on this computer. No text is sent.",
                stderr=True,
            )
        say(f"Your work is saved in {path}, which every other command can read.", stderr=True)
        say("Keep this window open while you work, and press Ctrl-C to stop. The page is at:", stderr=True)
        say(server.guard.url)
        if browser:
            threading.Thread(
                target=webbrowser.open, args=[server.guard.single_use_url()], daemon=True
            ).start()
        with suppress(KeyboardInterrupt):
            server.run()
    say("Stopped. Run the same command to carry on.", stderr=True)
