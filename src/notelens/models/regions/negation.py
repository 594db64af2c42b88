"""A region that is negated takes in its "not", so that it reads as the writer meant it."""

import numpy as np

from notelens.models.protocol import Regions
from notelens.text.batch import Batch
from notelens.text.scope import NEGATED, scopes

_FURTHEST = 5  # tokens back: a "not" that is further off seldom bears on these words


def with_negations(batch: Batch, regions: Regions) -> Regions:
    """The regions, each drawn back to the word that negates it and joined with any that it then meets.

    They must be sorted by row, label and start.
    """
    if not len(regions.rows):
        return regions
    tokens, places = batch.tokens, batch.encoded[1]
    firsts = (tokens.begin + places[batch.token_rows]).searchsorted(places[regions.rows] + regions.starts)
    is_plain = batch.analysis(scopes) & NEGATED == 0
    # The last word that is not itself negated is the one that negates. A row never opens negated.
    negators = np.maximum.accumulate(np.arange(len(is_plain)) * is_plain)[firsts]
    starts = tokens.begin[np.where(firsts - negators <= _FURTHEST, negators, firsts)].astype(np.int64)
    is_new = np.ones(len(starts) + 1, bool)
    is_new[1:-1] = (
        (np.diff(regions.rows) != 0) | (np.diff(regions.labels) != 0) | (starts[1:] > regions.ends[:-1])
    )
    opens = is_new[:-1]
    return Regions(regions.rows[opens], regions.labels[opens], starts[opens], regions.ends[is_new[1:]])
