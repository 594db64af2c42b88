"""`notelens sample`"""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import Seed
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    size: Annotated[int, typer.Option("--size", "-n", help="How many documents or people to draw.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="Its extension picks the format.")],
    unit: Annotated[str, typer.Option(help="What to draw: documents or people.")] = "documents",
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Stratify by this column.")] = None,
    equal: Annotated[bool, typer.Option("--equal", help="Draw the same number from each stratum.")] = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Draw a random sample to code, recording each one's chance of selection."""
    from notelens.core.errors import NotelensError
    from notelens.formats import writing
    from notelens.formats.reading import read
    from notelens.stats.sampling import draw_sample

    if writing.check(out, inputs) in (".i2b2", ".texts", ".qdc"):
        raise NotelensError(
            f"{out}: this format can't hold the chances of selection. Use .xlsx, .csv or .jsonl."
        )
    if out.exists():
        raise NotelensError(
            f"{out} exists, and may hold someone's coding. Choose another name, or delete it first."
        )
    sample = draw_sample(read(inputs, reading), size, unit, by, seed, equal)
    writing.write(sample, out, inputs)
    say(
        f"Wrote {size:,} {unit} ({len(sample):,} sentences) to {out}. Code them in that order, keep the sample_ "
        "columns, and mark a document in which nothing applies with (none), or [] in JSON.",
        stderr=True,
    )
