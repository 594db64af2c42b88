"""`notelens sample`"""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import ModelPath, Seed
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    size: Annotated[
        int, typer.Option("--size", "-n", help="How many documents or people to draw, or to add.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="Its extension picks the format.")],
    unit: Annotated[str | None, typer.Option(help="What to draw: documents (the default) or people.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Stratify by this column.")] = None,
    equal: Annotated[bool, typer.Option("--equal", help="Draw the same number from each stratum.")] = False,
    focus: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL", help="Draw more of what the model doubts for this label. May be repeated."
        ),
    ] = None,
    model: ModelPath = None,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Draw a random sample to code, recording each one's chance of selection.

    To extend a sample, give it beside the study. The output then holds all of it, with the new part last.
    """
    from notelens.core.errors import NotelensError
    from notelens.findings import sample
    from notelens.formats import writing
    from notelens.formats.reading import read
    from notelens.models.model import load
    from notelens.stats.units import unit_numbers
    from notelens.text.units import unit_of

    if writing.check(out, inputs) in (".i2b2", ".texts", ".qdc"):
        raise NotelensError(
            f"{out}: this format can't hold the chances of selection. Use .xlsx, .csv or .jsonl."
        )
    if out.exists():
        raise NotelensError(
            f"{out} exists, and may hold someone's coding. Choose another name, or delete it first."
        )
    loaded = load(model) if model else None
    drawn = sample(read(inputs, reading), size, unit, by, seed, equal, focus=focus, model=loaded)
    writing.write(drawn, out, inputs)
    unit = unit or (
        "people" if "people" in drawn.frame.get_column("sample_unit", default=[]) else "documents"
    )
    earlier = int(unit_numbers(drawn, unit).max()) + 1 - size
    rows = "" if (row_unit := unit_of(drawn)) == unit else f" ({len(drawn):,} {row_unit})"
    written = f"{size:,} {unit}{rows} to {out}."
    if earlier:
        written = f"the {earlier:,} {unit} drawn before and {size:,} more{rows} to {out}. Go on in this file."
    say(
        f"Wrote {written} Code them in that order, keep the sample_ columns, and mark a document in which nothing "
        "applies with (none), or [] in JSON.",
        stderr=True,
    )
