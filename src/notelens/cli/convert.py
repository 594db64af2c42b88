"""`notelens convert`."""

from pathlib import Path
from typing import Annotated

import typer

from notelens.cli import console
from notelens.cli.inputs import Inputs, with_read_options
from notelens.formats.options import ReadOptions

FORMATS = (
    ".jsonl, .csv, .tsv, .xlsx, .parquet, .qdpx, .qdc, .json (Label Studio), .doccano.jsonl, "
    "or a new folder ending in .i2b2 or .texts."
)


@with_read_options
def run(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--out", "-o", help=f"Its extension picks the format: {FORMATS}")],
    wide: Annotated[bool, typer.Option("--wide", help="Give a table one 1/0 column a label.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Write the inputs as one file, in another format."""
    from collections.abc import Iterator

    from notelens.core.corpus import Corpus
    from notelens.core.progress import task
    from notelens.formats import writing
    from notelens.formats.reading import read, read_batches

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
