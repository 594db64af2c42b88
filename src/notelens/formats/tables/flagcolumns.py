"""One column a label: telling such columns from yes/no metadata, and reading them."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import polars as pl

from notelens.formats.input import Input, listed
from notelens.formats.tables import columns
from notelens.formats.tables.cells import MISSING, as_text
from notelens.formats.tables.header import UNNAMED
from notelens.formats.tables.namecells import UNREAD

_YES = "1 1.0 1,0 1.00 x yes y true checked present ja oui sí wahr vrai ✓ ✔ ☑"
_NO = "0 0.0 0,0 0.00 no n false unchecked absent nein non falsch faux - ☐"
_METADATA = re.compile(
    "sex|gender|(?:is)?(?:fe)?male|married|single|divorced|widowed|veteran|(?:un)?employed|student|urban|rural|"
    "consent(?:ed)?|(?:in|ex)cluded?|checked|coded|read|reviewed|done|.*completed?|finished|status|progress|"
    "duplicate|handwritten|typed|translated|control|case|group|cohort|arm|site|wave|split|fold|train|test|"
    "index|line|row|sentence(?:no|id|number)|position|offset|sample(?:chance|stratum|record)|age|year|"
    "correction|labelsindoubt|weight(?:score)?|numberof.*|density|race|ethnicity"
)
# Names that speak of the writer's history, or number a survey's questions. A theme could be named so too.
_OF_THE_WRITER = re.compile(
    r"(?:prior|previous|ever|hx).+|.*(?:history|diagnosis|diagnosed)|in(?:treatment|patient|care)|q\d+\w*"
)
# How programs head the column of one label: ours, Dedoose, and REDCap with and without its labels.
_HEADED = re.compile(
    r"(?P<a>label):(?P<b>.*)|(?P<c>code): (?P<d>.+) applied|(?P<e>.+?)\s*\(choice=(?P<f>.+)\)|(?P<g>.+?)___(?P<h>.+)",
    re.IGNORECASE | re.DOTALL,
)
_MOST_VALUES = 30


class Flag(IntEnum):
    """What a cell of a label's column holds."""

    BLANK = 0
    NO = 1
    YES = 2
    COUNT = 3  # how often the label applies. From 9 on, a number may be a code for "missing"
    UNREAD = 4
    OTHER = 5


_FLAGS = (
    dict.fromkeys(MISSING, Flag.BLANK)
    | dict.fromkeys(_NO.split(), Flag.NO)
    | dict.fromkeys(_YES.split(), Flag.YES)
    | {f"{count}{ending}": Flag.COUNT for count in range(2, 9) for ending in ("", ".0")}
    | {UNREAD: Flag.UNREAD}
)


def flags_of(cells: pl.Series) -> np.ndarray:
    """Each cell's `Flag`."""
    text = as_text(cells)
    distinct = text.unique().drop_nulls()
    flags = [int(_FLAGS.get(cell.strip().lower(), Flag.OTHER)) for cell in distinct]
    if not flags:
        return np.zeros(len(cells), np.int8)
    return text.replace_strict(distinct, flags, default=0, return_dtype=pl.Int8).to_numpy()


def is_yes_or_no(cells: pl.Series) -> bool:
    """True of a column that holds something, and only words or numbers for yes and no."""
    if as_text(cells.drop_nulls().head(1_000)).n_unique() > _MOST_VALUES:
        return False
    held = set(np.unique(flags_of(cells)).tolist()) - {Flag.BLANK, Flag.UNREAD}
    return bool(held) and held <= {Flag.YES, Flag.NO}


def parts_of(name: str) -> tuple[str, str]:
    """What a header calls the set of labels, if anything, and the label: `Themes (choice=Money)` gives both."""
    found = _HEADED.fullmatch(name)
    stem, label = (part for part in found.groups() if part is not None) if found else ("", name)
    return stem, name if label.isdecimal() and "___" in name else label.strip()


def headed(names: Sequence[str]) -> list[str]:
    """The columns whose headers say that each is one label's."""
    ours = [name for name in names if name.lower().startswith(columns.LABEL)]
    return ours or [name for name in names if columns.rank("labels", parts_of(name)[0]) is not None]


def guess(sample: pl.DataFrame, names: Sequence[str], docs: pl.Series | None, infile: Input) -> list[str]:
    """The yes/no columns that behave as labels do. Where one might or might not be a label, it asks."""
    known = {label.casefold() for label in infile.known_labels}
    named = [name for name in names if parts_of(name)[1].casefold() in known]
    flags = {
        name: flags_of(sample[name])
        for name in names
        if (name in named or not _is_metadata(name))
        and as_text(sample[name].drop_nulls().head(1_000)).n_unique() <= _MOST_VALUES
    }
    flags = {
        name: each
        for name, each in flags.items()
        if _is_mostly_flags(each) or (name in named and not each.any())
    }
    same = (
        np.zeros(sample.height, bool) if docs is None else (docs == docs.shift()).fill_null(False).to_numpy()
    )
    strays = _strays(flags)
    labels, unsure = [], []
    for name, each in flags.items():
        on = (each == Flag.YES) | (each == Flag.COUNT)
        changes, holds = ((test(on[1:], on[:-1]) & same[1:]).sum() for test in (np.not_equal, np.logical_and))
        if name not in named and (name in strays or (not changes and holds > 1)):
            continue  # it describes whole documents
        is_of_writer = not changes and _OF_THE_WRITER.fullmatch(columns.plain(name))
        (unsure if name not in named and (is_of_writer or (each == Flag.COUNT).any()) else labels).append(
            name
        )
    chosen = [name for name in flags if name in labels + unsure]
    if not any((flags[name] >= Flag.YES).any() for name in chosen) or (
        len(chosen) < 2 and not {*named} & {*chosen}
    ):
        return []
    if not labels and all(_OF_THE_WRITER.fullmatch(columns.plain(name)) for name in unsure):
        return []
    if unsure or len({parts_of(name)[0] for name in chosen} - {""}) > 1:
        raise infile.ask(
            f"{listed(unsure or chosen)} could be labels, or facts about the documents.",
            "label_columns",
            {",".join(labels) or "none": "they are metadata", ",".join(chosen): "they are labels"},
        )
    return chosen


def _is_metadata(name: str) -> bool:
    stem, _ = parts_of(name)
    return name.startswith((UNNAMED, "Unnamed: ")) or bool(_METADATA.fullmatch(columns.plain(stem or name)))


def _is_mostly_flags(flags: np.ndarray) -> bool:
    """A label's column with a slip or two in it must be refused, and not pass for metadata."""
    counts = np.bincount(flags, minlength=len(Flag))
    marks = counts[Flag.YES] + counts[Flag.NO]
    if counts[Flag.COUNT] and (counts[Flag.BLANK] + counts[Flag.NO]) * 3 < len(flags):
        return False  # a rating, or a place in the document
    return bool(marks and counts[Flag.OTHER] <= (marks >= 3) * max(1, marks // 50))


def _strays(flags: dict[str, np.ndarray]) -> list[str]:
    """Columns that are filled in on every row, where most others are blank on rows that nobody coded."""
    filled = {name: each != Flag.BLANK for name, each in flags.items() if (each == Flag.NO).any()}
    alone = np.sum(list(filled.values()), axis=0) * 2 < len(filled)
    return [name for name, each in filled.items() if each.all() and alone.any()]


def unknown_cells(flags: np.ndarray, labels: Sequence[str], infile: Input, by_row: bool) -> np.ndarray:
    """Of rows x labels, the blanks beside filled cells that mean "not looked for" and not "no"."""
    yes, no = (flags == Flag.YES) | (flags == Flag.COUNT), flags == Flag.NO
    gaps = (flags == Flag.BLANK) & (yes | no).any(1)[:, None]
    rule = infile.options.blank_flags
    if rule or not no.any():
        return gaps & (rule == "unknown")
    if by_row:
        return gaps
    if not (yes.any(1) & no.any(1)).any() and (gaps.any(0) & yes.any(0)).sum() > 1:
        return gaps & False  # zeros are typed only across the rows where nothing applies
    # A label that was added later leaves one stretch of blanks; a coder who skips zeros leaves many.
    stretches = (np.diff(gaps[(yes | no).any(1)], axis=0, prepend=False) & gaps[(yes | no).any(1)]).sum(0)
    zeros = no.sum(0)
    is_clear = (zeros >= np.minimum(yes.sum(0), gaps.sum(0))) | ((zeros > 0) & (stretches == 1))
    if unclear := [label for label, clear in zip(labels, is_clear, strict=True) if not clear]:
        raise infile.ask(
            f"other cells hold zeros, but those of {listed(unclear)} are mostly blank where not marked.",
            "blank_flags",
            {"no": "a blank means that the label does not apply", "unknown": "nobody looked for it there"},
        )
    return gaps
