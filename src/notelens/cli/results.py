"""The files that a result is written to: tables and figures."""

from pathlib import Path
from typing import Any

from notelens.cli.console import say


def check(outputs: list[Path] | None, inputs: list[Path], model: Path | None) -> None:
    """Refuse an output that can't be written, before any long work."""
    from notelens.report import figures, table

    for path in outputs or ():
        table.check(path, [*inputs, *filter(None, [model])], also=figures.FORMATS)


def write(result: dict[str, Any], outputs: list[Path] | None, tidy: bool) -> None:
    """Write the result as each output's extension says: a table or a figure."""
    from notelens.report import figures, table

    for path in outputs or ():
        if path.suffix.lower() in figures.FORMATS:
            figures.save(figures.chart_of(result), path)
        else:
            table.write(result, path, tidy)
        say(f"Wrote {path}", stderr=True)
