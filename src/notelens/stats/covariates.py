"""The columns of a regression, from the variables of a formula."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.columns import MISSING, grouped_values, kind_of, months_in, numbers_in
from notelens.stats.formula import INTERCEPT, Variable, parse_formula
from notelens.stats.units import Grouping, unit_numbers

# Each needs its own five or more coded writers on either side of a label, so more can't be meant.
MOST_TERMS = 100
_IN_YEARS = re.compile(r"(?i)(?<![a-z])(years?|age)(?![a-z])")


class Term(NamedTuple):
    name: str
    title: str
    # Where it compares groups: which of the covariates' `tables`, and which groups of that.
    table: int | None = None
    groups: tuple[int, ...] = ()


@dataclass(frozen=True)
class Covariates:
    formula: str
    columns: list[str]  # the metadata that it uses, with any bands
    terms: list[Term]  # the intercept first
    values: np.ndarray  # units x terms, NaN where a value is missing
    tables: list[
        np.ndarray
    ]  # for each effect that compares groups, each unit's group; -1 where it is missing
    notes: list[str]


@dataclass(frozen=True)
class _Coded:
    """One variable as columns: one for a number, and one for each group but the reference."""

    terms: list[Term]
    values: np.ndarray  # rows x terms
    groups: np.ndarray | None = None  # each row's
    notes: tuple[str, ...] = ()


def covariates(corpus: Corpus, formula: str, unit: str, grouping_of: Callable[[str], Grouping]) -> Covariates:
    """Read a formula's variables from the corpus's metadata. `grouping_of` makes a column's groups."""
    effects = parse_formula(formula, corpus.metadata_columns)
    units = unit_numbers(corpus, unit)
    firsts = np.unique(units, return_index=True)[1]
    coded = {
        each: _code(corpus, each, grouping_of) for effect in effects if len(effect) == 1 for each in effect
    }
    for variable, each in coded.items():
        if not np.array_equal(each.values[firsts][units], each.values, equal_nan=True):
            raise NotelensError(
                f"{variable.column!r} has several values within some {unit}, so it can't describe them. "
                "Count a smaller unit, or leave it out."
            )
    size = 1 + sum(np.prod([len(coded[each].terms) for each in effect]) for effect in effects)
    if size > MOST_TERMS:
        raise NotelensError(
            f"The formula has {size:,} terms, and the limit is {MOST_TERMS}. Merge some groups."
        )

    terms, values = [Term(INTERCEPT, "The log odds where every term is 0")], [np.ones(len(firsts))]
    tables: list[np.ndarray] = []
    for parts in ([coded[each] for each in effect] for effect in effects):
        crossed = [part.groups[firsts] for part in parts if part.groups is not None]
        shape = [each.max() + 1 for each in crossed]
        tables += [np.ravel_multi_index(crossed, shape, mode="clip")] if crossed else []
        for choice in product(*(zip(part.terms, part.values[firsts].T, strict=True) for part in parts)):
            name = ":".join(term.name for term, _ in choice)
            title = " × ".join(term.title for term, _ in choice)
            corners = product(*(term.groups for term, _ in choice if term.groups))
            groups = tuple(int(np.ravel_multi_index(each, shape)) for each in corners) if crossed else ()
            terms.append(Term(name, title, len(tables) - 1 if crossed else None, groups))
            values.append(np.prod([column for _, column in choice], axis=0))
    matrix = np.column_stack(values)
    tables = [np.where(np.isnan(matrix).any(axis=1), -1, table) for table in tables]
    notes = [note for each in coded.values() for note in each.notes]
    return Covariates(
        formula, list(dict.fromkeys(each.column for each in coded)), terms, matrix, tables, notes
    )


def _code(corpus: Corpus, variable: Variable, grouping_of: Callable[[str], Grouping]) -> _Coded:
    """Numbers stay numbers, dates become years, and anything else makes groups."""
    column = variable.column
    names, rows = grouped_values(corpus, column)
    kind = kind_of(names) if column in corpus.metadata_columns and variable.function != "C" else "groups"
    if variable.function == "log":
        amounts = numbers_in(names, column)
        if (amounts <= 0).any():
            raise NotelensError(f"log({column}) needs every value of {column!r} to be above 0.")
        term = Term(f"log({column})", f"{column}: per unit of its natural logarithm")
        amounts = np.log(amounts)
    elif kind != "groups":
        amounts = numbers_in(names, column) if kind == "number" else months_in(names, column) / 12
        term = Term(
            column, f"{column}: per {'year' if kind == 'date' or _IN_YEARS.search(column) else 'unit'}"
        )
    else:
        return _code_groups(
            variable, grouping_of(column), np.array([name != MISSING for name in names])[rows]
        )
    # A number with two values, such as sex as 1 and 2, compares two groups all the same.
    if len(levels := np.unique(amounts[~np.isnan(amounts)])) == 2:
        return _Coded(
            [term._replace(groups=(0, 1))], amounts[rows, None], (amounts[rows] == levels[1]).astype(int)
        )
    return _Coded([term], amounts[rows, None])


def _code_groups(variable: Variable, grouping: Grouping, present: np.ndarray) -> _Coded:
    """The reference group is the first, unless one is named."""
    column, names = variable.column, grouping.names
    if not names:
        raise NotelensError(f"{grouping.notes[0]} Leave it out, or use --show-small.")
    levels = np.unique(grouping.rows[present]).tolist()
    if len(levels) < 2:
        raise NotelensError(
            f"{column!r} makes fewer than two groups, so there is nothing to compare. Leave it out."
        )
    wanted = (variable.reference or names[levels[0]]).casefold()
    reference = next((level for level in levels if names[level].casefold() == wanted), None)
    if reference is None:
        known = ", ".join(names[level] for level in levels)
        raise NotelensError(f"{column!r} has no group {variable.reference!r}. Choose from: {known}.")
    levels.remove(reference)
    terms = [
        Term(
            f"{column}[T.{names[each]}]",
            f"{column}: {names[each]} against {names[reference]}",
            None,
            (reference, each),
        )
        for each in levels
    ]
    flags = np.where(present[:, None], grouping.rows[:, None] == levels, np.nan)
    return _Coded(terms, flags, grouping.rows, tuple(grouping.notes))
