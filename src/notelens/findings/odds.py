"""The result of `regress`: each label's log odds by covariate, or the reason that it has none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.findings.prepared import Prepared
from notelens.stats.covariates import Covariates, Term
from notelens.stats.disclosure import SMALLEST_SHOWN, is_small, writers_with
from notelens.stats.intervals import holm
from notelens.stats.prevalence import SIGNIFICANCE
from notelens.stats.regression import Fit, Separated, fit_logistic, redundant_column
from notelens.stats.shares import Units
from notelens.stats.suppression import withhold
from notelens.stats.tally import tally_groups
from notelens.stats.units import Grouping

# Coded writers with the label, and without it, that each term needs. With fewer, intervals cover too little.
EVENTS_A_TERM = 5
# Odds beyond e to this power, as for an intercept at the year 0, can't be written as a number.
_MOST_LOG_ODDS = 700
# A correction smaller than this, in log odds, leaves the coded rows' own odds in plain sight.
_LEAST_MASK = 1e-3
_INTERVAL = ("estimate", "low", "high")


def regress(study: Prepared, given: Covariates, beside: Sequence[Grouping]) -> dict[str, Any]:
    """Fit each label on the units that have every variable. `beside` are the output's other tables' groups."""
    unreached = np.broadcast_to(study.rows.unreached.any(axis=0), len(study.labels))
    if unreached.all():
        raise NotelensError(
            "Some groups of the study had no chance to be coded, so they can't be compared with the others. Draw "
            "a sample from the whole study, or leave those groups out."
        )
    secret, complete = _secret_terms(study, given, beside), ~np.isnan(given.values).any(axis=1)
    if not complete.any():
        raise NotelensError(f"No {study.heading['unit']} have a value of every variable. Leave some out.")
    units = study.rows.gather(np.arange(len(study.rows.units)))[0].take(complete)
    given = replace(given, values=given.values[complete], tables=[each[complete] for each in given.tables])
    coded = units.weights.any(axis=1)
    if column := redundant_column(given.values[coded]):
        raise NotelensError(
            f"Among the coded rows, {given.terms[column].title!r} never varies, or follows from the terms before "
            "it. Leave it out, merge its groups, or code more."
        )
    labels: dict[str, dict[str, Any]] = {}
    messages: dict[str, list[str]] = {}
    with progress.task("Fitting", len(study.labels)) as advance:
        for column, label in enumerate(study.labels):
            if unreached[column]:
                labels[label], said = {}, ["The rows where someone looked for it can't stand for the study."]
            else:
                labels[label], said = _fit_label(given, units, column, secret[:, column])
            messages |= {label: said} if said else {}
            advance(1)
    for term in given.terms:
        cells = [each[term.name] for each in labels.values() if term.name in each]
        for cell, adjusted in zip(cells, holm(np.array([cell["p"] for cell in cells])).tolist(), strict=True):
            cell |= {"p_adjusted": adjusted, "clear": adjusted < SIGNIFICANCE}
    notes = [*study.heading["notes"], *given.notes]
    if missing := int((~complete).sum()):
        amount = f"Under {SMALLEST_SHOWN}" if study.hides and is_small(missing) else f"{missing:,}"
        notes.append(f"{amount} {study.heading['unit']} lack a value of some variable, and are left out.")
    sizes = {"total": len(units.truth), "coded": int(coded.sum())}
    return {
        "kind": "regress",
        **study.heading,
        "notes": notes,
        "formula": given.formula,
        **{key: None if study.hides and is_small(size) else size for key, size in sizes.items()},
        "terms": {term.name: term.title for term in given.terms},
        "labels": labels,
        "messages": messages,
    }


def _fit_label(
    given: Covariates, units: Units, label: int, secret: np.ndarray
) -> tuple[dict[str, Any], list[str]]:
    """One label's figures by term, and why any are missing."""
    x, truth, weights = given.values, units.truth[:, label], units.label_weights[:, label]
    coded = weights > 0

    def events(chosen: np.ndarray) -> int:
        return int(writers_with(np.c_[truth, ~truth][coded & chosen], units.clusters[coded & chosen]).min())

    if events(coded) < (needed := max(EVENTS_A_TERM * (len(given.terms) - 1), SMALLEST_SHOWN)):
        return {}, [
            f"Too few events: these terms need {needed} coded writers with the label, and {needed} without."
        ]
    if column := redundant_column(x[coded]):
        return {}, [
            f"Where someone looked for it, {given.terms[column].title!r} adds nothing to the other terms."
        ]
    try:
        best = alone = fit_logistic(x, truth, weights, units.clusters)
        if units.scores is not None:
            best = fit_logistic(x, truth, weights, units.clusters, units.scores[:, label])
    except Separated as error:
        return {}, [
            f"Separation at {given.terms[error.column].title!r}: in some part of the coded rows all have the label, "
            "or none has, so the odds have no finite estimate. Merge groups, or code more."
        ]
    figures, said = {}, []
    for column, term in enumerate(given.terms):
        if any(events(given.tables[term.table or 0] == group) < EVENTS_A_TERM for group in term.groups):
            said.append(
                f"Too few events for {term.title!r}: each group needs {EVENTS_A_TERM} writers on either side."
            )
        elif not secret[column] or abs(best.estimate[column] - alone.estimate[column]) > _LEAST_MASK:
            figures[term.name] = _cell(best, None if secret[column] else alone, column)
        elif term.groups:
            said.append(
                f"Hidden for {term.title!r}: the odds would give away a count under {SMALLEST_SHOWN}."
            )
    return (figures if figures.keys() - {given.terms[0].name} else {}), said


def _cell(best: Fit, alone: Fit | None, column: int) -> dict[str, Any]:
    figures = [float(getattr(best, key)[column]) for key in _INTERVAL]
    odds = np.exp(np.minimum(figures, _MOST_LOG_ODDS)).tolist()
    return {
        **dict(zip((*_INTERVAL, "odds_ratio", "odds_low", "odds_high"), figures + odds, strict=True)),
        "p": float(best.p[column]),
        "coded_only": {key: alone and float(getattr(alone, key)[column]) for key in _INTERVAL},
    }


def _secret_terms(study: Prepared, given: Covariates, beside: Sequence[Grouping]) -> np.ndarray:
    """Booleans, terms x labels: the coded rows' own odds would tell what a table has to hide.

    An odds ratio between two groups and its interval can be solved for their four counts, nearly so even where
    other terms are allowed for. So each term is treated as a table of its groups, in one output with `beside`.
    """
    if not study.hides or not given.tables:
        return np.zeros((len(given.terms), len(study.labels)), bool)
    rows = replace(study.rows, predictions=None, corrects=False)
    present = [np.unique(table[table >= 0]) for table in given.tables]
    own = [
        Grouping(
            "",
            list(map(str, groups)),
            np.where(table < 0, -1, np.searchsorted(groups, table))[rows.units],
            [],
        )
        for table, groups in zip(given.tables, present, strict=True)
    ]

    def hidden(groupings: Sequence[Grouping]) -> np.ndarray:
        return withhold(rows, groupings, tally_groups(rows, groupings, False), study.below, False).counts

    before, after = hidden(beside), hidden([*beside, *own])
    # The other tables are as they are, so where they would have to hide more, it is the odds that go.
    clashes = (after[: len(before)] & ~before).any(axis=0) & bool(beside)
    tables = np.split(after[len(before) :], np.cumsum([len(each) for each in present]))

    def is_secret(term: Term) -> np.ndarray:
        if term.table is None:
            return np.zeros(len(clashes), bool)
        return clashes | tables[term.table][np.isin(present[term.table], term.groups)].any(axis=0)

    secret = np.array([is_secret(term) for term in given.terms])
    secret[0] = secret.any(axis=0)
    return secret
