"""The outer loop of every honest score: train without some rows, then score those rows."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from notelens.core import progress

Trained = TypeVar("Trained")


def cross_fit(
    splits: Iterable[tuple[np.ndarray, np.ndarray]], fit: Callable[[np.ndarray], Trained], description: str
) -> Iterator[tuple[Trained, np.ndarray]]:
    """For each (training rows, held-out rows), yield `fit(training rows)` and the held-out rows.

    Only one fold's model is alive at a time, and the caller's scoring counts towards the progress shown.
    """
    splits = list(splits)
    with progress.task(description, len(splits)) as advance:
        for train, held_out in splits:
            yield fit(train), held_out
            advance(1)
