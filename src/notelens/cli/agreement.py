"""`notelens agreement`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from notelens.cli.console import print_json, print_table, say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson, ModelPath, Seed
from notelens.cli.study_options import Unseen
from notelens.core.errors import NotelensError, unknown
from notelens.formats.options import ReadOptions

SUSPECTS_SHOWN = 10
TITLES = {
    "kappa": "Cohen's kappa",
    "alpha": "Krippendorff's alpha",
    "positive_agreement": "Positive agreement",
}


@with_read_options
def run(
    inputs: Inputs,
    model: ModelPath = None,
    merge: Annotated[
        str | None, typer.Option(help="How -o merges: majority (the default), first or union.")
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Write the coders' merged labels.")] = None,
    miscoded: Annotated[Path | None, typer.Option(help="Write the rows that are probably miscoded.")] = None,
    unseen: Unseen = False,
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: ReadOptions,
) -> None:
    """Measure how well coders agree, from several coders' files or a `coder` column.

    With -m, show the model beside them and list the rows that are probably miscoded.
    """
    from notelens.findings import agreement, merge_coders, miscoded_rows
    from notelens.formats import writing
    from notelens.formats.reading import read
    from notelens.models.model import load
    from notelens.stats.coders import RULES

    if merge and not out:
        raise NotelensError("--merge says how to merge the labels that -o writes. Add -o and a file name.")
    if merge and merge not in RULES:
        raise unknown("way to merge", merge, RULES)
    if out and miscoded and out.resolve() == miscoded.resolve():
        raise NotelensError(f"{out} is named by both -o and --miscoded. Give each its own file.")
    for path in filter(None, (out, miscoded)):
        writing.check(path, inputs)
    corpus = read(inputs, reading)
    result = agreement(
        corpus, load(model) if model else None, with_model=bool(miscoded), unseen=unseen, seed=seed
    )
    if out:
        writing.write(merge_coders(corpus, merge or "majority"), out, inputs)
        say(f"Wrote {out}", stderr=True)
    if miscoded:
        writing.write(miscoded_rows(corpus, result), miscoded, inputs)
        say(f"Wrote {miscoded}", stderr=True)
    (print_json if as_json else _show)(result)


def _show(result: dict[str, Any]) -> None:
    columns = []
    if "labels" in result:
        say(f"{result['sentences']:,} sentences were read by two or more of: {', '.join(result['coders'])}.")
        columns += [(title, result, key) for key, title in TITLES.items()]
    if "model" in result:
        columns.append(("Model's kappa with the coders", result["model"], "kappa"))
    if columns:
        rows = [
            [label, *(_figure(part["labels"][label], key) for _, part, key in columns)]
            for label in columns[0][1]["labels"]
        ]
        rows.append(["All labels", *(_figure(part["overall"], key) for _, part, key in columns)])
        print_table(["Label", *(title for title, _, _ in columns)], rows)
        say("\nIn brackets: 95% intervals, which need 5 or more documents or writers to resample.")
    if len(result.get("pairs", ())) > 1:
        say()
        keys = ("kappa", "positive_agreement")
        pairs = (
            [
                " and ".join(pair["coders"]),
                f"{pair['sentences']:,}",
                *(_figure(pair["overall"], key) for key in keys),
            ]
            for pair in result["pairs"]
        )
        print_table(["Coders", "Sentences", *(TITLES[key] for key in keys)], pairs)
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


def _figure(entry: dict[str, Any], key: str) -> str:
    if entry[key] is None:
        return "-"
    bounds = entry.get("intervals", {}).get(key)
    return f"{entry[key]:z.2f}" + (f" ({bounds[0]:z.2f} to {bounds[1]:z.2f})" if bounds else "")
