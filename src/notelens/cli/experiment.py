from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import print_table, say
from notelens.cli.inputs import with_read_options
from notelens.cli.options import Seed, Settings, parse_settings
from notelens.formats.options import ReadOptions

_NAMES = (
    "all, papers, nrc or oslo; or any of these, joined by commas: ablation, per-label, confusions, latent, "
    "distribution, templates, combinations, settings, held-out, learning-curve, compare."
)
_RECIPES = "For compare and learning-curve, once for each system. Settings may follow: 'nrc features=base'."


@with_read_options
def run(
    name: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES)],
    train: Annotated[Path, typer.Argument(metavar="TRAIN", help="The coded file or folder to train on.")],
    out: Annotated[
        Path,
        typer.Option(
            "--out", "-o", metavar="DIR", help="A folder for the page and CSV files, or one page: NAME.html."
        ),
    ],
    test: Annotated[
        Path | None, typer.Option(help="Coded rows to score on. Without it: cross-validation.")
    ] = None,
    recipes: Annotated[list[str] | None, typer.Option("--recipe", help=_RECIPES)] = None,
    folds: Annotated[
        int, typer.Option(min=2, max=100, help="The folds of the held-out scores, with no test set.")
    ] = 5,
    settings: Settings = None,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Make the two papers' tables, a learning curve or a comparison of recipes, on any coded corpus."""
    from notelens.experiments import running
    from notelens.experiments.results import Results
    from notelens.experiments.table import shown
    from notelens.experiments.trial import System, Trial
    from notelens.formats.reading import read

    names, shared = running.experiments_named(name), parse_settings(settings)
    systems = [System.parse(each) for each in recipes or ()]
    inputs = [train] if test is None else [train, test]
    results = Results(out, inputs)
    trial = Trial(
        read([train], reading), None if test is None else read([test], reading), systems, shared, folds, seed
    )
    for table in running.run(names, trial, results):
        say(f"\n{table.title}")
        left = [at for at, cell in enumerate(table.rows[0] if table.rows else ()) if isinstance(cell, str)]
        print_table(table.header, (list(map(shown, row)) for row in table.shown_rows), left=left)
        for line in filter(None, (table.rest, table.finding)):
            say(line)
    held = "and a CSV file for each table" if results.folder else "which has a link to save each table"
    say(f"Wrote {results.page}, {held}.", stderr=True)
