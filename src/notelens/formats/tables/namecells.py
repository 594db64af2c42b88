"""Label names in one cell, such as `love; guilt`."""

import ast
import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import orjson
import polars as pl

from notelens.core.corpus import NAMES
from notelens.formats.frames import to_json

NONE, UNREAD = "(none)", "(unread)"
# A row's state is an index into a list of choices, which begins with these.
BLANK, ZEROS, NOT_READ, NOTHING = range(4)
FIRST_CHOICES: list[list[str] | None] = [None, [], None, []]
_SEPARATORS = {";": ";", "|": r"\|", "#": r"(?<=\S)#(?=\S)|\s#(?=\D)", ",": ","}  # "C#" and "#2" are names
_ANY_SEPARATOR = re.compile("|".join(_SEPARATORS.values()))


class NameCells:
    """Reads a column's distinct cells once. The first of `;`, `|`, `#` and `,` that any uses is the separator."""

    def __init__(self, cells: Iterable[str], separator: str | None = None, known: Iterable[str] = ()) -> None:
        distinct = sorted(set(cells) | {""})
        lists = {cell: _as_list(cell) for cell in distinct}
        joined = [cell for cell in distinct if lists[cell] is None]
        used = (
            mark for mark, pattern in _SEPARATORS.items() if any(re.search(pattern, cell) for cell in joined)
        )
        self.separator = separator or next(used, ";")
        pattern = re.escape(separator) if separator else _SEPARATORS[self.separator]
        between = re.compile(pattern + r"|[\r\n]")
        parts = {cell: _split(cell, between) for cell in joined}
        whole = {*known, *(name for cell in joined if cell.endswith(";") for name in parts[cell])}
        every = {name for names in parts.values() for name in names} | whole
        simple = {name for name in every if name in whole or not _ANY_SEPARATOR.search(name)}
        for cell, names in parts.items():
            # Another separator, typed now and then, counts where it stands between known names.
            lists[cell] = (
                [cell]
                if cell in whole
                else [
                    piece
                    for name in names
                    for piece in ([name] if separator or name in simple else _divide(name, simple))
                ]
            )
        states = {"": BLANK, UNREAD: NOT_READ, NONE: NOTHING}
        choices, index = list(FIRST_CHOICES), []
        for cell in distinct:
            index.append(states.get(cell.lower(), len(choices)))
            choices.append(
                list(dict.fromkeys(name for name in lists[cell] or () if name.lower() not in states))
            )
        self.names = sorted({name for names in choices for name in names or ()})
        self.choices = pl.Series(choices, dtype=NAMES)
        self._cells, self._index = pl.Enum(distinct), np.array(index, np.int32)

    def states(self, cells: pl.Series) -> np.ndarray:
        cells = cells.cast(pl.String)
        numbers = cells.cast(self._cells, strict=False)
        if numbers.null_count() > cells.null_count():
            numbers = cells.str.strip_chars().cast(self._cells)
        return self._index[numbers.to_physical().fill_null(0).to_numpy()]


def _split(cell: str, between: re.Pattern[str]) -> list[str]:
    return list(filter(None, map(str.strip, between.split(cell))))


def _divide(name: str, known: set[str]) -> list[str]:
    pieces = _split(name, _ANY_SEPARATOR)
    return pieces if known.issuperset(pieces) else [name]


def _as_list(cell: str) -> list[str] | None:
    """A cell that holds a JSON list, or a Python one as pandas writes it."""
    if not (cell.startswith("[") and cell.endswith("]")) or len(cell) > 100_000:
        return None
    try:
        value = orjson.loads(cell)
    except orjson.JSONDecodeError:
        try:
            value = ast.literal_eval(re.sub(r"'\s+'", "', '", cell))  # NumPy prints no commas
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None
    fits = isinstance(value, list) and all(type(name) in (str, int) for name in value)
    return [str(name) for name in value] if fits else None


def to_cells(lists: pl.Series) -> pl.Series:
    """Cells that read back as these lists, whatever the names hold. Nulls stay null."""
    names, column = lists.explode().drop_nulls().unique(), pl.col(lists.name)

    def holds(pattern: str) -> pl.Expr:
        awkward = names.filter(names.str.contains(pattern))
        return (
            column.list.eval(pl.element().is_in(awkward.implode())).list.any()
            if len(awkward)
            else pl.lit(False)
        )

    cells = (
        pl.when(column.list.len() == 0)
        .then(pl.lit(NONE))
        .when(holds(r"[;\r\n]|^[\s\[]|\s$|^$"))
        .then(to_json(column))
        .when(holds("[,|#]"))
        .then(column.list.join("; ") + ";")
        .otherwise(column.list.join("; "))
    )
    return lists.to_frame().select(cells.alias(lists.name)).to_series()


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Groups of names that differ only by case, spacing or hyphens."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(re.sub(r"[\s_-]+", "", normalize("NFKC", name).casefold()), []).append(name)
    return [group for group in groups.values() if len(group) > 1]
