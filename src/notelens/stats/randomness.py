"""Check coding of unknown origin against the rest of the study, which a random sample would resemble."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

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
_REMEDY = "Draw a random sample to code."


@dataclass(frozen=True)
class Balance:
    """Coding of unknown origin, taken as random within strata. The arrays have one value a row."""

    weights: np.ndarray
    strata: np.ndarray
    unreached: np.ndarray  # in a stratum where nothing is coded
    by: tuple[str, ...] = ()  # what makes the strata


def balance(corpus: Corpus, units: np.ndarray, coded: np.ndarray, by: Sequence[str]) -> Balance:
    """Weights for the `coded` rows, with strata from those of `by` whose groups were coded at unlike rates.

    Raises `NotRandom` where the rate still differs by some other metadata column.
    """
    firsts = np.unique(units, return_index=True)[1]
    classes = {
        name: _classes(corpus, name, firsts) for name in dict.fromkeys([*by, *describing_columns(corpus)])
    }
    chosen, writers = coded[firsts], corpus.groups[firsts]
    tests = sum(each.max() + 1 for each in classes.values())
    strata, used = np.zeros(len(firsts), int), []
    for name, values in classes.items():
        if (
            name not in by
            and _ABOUT_CODING.search(name)
            and not np.isin(values[chosen], values[~chosen]).any()
        ):
            continue
        present = values >= 0
        if not present.any():
            continue
        flags = summing(values[present], values.max() + 1).T.toarray()
        if not _stands_out(flags, chosen[present], strata[present], writers[present], tests).any():
            continue
        if name not in by:
            raise NotRandom(
                f"The coded rows are not a random sample: how much is coded differs by {name!r} far more than by "
                "chance.",
                f"{_REMEDY} Or group by {name!r}, which weighs each of its groups apart.",
            )
        strata = np.unique(strata * (values.max() + 2) + values + 1, return_inverse=True)[1]
        used.append(name)
    rates = _rates(chosen, strata)
    return Balance((chosen * ratio(1, rates))[units], strata[units], (rates == 0)[units], tuple(used))


def check_lengths(corpus: Corpus, units: np.ndarray, balanced: Balance) -> None:
    """Raise `NotRandom` if the coded units are much longer or shorter than the rest."""
    lengths = np.log1p(np.bincount(units, corpus.frame["text"].str.len_chars().to_numpy()))[:, None]
    if len(gaps := _clear_gaps(lengths, corpus, units, balanced, np.log(LENGTH_RATIO))):
        raise NotRandom(
            f"The coded rows are not a random sample: their texts are {'longer' if gaps[0] > 0 else 'shorter'} "
            "than the others, far more than by chance.",
            _REMEDY,
        )


def check_scores(corpus: Corpus, units: np.ndarray, balanced: Balance, scores: np.ndarray) -> None:
    """Raise `NotRandom` if held-out `scores` (rows x labels) differ, as after coding the hits of a search."""
    order, starts = in_units(np.arange(len(units)), units)
    if len(_clear_gaps(unit_scores(scores[order], starts), corpus, units, balanced, SCORE_GAP)):
        raise NotRandom(
            "The coded rows are not a random sample: the model finds some labels more or less often in them than "
            "in the others, far more than by chance.",
            _REMEDY,
        )


def _clear_gaps(
    values: np.ndarray, corpus: Corpus, units: np.ndarray, balanced: Balance, least: float
) -> np.ndarray:
    """The sample's mean less the study's, for the columns of `values` (units x columns) where that is no chance."""
    firsts = np.unique(units, return_index=True)[1]
    reached = ~balanced.unreached[firsts]
    values, firsts = values[reached].astype(float), firsts[reached]
    weights = balanced.weights[firsts]
    gaps = np.average(values, axis=0, weights=weights) - values.mean(axis=0)
    unlikely = _stands_out(values, weights > 0, balanced.strata[firsts], corpus.groups[firsts], len(gaps))
    return gaps[unlikely & (np.abs(gaps) > least)]


def _stands_out(
    values: np.ndarray, coded: np.ndarray, strata: np.ndarray, writers: np.ndarray, tests: int
) -> np.ndarray:
    """For each column of `values`, whether it goes with being coded, within strata: a score test.

    The variance is the larger of that of drawing units one by one and that seen between writers, so neither a
    rare value nor a sample of whole writers raises an alarm.
    """
    strata = np.unique(strata, return_inverse=True)[1]
    rates = _rates(coded, strata)
    centred = values - (summing(strata, strata.max() + 1) @ values / np.bincount(strata)[:, None])[strata]
    parts = summing(writers, writers.max() + 1) @ (centred * (coded - rates)[:, None])
    variance = np.maximum((rates * (1 - rates)) @ centred**2, (parts**2).sum(axis=0))
    return np.abs(parts.sum(axis=0)) > -ndtri(FALSE_ALARM / 2 / max(tests, 1)) * np.sqrt(variance) + 1e-9


def _rates(coded: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return (np.bincount(strata, coded) / np.bincount(strata))[strata]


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
