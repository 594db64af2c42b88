"""A batch's features, kept with the tokens that they came from."""

import numpy as np

from notelens.core.compute import kernel
from notelens.features.space import FeatureSpace
from notelens.solvers.pegasos import Sequences
from notelens.solvers.sparse import Rows, starts_of
from notelens.text.batch import Batch


def sequences_of(batch: Batch, space: FeatureSpace) -> Sequences:
    """Each firing is scaled as in its row's vector, and belongs to its last token or else to the whole row."""
    count, scales = len(batch.tokens.keys), batch.analysis(space.vectors).scales
    firings = [batch.analysis(vocabulary.template.extract) for vocabulary in space.vocabularies]
    known = batch.analysis(space.columns)

    def deal(ends: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
        for number, found in enumerate(firings):
            _deal(found.starts, found.tokens, known[number], space.offsets[number], space.column_weights,
                  scales[number], count, ends, columns, values)  # fmt: skip

    sizes = np.zeros(count + len(batch), np.int64)
    deal(sizes, np.empty(0, np.uint32), np.empty(0, np.float32))
    starts = starts_of(sizes)
    columns, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32)
    deal(starts[:-1].copy(), columns, values)
    tokens, wholes = (
        Rows(part, columns, values, space.width) for part in (starts[: count + 1], starts[count:])
    )
    return Sequences(batch.tokens.starts, tokens, wholes)


@kernel
def _deal(
    starts: np.ndarray,
    tokens: np.ndarray,
    known: np.ndarray,
    offset: int,
    column_weights: np.ndarray,
    scales: np.ndarray,
    token_count: int,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """Append each firing at its owner's end; with nowhere to write, only count. Rows follow the tokens."""
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            if known[at] >= 0:
                owner, column = tokens[at] if tokens[at] >= 0 else token_count + row, known[at] + offset
                if len(columns):
                    columns[ends[owner]], values[ends[owner]] = column, column_weights[column] * scales[row]
                ends[owner] += 1
