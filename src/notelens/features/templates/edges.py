"""How a sentence opens and closes: its first token, its first two, and its last."""

import numpy as np

from notelens.features.template import Occurrences, Template
from notelens.solvers.sparse import starts_of
from notelens.text.batch import Batch

# Any large odd numbers, one for each kind of edge. Saved models hold the keys that they make.
_SALTS = np.array([0x2545F4914F6CDD1D, 0x9FB21C651E98DF25, 0xC2B2AE3D27D4EB4F], np.uint64)


def _edges(batch: Batch) -> Occurrences:
    starts, words = batch.tokens.starts, batch.tokens.keys
    has_tokens = starts[1:] > starts[:-1]
    first, last = starts[:-1][has_tokens], starts[1:][has_tokens] - 1
    tokens = np.column_stack([first, np.minimum(first + 1, last), last])
    keys = words[tokens] ^ _SALTS
    keys[:, 1] += words[first] * _SALTS[0] + (first == last)
    words_at = batch.words

    def spell(which: np.ndarray) -> list[str]:
        rows, kinds = np.divmod(which, 3)
        spelled = zip(
            kinds.tolist(),
            words_at(first[rows]),
            words_at(tokens[rows, kinds]),
            (first < last)[rows],
            strict=True,
        )
        return [
            (f"opens {word}", f"opens {opening} {word}" if is_longer else f"only {word}", f"closes {word}")[
                kind
            ]
            for kind, opening, word, is_longer in spelled
        ]

    return Occurrences(starts_of(3 * has_tokens), keys.ravel(), tokens.ravel().astype(np.int32), spell)


EDGES = Template("edges", _edges)
