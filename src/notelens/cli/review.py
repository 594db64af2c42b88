"""`notelens review`"""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import with_read_options
from notelens.cli.options import ModelPath, Recipe, Seed, Settings, parse_settings
from notelens.formats.options import ReadOptions
from notelens.recipes import default_recipe, recipe_named


@with_read_options
def run(
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT...]", help="Files or folders to code. With none, choose them in the page."
        ),
    ] = None,
    model: ModelPath = None,
    store: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.review",
            help="Where your work is kept. Default: beside the input, or with none in your data folder.",
        ),
    ] = None,
    coder: Annotated[
        str | None, typer.Option(help="The name that your decisions are recorded under.")
    ] = None,
    batch: Annotated[
        int | None,
        typer.Option(
            min=1, max=1000, help="Offer a break after this many documents. Default: 10, or as last chosen."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Default: any free port.", show_default=False)
    ] = 0,
    recipe: Recipe = None,
    settings: Settings = None,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Do a whole study in your browser: read files, code them, and take away the findings. Run it again to resume."""
    chosen = parse_settings(settings)
    if chosen:  # they belong to today's recipe, which a download from the page would change
        recipe = recipe or default_recipe()
    if recipe:
        recipe_named(recipe).resolve(chosen)

    import threading
    import webbrowser

    from notelens.models.model import load
    from notelens.study.importing import open_store, store_path
    from notelens.study.study import Preferences
    from notelens.study.workspace.desk import Launch
    from notelens.web.server import Server

    path = store_path(inputs or [], store) if inputs or store else None
    launch = Launch(
        given=load(model) if model else None,
        given_path=str(model) if model else None,
        training={"recipe": recipe, "settings": chosen, "seed": seed},
        preferences=Preferences(coder, batch, seed),
        reading=ReadOptions() if inputs else reading,
        new_path=path,
    )
    with ExitStack() as stack:
        opened = None
        if path and (inputs or path.exists()):
            opened = stack.enter_context(closing(open_store(path, inputs or [], reading)))
            say(f"Your work is saved in {path}, which every other command can read.", stderr=True)
        server = Server(opened, launch, port)
        if recipe == "neural":  # the trainer's own notice would not be seen
            say(
                "Retraining will download the encoder if it is not on this computer. No text is sent.",
                stderr=True,
            )
        say("Keep this window open while you work, and press Ctrl-C to stop. The page is at:", stderr=True)
        say(server.guard.url)
        if browser:
            threading.Thread(
                target=webbrowser.open, args=[server.guard.single_use_url()], daemon=True
            ).start()
        with suppress(KeyboardInterrupt):
            server.run()
    say("Stopped. Run the same command to carry on.", stderr=True)
