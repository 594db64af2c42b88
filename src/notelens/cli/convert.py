"""`notelens convert`."""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli import console
from notelens.cli.inputs import Inputs, with_read_options
from notelens.formats.options import ReadOptions

FORMATS = (
    ".jsonl, .csv, .tsv, .xlsx, .parquet, .qdpx, .qdc, .json (Label Studio), .doccano.jsonl, "
    "or a new folder ending in .i2b2 or .texts. With --per: a table, .sav or .dta."
)


@with_read_options
def run(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--out", "-o", help=f"Its extension picks the format: {FORMATS}")],
    wide: Annotated[bool, typer.Option("--wide", help="Give a table one 1/0 column a label.")] = False,
    per: Annotated[
        str | None,
        typer.Option(
            metavar="documents|people",
            help="Write one row each: labels as 1/0, scores and metadata; no text.",
        ),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write the inputs as one file, in another format, or as one row a document or person."""
    from collections.abc import Iterator

    from notelens.core.corpus import Corpus
    from notelens.core.errors import NotelensError
    from notelens.core.progress import task
    from notelens.formats import writing
    from notelens.formats.reading import read, read_batches

    if per:
        _write_per(inputs, output, per, reading)
        return
    if output.suffix.lower() in (".sav", ".dta"):
        raise NotelensError(
            f"{output}: SPSS and Stata files get one row a unit. Add --per documents or --per people."
        )
    writing.check(output, inputs)
    rows = 0

    def counted() -> Iterator[Corpus]:
        nonlocal rows
        with task("Converting") as advance:
            for batch in read_batches(inputs, reading):
                rows += len(batch)
                advance(len(batch))
                yield batch

    if wide:
        corpus = read(inputs, reading)
        rows = len(corpus)
        writing.write(corpus, output, inputs, wide=True)
    else:
        writing.write_batches(counted(), output, inputs)
    console.say(f"Wrote {rows:,} rows to {output}.", stderr=True)


def _write_per(inputs: list[Path], output: Path, unit: str, reading: ReadOptions) -> None:
    from notelens.findings import per_unit
    from notelens.formats.reading import read
    from notelens.report import table

    table.check(output, inputs)
    frame = per_unit(read(inputs, reading), unit)
    table.write_frame(frame, output)
    console.say(f"Wrote {len(frame):,} {unit} to {output}.", stderr=True)
