"""`notelens report`"""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import ModelPath, Seed
from notelens.cli.study_options import AssumeRandom, By, Finite, ShowSmall, Unit, Unseen
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    out: Annotated[Path, typer.Option("--out", "-o", help="The HTML file to write.")],
    model: ModelPath = None,
    by: By = None,
    on: Annotated[
        str | None, typer.Option(metavar="FORMULA", help='Add odds ratios on these columns: "sex + age".')
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also save each figure here, as SVG, PNG and PDF.")
    ] = None,
    unit: Unit = "documents",
    title: Annotated[str, typer.Option(help="The report's title.")] = "Themes in the study",
    quotes: Annotated[int, typer.Option(min=0, help="Quote this many rows for each label.")] = 0,
    unseen: Unseen = False,
    assume_random: AssumeRandom = False,
    finite: Finite = False,
    show_small: ShowSmall = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Write a study's findings as one HTML file. It holds none of the study's text unless you ask."""
    from notelens.findings.reporting import check_path, report
    from notelens.formats.reading import read
    from notelens.models.model import load

    check_path(out, [*inputs, model] if model else inputs, figures)
    loaded = load(model) if model else None
    report(
        read(inputs, reading), out, loaded, unit=unit, by=by, on=on, unseen=unseen, assume_random=assume_random,
        finite=finite, show_small=show_small, quotes=quotes, title=title, figures=figures, seed=seed,
    )  # fmt: skip
    say(f"Wrote {out}" + (f", and its figures in {figures}" if figures else ""), stderr=True)
