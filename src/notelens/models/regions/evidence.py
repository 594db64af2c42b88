"""Share a linear model's scores out among the tokens that its features came from."""

from typing import NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.features.space import FeatureSpace
from notelens.models.protocol import Regions
from notelens.solvers.lanes import LANES
from notelens.solvers.sparse import starts_of
from notelens.text.batch import Batch

_SHARE_OF_STRONGEST = 0.4


class TokenScores(NamedTuple):
    """For pair i of a row and a label, one score for each of the row's tokens, from `starts[i]`."""

    rows: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    scores: np.ndarray


def token_scores(batch: Batch, space: FeatureSpace, lanes: np.ndarray, wanted: np.ndarray) -> TokenScores:
    """Scores for the True cells of `wanted` [rows, labels]. Features of the whole row add to no token."""
    rows, labels = np.divmod(np.flatnonzero(wanted), wanted.shape[1])
    starts = starts_of(np.diff(batch.tokens.starts)[rows])
    scores = np.zeros(starts[-1], np.float32)
    columns, scales = batch.analysis(space.columns), batch.analysis(space.vectors).scales
    for number, vocabulary in enumerate(space.vocabularies):
        if not len(vocabulary):
            continue
        found = batch.analysis(vocabulary.template.extract)
        _share(found.starts, found.tokens, columns[number], vocabulary.template.reach, scales[number],
               space.offsets[number], space.column_weights, lanes, batch.tokens.starts,
               rows, labels, starts, scores)  # fmt: skip
    return TokenScores(rows, labels, starts, scores)


def strongest_runs(batch: Batch, scored: TokenScores) -> Regions:
    """The runs of tokens that add nearly as much to a label as its strongest token does."""
    inside = np.empty(len(scored.scores), bool)
    _mark_strongest(scored.starts, scored.scores, inside)
    return runs_inside(batch, scored, inside)


def runs_inside(batch: Batch, scored: TokenScores, inside: np.ndarray) -> Regions:
    """One region for each run of True in `inside`, which is laid out as `scored.scores` is."""
    is_edge = np.zeros(len(inside) + 1, bool)
    is_edge[scored.starts] = True
    is_edge[1:-1] |= inside[1:] != inside[:-1]
    firsts, lasts = np.flatnonzero(inside & is_edge[:-1]), np.flatnonzero(inside & is_edge[1:])
    pairs = np.searchsorted(scored.starts, firsts, "right") - 1
    rows = scored.rows[pairs]
    shift = batch.tokens.starts[rows] - scored.starts[pairs]
    begin, end = batch.tokens.begin[firsts + shift], batch.tokens.end[lasts + shift]
    return Regions(rows, scored.labels[pairs], begin.astype(np.int64), end.astype(np.int64))


@kernel
def _share(
    found_starts: np.ndarray,
    found_tokens: np.ndarray,
    columns: np.ndarray,
    reach: int,
    scales: np.ndarray,
    offset: int,
    column_weights: np.ndarray,
    lanes: np.ndarray,
    token_starts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    scores: np.ndarray,
) -> None:
    """No branch depends on the data: an unknown feature reads the template's first column, and adds nothing."""
    for pair, row in enumerate(rows):
        block, lane = np.uint64(labels[pair] // LANES), np.uint64(labels[pair] % LANES)
        scale, first, shift = scales[row] / np.float32(reach), starts[pair], starts[pair] - token_starts[row]
        if first == starts[pair + 1]:
            continue
        for back in range(reach):
            for at in range(np.uint64(found_starts[row]), np.uint64(found_starts[row + 1])):
                column, token = np.uint64(max(columns[at], 0) + offset), found_tokens[at] + shift - back
                counts = np.float32((columns[at] >= 0) & (token >= first))
                scores[np.uint64(max(token, first))] += (
                    lanes[block, column, lane] * column_weights[column] * scale * counts
                )


@kernel
def _mark_strongest(starts: np.ndarray, scores: np.ndarray, inside: np.ndarray) -> None:
    for pair in range(len(starts) - 1):
        strongest = np.float32(0)
        for token in range(starts[pair], starts[pair + 1]):
            strongest = max(strongest, scores[token])
        for token in range(starts[pair], starts[pair + 1]):
            inside[token] = scores[token] > _SHARE_OF_STRONGEST * strongest
