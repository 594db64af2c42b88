"""Reading a user's lexicon: a list of words, or a table of words and their classes."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from notelens.formats.decoding import read_text
from notelens.formats.input import Input
from notelens.formats.tables.columns import plain
from notelens.formats.tables.header import HEADER_ROWS
from notelens.text.batch import Batch
from notelens.text.lexicons.tables import WordLists

LONGEST_PHRASE = 20
_WORD_HEADERS = re.compile("(english|key)?words?|terms?|phrases?|entry|entries|patterns?")
_CLASS_HEADERS = re.compile("class(es)?|category|categories|labels?|emotions?|codes?|themes?|topics?")
_FLAGS = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False, "": False}
_SHAPES = "Give one entry a line, or a table with the header word,class and one entry a row."

Row = list[str]
Entry = tuple[int, str, str]  # the row's number from 1, the cell and its class


def read_lexicon(path: Path, unnamed: str) -> WordLists:
    """Entries by class, as lower-cased tokens joined by spaces. Those with no class go under `unnamed`."""
    infile = Input(path)
    try:
        rows = _rows(infile)
    except OSError as error:
        raise infile.error(
            f"this lexicon can't be read: {error.strerror}. Check its name and folder."
        ) from error
    entries = [
        (number, each, name or unnamed)
        for number, cell, name in _entries(rows, infile)
        for each in re.split(r"[,;|\r\n]", cell)
        if each.strip()
    ]
    if not entries:
        raise infile.error(f"this lexicon has no entry. {_SHAPES}")
    classes = defaultdict(set)
    for (number, _, name), parts in zip(entries, entry_parts([each[1] for each in entries]), strict=True):
        if "*" in parts:
            raise infile.error("a * may only end a word, as in hope*. Correct or remove it.", f"row {number}")
        if len(parts) > LONGEST_PHRASE:
            raise infile.error(f"a phrase may have {LONGEST_PHRASE} tokens. Shorten it.", f"row {number}")
        if parts:
            classes[name].add(" ".join(parts))
    return {name: sorted(members) for name, members in classes.items()}


def _rows(infile: Input) -> list[Row]:
    """Rows of equal width."""
    if infile.path.suffix.lower() in (".xlsx", ".xlsm", ".xls") and infile.path.is_file():
        from notelens.formats.tables.excel import Workbook

        book = Workbook(infile)
        rows = book.grid(book.sheets[0]).fill_null("").rows()
    else:
        text = read_text(str(infile.path))
        separator = max("\t,;", key=lambda mark: sum(mark in line for line in text[:100_000].splitlines()))
        try:
            rows = list(map(tuple, csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
        except csv.Error:
            raise infile.error(f"a quote is not closed, or a line is too long. {_SHAPES}") from None
    cleaned = [[] if row and row[0].startswith("# ") else [cell.strip() for cell in row] for row in rows]
    width = max((at + 1 for row in cleaned for at, cell in enumerate(row) if cell), default=0)
    if width * len(rows) > 50_000_000:
        raise infile.error(f"a lexicon may have 50 million cells. {_SHAPES}")
    return [row[:width] + [""] * (width - len(row)) for row in cleaned]


def _entries(rows: list[Row], infile: Input) -> Iterator[Entry]:
    filled = [(number, row) for number, row in enumerate(rows, 1) if any(row)]
    if len(filled) < 2:
        yield from ((number, cell, "") for number, row in filled for cell in row)
        return
    words, classes, header, filled = _layout(filled, infile)
    others = [at for at in range(len(rows[0])) if at not in (words, classes)]
    flags = [at for at in others if {row[at].lower() for _, row in filled} - {""} <= _FLAGS.keys()]
    flags = [at for at in flags if any(row[at] for _, row in filled)]
    if classes is None and not flags and len(others) == 1 and _is_class_column(filled, others[0]):
        classes = others[0]
    for number, row in filled:
        is_on = [_FLAGS[row[at].lower()] for at in flags]
        if classes is None and flags:
            yield from ((number, row[words], header[at]) for at, on in zip(flags, is_on, strict=True) if on)
        elif is_on != [False]:
            yield number, row[words], "" if classes is None else row[classes]


def _layout(
    filled: list[tuple[int, Row]], infile: Input
) -> tuple[int, int | None, Row, list[tuple[int, Row]]]:
    """The column of words, that of classes, the header and the rows below it."""
    width = len(filled[0][1])
    for place, (_, row) in enumerate(filled[:HEADER_ROWS]):
        words, classes = _column(row, _WORD_HEADERS), _column(row, _CLASS_HEADERS)
        # Past the first row, "word" may be an entry: a header there has only titles above it.
        is_under_titles = width > 1 and not any(any(above[1:]) for _, above in filled[:place])
        if words is not None and (place == 0 or is_under_titles):
            return words, classes, row, filled[place + 1 :]
    if width == 1:
        return 0, None, [], filled
    is_flagged = width == 3 and {row[2] for _, row in filled} <= {"0", "1"}  # as NRC's EmoLex is
    if is_flagged or (width == 2 and _is_class_column(filled, 1)):
        return 0, 1, [], filled
    raise infile.error(f"it is not clear which column holds the words and which their classes. {_SHAPES}")


def _is_class_column(filled: list[tuple[int, Row]], at: int) -> bool:
    """It is full, and has fewer distinct values than the other column of the two."""
    own, other = ({row[column].lower() for _, row in filled} for column in (at, 1 - at))
    return "" not in own and len(own) < len(other)


def _column(row: Row, names: re.Pattern[str]) -> int | None:
    return next((at for at, cell in enumerate(row) if names.fullmatch(plain(cell))), None)


def entry_parts(entries: list[str]) -> Iterator[list[str]]:
    """Each entry's tokens, with a * joined to the word that it ends."""
    batch = Batch(entries)
    tokens = batch.tokens
    words, begin, end = batch.words(np.arange(len(tokens.keys))), tokens.begin.tolist(), tokens.end.tolist()
    for first, stop in zip(tokens.starts[:-1].tolist(), tokens.starts[1:].tolist(), strict=True):
        parts: list[str] = []
        for at in range(first, stop):
            follows_word = at > first and end[at - 1] == begin[at] and words[at - 1][0].isalnum()
            precedes_word = at + 1 < stop and end[at] == begin[at + 1] and words[at + 1][0].isalnum()
            if words[at] == "*" and follows_word and not precedes_word:
                parts[-1] += "*"
            else:
                parts.append(words[at])
        yield parts
