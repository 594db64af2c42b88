"""`notelens prevalence`"""

from typing import Annotated, Any

import typer

from notelens.cli import results
from notelens.cli.console import print_json, print_table, say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.cli.study_options import AssumeRandom, By, Finite, Outputs, ShowSmall, Tidy, Unit, Unseen
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    by: By = None,
    unit: Unit = "documents",
    out: Outputs = None,
    tidy: Tidy = False,
    width: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            min=0.01,
            max=99,
            help="Say how many more to code for intervals this wide, end to end.",
        ),
    ] = None,
    unseen: Unseen = False,
    assume_random: AssumeRandom = False,
    finite: Finite = False,
    show_small: ShowSmall = False,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Estimate how common each label is, correcting a model's scores with a coded sample.

    Give the whole study and its coded sample, in one file or several.
    """
    from notelens.findings import prevalence
    from notelens.formats.reading import read
    from notelens.models.model import load

    results.check(out, inputs, model)
    loaded = load(model) if model else None
    result = prevalence(
        read(inputs, reading), loaded, unit=unit, by=by, unseen=unseen, assume_random=assume_random,
        finite=finite, show_small=show_small, width=width and width / 100, seed=seed,
    )  # fmt: skip
    (print_json if as_json else _show)(result)
    results.write(result, out, tidy)


def _show(result: dict[str, Any]) -> None:
    from notelens.report import wording

    def show_group(title: str, entry: dict[str, Any]) -> None:
        say(f"{title}: {wording.heading(result, entry)}")
        print_table(*wording.prevalence_rows(result, entry))
        say()

    show_group("All", result)
    for table in result["tables"]:
        for name, entry in table["groups"].items():
            show_group(f"{table['by']} = {name}", entry)
        if table["differences"]:
            print_table(*wording.difference_rows(table), left=(0, 1, 2))
            say()
    if more := result.get("more_to_code"):
        rows = [(label, "out of reach" if count is None else f"{count:,}") for label, count in more.items()]
        print_table(("Label", f"More {result['unit']} to code for {100 * result['width']:g} points"), rows)
        say("\nTo draw them, give the study and its sample to `notelens sample`.")
    for note in wording.footnotes(result):
        say(f"{note} --show-small shows them." if note == wording.HIDDEN_NOTE else note)
