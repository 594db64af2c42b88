"""How common each label is, overall and in each group: the tables behind `notelens prevalence`."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from notelens.stats.disclosure import is_small
from notelens.stats.intervals import holm
from notelens.stats.shares import Share, difference
from notelens.stats.suppression import DIGITS, Withheld, withhold
from notelens.stats.tally import Evidence, Tally, tally_groups
from notelens.stats.units import Grouping

# With more groups than this, each is compared with the largest only.
MOST_GROUPS_PAIRED = 5
SIGNIFICANCE = 0.05


def prevalence_tables(
    study: Evidence,
    labels: Sequence[str],
    groupings: Sequence[Grouping],
    below: np.ndarray,
    finite: bool,
    show_small: bool,
) -> dict[str, Any]:
    """The whole study's `total`, `coded` and `labels`, and under `tables` each grouping's groups and differences.

    `below[parent, label]` says which labels each one includes. Unless `show_small`, what is hidden is None.
    """
    tallies = tally_groups(study, groupings, finite)
    withheld = (
        Withheld.nothing(len(tallies), len(labels))
        if show_small
        else withhold(study, groupings, tallies, below, finite)
    )
    known = np.zeros(len(labels), bool) if study.predictions is None else study.predictions.known
    entries = [_entry(each, labels, known, withheld, cell) for cell, each in enumerate(tallies)]
    if not show_small:
        entries[0] |= {key: None for key in ("total", "coded") if is_small(entries[0][key])}
    tables, first = [], 1
    for grouping in groupings:
        cells = dict(enumerate(grouping.names, first))
        groups = {name: entries[cell] for cell, name in cells.items()}
        tables.append({"by": grouping.column, "groups": groups, **_compare(cells, tallies, labels, withheld)})
        first += len(cells)
    return entries[0] | {"tables": tables}


def _entry(
    counted: Tally, labels: Sequence[str], known: np.ndarray, withheld: Withheld, cell: int
) -> dict[str, Any]:
    def interval(share: Share, label: int, hidden: bool) -> dict[str, float | None]:
        figures = {key: float(getattr(share, key)[label]) for key in ("estimate", "low", "high")}
        if hidden or counted.unreached[label]:
            return dict.fromkeys(figures)
        return _rounded(figures) if withheld.rounded[cell, label] else dict(figures)

    cells: dict[str, Any] = {}
    for label, name in enumerate(labels):
        no_count, no_estimate, no_model_count = (
            bool(each[cell, label]) for each in (withheld.counts, withheld.estimates, withheld.model_counts)
        )
        figures: dict[str, Any] = {"hidden": no_estimate if counted.coded else no_model_count}
        if of := int(counted.by_people.of[label]):
            count = {"count": int(counted.by_people.having[label]), "of": of}
            alone = (dict.fromkeys(count) if no_count else count) | interval(counted.alone, label, no_count)
            figures |= interval(counted.best, label, no_estimate) | {"coded_only": alone}
        if known[label]:
            found = None if no_model_count else int(counted.by_model.having[label])
            figures |= {"model_count": found, "model_share": found and found / counted.total}
        cells[name] = figures
    sizes = {"total": counted.total, "coded": counted.coded}
    return (dict.fromkeys(sizes) if withheld.sizes[cell] else sizes) | {"labels": cells}


def _compare(
    names: dict[int, str], tallies: Sequence[Tally], labels: Sequence[str], withheld: Withheld
) -> dict[str, Any]:
    """The differences between one grouping's cells, corrected by Holm's method for how many there are."""
    coded = [cell for cell in names if tallies[cell].coded]
    largest = max(coded, key=lambda cell: tallies[cell].total, default=0)
    every_pair = len(coded) <= MOST_GROUPS_PAIRED
    differences, left_out = [], 0
    for first, second in (pair for pair in combinations(coded, 2) if every_pair or largest in pair):
        one, other = tallies[first], tallies[second]
        gaps = difference(one.best, other.best)._asdict()
        missing = withheld.estimates[[first, second]].any(axis=0) | one.unreached | other.unreached
        missing |= (one.by_people.of == 0) | (other.by_people.of == 0)
        left_out += int(missing.sum())
        for label in np.flatnonzero(~missing).tolist():
            figures: dict[str, Any] = {key: float(values[label]) for key, values in gaps.items()}
            if withheld.rounded[[first, second], label].any():
                figures = _rounded(figures) | {"p": float(f"{figures['p']:.2g}")}
            differences.append(
                {"label": labels[label], "first": names[first], "second": names[second]} | figures
            )
    for gap, adjusted in zip(
        differences, holm(np.array([gap["p"] for gap in differences])).tolist(), strict=True
    ):
        gap |= {"p_adjusted": adjusted, "clear": adjusted < SIGNIFICANCE}
    compared = "every pair" if every_pair else "each against the largest"
    return {"differences": differences, "compared": compared, "left_out": left_out}


def _rounded(figures: dict[str, float]) -> dict[str, float | None]:
    return {key: float(np.round(value, DIGITS)) for key, value in figures.items()}
