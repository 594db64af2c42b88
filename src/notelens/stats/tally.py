"""A study's rows as arrays, joined into the documents, people or sentences that are counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from notelens.stats.disclosure import writers_with
from notelens.stats.shares import Share, Units, estimate_share
from notelens.stats.units import Grouping


@dataclass(frozen=True)
class Predictions:
    """A model's scores and labels, rows x labels, none from a model that trained on that row."""

    scores: np.ndarray
    predicted: np.ndarray
    known: np.ndarray  # for each label, whether the model has it


@dataclass(frozen=True)
class Evidence:
    """What every finding is made from. Each array has one row a row of the corpus."""

    units: np.ndarray
    writers: np.ndarray
    gold: np.ndarray
    weights: np.ndarray  # rows x labels, or x 1 where every label has the same sample
    unreached: np.ndarray  # shaped as `weights`: the row had no chance to be coded
    predictions: Predictions | None
    corrects: bool  # whether the scores enter the estimates

    def gather(self, rows: np.ndarray) -> tuple[Units, np.ndarray]:
        """Join the numbered `rows` into units, in the units' order; also the labels predicted for each."""
        rows, starts = in_units(rows, self.units)
        truth = np.logical_or.reduceat(self.gold[rows], starts)
        units = Units(truth, self.weights[rows[starts]], self.writers[rows[starts]])
        if self.predictions is None:
            return units, np.zeros_like(truth)
        scores = unit_scores(self.predictions.scores[rows], starts) if self.corrects else None
        return replace(units, scores=scores), np.logical_or.reduceat(self.predictions.predicted[rows], starts)


def in_units(rows: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbered `rows` sorted by their unit, and where each unit starts among them."""
    rows = rows[np.argsort(units[rows], kind="stable")]
    return rows, np.flatnonzero(np.diff(units[rows], prepend=-1))


def unit_scores(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The chance that any row of a unit has the label: midway between its top score and independent rows'."""
    return (np.maximum.reduceat(scores, starts) + 1 - np.multiply.reduceat(1 - scores, starts)) / 2


@dataclass(frozen=True)
class Count:
    """For each label, the units with it out of those counted, and the writers with it and without it."""

    having: np.ndarray
    of: np.ndarray
    writers: np.ndarray  # 2 x labels

    @classmethod
    def among(cls, flags: np.ndarray, counted: np.ndarray, writers: np.ndarray) -> "Count":
        sides = (flags & counted, ~flags & counted)
        distinct = np.array([writers_with(side, writers) for side in sides])
        return cls(sides[0].sum(axis=0), counted.sum(axis=0), distinct)


@dataclass(frozen=True)
class Tally:
    """The figures of the whole study or of one group, before any is hidden."""

    total: int
    coded: int
    by_people: Count
    by_model: Count
    best: Share
    alone: Share
    unreached: np.ndarray  # for each label: some units had no chance to be coded, so the estimates don't hold


def tally(study: Evidence, rows: np.ndarray, finite: bool) -> Tally:
    """Count and estimate every label among the numbered `rows`."""
    units, predicted = study.gather(rows)
    judged = units.label_weights > 0
    best = estimate_share(units, finite)
    return Tally(
        len(judged),
        int(judged.any(axis=1).sum()),
        Count.among(units.truth, judged, units.clusters),
        Count.among(predicted, np.full(judged.shape, study.predictions is not None), units.clusters),
        best,
        best if units.scores is None else estimate_share(replace(units, scores=None), finite),
        np.broadcast_to(study.unreached[rows].any(axis=0), judged.shape[1]),
    )


def tally_groups(study: Evidence, groupings: Sequence[Grouping], finite: bool) -> list[Tally]:
    """The whole study's tally, then that of each grouping's groups in order."""
    members = [np.flatnonzero(each.rows == group) for each in groupings for group in range(len(each.names))]
    return [tally(study, rows, finite) for rows in (np.arange(len(study.units)), *members)]
