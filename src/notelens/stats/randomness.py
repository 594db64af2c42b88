"""Check coding that is only assumed to be random against the rest, which a random sample would resemble."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.columns import MISSING, describing_columns, grouped_values, kind_of, months_in, numbers_in
from notelens.stats.design import NotRandom
from notelens.stats.metrics import ratio, summing
from notelens.stats.tally import in_units, unit_scores
from notelens.stats.units import MOST_GROUPS

# How often each of the three checks (metadata, length, scores) may stop a sample that is truly random.
FALSE_ALARM = 0.001
# A number or a date with more values than this is checked in as many bands of equal size as `BANDS`.
MOST_VALUES, BANDS = 12, 5
# In a large study a tiny difference is significant. Below these, it is too small to move a share.
LENGTH_RATIO, SCORE_GAP = 1.2, 0.02
# A column that only says which rows are coded. It tells nothing of how they were chosen.
_ABOUT_CODING = re.compile(r"(?i)cod(ed|ing|er)|sampl|status|split|done|checked|review|annotat|rater|label")
# More uncoded units than this add nothing to a check but its memory.
MOST_UNCODED = 20_000


@dataclass(frozen=True)
class Assumption:
    """That the coded units are a random part of their stratum. The arrays but `units` have one value a unit."""

    corpus: Corpus
    units: np.ndarray  # each row's
    firsts: np.ndarray  # each unit's first row
    coded: np.ndarray
    strata: np.ndarray  # -1 for units that the assumption is not about
    remedy: str
    by: tuple[str, ...] = ()  # the columns that have joined the strata

    @classmethod
    def about(
        cls, corpus: Corpus, units: np.ndarray, coded: np.ndarray, strata: np.ndarray, remedy: str
    ) -> "Assumption":
        """From `coded` and `strata` with one value a row."""
        firsts = np.unique(units, return_index=True)[1]
        return cls(corpus, units, firsts, coded[firsts], strata[firsts], remedy)

    @property
    def rates(self) -> np.ndarray:
        """The share of each unit's stratum that is coded; 0 outside the assumption."""
        return _rates(self.coded, self.strata + 1) * (self.strata >= 0)

    def fitted_to_metadata(self, by: Sequence[str] | None) -> "Assumption":
        """The assumption with strata from those of `by` whose groups were coded at unlike rates.

        Raises `NotRandom` where the rate differs by another column. With `by` None, no column may make strata.
        """
        names = dict.fromkeys([*(by or ()), *describing_columns(self.corpus)])
        classes = {name: _classes(self.corpus, name, self.firsts) for name in names}
        tests, found = sum(each.max() + 1 for each in classes.values()), self
        for name, values in classes.items():
            is_apart = not np.isin(values[self.coded], values[~self.coded]).any()
            if name not in (by or ()) and is_apart and _ABOUT_CODING.search(name):
                continue
            chosen = found._tested(values >= 0)
            if not found._stands_out(values[chosen, None] == np.unique(values[chosen]), chosen, tests).any():
                continue
            if name not in (by or ()):
                regroup = f" Or group by {name!r}, which weighs each of its groups apart." * (by is not None)
                raise self._refuted(f"how much is coded differs by {name!r}", regroup)
            strata = np.unique(found.strata * (values.max() + 2) + values + 1, return_inverse=True)[1]
            found = replace(found, strata=strata, by=(*found.by, name))
        return found

    def check_lengths(self) -> None:
        """Raise `NotRandom` if the coded units are much longer or shorter than the rest."""
        words = self.corpus.frame["text"].str.count_matches(r"\w+").to_numpy()
        lengths = np.log1p(np.bincount(self.units, words))
        if len(gaps := self._clear_gaps(lengths[:, None], np.log(LENGTH_RATIO))):
            raise self._refuted(f"their texts are {'longer' if gaps[0] > 0 else 'shorter'} than the others")

    def check_scores(self, scores: np.ndarray) -> None:
        """Raise `NotRandom` if held-out `scores` (rows x labels) differ, as after coding the hits of a search."""
        order, starts = in_units(np.arange(len(self.units)), self.units)
        if len(self._clear_gaps(unit_scores(scores[order], starts), SCORE_GAP)):
            raise self._refuted("the model finds some labels more or less often in them than in the others")

    def _refuted(self, evidence: str, other_remedy: str = "") -> NotRandom:
        cause = f"The coded rows are not a random sample: {evidence}, by far more than chance."
        return NotRandom(cause, self.remedy + other_remedy)

    def _tested(self, eligible: np.ndarray) -> np.ndarray:
        kept = np.random.default_rng(0).random(len(self.coded)) * (~self.coded).sum() < MOST_UNCODED
        return np.flatnonzero(eligible & (self.rates > 0) & (self.coded | kept))

    def _clear_gaps(self, values: np.ndarray, least: float) -> np.ndarray:
        """The coded mean less the whole, for the columns of `values` (units x columns) where that is no chance."""
        rates, chosen = self.rates, self._tested(np.ones(len(values), bool))
        gaps = np.average(values, axis=0, weights=ratio(self.coded, rates)) - values[rates > 0].mean(axis=0)
        return gaps[self._stands_out(values[chosen], chosen, len(gaps)) & (np.abs(gaps) > least)]

    def _stands_out(self, values: np.ndarray, chosen: np.ndarray, tests: int) -> np.ndarray:
        """For each column of the `chosen` units' values, whether it goes with being coded: a score test.

        The variance is the larger of that of drawing units one by one and that seen between writers, so neither
        a rare value nor a sample of whole writers raises an alarm.
        """
        if not len(chosen):
            return np.zeros(values.shape[1], bool)
        coded, writers = self.coded[chosen], self.corpus.groups[self.firsts[chosen]]
        _, strata, sizes = np.unique(self.strata[chosen], return_inverse=True, return_counts=True)
        rates = _rates(coded, strata)
        centred = values - (summing(strata, len(sizes)) @ values / sizes[:, None])[strata]
        parts = summing(writers, writers.max() + 1) @ (centred * (coded - rates)[:, None])
        variance = np.maximum((rates * (1 - rates)) @ centred**2, (parts**2).sum(axis=0))
        return np.abs(parts.sum(axis=0)) > -ndtri(FALSE_ALARM / 2 / max(tests, 1)) * np.sqrt(variance) + 1e-6


def _rates(coded: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return ratio(np.bincount(strata, coded), np.bincount(strata))[strata]


def _classes(corpus: Corpus, by: str, firsts: np.ndarray) -> np.ndarray:
    """Each unit's class of a column, and -1 where it is missing or the column says nothing of its kind."""
    names, rows = grouped_values(corpus, by)
    values, kind = rows[firsts], kind_of(names)
    missing = np.array([name == MISSING for name in names])[values]
    if kind != "groups" and len(names) > MOST_VALUES:
        try:
            amounts = (numbers_in(names, by) if kind == "number" else months_in(names, by, 12))[values]
        except NotelensError:
            return np.full(len(firsts), -1)
        missing = np.isnan(amounts)
        is_an_id = kind == "number" and len(np.unique(values[~missing])) == (~missing).sum()
        if not is_an_id:
            cuts = np.nanquantile(amounts, np.arange(1, BANDS) / BANDS)
            return np.where(missing, -1, np.searchsorted(cuts, amounts))
        missing[:] = True
    return np.where(missing | (len(names) > MOST_GROUPS), -1, values)
