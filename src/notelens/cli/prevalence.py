"""`notelens prevalence`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from notelens.cli.console import print_json, print_table, say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.cli.study_options import Finite, ShowSmall, Unit, Unseen
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Compare this column's groups.")] = None,
    unit: Unit = "documents",
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Also write the table as CSV.")] = None,
    unseen: Unseen = False,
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
    from notelens.report import table

    if out:
        table.check(out, inputs)
    loaded = load(model) if model else None
    result = prevalence(
        read(inputs, reading),
        loaded,
        unit=unit,
        by=by,
        unseen=unseen,
        finite=finite,
        show_small=show_small,
        seed=seed,
    )
    if out:
        table.write(result, out)
        say(f"Wrote {out}", stderr=True)
    (print_json if as_json else _show)(result)


def _show(result: dict[str, Any]) -> None:
    from notelens.report import wording

    parts = [(f"{result['by']} = {name}", entry) for name, entry in result.get("groups", {}).items()]
    for title, entry in [("All", result), *parts]:
        say(f"{title}: {wording.heading(result, entry)}")
        print_table(*wording.prevalence_rows(result, entry))
        say()
    if result.get("differences"):
        rows = (
            (gap["label"], f"{gap['first']} minus {gap['second']}", wording.with_interval(gap, "difference"))
            for gap in result["differences"]
        )
        print_table(("Label", "Groups", "Difference, points (95% CI)"), rows, left=(0, 1))
        say()
    for note in result["notes"]:
        say(note)
    if result["small_counts_hidden"]:
        say(f"{wording.HIDDEN_NOTE} --show-small shows them.")
