"""One column a label: telling such columns from yes/no metadata, and reading them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from notelens.core.corpus import NAMES
from notelens.formats.frames import ROW
from notelens.formats.input import Input, listed
from notelens.formats.tables.columns import plain
from notelens.formats.tables.namecells import BLANK, FIRST_CHOICES, ZEROS
from notelens.formats.tables.survey import MISSING, NO, YES, Column, is_among

PREFIX = "label:"  # marks a label's column beyond doubt
_COMMON_METADATA = (
    "sex gender male female ismale isfemale married single divorced widowed veteran employed unemployed student "
    "urban rural consent consented included excluded include exclude checked coded read reviewed done complete "
    "completed duplicate handwritten typed translated control case group cohort arm site wave split fold train "
    "test index line row sentenceno sentenceid sentencenumber position offset samplechance samplestratum age year"
)
_METADATA = frozenset(_COMMON_METADATA.split())


def guess(columns: dict[str, Column], blocks: Iterable[pl.DataFrame], source: Input) -> list[str]:
    """The yes/no columns that behave as labels do. Every guess is logged."""
    flags = [name for name, column in columns.items() if column.is_flag]
    suspects = [name for name in flags if plain(name) not in _METADATA and not name.startswith("(column ")]
    changes, holds, strays = _behaviour(suspects, blocks) if suspects else ({}, {}, {})
    labels = [
        name
        for name in changes
        if (changes[name] or holds[name] < 2)  # not the same all through each document
        and not (strays[name] and columns[name].count(NO))  # not filled in where the rest are left blank
    ]
    slips = [name for name, column in columns.items() if _has_slips(column) and plain(name) not in _METADATA]
    if len(labels) + len(slips) < 2 or not any(columns[name].count(YES) for name in labels):
        labels, slips = [], []
    if others := [name for name in flags if name not in labels]:
        tell = source.warn if set(others) & set(suspects) else source.note
        tell(f"these yes/no columns are metadata: {listed(others)}. If any is a label, pass --label-columns.")
    return [name for name in columns if name in labels or name in slips]


def _has_slips(column: Column) -> bool:
    """A label's column with a slip or two in it must be refused, and not pass for metadata."""
    marks = column.count(YES | NO)
    return marks >= 3 and 0 < column.other_cells <= max(1, marks // 50)


def _behaviour(names: list[str], blocks: Iterable[pl.DataFrame]) -> tuple[dict[str, int], ...]:
    """For each column, how often it changes within a document, stays marked, and is filled nearly alone."""
    totals = np.zeros((3, len(names)), np.int64)
    numeric = np.zeros(len(names), bool)
    for block in blocks:
        marks, zeros = _matrix(block, names, YES), _matrix(block, names, NO)
        if "doc" in block.columns:
            same = (block["doc"] == block["doc"].shift()).fill_null(False).to_numpy()[1:]
            totals[0] += (marks[1:] != marks[:-1])[same].sum(0)
            totals[1] += (marks[1:] & marks[:-1])[same].sum(0)
        numeric |= zeros.any(0)
        filled = (marks | zeros) & numeric
        totals[2] += (zeros & (filled.sum(1) * 2 < numeric.sum())[:, None]).sum(0)
    return tuple(dict(zip(names, row.tolist(), strict=True)) for row in totals)


def _matrix(block: pl.DataFrame, names: Sequence[str], values: frozenset[str]) -> np.ndarray:
    return np.column_stack([is_among(block[name], values).to_numpy() for name in names])


def check(block: pl.DataFrame, name: str, source: Input) -> None:
    wrong = block[ROW].filter(~is_among(block[name], YES | NO | MISSING) & block[name].is_not_null())
    if len(wrong):
        raise source.error(
            f"the label column {name!r} holds something other than 1/0, x/blank, yes/no or TRUE/FALSE. "
            "Correct the cell, or list the label columns with --label-columns.",
            f"row {wrong[0]}",
        )


def label_of(name: str) -> str:
    return name[len(PREFIX) :].strip() if name.lower().startswith(PREFIX) else name


def read(block: pl.DataFrame, names: Sequence[str]) -> tuple[pl.Series, np.ndarray]:
    """The distinct label lists, after `FIRST_CHOICES`, and each row's index among them."""
    marks = _matrix(block, names, YES)
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))
    _, firsts, states = np.unique(
        packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True
    )
    labels = np.array([label_of(name) for name in names], object)
    choices = pl.Series([*FIRST_CHOICES, *(labels[marks[row]].tolist() for row in firsts)], dtype=NAMES)
    unmarked = np.where(_matrix(block, names, NO).any(1), ZEROS, BLANK)
    return choices, np.where(marks.any(1), states + len(FIRST_CHOICES), unmarked)
