"""Oslo's joint search of templates and the cost factor j, for each label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from notelens.core.errors import NotelensError
from notelens.recipes.nrc import SEARCH_TOLERANCE
from notelens.recipes.oslo.fold import Choice, Combination, Fold, templates_of
from notelens.recipes.oslo.overall_f1 import OFF, best_overall
from notelens.stats.metrics import Counts, ratio
from notelens.training.examples import Examples, Folds
from notelens.training.search import try_candidates
from notelens.training.settings import Settings

COST_FACTORS = (1, 2, 3, 4, 6, 10, 20, 50)  # j: how many spurious labels a missed one costs
# The published system's threshold is first, so it wins ties.
THRESHOLDS = np.array([0, -0.2, 0.2, -0.4, 0.4, -0.6, -0.8], np.float32)
MOST_TEMPLATES_FOR_ALL = 10  # 1,023 combinations
PARTS = 4  # each pair of parts costs one more search; with four, each still trains on half of the rows


def combinations_of(names: Sequence[str], which: str) -> list[Combination]:
    """The smallest first. `some`: each alone, the first with one or two others, and the first k."""
    if which == "one":
        return [tuple(names)]
    if which == "all":
        if len(names) > MOST_TEMPLATES_FOR_ALL:
            raise NotelensError(
                f"combinations=all takes {MOST_TEMPLATES_FOR_ALL} templates at most. Name fewer."
            )
        return [each for size in range(1, len(names) + 1) for each in combinations(names, size)]
    some: list[Combination] = [(name,) for name in names]
    some += [(names[0], *others) for size in (1, 2) for others in combinations(names[1:], size)]
    return some + [tuple(names[:size]) for size in range(4, len(names) + 1)]


@dataclass(frozen=True)
class Tallies:
    """Out-of-fold counts for every candidate classifier."""

    combinations: list[Combination]
    js: np.ndarray
    counts: Counts  # each [combinations, j, thresholds, labels]

    def choose(self, settings: Settings) -> tuple[list[Choice], Counts]:
        """Each label's classifier and its counts, whether or not it is kept."""
        is_overall, counts = settings["objective"] == "overall", self.counts
        shape = (*counts.right.shape[:2], len(THRESHOLDS) if is_overall else 1)
        right, guessed, gold = (each[:, :, : shape[2]].reshape(-1, each.shape[-1]) for each in counts)
        labels = np.arange(right.shape[1])
        best = ratio(2 * right, guessed + gold).argmax(axis=0)
        if settings["objective"] == "shared":
            best[:] = Counts(right, guessed, gold).micro().f1.argmax()
        offered = np.arange(len(right))[:, None].repeat(len(labels), axis=1) if is_overall else best[None]
        picked = best_overall(
            right[offered, labels], guessed[offered, labels], int(gold[0].sum()), settings["drop_labels"]
        )
        best = np.where(picked == OFF, best, offered[picked, labels])
        choices = [
            Choice(
                self.combinations[features],
                float(self.js[j]),
                round(float(THRESHOLDS[threshold]), 2),
                bool(is_kept),
            )
            for features, j, threshold, is_kept in zip(
                *np.unravel_index(best, shape), picked != OFF, strict=True
            )
        ]
        return choices, Counts(right[best, labels], guessed[best, labels], gold[0])


class NestedTallies(NamedTuple):
    """The search that chooses the model, and one for each part of the rows that never saw that part.

    It is not enough to leave a fold's scores out of the whole search, as the other folds' models trained on
    it. Among hundreds of candidates, that flatters a rare label by several points.
    """

    whole: Tallies
    folds: Folds  # fold f is in part f % PARTS
    without_part: list[Tallies]


def search(examples: Examples, candidates: list[Combination], settings: Settings, seed: int) -> NestedTallies:
    """Count each candidate's right and wrong predictions on the judged pairs. Its scores would not fit in memory."""
    examples.features.counted(templates_of(settings["features"]))
    js = np.array([settings["j"]] if settings["j"] else COST_FACTORS, float)
    folds = examples.folds(max(settings["folds"], PARTS), seed)
    parts = folds.numbers % PARTS
    # A job is its training rows, and the rows that it scores for each search. The whole search is the last.
    jobs = [(train, {PARTS: test}) for train, test in examples.folds(settings["folds"], seed)]
    for one, other in combinations(range(PARTS), 2):
        scored = {one: np.flatnonzero(parts == other), other: np.flatnonzero(parts == one)}
        jobs.append((np.flatnonzero((parts != one) & (parts != other)), scored))
    splits = [(train, np.concatenate(list(scored.values()))) for train, scored in jobs]
    shape = (len(Counts._fields), len(candidates), len(js), len(THRESHOLDS), len(examples.labels))
    tallies = [{target: np.zeros(shape, np.int32) for target in scored} for _, scored in jobs]

    def score_split(train: np.ndarray, test: np.ndarray) -> Iterator[np.ndarray]:
        fold = Fold(examples, train, test, settings, seed)
        return (fold.scores_by_j(features, js, SEARCH_TOLERANCE) for features in candidates)

    def record(job: int, candidate: int, scores: np.ndarray) -> None:
        is_on = scores[:, None] > THRESHOLDS[:, None, None]
        for target, rows in jobs[job][1].items():
            own, is_on = np.split(is_on, [len(rows)], axis=2)
            own, gold = own & examples.judged[rows], examples.gold[rows]
            counts = Counts(*tallies[job][target][:, candidate])
            counts.right[:], counts.guessed[:] = (own & gold).sum(axis=2), own.sum(axis=2)
            counts.gold[:] = gold.sum(axis=0)

    try_candidates(score_split, splits, len(candidates), record)
    totals: Iterator[Any] = (
        np.sum([each[target] for each in tallies if target in each], axis=0, dtype=np.int64)
        for target in range(PARTS + 1)
    )
    *without_part, whole = (Tallies(candidates, js, Counts(*counts)) for counts in totals)
    return NestedTallies(whole, folds, without_part)
