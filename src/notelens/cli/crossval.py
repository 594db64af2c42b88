from typing import Annotated

import typer

from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, Recipe, Seed, Settings, parse_settings
from notelens.formats.options import ReadOptions
from notelens.recipes import DEFAULT, recipe_named


@with_read_options
def run(
    inputs: Inputs,
    recipe: Recipe = DEFAULT,
    folds: Annotated[int, typer.Option(min=2, max=1000, help="Each keeps documents and people whole.")] = 10,
    settings: Settings = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    *,
    reading: ReadOptions,
) -> None:
    """Score a recipe by cross-validation, with its tuning nested inside each fold."""
    resolved = recipe_named(recipe).resolve(parse_settings(settings))

    from notelens.cli.scores import show
    from notelens.formats.reading import read
    from notelens.recipes.train import cross_label
    from notelens.stats.evaluation import evaluate

    show(evaluate(cross_label(read(inputs, reading), recipe, resolved, folds, seed), seed=seed), as_json)
