from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import ModelPath, offer_download
from notelens.core.errors import NotelensError, unknown
from notelens.core.files import check_output
from notelens.formats.options import ReadOptions

BATCH_ROWS, _ROWS_SHOWN_AT_ONCE = 20_000, 2_000


@with_read_options
def run(
    inputs: Inputs,
    model_path: ModelPath = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="Its extension picks the format.")] = None,
    why: Annotated[
        list[str] | None,
        typer.Option(metavar="LABEL", help="Show why each sentence got or missed this label."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Label on this Dask cluster. The text travels to its workers."),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Label each sentence. Without -m, use the starter model; without -o, show the result here."""
    from notelens.core import progress
    from notelens.formats import writing
    from notelens.formats.decoding import one_ahead
    from notelens.formats.reading import read, read_batches
    from notelens.models.model import load

    if out and why:
        raise NotelensError("--why shows its reasons in the terminal. Leave out -o to see them.")
    if scheduler and not out:
        raise NotelensError("--scheduler needs a file to write. Add -o OUT.")
    sources = [*inputs, model_path] if model_path else inputs
    is_page = out is not None and out.suffix.lower() == ".html"
    if out:
        (check_output if is_page else writing.check)(out, sources)
    model = load(model_path or "starter")
    for label in why or ():
        if label not in model.labels:
            raise unknown("label", label, model.labels)

    say(f"Labelling with the recipe {model.recipe}.", stderr=True)
    if model_path is None:
        offer_download()
    if out is None:
        from notelens.cli.labelled import Viewer

        viewer = Viewer(model, why or ())
        for batch in read_batches(inputs, reading, rows=_ROWS_SHOWN_AT_ONCE):
            viewer.show(model.label(batch))
        return
    if scheduler and not is_page:
        from notelens.cluster import labelled_in_place

        if labelled_in_place(scheduler, model, inputs, reading, out, sources, BATCH_ROWS):
            return say(f"Wrote {out}", stderr=True)
    with ExitStack() as stack:
        batches = (
            [read(inputs, reading, sure=False)]
            if is_page
            else one_ahead(read_batches(inputs, reading, BATCH_ROWS))
        )
        if scheduler:
            from notelens.cluster import labelling_on

            labelled = stack.enter_context(labelling_on(scheduler, model, batches, out))
        else:
            labelled = map(model.label, batches)
        if is_page:
            from notelens.report import reading_view

            reading_view.write(next(labelled), out, model=model)
        else:
            writing.write_batches(progress.counting("Rows labelled", labelled), out, sources)
    say(f"Wrote {out}", stderr=True)
