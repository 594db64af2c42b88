"""A regression's formula, such as `sex + age` or `sex * year + site`.

It is parsed and never evaluated, since it may come from a web page.
"""

import re
from dataclasses import dataclass
from itertools import combinations

from notelens.core.errors import NotelensError

INTERCEPT = "Intercept"
MOST_CROSSED = 4  # each one more doubles the terms
_CALL = re.compile(r"(C|log)\(\s*(`[^`]+`|[^,]+?)\s*(?:,\s*(.+?)\s*)?\)")


@dataclass(frozen=True)
class Variable:
    """One variable as written in a formula. `column` may name bands too, as in `age:18,30`."""

    column: str
    function: str = ""  # "C" makes groups of anything; "log" takes a number's logarithm
    reference: str | None = None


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
        if len(variables) > MOST_CROSSED:
            raise NotelensError(f"An interaction can join at most {MOST_CROSSED} variables.")
        effects += [each for size in range(len(variables)) for each in combinations(variables, size + 1)]
    return sorted({frozenset(each): each for each in effects}.values(), key=len)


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
