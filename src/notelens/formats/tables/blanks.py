"""What a row with no label means: that nothing applies, or that nobody read it.

The table decides where it can, by how its coder marked other rows and by where the unmarked documents lie.
"""

from enum import IntEnum
from math import exp, lgamma

import numpy as np
import polars as pl

from notelens.core.corpus import NAMES
from notelens.formats.input import Input

IN_DOUBT = "labels_in_doubt"  # a column: True on a row that may or may not have been read
MEANINGS = {
    "none": "they were read, and nothing applies",
    "unread": "nobody has read them",
    "until-last": "those before the last document with a label were read, and the rest were not",
}
# A stretch with no label that is less likely than this is where the coding may have stopped.
_BY_CHANCE = 1e-3
_LONG_STRETCH = 0.1  # of the documents; a shorter one amid coded ones may be a group with little to code
_LONG_TAIL = 50  # rows at the end of one document


class Filling(IntEnum):
    """What a row's label cells hold."""

    BLANK = 0
    ZEROS = 1  # only zeros, or a word such as "none": someone's "no", or a column filled in advance
    UNREAD = 2
    NOTHING = 3
    LABELS = 4


def readers_of(block: pl.DataFrame) -> pl.DataFrame:
    """For `settle`: a number for each row's document, null if it has none, and one for its coder."""
    doc, coder = (
        pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash())
        if name in block.columns
        else pl.lit(None)
        for name in ("doc", "coder")
    )
    return block.with_columns(doc=doc.cast(pl.UInt64), coder=coder.cast(pl.UInt64)).select("doc", "coder")


def settle(
    marks: np.ndarray, readers: pl.DataFrame, infile: Input, *, by_row: bool = False, says_no: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, whether it was read and whether that is in doubt. A doubt is also left in `infile.doubt`.

    `by_row`: a label says nothing of the other rows of its document. `says_no`: the coder writes zeros.
    """
    rule, coded = infile.options.empty_labels, marks >= Filling.NOTHING
    doubt = np.zeros(len(marks), bool)
    if (marks > Filling.ZEROS).all():
        return coded, doubt
    rows = readers.with_row_index("row")
    first = pl.when(pl.col("doc").is_null()).then("row").otherwise(pl.col("row").min().over("doc", "coder"))
    starts, units = np.unique(rows.select(first).to_series().to_numpy(), return_inverse=True)

    def has(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(units, chosen) > 0

    blank, zeros = marks == Filling.BLANK, marks == Filling.ZEROS
    is_coded, is_zeros = has(coded), has(zeros) & ~has(coded)
    is_blank = has(blank) & ~is_coded & ~is_zeros
    # A coder who marks most rows to which nothing applies has not yet come to the blank ones.
    beside_labels = has(marks == Filling.LABELS)[units]
    fills_in = (beside_labels & (zeros | (marks == Filling.NOTHING))).sum() > (beside_labels & blank).sum()
    is_left = blank & (by_row or bool(fills_in))
    inside = (blank | zeros) & is_coded[units] & ~is_left
    tails = inside & _uncoded_tails(coded, units) & (not by_row)
    has_a_way = by_row or says_no or bool((~blank & (marks != Filling.LABELS)).any())
    is_early, is_doubtful = np.zeros((2, len(starts)), bool)
    for (own,) in rows[starts].with_row_index("unit").group_by("coder").agg("unit").select("unit").rows():
        own = np.array(own)
        found = own[is_coded[own]]
        is_early[own] = own < found.max(initial=-1)
        if not has_a_way and (is_blank & is_early)[own[own > found.min(initial=len(starts))]].any():
            is_doubtful[own] = is_blank[own]
        elif not by_row and not is_blank[own].any():
            is_doubtful[own[_unlikely_stretch(is_zeros[own])]] = True
    unmarked = (blank | zeros) & ~inside
    if rule:
        is_read = {"none": True, "unread": False, "until-last": is_early[units]}[rule]
        read = coded | (inside & ~(tails & (rule != "none"))) | (unmarked & is_read)
    else:
        doubt = tails | (unmarked & is_doubtful[units])
        read = (coded | inside | (is_zeros[units] & unmarked & ~is_left)) & ~doubt
    if doubt.any():
        _ask(infile, int(doubt.sum()), len(np.unique(units[doubt])), zeros[doubt].any(), tails.any())
    if coded.any() or rule == "none":
        _tell(infile, blank | zeros, read, doubt)
    return read, doubt


def without_doubt(frame: pl.DataFrame, infile: Input, sure: bool) -> pl.DataFrame:
    """Apply `--empty-labels` to rows that are marked as in doubt. With no rule, a `sure` reading asks for one."""
    if IN_DOUBT not in frame.columns:
        return frame
    labels = (
        frame["labels"] if "labels" in frame.columns else pl.Series("labels", [None] * frame.height, NAMES)
    )
    doubt = frame[IN_DOUBT].is_not_null() & labels.is_null()
    if rule := infile.options.empty_labels:
        is_early = labels.is_not_null().cum_max(reverse=True)
        is_read = doubt & {"none": True, "unread": False, "until-last": is_early}[rule]
        frame = frame.with_columns(pl.when(is_read).then(pl.lit([], NAMES)).otherwise(labels).alias("labels"))
    elif doubt.any() and sure:
        cause = (
            f"{doubt.sum():,} rows have no label, and their first file did not say whether they were read."
        )
        raise infile.doubt or infile.ask(cause, "empty_labels", MEANINGS)
    return frame if doubt.any() and not rule else frame.drop(IN_DOUBT)


def _chance_of_gap(size: int, marked: int, gap: int) -> float:
    """That `marked` of `size` places, drawn at random, leave some `gap` in a row empty.

    At most (marked + 1) C(size - gap, marked) / C(size, marked).
    """
    ways = [lgamma(n + 1) - lgamma(n - marked + 1) for n in (size - gap, size)]
    return (marked + 1) * exp(ways[0] - ways[1])


def _unlikely_stretch(is_zeros: np.ndarray) -> np.ndarray:
    """The places of any stretch of documents with only zeros that is too long to be chance."""
    edges = np.concatenate([[-1], np.flatnonzero(~is_zeros), [len(is_zeros)]])
    size, marked, gaps = len(is_zeros), len(edges) - 2, np.diff(edges) - 1
    found = np.zeros(size, bool)
    for at in {*np.flatnonzero(gaps >= _LONG_STRETCH * size).tolist(), marked}:
        if not marked or _chance_of_gap(size, marked, gaps[at]) < _BY_CHANCE:
            found[edges[at] + 1 : edges[at + 1]] = True
    return np.flatnonzero(found)


def _uncoded_tails(coded: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The rows after the last label of a long document, where there are too many to be chance."""
    rows = np.arange(len(units))
    last = np.full(units.max() + 1, -1)
    last[units[coded]] = rows[coded]
    is_after = rows > last[units]
    sizes, marked, gaps = (np.bincount(units, each).astype(int) for each in (None, coded, is_after))
    long = np.flatnonzero((gaps >= _LONG_TAIL) & (marked > 0))
    stopped = [
        at for at in long if _chance_of_gap(sizes[at], marked[at], gaps[at]) * len(long) < _BY_CHANCE**2
    ]
    return is_after & np.isin(units, stopped)


def _ask(infile: Input, rows: int, documents: int, are_zeros: bool, has_tails: bool) -> None:
    if are_zeros:
        cause = f"{documents:,} documents running have only zeros, as if the column was filled in advance."
    elif has_tails:
        cause = f"{rows:,} rows running have no label, as if the coding stopped part-way through a document."
    else:
        cause = f"among the coded documents, {documents:,} {'has' if documents == 1 else 'have'} no label."
    infile.doubt = infile.ask(f"{cause} Nothing says whether they were read.", "empty_labels", MEANINGS)


def _tell(infile: Input, unmarked: np.ndarray, read: np.ndarray, doubt: np.ndarray) -> None:
    counts = {
        "count as read, with nothing applying": (unmarked & read).sum(),
        "count as not read": (unmarked & ~read & ~doubt).sum(),
    }
    for meaning, count in counts.items():
        if count:
            infile.note(f"{count:,} rows with no label {meaning} (--empty-labels).")
