"""The report's further tables: co-occurrence, position, and errors by group.

Each takes in only figures that its prevalence tables show, so that none is an equation in a hidden count.
"""

from collections.abc import Sequence
from itertools import count as count_from
from typing import Any

import numpy as np

from notelens.findings.analysis import Analysis
from notelens.report.content import LabelGrid
from notelens.stats import patterns
from notelens.stats.disclosure import SMALLEST_SHOWN
from notelens.stats.metrics import count, sum_by_group
from notelens.stats.units import Grouping
from notelens.stats.verdicts import label_verdicts

MOST_LABELS_CROSSED = 30
LENGTHS = {"under 10 words": 0, "10 to 24 words": 10, "25 words or more": 25}


class Tables:
    """`result` is the page's prevalence, by these `groupings`."""

    def __init__(self, analysis: Analysis, result: dict[str, Any], groupings: Sequence[Grouping]) -> None:
        self.analysis, self.groupings, self.hides = analysis, groupings, result["small_counts_hidden"]
        prepared = analysis.prepared([each.column for each in groupings], not self.hides)
        self.rows, self.labels = prepared.rows, prepared.labels
        # People's coding wherever there is a sample: a model's confusions would pass for co-occurrence.
        self.flags, self.weights = self.rows.gold, np.broadcast_to(self.rows.weights, self.rows.gold.shape)
        if result["method"] == "model counts" and self.rows.predictions:
            self.flags, self.weights = self.rows.predictions.predicted, np.ones(self.flags.shape)
        entries = [result, *(entry for table in result["tables"] for entry in table["groups"].values())]
        # Labels x (the whole study, then each group): whether the page gives that count.
        self.shown = np.array(
            [[_has_count(entry["labels"][label], result) for entry in entries] for label in self.labels]
        )
        self.members = np.column_stack(
            [np.ones(len(self.flags), bool)]
            + [each.rows == number for each in groupings for number in range(len(each.names))]
        )
        # A weighted share is a second equation in a label's hidden cells, beside their sum.
        is_even = np.array([len(np.unique(each[each > 0])) <= 1 for each in self.weights.T])
        # A parent's figures, less its shown children's, would be the hidden ones'.
        self.is_leaf = ~prepared.below.any(axis=1)
        self.is_safe = self.shown[:, 0] & (is_even | self.shown.all(axis=1)) & self.is_leaf
        self.is_safe &= (self.flags & (self.weights > 0)).any(axis=0) & ~self.rows.unreached.any(axis=0)

    def together(self) -> LabelGrid:
        """The overlaps of the commonest labels, in the unit that the report counts."""
        counted = self.weights.any(axis=1)
        _, firsts, units = np.unique(self.rows.units[counted], return_index=True, return_inverse=True)
        present, groups = (
            sum_by_group(each[counted], units, len(firsts)) > 0 for each in (self.flags, self.members)
        )
        weights, writers = self.weights[counted][firsts], self.rows.writers[counted][firsts]
        safe = np.flatnonzero(self.is_safe)
        chosen = np.sort(safe[np.argsort(-present[:, safe].sum(axis=0), kind="stable")[:MOST_LABELS_CROSSED]])
        present, weights = present[:, chosen], weights[:, chosen]
        hidden = np.zeros((len(chosen), len(chosen)), bool)
        if self.hides and len(chosen):
            hidden = patterns.hidden_pairs(
                present, weights > 0, writers, groups[:, 1:], self.shown[chosen, 1:]
            )
        kept = (~hidden & ~np.eye(len(chosen), dtype=bool)).any(axis=1)
        return self._grid(
            chosen[kept],
            *(each[np.ix_(kept, kept)] for each in (patterns.cooccurrence(present, weights), hidden)),
        )

    def positions(self) -> LabelGrid | None:
        """Each label's share in each fifth of a document; None where no document has enough rows."""
        counted, chosen = self.weights.any(axis=1), np.flatnonzero(self.is_safe)
        parts = patterns.parts_of(self.analysis.corpus.documents)[counted]
        if not (parts < patterns.PARTS).any():
            return None
        flags, weights = (each[np.ix_(counted, chosen)] for each in (self.flags, self.weights))
        shares = patterns.positions(flags, weights, parts)
        hidden = np.zeros(shares.shape, bool)
        if self.hides and len(chosen):
            hidden = patterns.hidden_positions(flags, weights > 0, self.rows.writers[counted], parts)
        # A row of hidden cells and zeros would tell only where the label never is.
        kept = (~hidden & (shares > 0)).any(axis=1)
        return self._grid(chosen[kept], shares[kept], hidden[kept])

    def errors(self, predicted: np.ndarray) -> dict[str, dict[str, dict[str, Any] | None]]:
        """By column and group, the pooled scores of `predicted` (rows x all labels) on the coded sample."""
        predicted = predicted[:, [self.analysis.labels.index(label) for label in self.labels]]
        found, cell = {}, count_from(1)
        for grouping in self.groupings:
            cells = {name: next(cell) for name in grouping.names}
            found[grouping.column] = {
                name: self._scores(predicted, self.members[:, at], self.shown[:, at])
                for name, at in cells.items()
            }
        words = self.analysis.corpus.frame["text"].str.count_matches(r"\w+").to_numpy()
        lengths = np.digitize(words, list(LENGTHS.values())) - 1
        found[f"Length of the {self.analysis.row_unit}"] = {
            name: self._scores(predicted, lengths == number, self.shown[:, 0])
            for number, name in enumerate(LENGTHS)
            if self.weights[lengths == number].any()
        }
        return {column: each for column, each in found.items() if len(each) > 1 and any(each.values())}

    def _scores(self, predicted: np.ndarray, rows: np.ndarray, shown: np.ndarray) -> dict[str, Any] | None:
        """Micro scores in these rows, and in the whole sample, of the `shown` labels; None with too few writers."""
        labels, sample = shown & self.shown[:, 0] & self.is_leaf, self.weights.any(axis=1)
        gold, given = (
            (each & (self.weights > 0))[np.ix_(sample, labels)] for each in (self.flags, predicted)
        )
        rows, writers = rows[sample], self.rows.writers[sample]
        if len(np.unique(writers[rows & gold.any(axis=1)])) < (SMALLEST_SHOWN if self.hides else 1):
            return None
        # Micro scores are those of one label with a row for every pair.
        pairs = (gold[rows].reshape(-1, 1), given[rows].reshape(-1, 1))
        (entry,) = label_verdicts(*pairs, None, writers[rows].repeat(labels.sum()))
        return entry | {"labels": int(labels.sum()), "overall": float(count(gold, given).micro().f1)}

    def _grid(self, columns: np.ndarray, shares: np.ndarray, hidden: np.ndarray) -> LabelGrid:
        return LabelGrid(
            [self.labels[column] for column in columns], np.where(hidden, np.nan, shares), hidden
        )


def _has_count(cell: dict[str, Any], result: dict[str, Any]) -> bool:
    is_counted = result["method"] == "model counts"
    return (cell.get("model_count") if is_counted else cell.get("coded_only", {}).get("count")) is not None
