"""One column a label: telling such columns from yes/no metadata."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from notelens.formats.input import Input, listed
from notelens.formats.tables import columns
from notelens.formats.tables.flags import Flag, flags_of, has_few_values

# Names of columns that keep track of the work, which are never labels.
_BOOKKEEPING = re.compile(
    r"column\d+|unnamed\d+|(?:in|ex)cluded?|checked|coded|read|reviewed|done|.*completed?|finished|duplicate|split|"
    "fold|train|test|index|line|row|sentence(?:no|id|number)|position|offset|sample(?:chance|stratum|record)|"
    "correction|labelsindoubt|weightscore|numberof.*|density|wave|year"
)
# A column that is named in one of the next two ways is a label all the same if it changes within documents.
_FACTS = re.compile(
    "sex|gender|(?:is)?(?:fe)?male|married|single|divorced|widowed|veteran|(?:un)?employed|student|urban|rural|"
    "consent(?:ed)?|status|progress|handwritten|typed|translated|control|case|group|cohort|arm|site|age|"
    "race|ethnicity"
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
    named = {name for name in names if parts_of(name)[1].casefold() in known}
    flags = {
        name: flags_of(sample[name])
        for name in names
        if has_few_values(sample[name]) and (name in named or not _is_named(name, _BOOKKEEPING))
    }
    flags = {
        name: each
        for name, each in flags.items()
        if _is_mostly_flags(each) or (name in named and not each.any())
    }
    continues = (
        np.zeros(sample.height, bool) if docs is None else (docs == docs.shift()).fill_null(False).to_numpy()
    )
    strays = _strays({name: each for name, each in flags.items() if not _is_named(name, _FACTS)})
    labels: list[str] = []
    unsure: list[str] = []
    for name, each in flags.items():
        on = (each == Flag.YES) | (each == Flag.COUNT)
        changes = (on[1:] & ~on[:-1] & continues[1:]).any()  # a fact may be typed on the first row alone
        stays, ends = ((on[:-1] & later & continues[1:]).sum() for later in (on[1:], ~on[1:]))
        is_constant = stays > 1 and not ends
        if name in named:
            labels.append(name)
        elif changes or not (is_constant or name in strays or _is_named(name, _FACTS)):
            is_doubtful = not _is_plainly_flags(each) or (not changes and _is_named(name, _OF_THE_WRITER))
            (unsure if is_doubtful else labels).append(name)
    chosen = [name for name in flags if name in labels + unsure]
    is_used = any((flags[name] >= Flag.YES).any() for name in chosen)
    if not is_used or (len(chosen) < 2 and named.isdisjoint(chosen)):
        return []
    if not labels and all(_is_named(name, _OF_THE_WRITER) for name in unsure):
        return []
    if unsure or len({parts_of(name)[0] for name in chosen} - {""}) > 1:
        raise infile.ask(
            f"{listed(unsure or chosen)} could be labels, or facts about the documents.",
            "label_columns",
            {",".join(labels) or "none": "they are metadata", ",".join(chosen): "they are labels"},
        )
    return chosen


def _is_named(name: str, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(columns.plain(parts_of(name)[0] or name)))


def _is_mostly_flags(flags: np.ndarray) -> bool:
    counts = np.bincount(flags, minlength=len(Flag))
    marks = counts[Flag.YES] + counts[Flag.NO]
    if counts[Flag.COUNT] and (counts[Flag.BLANK] + counts[Flag.NO]) * 3 < len(flags):
        return False  # a rating, or a place in the document
    return bool(marks and counts[Flag.OTHER] * 3 <= marks)


def _is_plainly_flags(flags: np.ndarray) -> bool:
    """With no counts, and at most a slip or two, which are then refused by their row."""
    return not (flags == Flag.COUNT).any() and (flags == Flag.OTHER).sum() <= max(1, len(flags) // 50)


def _strays(flags: dict[str, np.ndarray]) -> list[str]:
    """Columns that are filled in on every row, where most others are blank on rows that nobody coded."""
    filled = {name: each != Flag.BLANK for name, each in flags.items() if (each == Flag.NO).any()}
    alone = np.sum(list(filled.values()), axis=0) * 2 < len(filled)
    return [name for name, each in filled.items() if each.all() and alone.any()]
