"""How common each label is, overall and in each group: the table behind `notelens prevalence`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.stats.design import Design
from notelens.stats.disclosure import hidden_cells, is_small, reveals
from notelens.stats.shares import Share, Units, difference, estimate_share
from notelens.stats.units import Grouping, unit_numbers

# With more groups than this, each is compared with the largest only.
MOST_GROUPS_PAIRED = 5


@dataclass(frozen=True)
class Guesses:
    """A model's scores and labels for every row, none from a model that trained on that row."""

    scores: np.ndarray
    predicted: np.ndarray
    known: np.ndarray  # for each label, whether the model has it


@dataclass(frozen=True)
class _Tally:
    total: int
    coded: int
    positives: np.ndarray
    guessed: np.ndarray
    best: Share | None
    alone: Share | None


def prevalence_table(
    corpus: Corpus,
    labels: Sequence[str],
    design: Design,
    guesses: Guesses | None,
    *,
    unit: str = "documents",
    grouping: Grouping | None = None,
    finite: bool = False,
    show_small: bool = False,
) -> dict[str, Any]:
    numbers, gold = unit_numbers(corpus, unit), corpus.label_matrix(labels)
    known = np.zeros(len(labels), bool) if guesses is None else guesses.known

    def tally(rows: np.ndarray) -> _Tally:
        units, guessed = gather_units(rows, numbers, gold, design.weights, corpus.groups, guesses)
        return _tally(units if design.needs_scores else replace(units, scores=None), guessed, finite)

    overall = tally(np.arange(len(corpus)))
    assisted = overall.coded and design.needs_scores and known.any()
    hide = not show_small
    result: dict[str, Any] = {
        "unit": unit,
        "method": "prediction-powered" if assisted else "coded rows" if overall.coded else "model counts",
        "sample": design.origin,
        "finite": finite,
        "small_counts_hidden": hide,
        "notes": list(design.notes),
        **_entry(
            overall,
            labels,
            known,
            hide & reveals(overall.positives, overall.coded),
            hide & reveals(overall.guessed, overall.total),
            hide,
        ),
    }
    if grouping is None:
        return result
    result["notes"] += grouping.notes
    names = grouping.names
    tallies = [tally(np.flatnonzero(grouping.rows == number)) for number in range(len(names))]
    result |= {"by": grouping.column, "groups": {}, "differences": []}
    if not tallies:
        return result
    positives, coded, guessed, totals = (
        np.array([getattr(each, name) for each in tallies])
        for name in ("positives", "coded", "guessed", "total")
    )
    hidden, uncounted = hide & hidden_cells(positives, coded), hide & hidden_cells(guessed, totals)
    for number, name in enumerate(names):
        result["groups"][name] = _entry(
            tallies[number], labels, known, hidden[number], uncounted[number], hide
        )
    shares = {number: each.best for number, each in enumerate(tallies) if each.best is not None}
    largest = max(shares, key=totals.__getitem__, default=0)
    pairs = [pair for pair in combinations(shares, 2) if len(shares) <= MOST_GROUPS_PAIRED or largest in pair]
    for first, second in pairs:
        gaps = np.transpose(difference(shares[first], shares[second])).tolist()
        result["differences"] += [
            {
                "label": label,
                "first": names[first],
                "second": names[second],
                "difference": gap,
                "low": low,
                "high": high,
            }
            for label, (gap, low, high), secret in zip(
                labels, gaps, hidden[first] | hidden[second], strict=True
            )
            if not secret
        ]
    return result


def gather_units(
    rows: np.ndarray,
    numbers: np.ndarray,
    gold: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray,
    guesses: Guesses | None,
) -> tuple[Units, np.ndarray]:
    """Join `rows` into the units that `numbers` name; also which units the model gave each label."""
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(numbers[rows], prepend=-1))
    truth = np.logical_or.reduceat(gold[rows], starts)
    units = Units(truth, weights[rows[starts]], clusters[rows[starts]])
    if guesses is None:
        return units, np.zeros_like(truth)
    # The chance of "any sentence" lies between the top score and what independent sentences would give.
    scores = guesses.scores[rows]
    scores = (np.maximum.reduceat(scores, starts) + 1 - np.multiply.reduceat(1 - scores, starts)) / 2
    return replace(units, scores=scores), np.logical_or.reduceat(guesses.predicted[rows], starts)


def _tally(units: Units, guessed: np.ndarray, finite: bool) -> _Tally:
    coded = units.weights > 0
    best = alone = estimate_share(replace(units, scores=None).take(coded), finite) if coded.any() else None
    if coded.any() and units.scores is not None:
        best = estimate_share(units, finite)
    return _Tally(
        len(coded), int(coded.sum()), units.truth[coded].sum(axis=0), guessed.sum(axis=0), best, alone
    )


def _entry(
    tally: _Tally,
    labels: Sequence[str],
    known: np.ndarray,
    hidden: np.ndarray,
    uncounted: np.ndarray,
    hide: bool,
) -> dict[str, Any]:
    def interval(share: Share, label: int) -> dict[str, float | None]:
        keys = ("estimate", "low", "high")
        return {key: None if hidden[label] else float(getattr(share, key)[label]) for key in keys}

    cells: dict[str, Any] = {}
    for label, name in enumerate(labels):
        guessed = None if uncounted[label] else int(tally.guessed[label])
        cell: dict[str, Any] = {"hidden": bool(hidden[label] if tally.coded else uncounted[label])}
        if tally.best is not None and tally.alone is not None:
            count = None if hidden[label] else int(tally.positives[label])
            cell |= interval(tally.best, label) | {
                "coded_only": {"count": count, **interval(tally.alone, label)}
            }
        if known[label]:
            cell |= {"model_count": guessed, "model_share": guessed and guessed / tally.total}
        cells[name] = cell
    total, coded = (None if hide and is_small(size) else size for size in (tally.total, tally.coded))
    return {"total": total, "coded": coded, "labels": cells}
