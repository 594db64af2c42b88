"""The result of `regress`: each label's log odds by covariate, or the reason that it has none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from notelens.core import progress
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.findings.prepared import Prepared
from notelens.stats.columns import grouped_values
from notelens.stats.covariates import INTERCEPT, Coded, code_variable, parse_formula, term_columns
from notelens.stats.disclosure import SMALLEST_SHOWN, is_small, writers_with
from notelens.stats.intervals import holm
from notelens.stats.prevalence import SIGNIFICANCE
from notelens.stats.regression import Fit, Separated, fit_logistic
from notelens.stats.suppression import withhold
from notelens.stats.tally import tally_groups
from notelens.stats.units import Grouping, unit_numbers

# Coded writers with the label, and without it, that each term needs: Vittinghoff and McCulloch (2007) found
# intervals to hold from five events a variable.
EVENTS_A_TERM = 5
# Odds beyond e to this power, as for an intercept at the year 0, can't be written as a number.
_MOST_LOG_ODDS = 700


@dataclass(frozen=True)
class Formula:
    text: str
    columns: list[str]
    terms: dict[str, str]  # each one's title
    values: np.ndarray  # units x terms, NaN where a value is missing
    groupings: list[Grouping]  # of the variables that make groups
    saturated: Grouping | None  # their cross, where the terms say no more and no less than a table of it

    @classmethod
    def of(cls, corpus: Corpus, text: str, unit: str, grouping_of: Callable[[str], Grouping]) -> "Formula":
        """Read the formula's variables from the corpus's metadata, one value a unit."""
        effects = parse_formula(text, corpus.metadata_columns)
        variables = dict.fromkeys(each for effect in effects for each in effect)
        coded = {
            each: code_variable(corpus, each, lambda by: grouped_values(corpus, by), grouping_of)
            for each in variables
        }
        units = unit_numbers(corpus, unit)
        firsts = np.unique(units, return_index=True)[1]
        for variable, each in coded.items():
            if not np.array_equal(each.values[firsts][units], each.values, equal_nan=True):
                raise NotelensError(
                    f"{variable.column!r} has several values within some {unit}, so it can't describe them. "
                    "Count a smaller unit, or leave it out."
                )
        terms = term_columns(
            effects, {name: replace(each, values=each.values[firsts]) for name, each in coded.items()}
        )
        groupings = [each.grouping for each in coded.values() if each.grouping]
        columns = list(dict.fromkeys(each.column for each in variables))
        return cls(text, columns, terms.titles, terms.values, groupings, _saturated(terms, units))


def regress(study: Prepared, formula: Formula, beside: Sequence[Grouping]) -> dict[str, Any]:
    """Fit each label on the units that have every variable. `beside` are the output's other tables' groups."""
    if study.rows.unreached.any(axis=0).all():
        raise NotelensError(
            "Some groups of the study had no chance to be coded, so they can't be compared with the others. Draw "
            "a sample from the whole study, or leave those groups out."
        )
    complete = ~np.isnan(formula.values).any(axis=1)
    units = study.rows.gather(np.arange(len(study.rows.units)))[0].take(complete)
    x, coded = formula.values[complete], units.weights.any(axis=1)
    if column := _redundant(x[coded]):
        raise NotelensError(
            f"Among the coded rows, {list(formula.terms.values())[column]!r} never varies, or follows from the terms "
            "before it. Leave it out, merge its groups, or code more."
        )
    is_secret = _secret_labels(study, formula, beside)
    labels, messages = {}, {}
    with progress.task("Fitting", len(study.labels)) as advance:
        for column, label in enumerate(study.labels):
            scores = None if units.scores is None else units.scores[:, column]
            data = (x, units.truth[:, column], units.label_weights[:, column], units.clusters)
            if study.rows.unreached[:, min(column, study.rows.unreached.shape[1] - 1)].any():
                labels[label], said = {}, ["The rows where someone looked for it can't stand for the study."]
            else:
                labels[label], said = _fit_label(formula.terms, *data, scores, bool(is_secret[column]))
            messages |= {label: said} if said else {}
            advance(1)
    for term in formula.terms:
        cells = [each[term] for each in labels.values() if term in each]
        for cell, adjusted in zip(cells, holm(np.array([cell["p"] for cell in cells])).tolist(), strict=True):
            cell |= {"p_adjusted": adjusted, "clear": adjusted < SIGNIFICANCE}
    notes = [note for grouping in formula.groupings for note in grouping.notes]
    if missing := int((~complete).sum()):
        amount = f"Under {SMALLEST_SHOWN}" if study.hides and is_small(missing) else f"{missing:,}"
        notes.append(f"{amount} {study.heading['unit']} lack a value of some variable, and are left out.")
    sizes = {"total": len(x), "coded": int(coded.sum())}
    return {
        "kind": "regress",
        **study.heading,
        "notes": [*study.heading["notes"], *notes],
        "formula": formula.text,
        **{key: None if study.hides and is_small(size) else size for key, size in sizes.items()},
        "terms": formula.terms,
        "labels": labels,
        "messages": messages,
    }


def _fit_label(
    terms: dict[str, str],
    x: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray,
    writers: np.ndarray,
    scores: np.ndarray | None,
    is_secret: bool,
) -> tuple[dict[str, Any], list[str]]:
    """One label's figures by term, and why any are missing."""
    coded, titles = weights > 0, list(terms.values())

    def events(chosen: np.ndarray) -> int:
        return int(writers_with(np.c_[truth, ~truth][coded & chosen], writers[coded & chosen]).min())

    if events(coded) < (needed := max(EVENTS_A_TERM * (len(terms) - 1), SMALLEST_SHOWN)):
        return {}, [
            f"Too few events: these terms need {needed} coded writers with the label, and {needed} without."
        ]
    if column := _redundant(x[coded]):
        return {}, [
            f"Where someone looked for it, {titles[column]!r} never varies or follows from other terms."
        ]
    try:
        alone = fit_logistic(x, truth, weights, writers)
        best = alone if scores is None else fit_logistic(x, truth, weights, writers, scores)
    except Separated as error:
        return {}, [
            f"Separation at {titles[error.column]!r}: in some part of the coded rows all have the label, or none "
            "has, so the odds have no finite estimate. Merge groups, or code more."
        ]
    if is_secret and np.allclose(best.estimate, alone.estimate, atol=1e-3):
        return {}, [
            f"Hidden: the odds would give away a count under {SMALLEST_SHOWN}. Merge groups, or code more."
        ]
    figures, said = {}, []
    for column, (term, title) in enumerate(terms.items()):
        if any(events(each) < EVENTS_A_TERM for each in _compared(x, list(terms), column)):
            said.append(
                f"Too few events for {title!r}: each group needs {EVENTS_A_TERM} coded writers on either side."
            )
            continue
        cell: dict[str, Any] = _interval(best, column)
        odds = np.exp(np.minimum(list(cell.values()), _MOST_LOG_ODDS)).tolist()
        cell |= dict(zip(("odds_ratio", "odds_low", "odds_high"), odds, strict=True)) | {
            "p": float(best.p[column])
        }
        figures[term] = cell | {
            "coded_only": dict.fromkeys(Fit._fields[:3]) if is_secret else _interval(alone, column)
        }
    return (figures if figures.keys() - {INTERCEPT} else {}), said


def _compared(x: np.ndarray, terms: list[str], column: int) -> list[np.ndarray]:
    """The units of the two groups that a term compares; none for a term that is a quantity."""
    values = np.unique(x[:, column])
    if len(values) != 2:
        return []
    variable = terms[column].partition("[T.")[0]
    siblings = [
        number
        for number, term in enumerate(terms)
        if term.startswith(f"{variable}[T.") and term.count("[T.") == 1
    ]
    others = x[:, [each for each in siblings if each != column and len(np.unique(x[:, each])) == 2]]
    return [x[:, column] == values[1], (x[:, column] == values[0]) & ~others.any(axis=1)]


def _interval(fit: Fit, column: int) -> dict[str, float]:
    return {key: float(getattr(fit, key)[column]) for key in Fit._fields[:3]}


def _redundant(x: np.ndarray) -> int | None:
    """The first column, after the intercept, that adds nothing to those before it."""
    if len(x) <= x.shape[1]:
        return None  # too few events, whatever the columns
    centred = x[:, 1:] - x[:, 1:].mean(axis=0)
    added = np.abs(np.linalg.qr(centred, mode="r").diagonal())
    useless = np.flatnonzero(added <= 1e-8 * np.linalg.norm(x[:, 1:], axis=0))
    return int(useless[0]) + 1 if len(useless) else None


def _saturated(terms: Coded, units: np.ndarray) -> Grouping | None:
    """With one term for each kind of unit, odds ratios and their intervals can be solved for every count."""
    kinds, member = np.unique(np.nan_to_num(terms.values, nan=np.inf), axis=0, return_inverse=True)
    complete = np.isfinite(kinds).all(axis=1)
    if complete.sum() > len(terms.titles):
        return None
    rows = np.where(complete, np.cumsum(complete) - 1, -1)[member][units]
    return Grouping("", [str(number) for number in range(complete.sum())], rows, [])


def _secret_labels(study: Prepared, formula: Formula, beside: Sequence[Grouping]) -> np.ndarray:
    """The labels whose coded rows' own odds would tell what a table of them, or one `beside`, has to hide."""
    if not study.hides or formula.saturated is None:
        return np.zeros(len(study.labels), bool)
    rows = replace(study.rows, predictions=None, corrects=False)

    def hidden(groupings: Sequence[Grouping]) -> np.ndarray:
        tallies = tally_groups(rows, groupings, finite=False)
        return withhold(rows, groupings, tallies, study.below, finite=False).counts

    before, after = hidden(beside), hidden([*beside, formula.saturated])
    return (after[: len(before)] & ~before).any(axis=0) | after[len(before) :].any(axis=0)
