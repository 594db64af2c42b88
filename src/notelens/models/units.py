"""Bring rows to the unit that a model was trained on, so that the same writing always gets the same labels.

A row that is larger than that unit is labelled sentence by sentence, and gets the union. Sentences that are
smaller are joined into their document, whose labels go to the sentences that hold its regions.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from notelens.core.corpus import Unit
from notelens.models.protocol import Regions
from notelens.solvers.sparse import runs, starts_of
from notelens.text.batch import Batch
from notelens.text.sentences import sentence_bounds

_FAR_LONGER = 1.5  # than nearly every training row
# A sentence that holds none of its document's evidence is given this much less than the threshold, in logits.
_BELOW_THRESHOLD = 2.0


def narrative_length(texts: pl.Series, unit: Unit) -> int:
    """The length in characters past which a model trained on these rows splits its input into sentences."""
    if unit == "sentences" or not len(texts):
        return 0
    return int(_FAR_LONGER * np.quantile(texts.str.len_chars().to_numpy(), 0.99))


class Joined(NamedTuple):
    """A batch of sentences as one text a document, with a space between its sentences."""

    batch: Batch
    starts: np.ndarray  # document i holds the sentences from `starts[i]` to `starts[i + 1]`
    places: np.ndarray  # where each sentence begins, with all the documents laid end to end

    @classmethod
    def of(cls, sentences: Batch) -> "Joined":
        starts = sentences.document_starts
        texts = [" ".join(sentences.texts[first:stop]) for first, stop in pairwise(starts.tolist())]
        return cls(Batch(texts), starts, sentences.encoded[1] + np.arange(len(sentences) + 1))

    def in_sentences(
        self, logits: np.ndarray, thresholds: np.ndarray, regions: Regions
    ) -> tuple[np.ndarray, Regions]:
        """The sentences' logits and regions. Each document's highest logit for a label stays what it was."""
        begins, ends = (
            self.places[self.starts[regions.rows]] + each for each in (regions.starts, regions.ends)
        )
        firsts, lasts = (self.places.searchsorted(each, "right") - 1 for each in (begins, ends - 1))
        rows, cut = runs(firsts, lasts - firsts + 1), np.repeat(np.arange(len(firsts)), lasts - firsts + 1)
        starts = np.maximum(begins[cut] - self.places[rows], 0)
        stops = np.minimum(ends[cut], self.places[rows + 1] - 1) - self.places[rows]
        kept = np.flatnonzero(starts < stops)
        kept = kept[np.argsort(rows[kept], kind="stable")]
        found = Regions(rows[kept], regions.labels[cut][kept], starts[kept], stops[kept])

        sizes = np.diff(self.starts)
        is_marked = np.zeros((sizes.sum(), len(thresholds)), bool)
        is_marked[found.rows, found.labels] = True
        is_elsewhere = ~is_marked & np.repeat(
            np.logical_or.reduceat(is_marked, self.starts[:-1]), sizes, axis=0
        )
        spread = np.where(is_elsewhere, thresholds - _BELOW_THRESHOLD, np.repeat(logits, sizes, axis=0))
        return spread.astype(np.float32), found


class Sentences(NamedTuple):
    """A batch with its narratives split. Row i became those from `starts[i]` to `starts[i + 1]`."""

    batch: Batch
    starts: np.ndarray
    offsets: np.ndarray

    def highest(self, logits: np.ndarray) -> np.ndarray:
        sizes = np.diff(self.starts)
        if len(sizes) == len(logits):
            return logits
        highest, split = logits[self.starts[:-1]], np.flatnonzero(sizes > 1)
        highest[split] = np.maximum.reduceat(
            logits[np.repeat(sizes > 1, sizes)], starts_of(sizes[split])[:-1]
        )
        return highest

    def in_rows(self, regions: Regions) -> Regions:
        shift = self.offsets[regions.rows]
        rows = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))[regions.rows]
        return Regions(rows, regions.labels, regions.starts + shift, regions.ends + shift)


def split_narratives(batch: Batch, longer_than: int) -> Sentences:
    """The batch with each row of more characters than `longer_than` cut into its sentences."""
    chars, starts = batch.encoded
    is_split = np.diff(starts) > longer_than
    if is_split.any():
        rows, begins, ends = sentence_bounds(chars, starts)
        found = np.bincount(rows, minlength=len(batch))
        is_split &= found > 1
    if not is_split.any():
        return Sentences(batch, np.arange(len(batch) + 1), np.zeros(len(batch), np.int64))
    sizes = np.where(is_split, found, 1)
    places = np.flatnonzero(np.repeat(is_split, sizes))
    rows, begins, ends = (each[is_split[rows]] for each in (rows, begins, ends))
    texts = np.repeat(np.array(batch.texts, object), sizes)
    texts[places] = [
        batch.texts[row][begin:end] for row, begin, end in np.column_stack([rows, begins, ends]).tolist()
    ]
    offsets = np.zeros(len(texts), np.int64)
    offsets[places] = begins
    return Sentences(Batch(texts.tolist(), np.repeat(batch.documents, sizes)), starts_of(sizes), offsets)
