"""From counts to the weighted vectors that a linear model sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from notelens.core.compute import kernel
from notelens.features.templates.ngrams import base_scales
from notelens.features.vocabulary import Vocabulary, count
from notelens.solvers.sparse import Rows, starts_of
from notelens.text.batch import Batch

# nrc: counts over the base vector's norm. tfidf: 1 + log(count), times the column's weight, then partly normalised.
Scheme = Literal["nrc", "counts", "presence", "tfidf"]
_AS_COUNTED, _ONCE, _LOGARITHM = range(3)
_MOST_REPEATS = 255  # whose logarithm is looked up; past it, more repeats add nothing
# Each template's part is divided by this power of its norm. Full normalising would dilute a cue in a long row.
NORM_POWER = 0.6


class Vectors(NamedTuple):
    """Some rows, weighted for a linear model."""

    rows: Rows
    scales: np.ndarray  # [templates, rows]: the factor by which each template's part of each row was scaled


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Several templates' vocabularies, side by side."""

    vocabularies: Sequence[Vocabulary]
    scheme: Scheme
    column_weights: np.ndarray  # idf or 1; 0 for a feature below the privacy floor
    lengths: Sequence[float]  # under tfidf, the factor on each template's part after normalising

    @cached_property
    def offsets(self) -> np.ndarray:
        """Each template's first column, and last the width."""
        return starts_of(np.array([len(vocabulary) for vocabulary in self.vocabularies]))

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.column_weights)

    @cached_property
    def names(self) -> list[str]:
        """Each column as "template: feature". `wording.plainly` puts one in plain words."""
        return [f"{each.template.name}: {name}" for each in self.vocabularies for name in each.names]

    def columns(self, batch: Batch) -> list[np.ndarray]:
        """For each template, the column within it of each occurrence, or -1."""
        return [vocabulary.columns(batch) for vocabulary in self.vocabularies]

    def vectors(self, batch: Batch) -> Vectors:
        """The weighted vector of each of the batch's rows."""
        counts = [
            count(batch.analysis(vocabulary.template.extract).starts, columns, len(vocabulary))
            for vocabulary, columns in zip(self.vocabularies, batch.analysis(self.columns), strict=True)
        ]
        return self.weigh(counts, np.arange(len(batch)), base_scales(batch) if self.scheme == "nrc" else None)

    def weigh(self, counts: Sequence[Rows], chosen: np.ndarray, row_scales: np.ndarray | None) -> Vectors:
        """Weight and join each template's counts, for the rows numbered in `chosen`.

        Under tfidf, with v = (1 + ln count) * column weight, a template's part is length * v / |v| ^ NORM_POWER.
        """
        starts = starts_of(np.sum([part.starts[chosen + 1] - part.starts[chosen] for part in counts], axis=0))
        rows = Rows(starts, np.empty(starts[-1], np.uint32), np.empty(starts[-1], np.float32), self.width)
        scales = np.ones((len(counts), len(chosen)), np.float32)
        if row_scales is not None:
            scales *= row_scales[chosen]
        ends = starts[:-1].copy()
        for number, (vocabulary, part) in enumerate(zip(self.vocabularies, counts, strict=True)):
            once = vocabulary.template.is_set or self.scheme == "presence"
            repeats = _ONCE if once else _LOGARITHM if self.scheme == "tfidf" else _AS_COUNTED
            length = float(self.lengths[number]) if self.scheme == "tfidf" else 0.0
            _weigh(*part[:3], chosen, self.offsets[number], self.column_weights, repeats, length,
                   scales[number], ends, rows.columns, rows.values)  # fmt: skip
        return Vectors(rows, scales)

    def pruned(self) -> tuple["FeatureSpace", np.ndarray]:
        """The space without the features below the floor, and which columns remain. Only this may be saved."""
        kept = self.column_weights > 0
        parts = np.split(kept, self.offsets[1:-1])
        vocabularies = [each.keep(part) for each, part in zip(self.vocabularies, parts, strict=True)]
        return FeatureSpace(vocabularies, self.scheme, self.column_weights[kept], self.lengths), kept

    def strings(self) -> dict[str, list[str]]:
        """Every feature's name, by template, for a privacy review."""
        return {vocabulary.template.name: vocabulary.names for vocabulary in self.vocabularies}

    def state(self) -> dict[str, Any]:
        """What a model file holds: JSON and arrays."""
        return {
            "vocabularies": [vocabulary.state() for vocabulary in self.vocabularies],
            "scheme": self.scheme,
            "column_weights": self.column_weights,
            "lengths": list(self.lengths),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "FeatureSpace":
        """The inverse of `state`."""
        vocabularies = [Vocabulary.from_state(each) for each in state["vocabularies"]]
        weights = state["column_weights"].astype(np.float32).reshape(sum(map(len, vocabularies)))
        return cls(vocabularies, state["scheme"], weights, state["lengths"])


@kernel
def _weigh(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    chosen: np.ndarray,
    offset: int,
    column_weights: np.ndarray,
    repeats: int,
    length: float,
    scales: np.ndarray,
    ends: np.ndarray,
    out_columns: np.ndarray,
    out_values: np.ndarray,
) -> None:
    """Append one template's part to each row, at `ends`. With a `length`, write the scales; else read them."""
    by_count = np.empty(_MOST_REPEATS + 1, np.float32)
    for times in range(1, _MOST_REPEATS + 1):
        by_count[times] = 1 if repeats == _ONCE else 1 + np.log(times)
    for place, row in enumerate(chosen):
        source, target = np.uint64(starts[row]), np.uint64(ends[place])
        size = np.uint64(starts[row + 1] - starts[row])
        square = np.float32(0)
        for step in range(size):
            column, value = np.uint32(columns[source + step] + offset), np.float32(counts[source + step])
            if repeats != _AS_COUNTED:
                value = by_count[np.uint32(min(value, np.float32(_MOST_REPEATS)))]
            value *= column_weights[column]
            out_columns[target + step], out_values[target + step] = column, value
            square += value * value
        if length:
            scales[place] = length / square ** np.float32(NORM_POWER / 2) if square else 0
        scale = scales[place]
        for step in range(size):
            out_values[target + step] *= scale
        ends[place] += np.int64(size)
