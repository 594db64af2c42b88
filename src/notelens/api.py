"""The names that `import notelens` gives."""

from pathlib import Path
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.files import PathLike
from notelens.formats import reading, writing
from notelens.formats.options import ReadOptions
from notelens.models.model import Model, load
from notelens.recipes.train import cross_label, train

__all__ = ["Corpus", "Model", "cross_label", "load", "read", "train", "write"]


def read(*inputs: PathLike, **options: Any) -> Corpus:
    """Read files and folders as one corpus. `options` are the command line's, such as `text_column`."""
    return reading.read(inputs, ReadOptions(**options))


def write(corpus: Corpus, path: PathLike) -> None:
    """The extension picks the format; `.html` is the reading view."""
    if Path(path).suffix.lower() == ".html":
        from notelens.report import reading_view

        reading_view.write(corpus, path)
    else:
        writing.write(corpus, path)
