from pathlib import Path
from typing import Annotated

import typer

from notelens.cli.console import say
from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson
from notelens.core.errors import NotelensError
from notelens.formats.options import ReadOptions


@with_read_options
def run(
    inputs: Inputs,
    as_json: AsJson = False,
    save_layout: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Keep how each input was read, for --layout.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Show what was read from the input, or everything that a model holds."""
    from notelens.models.modelfile import is_model_file

    first = inputs[0]
    if len(inputs) == 1 and (is_model_file(first) or (str(first) == "starter" and not first.exists())):
        from notelens.cli.model_summary import show_model
        from notelens.models.model import load

        show_model(load(first), as_json)
    else:
        from notelens.cli.inspect_corpus import show
        from notelens.formats.reading import read

        if save_layout and save_layout.suffix.lower() != ".toml":
            raise NotelensError(f"{save_layout}: a layout file's name ends in .toml.")
        show(read(inputs, reading, sure=bool(save_layout)), as_json)
        if save_layout:
            from notelens.formats.preview import pinned

            pinned(inputs, reading).save(save_layout)
            say(f"Wrote {save_layout}. Give it to any command with --layout.", stderr=True)
