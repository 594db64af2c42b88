"""The cells of one label's column: yes, no, or not looked for."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import polars as pl

from notelens.formats.input import Input, listed
from notelens.formats.tables.cells import MISSING, as_text
from notelens.formats.tables.namecells import UNREAD

_YES = "1 1.0 1,0 1.00 x yes y true checked present ja oui sí wahr vrai ✓ ✔ ☑"
_NO = "0 0.0 0,0 0.00 no n false unchecked absent nein non falsch faux - ☐"
_UNSURE = "? unsure unclear unknown 99 999 -9 -99 -999"  # and the codes for "missing" of SPSS's users
_MOST_VALUES = 30


class Flag(IntEnum):
    """What a cell of a label's column holds."""

    BLANK = 0
    UNREAD = 1
    UNSURE = 2
    NO = 3
    YES = 4
    COUNT = 5  # how often the label applies. A 9 is refused, since it may be a code for "missing"
    OTHER = 6


_FLAGS = (
    dict.fromkeys([*MISSING, "."], Flag.BLANK)
    | dict.fromkeys(_UNSURE.split(), Flag.UNSURE)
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


def has_few_values(cells: pl.Series) -> bool:
    """A quick test that rules most columns out."""
    return as_text(cells.drop_nulls().head(1_000)).n_unique() <= _MOST_VALUES


def is_yes_or_no(cells: pl.Series) -> bool:
    """True of a column that holds something, and only words or numbers for yes and no."""
    return has_few_values(cells) and flags_of(cells).max(initial=0) in (Flag.NO, Flag.YES)


def unknown_cells(flags: np.ndarray, labels: Sequence[str], infile: Input, by_row: bool) -> np.ndarray:
    """Of rows x labels, the cells in coded rows that mean "not looked for" and not "no"."""
    yes, no = (flags == Flag.YES) | (flags == Flag.COUNT), flags == Flag.NO
    is_coded = (yes | no).any(1)
    gaps, unsure = ((flags == kind) & is_coded[:, None] for kind in (Flag.BLANK, Flag.UNSURE))
    rule = infile.options.blank_flags
    if rule or not no.any():
        return unsure | (gaps & (rule == "unknown"))
    if by_row:
        return unsure | gaps
    if not (yes.any(1) & no.any(1)).any() and (gaps.any(0) & yes.any(0)).sum() > 1:
        return unsure  # zeros are typed only across the rows where nothing applies
    # A label that was added later leaves one stretch of blanks; a coder who skips zeros leaves many.
    stretches = (np.diff(gaps[is_coded], axis=0, prepend=False) & gaps[is_coded]).sum(0)
    zeros = no.sum(0)
    is_clear = (zeros >= np.minimum(yes.sum(0), gaps.sum(0))) | ((zeros > 0) & (stretches == 1))
    if unclear := [label for label, clear in zip(labels, is_clear, strict=True) if not clear]:
        raise infile.ask(
            f"other cells hold zeros, but those of {listed(unclear)} are mostly blank where not marked.",
            "blank_flags",
            {"no": "a blank means that the label does not apply", "unknown": "nobody looked for it there"},
        )
    return unsure | gaps
