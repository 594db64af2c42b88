"""The columns of a regression, from a formula such as `sex + age` or `sex * year + site`.

A formula is parsed and never evaluated, since it may come from a web page.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.columns import MISSING, kind_of, months_in, numbers_in
from notelens.stats.units import Grouping

INTERCEPT = "Intercept"
# Each needs its own ten or so coded writers on either side of a label, so more can't be meant.
MOST_TERMS = 100
_CALL = re.compile(r"(C|log)\(\s*(`[^`]+`|[^,]+?)\s*(?:,\s*(.+?)\s*)?\)")


@dataclass(frozen=True)
class Variable:
    """One variable as written in a formula. `column` may name bands too, as in `age:18,30`."""

    column: str
    function: str = ""  # "C" makes groups of anything; "log" takes a number's logarithm
    reference: str | None = None


@dataclass(frozen=True)
class Coded:
    """A variable as columns: one for a number, and one for each group but the reference."""

    titles: dict[str, str]  # by term
    values: np.ndarray  # rows x terms, NaN where the value is missing
    grouping: Grouping | None = None


def quoted(column: str) -> str:
    """A column's name as a formula must have it."""
    return column if re.fullmatch(r"\w+", column) else f"`{column}`"


def parse_formula(formula: str, columns: list[str]) -> list[tuple[Variable, ...]]:
    """The formula's effects, each one variable or an interaction, with main effects first."""
    if not formula.strip(" ~+"):
        raise NotelensError('Name the columns to regress on, as in --on "sex + age".')
    effects: list[tuple[Variable, ...]] = []
    for part in _split(formula.strip().removeprefix("~"), "+", columns):
        variables = list(dict.fromkeys(_variable(each, columns) for each in _split(part, "*", columns)))
        effects += [each for size in range(len(variables)) for each in combinations(variables, size + 1)]
    return sorted({frozenset(each): each for each in effects}.values(), key=len)


def code_variable(
    corpus: Corpus,
    variable: Variable,
    values_of: Callable[[str], tuple[list[str], np.ndarray]],
    grouping_of: Callable[[str], Grouping],
) -> Coded:
    """Numbers stay numbers and dates become years. The reference group is the first, unless one is named."""
    column = variable.column
    names, rows = values_of(column)
    kind = kind_of(names) if column in corpus.metadata_columns and variable.function != "C" else "groups"
    if variable.function == "log":
        numbers = numbers_in(names, column)
        if (numbers <= 0).any():
            raise NotelensError(f"log({column}) needs every value of {column!r} to be above 0.")
        return Coded(
            {f"log({column})": f"{column}: per unit of its natural logarithm"}, np.log(numbers)[rows, None]
        )
    if kind != "groups":
        amounts = numbers_in(names, column) if kind == "number" else months_in(names, column) / 12
        step = (
            "year" if kind == "date" or re.search(r"(?i)(?<![a-z])(years?|age)(?![a-z])", column) else "unit"
        )
        return Coded({column: f"{column}: per {step}"}, amounts[rows, None])
    grouping = grouping_of(column)
    if not grouping.names:
        raise NotelensError(f"{grouping.notes[0]} Leave it out, or use --show-small.")
    present = np.array([name != MISSING for name in names])[rows]
    levels = [grouping.names[number] for number in np.unique(grouping.rows[present])]
    if len(levels) < 2:
        raise NotelensError(
            f"{column!r} makes fewer than two groups, so there is nothing to compare. Leave it out."
        )
    wanted = (variable.reference or levels[0]).casefold()
    reference = next((level for level in levels if level.casefold() == wanted), None)
    if reference is None:
        raise NotelensError(
            f"{column!r} has no group {variable.reference!r}. Choose from: {', '.join(levels)}."
        )
    levels.remove(reference)
    flags = grouping.rows[:, None] == [grouping.names.index(level) for level in levels]
    titles = {f"{column}[T.{level}]": f"{column}: {level} against {reference}" for level in levels}
    return Coded(titles, np.where(present[:, None], flags, np.nan), grouping)


def term_columns(effects: list[tuple[Variable, ...]], coded: dict[Variable, Coded]) -> Coded:
    """The intercept, then each effect's columns. An interaction's are the products of its variables'."""
    size = 1 + sum(np.prod([len(coded[each].titles) for each in effect]) for effect in effects)
    if size > MOST_TERMS:
        raise NotelensError(
            f"The formula has {size:,} terms, and the limit is {MOST_TERMS}. Merge some groups."
        )
    titles, columns = (
        {INTERCEPT: "The log odds where every term is 0"},
        [np.ones(len(coded[effects[0][0]].values))],
    )
    for effect in effects:
        choices = [zip(coded[each].titles.items(), coded[each].values.T, strict=True) for each in effect]
        for choice in product(*choices):
            titles[":".join(term for (term, _), _ in choice)] = " × ".join(title for (_, title), _ in choice)
            columns.append(np.prod([values for _, values in choice], axis=0))
    return Coded(titles, np.column_stack(columns))


def _split(text: str, sign: str, columns: list[str]) -> list[str]:
    """Split at the signs outside backticks and brackets, unless the whole text is a column's name."""
    if text in columns:
        return [text]
    parts = re.findall(rf"(?:`[^`]*`|\([^()]*\)|[^{sign}])+", text)
    return [part.strip() for part in parts if part.strip()] or [text]


def _variable(text: str, columns: list[str]) -> Variable:
    if text not in columns and (call := _CALL.fullmatch(text)):
        return Variable(call[2].replace("`", ""), call[1], call[3] and call[3].strip("'\"`"))
    first, _, second = text.replace("`", "").rpartition(":")
    if first in columns and second in columns:
        raise NotelensError(
            f"Write the interaction {text} as {first} * {second}, which brings its main effects."
        )
    return Variable(text.replace("`", ""))
