"""`notelens regress`"""

from typing import Annotated, Any

import typer

from notelens.cli import results
from notelens.cli.console import print_json, print_table, say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.cli.study_options import AssumeRandom, Outputs, ShowSmall, Tidy, Unit, Unseen
from notelens.formats.options import ReadOptions

_ON = (
    'Metadata columns, such as "sex + age + year". a * b adds an interaction; C(site) makes groups of numbers, '
    "and C(site, north) names the reference; age:18,30 makes bands. Put a name with signs in `backticks`."
)


@with_read_options
def run(
    inputs: Inputs,
    on: Annotated[str, typer.Option(metavar="FORMULA", help=_ON)],
    model: ModelPath = None,
    unit: Unit = "documents",
    out: Outputs = None,
    tidy: Tidy = False,
    unseen: Unseen = False,
    assume_random: AssumeRandom = False,
    show_small: ShowSmall = False,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Give each label's odds ratios by sex, age, year or the like, corrected for a model's errors.

    Give the whole study and its coded sample, in one file or several.
    """
    from notelens.findings import regress
    from notelens.formats.reading import read
    from notelens.models.model import load

    results.check(out, inputs, model)
    loaded = load(model) if model else None
    result = regress(
        read(inputs, reading), on, loaded, unit=unit, unseen=unseen, assume_random=assume_random,
        show_small=show_small, seed=seed,
    )  # fmt: skip
    (print_json if as_json else _show)(result)
    results.write(result, out, tidy)


def _show(result: dict[str, Any]) -> None:
    from notelens.report import wording

    say(f"Logistic regression on {result['formula']}: {wording.heading(result, result)}")
    header, rows = wording.regression_rows(result)
    if rows:
        print_table(header, rows, left=(0, 1))
    say()
    for note in wording.footnotes(result):
        say(note)
