"""Which of a sheet's first rows is its header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from notelens.formats.frames import MAX_COLUMNS, guarded
from notelens.formats.input import Input
from notelens.formats.options import NO_COLUMN
from notelens.formats.tables import columns

Row = Sequence[str | None]
HEADER_ROWS = 30  # how far down a header is looked for
UNNAMED = "(column "
# Names that head a column but are hardly ever a cell of one, unlike "note", "patient" or "case".
_SURE = re.compile(
    "text|sentences?|segment|excerpt|doc|labels|"
    "(?:doc|document|note|letter|entry|post|case|record|response|participant)?id|timestamp|startdate|definition"
)
_FACTS = {"timestamp", "startdate", "age", "sex", "gender", "year"}  # they head surveys and case sheets
_DATA = re.compile(r"^[-+]?[\d.,:/ -]*\d$|\w\s+\w+[.!]$")  # a number, a date or a sentence


@dataclass(frozen=True)
class Header:
    """`at` and `end` count rows from 0: the header is row `at`, and the data begin at `end`.

    `known` is how many kinds of column it names. With none it may be someone's writing, which no error may quote.
    """

    at: int
    end: int
    known: int


def find(rows: Sequence[Row], infile: Input) -> Header:
    """The first row that is as wide as the table and names a column that we know. Titles may lie above it."""
    cells = [[cell.strip() for cell in row if cell and cell.strip()] for row in rows]
    if number := infile.options.header_row:
        if number > len(rows):
            raise infile.error(f"--header-row: there is no row {number}.")
        return Header(number - 1, _end(rows, number - 1), max(1, len(_roles(cells[number - 1], infile))))
    usual = median([len(row) for row in cells if row] or [0])
    wide = [at for at, row in enumerate(cells) if len(row) * 2 > usual]
    best, known = None, set[str]()
    for at in wide:
        if best is not None and at < _end(rows, best):
            continue
        roles = _roles(cells[at], infile)
        is_sure = "asked" in roles or any(_SURE.fullmatch(columns.plain(cell[:50])) for cell in cells[at])
        is_names = not any(map(_DATA.search, cells[at]))
        if best is None:
            # Under a row as wide as itself, a word such as "note" is more likely a cell than a name.
            is_first = all(len(cells[above]) < max(2, len(cells[at])) for above in wide if above < at)
            fits = bool(roles) and (is_sure or (is_names and is_first))
        else:  # a title such as "Notes", or a line such as "Coder, Ann", gives way to a real header
            is_title = len(cells[best]) * 2 <= len(cells[at]) or (
                len(known) == 1 and not known & {"text", "asked"}
            )
            fits = is_title and is_names and (is_sure or len(roles) > 1)
            fits |= at == best + 1 and _is_lower_half(rows[best], rows[at])
        if fits:
            best, known = at, roles
    if best is None:
        return Header(next(iter(wide), 0), next(iter(wide), 0) + 1, 0)
    return Header(best, _end(rows, best), len(known))


def _roles(cells: list[str], infile: Input) -> set[str]:
    options = infile.options
    given = (options.text_column, options.doc_column, options.person_column)
    wanted = {columns.plain(name) for name in given if name and name != NO_COLUMN}
    roles = {columns.role_of(cell) for cell in cells}
    if wanted and any(columns.plain(cell) in wanted for cell in cells):
        roles.add("asked")
    if _FACTS & {columns.plain(cell[:50]) for cell in cells}:
        roles.add("fact")
    return {role for role in roles if role}


def _is_lower_half(upper: Row, lower: Row) -> bool:
    """In a header of two rows, names are merged down through both, and the lower one names a group's columns."""
    return (
        any(
            name == cell and name and not columns.is_weak("text", name)
            for name, cell in zip(upper, lower, strict=False)
        )
        and upper != lower
        and not all(upper)
    )


def _end(rows: Sequence[Row], at: int) -> int:
    """Qualtrics puts each question's wording under the header, and in CSV its `ImportId` under that."""
    for later, row in enumerate(rows[at + 1 : at + 3], at + 1):
        if any((cell or "")[2:].startswith("ImportId") for cell in row):
            return later + 1
    pairs = zip(rows[at], rows[at + 1] if at + 1 < len(rows) else (), strict=False)
    is_wording = any(
        cell in ("ResponseID", "Response ID") or (name == "StartDate" and cell and not re.search(r"\d", cell))
        for name, cell in pairs
    )
    return at + 1 + is_wording


def names_in(row: Row, infile: Input) -> list[str]:
    """A name of its own for each column. A second `Name` becomes `Name (2)`, but a second `text` is an error."""
    if len(row) > MAX_COLUMNS:
        raise infile.error(f"a table may have {MAX_COLUMNS:,} columns. Remove some.")
    names: dict[str, None] = {}
    for number, cell in enumerate(row, 1):
        name = guarded((cell or "").replace("\0", "").strip()) or f"{UNNAMED}{number})"
        if name in names and columns.role_of(name) in ("text", "doc", "person", "labels"):
            raise infile.error(f"two columns are named {name!r}. Rename one.")
        copies = (f"{name} ({copy})" if copy > 1 else name for copy in range(1, number + 2))
        names[next(each for each in copies if each not in names)] = None
    return list(names)
