from notelens.cli.inputs import Inputs, with_read_options
from notelens.cli.options import AsJson
from notelens.formats.options import ReadOptions


@with_read_options
def run(inputs: Inputs, as_json: AsJson = False, *, reading: ReadOptions) -> None:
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

        show(read(inputs, reading), as_json)
