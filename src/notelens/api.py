"""The names that `import notelens` gives."""

from pathlib import Path
from typing import Any

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.files import PathLike
from notelens.encoders.cache import kept_in as cached_in
from notelens.encoders.downloads import download
from notelens.formats import reading, writing
from notelens.formats.options import ReadOptions
from notelens.models.model import Model, load
from notelens.recipes.train import cross_label, train

__all__ = ["Corpus", "Model", "cached_in", "cross_label", "download", "load", "read", "train", "write"]


def read(*inputs: Any, layout: PathLike | None = None, **options: Any) -> Corpus:
    """Read files, folders, and pandas or Polars frames as one corpus.

    `options` are the command line's, such as `text_column="Zin"`. A dictionary gives one to some inputs alone, as
    in `label_columns={"study.csv": "none"}`. `layout` is a file of options, as `inspect --save-layout` writes.
    An input that can be read in two ways raises a `NotelensError` that names the option to add.
    """
    found = ReadOptions.load(layout) if layout else ReadOptions()
    for name, value in options.items():
        if isinstance(value, dict):
            for path, own in value.items():
                found = found.for_input(path, **{name: own})
        else:
            found = found.updated(**{name: value})
    return reading.read(inputs, found)


def write(corpus: Any, path: PathLike) -> None:
    """Write a corpus, or a pandas or Polars frame. The extension picks the format; `.html` is the reading view."""
    corpus = as_corpus(corpus)
    if Path(path).suffix.lower() == ".html":
        from notelens.report import reading_view

        reading_view.write(corpus, path)
    else:
        writing.write(corpus, path)
