"""Seeded random samples of documents or people, each with its chance of selection."""

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, Corpus
from notelens.core.errors import NotelensError, unknown
from notelens.core.progress import log
from notelens.stats.coders import merge_coders
from notelens.stats.units import column_values, unit_numbers

SAMPLE_COLUMNS = ("sample_chance", "sample_unit", "sample_stratum")


def draw_sample(
    corpus: Corpus,
    size: int,
    unit: str = "documents",
    by: str | None = None,
    seed: int = 0,
    equal: bool = False,
) -> Corpus:
    """The rows of `size` documents or people, in random order, so that any first part is random too.

    `by` stratifies: in proportion to the strata's sizes, or with `equal` the same number from each. The
    model's labels are left out, since a coder who sees them tends to copy them.
    """
    if unit not in ("documents", "people"):
        raise unknown("unit to sample", unit, ("documents", "people"))
    if equal and by is None:
        raise NotelensError("--equal takes the same number from each stratum. Name their column with --by.")
    corpus = merge_coders(corpus)
    units = unit_numbers(corpus, unit)
    total = len(np.unique(units))
    if not 1 <= size <= total:
        raise NotelensError(
            f"The input has {total:,} {unit}, so -n must be from 1 to {total:,}, not {size:,}."
        )
    names, row_strata = column_values(corpus, by) if by else ([""], np.zeros(len(corpus), int))
    strata = row_strata[np.unique(units, return_index=True)[1]]
    if (strata[units] != row_strata).any():
        log.info(f"{by!r} varies within some {unit}; each goes in the stratum of its first row.")
    available = np.bincount(strata, minlength=len(names))
    wanted = _allocate(size, available, equal)

    random = np.random.default_rng(seed)
    shuffled = random.permutation(total)
    place = pl.DataFrame({"stratum": strata[shuffled]}).select(pl.int_range(pl.len()).over("stratum"))
    drawn = shuffled[place.to_series().to_numpy() < wanted[strata[shuffled]]]
    turn = np.full(total, -1)
    turn[drawn] = random.permutation(size)
    rows = np.flatnonzero(turn[units] >= 0)
    rows = rows[np.lexsort((corpus.documents[rows], turn[units[rows]]))]

    stratum = strata[units[rows]]
    frame = corpus.frame.drop(*MODEL_COLUMNS, *SAMPLE_COLUMNS, "input_file", strict=False)[rows].with_columns(
        labels=corpus.column("labels")[rows],
        sample_chance=pl.Series(wanted[stratum] / available[stratum]),
        sample_unit=pl.lit(unit),
    )
    return corpus.with_frame(frame.with_columns(sample_stratum=pl.Series(names)[stratum]) if by else frame)


def _allocate(size: int, available: np.ndarray, equal: bool) -> np.ndarray:
    """Two from each stratum that has them, then one at a time to the stratum furthest below its share."""
    wanted = np.minimum(available, 2)
    if len(available) == 1:
        return np.array([size])
    if wanted.sum() > size:
        raise NotelensError(
            f"There are {np.count_nonzero(available):,} strata, and each needs two in the sample. "
            f"Raise -n to at least {wanted.sum():,}, or stratify by a column with fewer values."
        )
    stratum = np.repeat(np.arange(len(available)), available - wanted)
    turn = np.concatenate([np.arange(*bounds) for bounds in zip(wanted, available, strict=True)]) + 0.5
    first = np.argsort(turn if equal else turn / available[stratum], kind="stable")[: size - wanted.sum()]
    return wanted + np.bincount(stratum[first], minlength=len(available))
