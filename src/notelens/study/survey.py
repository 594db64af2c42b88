"""What the models make of the documents that are still to be coded."""

from collections.abc import Iterator, Sequence
from time import monotonic

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.models.model import Model
from notelens.study.reviewrows import DOCUMENT

# An encoder takes hours over a large study, once. So a round looks only this long, and the rest is read between rounds.
PATIENCE = 10.0  # seconds
PIECE_ROWS = 256  # a few seconds of an encoder's work, and too many for a sparse model's overhead to matter
_SCATTER = 2654435761  # Knuth's multiplier: a fixed order in which any first part is spread over the study


def in_reading_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Whole documents, in an order that adding or coding some leaves alone."""
    return rows.sort((pl.col(DOCUMENT) + 1) * _SCATTER % 2**32, maintain_order=True)


def scores_in_time(models: Sequence[Model], rows: pl.DataFrame, in_full: bool = False) -> list[np.ndarray]:
    """Each model's scores for the first documents of the rows: as many as PATIENCE allows, or all."""
    deadline, found = monotonic() + PATIENCE, []
    for piece in _pieces(rows):
        found.append([model.scores(Corpus(piece)) for model in models])
        if not in_full and monotonic() >= deadline:
            break
    return [np.concatenate(each) for each in zip(*found, strict=True)]


def _pieces(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    start = 0
    for end in rows[DOCUMENT].rle().struct.field("len").cum_sum():
        if end - start >= PIECE_ROWS or end == len(rows):
            yield rows[start:end]
            start = end
