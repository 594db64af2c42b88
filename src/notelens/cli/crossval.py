from typing import Annotated

import typer

from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, Recipe, Seed, Settings, resolved_recipe
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    recipe: Recipe = None,
    folds: Annotated[int, typer.Option(min=2, max=1000, help="Each keeps documents and people whole.")] = 10,
    settings: Settings = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    reading: ReadOptions,
) -> None:
    """Score a recipe by cross-validation, with its tuning nested inside each fold."""
    name, resolved = resolved_recipe(recipe, settings)

    from notelens.cli.scores import show
    from notelens.formats.reading import read
    from notelens.recipes.train import cross_label
    from notelens.stats.evaluation import evaluate

    labelled = cross_label(read(inputs, reading), name, resolved, folds, seed)
    show(evaluate(labelled, seed=seed) | {"recipe": name, "out_of_fold": True}, as_json)
