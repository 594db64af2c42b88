"""What the second stage sees: the first stage's margins for this label, the other labels and the document.

A source's margins have one column for each label and a last one for "any label".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from notelens.text.batch import Batch

# Margins below this say only "no sign of it"; the differences among them are noise to other rows and labels.
_QUIET = np.float32(-0.9)
# A calibrated logit is about LOGITS_A_MARGIN * (margin - EVEN_MARGIN).
LOGITS_A_MARGIN, EVEN_MARGIN = 3, np.float32(0.3)
# Saved models were fitted with these: where the curve through a margin bends, and the centre of a row's log length.
_LOWER_BEND, _UPPER_BEND, _USUAL_LENGTH = -0.4, 0.2, 1.4


def as_margins(logits: np.ndarray) -> np.ndarray:
    """Logits [rows, labels] on the scale that the second stage expects, with its column for "any label"."""
    margins = logits / np.float32(LOGITS_A_MARGIN) + EVEN_MARGIN
    return np.column_stack([margins, margins.max(axis=1)])


CURVE_CELLS = 3  # the first cells, which apply at the threshold
OWN_CELLS = 6  # the first cells, which are of the mean margin


class Places(NamedTuple):
    """Where rows stand: all that the second stage needs of the text."""

    lengths: np.ndarray  # in tokens
    document_starts: np.ndarray

    @classmethod
    def of(cls, batch: Batch) -> "Places":
        return cls(np.diff(batch.tokens.starts), batch.document_starts)

    @property
    def has_company(self) -> np.ndarray:
        sizes = np.diff(self.document_starts)
        return np.repeat(sizes > 1, sizes)


class Inputs(NamedTuple):
    cells: list[np.ndarray]  # each [rows, labels]: a value for each label
    rows: np.ndarray  # [rows, features]: values that all labels share
    evidence: np.ndarray  # [rows, labels]: how the labels inform each other


def inputs(sources: Sequence[np.ndarray], places: Places, in_document: bool) -> Inputs:
    """The inputs for the sources' mean margin, then each later source's lead on it, then the document."""
    margins = sources[0] if len(sources) == 1 else np.mean(sources, axis=0)
    own, anything = np.ascontiguousarray(margins[:, :-1]), margins[:, -1]
    evidence = np.maximum(own - _QUIET, 0)
    best, total = evidence.max(axis=1, keepdims=True), evidence.sum(axis=1, keepdims=True)
    # A curve through the margin, then how the label stands against its rivals.
    cells = [own, evidence, np.maximum(own - _LOWER_BEND, 0), np.maximum(own - _UPPER_BEND, 0)]
    cells += [(evidence == best).astype(np.float32), evidence * (total - evidence) / 2]
    rows = [np.ones(len(own)), anything, best, total, np.log1p(places.lengths) / 2 - _USUAL_LENGTH]
    for source in sources[1:]:
        cells.append(source[:, :-1] - own)
    if in_document:
        starts, sizes = places.document_starts[:-1], np.diff(places.document_starts)
        position = np.arange(len(own)) - np.repeat(starts, sizes)
        others = np.repeat(np.maximum(sizes - 1, 1), sizes).astype(np.float32)
        is_first, is_last = position == 0, position == np.repeat(sizes - 1, sizes)
        strongest = _strongest_other(evidence, starts, sizes)
        cells += [
            np.roll(evidence, 1, axis=0) * ~is_first[:, None],
            np.roll(evidence, -1, axis=0) * ~is_last[:, None],
            strongest,
            (np.repeat(np.add.reduceat(evidence, starts), sizes, axis=0) - evidence) / others[:, None],
            evidence * strongest,
        ]
        share = position / others
        rows += [is_first, is_last, share - 0.5, np.abs(share - 0.5)]
        rows += [np.roll(anything, 1) * ~is_first, np.roll(anything, -1) * ~is_last]
    return Inputs(cells, np.column_stack(rows).astype(np.float32), evidence)


def _strongest_other(evidence: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    def highest(values: np.ndarray) -> np.ndarray:
        return np.repeat(np.maximum.reduceat(values, starts), sizes, axis=0)

    first = highest(evidence)
    is_top = evidence == first
    return np.where(is_top, highest(evidence * ~is_top), first)
