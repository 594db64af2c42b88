"""What every feature template provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from notelens.text.batch import Batch
from notelens.text.keys import keys_of

WHOLE_ROW = -1


class Occurrences(NamedTuple):
    """Every firing of a template in a batch. Those of row i run from `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray  # int64
    keys: np.ndarray  # uint64, equal for equal features
    tokens: np.ndarray  # int32: the batch's number for the feature's last token, or WHOLE_ROW
    spell: Callable[[np.ndarray], list[str]]  # readable names for the occurrences with these numbers


@dataclass(frozen=True)
class Template:
    """One kind of feature. `extract` finds its occurrences in a batch."""

    name: str
    extract: Callable[[Batch], Occurrences] = field(compare=False)
    reach: int = 1  # how many tokens, up to its last, a feature covers
    is_set: bool = False  # a repeat within a row doesn't count
    data: Any = field(default=None, hash=False)  # JSON that rebuilds it, where the name is not enough


def named(batch: Batch, names: Sequence[str], chosen: np.ndarray, tokens: np.ndarray) -> Occurrences:
    """Feature `names[chosen[i]]` fires at `tokens[i]`; tokens never decrease."""
    tokens = tokens.astype(np.int32)
    starts = np.searchsorted(tokens, batch.tokens.starts.astype(np.int32))
    return Occurrences(starts, _keys(names)[chosen], tokens, _speller(names, chosen))


def flagged(names: tuple[str, ...], flags: np.ndarray) -> Occurrences:
    """Features of whole rows, from booleans [rows, names]."""
    rows, chosen = np.nonzero(flags)
    starts = np.searchsorted(rows, np.arange(len(flags) + 1))
    return Occurrences(
        starts, _keys(names)[chosen], np.full(len(rows), WHOLE_ROW, np.int32), _speller(names, chosen)
    )


def buckets(values: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """Booleans [values, edges + 1]: the first edge that each value does not exceed."""
    return np.searchsorted(edges, values)[:, None] == np.arange(len(edges) + 1)


def bucket_names(what: str, edges: Sequence[float]) -> tuple[str, ...]:
    """A name for each column of `buckets`."""
    return (*(f"{what} up to {edge}" for edge in edges), f"{what} over {edges[-1]}")


def sums(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sum of each run of whole numbers, empty runs included."""
    running = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=running[1:])
    return running[starts[1:]] - running[starts[:-1]]


_fixed_keys = lru_cache(maxsize=64)(keys_of)


def _keys(names: Sequence[str]) -> np.ndarray:
    # Tuples are templates' constant names; lists may hold users' words, and are not kept.
    return _fixed_keys(names) if isinstance(names, tuple) else keys_of(names)


def _speller(names: Sequence[str], chosen: np.ndarray) -> Callable[[np.ndarray], list[str]]:
    return lambda which: [names[number] for number in chosen[which].tolist()]
