from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import Recipe, Seed, Settings, offer_download, resolved_recipe
from notelens.core.errors import NotelensError
from notelens.core.files import check_output
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    recipe: Recipe = None,
    settings: Settings = None,
    seed: Seed = 0,
    scheduler: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Encode and judge on this Dask cluster. The text travels to it."
        ),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Train a model on coded sentences, a codebook, or both."""
    name, resolved = resolved_recipe(recipe, settings)
    check_output(out, inputs)
    if out.is_dir():
        raise NotelensError(f"{out} is a folder. Name the model file, such as {out / 'study.notelens'}.")

    from notelens.cli.model_summary import show_card
    from notelens.formats.reading import read
    from notelens.recipes.train import train

    with ExitStack() as stack:
        if scheduler:
            from notelens.cluster import encoding_on

            stack.enter_context(encoding_on(scheduler))
        model = train(read(inputs, reading), name, resolved, seed)
    model.save(out)
    show_card(model.card)
    say(f"Wrote {out}", stderr=True)
    if recipe is None:
        offer_download()
