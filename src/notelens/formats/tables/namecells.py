"""Label names in one cell, such as `love; guilt`."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

import orjson
import polars as pl

from notelens.formats.frames import to_json
from notelens.formats.options import NO_COLUMN
from notelens.formats.tables.blanks import Filling
from notelens.formats.tables.cells import MISSING

NONE, UNREAD = "(none)", "(unread)"
# Cells that are no label's name. People type the last kind for "nothing applies", and to fill a column in advance.
_NO_NAMES = (
    dict.fromkeys(MISSING, Filling.BLANK)
    | {NONE: Filling.NOTHING, UNREAD: Filling.UNREAD, "?": Filling.UNREAD, "[]": Filling.NOTHING}
    | dict.fromkeys(["none", "no label", "no code", "nil", "-", "--", "–", "—", ".", "0"], Filling.ZEROS)
)
# In order of precedence. "C#" and "#2" are names.
_SEPARATORS = {";": ";", "|": r"\|", "#": r"(?<=\S)#(?=\S)|\s#(?=\D)", "\n": "\n", ",": ","}
_ANY_SEPARATOR = re.compile("|".join([*_SEPARATORS.values(), r"[/+]|\s(?:&|and)\s"]))
_LONGEST_NAME = 6  # in pieces between separators


class NameCells:
    """What each distinct cell of a column says: `marks[cell]`, and its names in `lists[cell]`.

    `known` names, as from a codebook, are never cut. `sizes` says how many names some cells hold; where that
    does not tell which commas part them, the cell is in `unclear`.
    """

    def __init__(
        self,
        cells: Iterable[str],
        separator: str | None = None,
        known: Iterable[str] = (),
        sizes: Mapping[str, int] | None = None,
    ) -> None:
        self._known = {name.casefold() for name in known}
        self._sizes = sizes or {}
        self.unclear: list[str] = []
        self.marks = {cell: _NO_NAMES.get(cell.lower(), Filling.LABELS) for cell in sorted({*cells, ""})}
        named = [cell for cell, mark in self.marks.items() if mark == Filling.LABELS]
        are_numbers = all(re.fullmatch(r"[\d\s;,|#]+", cell) for cell in named)
        for cell in self.marks:
            if cell.casefold() in self._known - MISSING or (cell == "0" and are_numbers):
                self.marks[cell] = Filling.LABELS
        found = {cell: _as_list(cell) for cell, mark in self.marks.items() if mark == Filling.LABELS}
        joined = [cell for cell, names in found.items() if names is None]
        used = (mark for mark, way in _SEPARATORS.items() if any(re.search(way, cell) for cell in joined))
        self.separator = separator or next(used, ";")
        listed = {cell: names for cell, names in found.items() if names is not None}
        self.lists = {
            cell: list(dict.fromkeys(name for name in names if name.lower() not in (NONE, UNREAD)))
            for cell, names in (listed | self._split(joined, separator)).items()
        }
        self.marks |= {cell: Filling.NOTHING for cell, names in self.lists.items() if not names}
        self.names = sorted({name for names in self.lists.values() for name in names})

    def _split(self, cells: list[str], given: str | None) -> dict[str, list[str]]:
        way = re.escape(given) if given else _SEPARATORS[self.separator]
        between = re.compile(r"([\r\n])" if given == NO_COLUMN else rf"({way}|[\r\n])")
        pieces = {cell: between.split(cell) for cell in cells}  # names at even places, separators at odd
        self._known |= {cell.casefold() for cell in cells if self._sizes.get(cell) == 1}
        if self.separator == "," and not given:
            self._known |= _never_apart(pieces.values())
        if self._sizes or any(map(between.search, self._known)):
            lists = {cell: self._names(cell, parts) for cell, parts in pieces.items()}
        else:
            lists = {
                cell: list(filter(None, map(without_bullet, parts[::2]))) for cell, parts in pieces.items()
            }
        if given:
            return lists
        # Another separator, typed now and then, counts where it stands between names that occur alone.
        whole = self._known | {
            name.casefold() for cell in cells if cell.endswith(";") for name in lists[cell]
        }
        every = (name.casefold() for names in lists.values() for name in names)
        alone = whole | {name for name in every if not _ANY_SEPARATOR.search(name)}

        @cache
        def divided(name: str) -> list[str]:
            parts = [part.strip() for part in _ANY_SEPARATOR.split(name)]
            is_several = name.casefold() not in alone and all(part.casefold() in alone for part in parts)
            return parts if is_several else [name]

        return {cell: [part for name in names for part in divided(name)] for cell, names in lists.items()}

    def _names(self, cell: str, parts: list[str]) -> list[str]:
        def name(first: int, end: int) -> str:
            return without_bullet("".join(parts[first : end - 1]))

        cuts = [0]
        while (first := cuts[-1]) < len(parts):
            ends = range(min(first + 2 * _LONGEST_NAME, len(parts) + 1), first, -2)
            cuts.append(next((end for end in ends if name(first, end).casefold() in self._known), first + 2))
        size = self._sizes.get(cell) or len(cuts)
        if size < len(cuts) - 1:
            # Keep the likeliest cuts: those beside a known name, and then those before a capital.
            likely = {
                cut: (bool({name(before, cut).casefold(), name(cut, after).casefold()} & self._known),
                      name(cut, after)[:1].isupper())
                for before, cut, after in zip(cuts, cuts[1:], cuts[2:], strict=False)
            }  # fmt: skip
            ranked = sorted(likely, key=likely.__getitem__, reverse=True)
            if likely[ranked[size - 2]] == likely[ranked[size - 1]]:
                self.unclear.append(cell)
            cuts = [0, *sorted(ranked[: size - 1]), cuts[-1]]
        return list(filter(None, map(name, cuts, cuts[1:])))


def without_bullet(name: str) -> str:
    """A name without spaces around it, or the dot with which ATLAS.ti shows a code's colour."""
    return name.strip().removeprefix("○ ").removeprefix("● ")


def _never_apart(cells: Iterable[list[str]]) -> set[str]:
    """Names such as `Loss, grief`: among capitalised names, two pieces of which neither occurs without the other."""
    rows = [[piece.strip() for piece in parts[::2]] for parts in cells]
    if len(rows) < 3 or any(row[0][:1].islower() for row in rows):
        return set()
    firsts, lasts = ({row[end].casefold() for row in rows} for end in (0, -1))
    return {
        f"{left}, {right}".casefold()
        for row in rows
        for left, right in pairwise(row)
        if right[:1].islower() and left.casefold() not in lasts and right.casefold() not in firsts
    }


def _as_list(cell: str) -> list[str] | None:
    """The names in a cell that holds a list as JSON, pandas or R write it, or a result of Label Studio's."""
    if cell[:1] + cell[-1:] not in ("[]", "{}", "c)") or len(cell) > 100_000:
        return None
    try:
        return _names_in(orjson.loads(cell))
    except (ValueError, TypeError, RecursionError):
        try:
            return _names_in(
                ast.literal_eval(re.sub(r"'\s+'", "', '", cell.removeprefix("c")))
            )  # NumPy has no commas
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return [] if cell == "character(0)" else None


def _names_in(value: Any) -> list[str]:
    if type(value) in (str, int):
        return [str(value)]
    if isinstance(value, dict) and "taxonomy" in value:
        return ["/".join(path) for path in value["taxonomy"]]
    items = value.get("choices", value.get("labels")) if isinstance(value, dict) else value
    if not isinstance(items, list | tuple) or any(isinstance(item, list) for item in items):
        raise TypeError
    return [name for item in items for name in _names_in(item)]


def to_cells(lists: pl.Series) -> pl.Series:
    """Cells that read back as these lists, whatever the names hold. Nulls stay null."""
    names, column = lists.explode().drop_nulls().unique(), pl.col(lists.name)

    def holds(awkward: pl.Series) -> pl.Expr:
        if not awkward.any():
            return pl.lit(False)
        return column.list.eval(pl.element().is_in(names.filter(awkward).implode())).list.any()

    cells = (
        pl.when(column.list.len() == 0)
        .then(pl.lit(NONE))
        .when(holds(names.str.contains(r"[;\r\n]|^[\s\[{]|^c\(|^[○●]|\s$|^$")))
        .then(to_json(column))
        .when(
            holds(
                names.str.contains(r"[,|#/+]|\s(?:&|and)\s") | names.str.to_lowercase().is_in(list(_NO_NAMES))
            )
        )
        .then(column.list.join("; ") + ";")
        .otherwise(column.list.join("; "))
    )
    return lists.to_frame().select(cells.alias(lists.name)).to_series()
