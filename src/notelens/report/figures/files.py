"""A chart as SVG, PNG or PDF. Matplotlib is imported only once one is drawn."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, replacing
from notelens.core.progress import log
from notelens.report.figures.chart import Box, Chart, Forest, Lines

if TYPE_CHECKING:
    from notelens.report.figures.sheet import Sheet

FORMATS = (".svg", ".png", ".pdf")
DOTS_AN_INCH = 300  # what journals ask of a colour figure
_MOST_PIXELS = 50e6  # 200 MB while it is drawn; a very tall picture gets fewer dots an inch
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


class Embedded(NamedTuple):
    pictures: list[Markup]  # `svg` elements that each fit a printed page, with key, labels and axis
    files: dict[str, bytes]


def save(chart: Chart, path: PathLike) -> None:
    """Write the chart in the format that the path's extension names."""
    if (ending := Path(path).suffix.lower()) not in FORMATS:
        raise NotelensError(f"{path}: a figure's name must end with one of {', '.join(FORMATS)}.")
    content = render(chart, ending[1:])
    with replacing(path) as draft:
        draft.write_bytes(content)


def render(chart: Chart, kind: str) -> bytes:
    """The file's contents, for "svg", "png" or "pdf". A PDF that is too tall for A4 gets several pages."""
    with _drawn(chart, paged=kind == "pdf", needs_fonts=kind != "svg") as sheets:
        return _as_file(sheets, kind)


def embedded(chart: Chart, name: str) -> Embedded:
    """What a web page needs to show the chart, and to offer it as files with this name."""
    with _drawn(chart, paged=True, needs_fonts=True) as sheets:
        pages = [_as_file([sheet], "svg") for sheet in sheets]
        files = {"svg": pages[0], "png": _as_file(sheets, "png")} if len(sheets) == 1 else {}
        if not files:
            with _drawn(chart, paged=False) as whole:
                files = {kind: _as_file(whole, kind) for kind in ("svg", "png")}
        files["pdf"] = _as_file(sheets, "pdf")
    opening = Markup('<svg role="img" aria-label="{}"').format(chart.description)
    # Each figure numbers its groups from 1, and a page may not repeat a name.
    pictures = [re.sub(r'<g id="[^"]*"', "<g", page.decode().partition("<svg")[2]) for page in pages]
    return Embedded(
        [opening + Markup(picture) for picture in pictures],
        {f"{name}.{kind}": content for kind, content in files.items()},
    )


def boxes(chart: Chart) -> list[Box]:
    """Where each shown mark lies in the SVG or PNG file, for a page that lays buttons over it."""
    with _drawn(chart, paged=False) as (sheet,):
        return sheet.boxes


def _as_file(sheets: Sequence["Sheet"], kind: str) -> bytes:
    file, figure = io.BytesIO(), sheets[0].figure
    if kind == "pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with PdfPages(file, metadata={"CreationDate": None}) as pages:
            for sheet in sheets:
                pages.savefig(sheet.figure)
    elif kind == "png":
        fitting = math.sqrt(_MOST_PIXELS / math.prod(figure.get_size_inches()))
        figure.savefig(file, format="png", dpi=min(DOTS_AN_INCH, int(fitting)))
    else:
        figure.savefig(file, format=kind, metadata=_NO_METADATA)
    return file.getvalue()


@contextmanager
def _drawn(chart: Chart, paged: bool, needs_fonts: bool = False) -> Iterator[list["Sheet"]]:
    from notelens.report.figures import forest, lines, style

    with style.drawing(repr(chart)) as has_every_letter:
        if needs_fonts and not has_every_letter:
            log.warning("No font here has some letters of a figure's labels. Install one, or save it as SVG.")
        if isinstance(chart, Lines):
            yield [lines.sheet(chart)]
        else:
            assert isinstance(chart, Forest)
            yield list(forest.sheets(chart, paged))
