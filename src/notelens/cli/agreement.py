"""`notelens agreement`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from notelens.cli import results
from notelens.cli.console import print_json, print_table, say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.cli.study_options import ShowSmall, Unseen
from notelens.core.errors import NotelensError, unknown
from notelens.formats.options import ReadOptions

SUSPECTS_SHOWN = 10


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    merge: Annotated[
        str | None, typer.Option(help="How -o merges: majority (the default), first or union.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the coders' merged labels.")] = None,
    miscoded: Annotated[Path | None, typer.Option(help="Write the rows that are probably miscoded.")] = None,
    disagreements: Annotated[
        Path | None,
        typer.Option(help="Write the rows on which coders differ, with their labels side by side."),
    ] = None,
    table: Annotated[Path | None, typer.Option(help="Write the figures as a tidy table.")] = None,
    figure: Annotated[Path | None, typer.Option(help="Draw the kappas, as .svg, .png or .pdf.")] = None,
    unseen: Unseen = False,
    show_small: ShowSmall = False,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Measure how well coders agree, from several coders' files or a `coder` column.

    With -m, show the model beside them and list the rows that are probably miscoded.
    """
    from notelens import findings
    from notelens.findings.reliability import without_small_counts
    from notelens.formats import writing
    from notelens.formats.reading import read
    from notelens.models.model import load
    from notelens.report import table as tables
    from notelens.stats.coders import RULES

    if merge and not out:
        raise NotelensError("--merge says how to merge the labels that -o writes. Add -o and a file name.")
    if merge and merge not in RULES:
        raise unknown("way to merge", merge, RULES)
    outputs = [path for path in (out, miscoded, disagreements, table, figure) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise NotelensError("One file is named for two outputs. Give each its own.")
    summaries = [path for path in (table, figure) if path]
    results.check(summaries, inputs, model)
    for path, writer in ((out, writing), (miscoded, writing), (disagreements, tables)):
        if path:
            writer.check(path, [*inputs, *filter(None, [model])])
    corpus = read(inputs, reading)
    result = findings.agreement(
        corpus, load(model) if model else None, with_model=bool(miscoded), unseen=unseen, seed=seed
    )
    if out:
        writing.write(findings.merge_coders(corpus, merge or "majority"), out, inputs)
    if miscoded:
        writing.write(findings.miscoded_rows(corpus, result), miscoded, inputs)
    if disagreements:
        tables.write_frame(findings.disagreements(corpus), disagreements)
    for path in filter(None, (out, miscoded, disagreements)):
        say(f"Wrote {path}", stderr=True)
    published = result if show_small else without_small_counts(result)
    results.write(published, summaries, tidy=True)
    if summaries and published["notes"] != result["notes"]:
        say(f"{published['notes'][-1]} --show-small keeps them in the table and the figure.", stderr=True)
    (print_json if as_json else _show)(result)


def _show(result: dict[str, Any]) -> None:
    from notelens.report.wording import AGREEMENT_TITLES, agreement_rows, coefficient

    if "labels" in result:
        say(
            f"{result['sentences']:,} {result['unit']} were read by two or more of: {', '.join(result['coders'])}."
        )
    if "labels" in result or "model" in result:
        print_table(*agreement_rows(result))
        say("\nIn brackets: 95% intervals, which need 5 or more documents or writers to resample.")
    if len(result.get("pairs", ())) > 1:
        say("The counts are summed over every pair of coders.")
        say()
        keys = ("kappa", "positive_agreement")
        pairs = (
            [
                " and ".join(pair["coders"]),
                f"{pair['sentences']:,}",
                *(coefficient(pair["overall"], key) for key in keys),
            ]
            for pair in result["pairs"]
        )
        print_table(["Coders", result["unit"].capitalize(), *(AGREEMENT_TITLES[key] for key in keys)], pairs)
    if suspects := result.get("miscoded"):
        say(
            f"\nLabels that are probably miscoded: {len(suspects):,}. --miscoded FILE writes them all, with their text."
        )
        listed = (
            [
                each["row"],
                each["doc"] or "",
                each["label"],
                "given" if each["coded"] else "not given",
                f"{each['score']:.2f}",
            ]
            for each in suspects[:SUSPECTS_SHOWN]
        )
        print_table(["Row", "Document", "Label", "By the coders", "Model's score"], listed, left=(1, 2, 3))
    for note in result["notes"]:
        say(note)
