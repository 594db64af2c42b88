"""`notelens evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli import scores
from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Also write the scores as a tidy table.")
    ] = None,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="The model never trained on these rows: score it as it is.")
    ] = False,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Score a model, or with no -m the input's own `predicted`, against people's labels.

    On the model's own training rows, its recipe is scored out of fold instead.
    """
    from notelens.findings import evaluate
    from notelens.formats.reading import read
    from notelens.models.model import load
    from notelens.report import table

    if out:
        table.check(out, [*inputs, *filter(None, [model])])
    result = evaluate(read(inputs, reading), seed=seed, model=load(model) if model else None, unseen=unseen)
    scores.show(result, as_json)
    if out:
        table.write(result, out)
        say(f"Wrote {out}", stderr=True)
