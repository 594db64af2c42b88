"""Seeded random samples of documents or people, each with its chance of selection."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, PEOPLE_COLUMNS, Corpus
from notelens.core.errors import NotelensError, unknown
from notelens.core.progress import log
from notelens.stats.coders import merge_coders
from notelens.stats.columns import grouped_values
from notelens.stats.drawing import allocate, doubt, draw, lasting_numbers
from notelens.stats.sample_record import (
    AIDED_QUEUES,
    SAMPLE_COLUMNS,
    Record,
    Sample,
    in_queue,
    recorded_sample,
    settle_sample,
)
from notelens.stats.tally import in_units, unit_scores
from notelens.stats.units import unit_numbers, whole_units


class Focus(NamedTuple):
    labels: list[str]
    scores: np.ndarray  # rows of `one_row_each(corpus)` x labels, none from a model that trained on that row


def one_row_each(corpus: Corpus) -> Corpus:
    """The study with its sample settled and one row a sentence. Dropping coders' ties would lower each share."""
    return merge_coders(settle_sample(corpus), "first")


def draw_sample(
    corpus: Corpus,
    size: int,
    unit: str | None = None,
    by: str | None = None,
    seed: int = 0,
    equal: bool = False,
    focus: Focus | None = None,
) -> Corpus:
    """The rows of `size` documents or people, in random order, so that any first part is random too.

    If the corpus holds a sample already, `size` more are drawn, and the earlier rows come first with their
    chances brought up to date. `by` stratifies: in proportion to the strata's sizes, or with `equal` the same
    number from each. The model's labels are left out, since a coder who sees them tends to copy them.
    """
    corpus = one_row_each(corpus)
    earlier = recorded_sample(corpus)
    unit = _checked_unit(unit, earlier)
    if equal and by is None:
        raise NotelensError("--equal takes the same number from each stratum. Name their column with --by.")
    units = unit_numbers(corpus, unit)
    firsts = np.unique(units, return_index=True)[1]
    history = np.zeros((len(firsts), 0)) if earlier is None else earlier.chances[firsts]
    chance = history.max(axis=1, initial=0)
    had, ids = chance > 0, _ids(corpus, unit, units)
    if not 1 <= size <= (left := int((~had).sum()) or len(had)):
        more = " more" if 0 < left < len(had) else ""
        raise NotelensError(
            f"The input has {left:,}{more} {unit}, so -n must be from 1 to {left:,}, not {size:,}."
        )
    if had.all():
        log.info(
            "The input is a sample and nothing else, so this is a part of it. To extend it, add the study."
        )
        turns = lasting_numbers(ids, f"part {seed}")
        return _to_code(corpus, units, np.where(turns <= np.sort(turns)[size - 1], turns, np.nan))

    names, strata = _strata(corpus, by, unit, units, firsts)
    sizes = np.ones(len(firsts))
    if focus is not None:
        order, starts = in_units(np.arange(len(corpus)), units)
        sizes = doubt(unit_scores(focus.scores[order], starts))
    # A focused draw has numbers of its own, since its model may have trained on an earlier simple one.
    key, numbers = _numbers(ids, f"{seed}{'f' if focus else ''}", earlier, chance)
    record = Record(key, (len(firsts),), (), tuple(sorted(focus.labels)) if focus else ())
    before = () if earlier is None else earlier.sizes or (round((1 / chance[had]).sum()),)
    has_grown = before[-1:] not in ((), record.sizes)
    if earlier is not None:
        # More of the same draw is no new wave: its units are like the old, so an unfinished part leaves no gap.
        is_even = len(np.unique(np.c_[chance, strata][had], axis=0)) == len(np.unique(strata[had]))
        if is_even and not (focus or earlier.focus or has_grown):
            history, before = history[:, :-1], before[:-1]
        record = Record(key, (*before, len(firsts)), (), tuple(sorted({*record.focus, *earlier.focus})))

    available, taken = (np.bincount(strata, each, len(names)).astype(int) for each in (None, had))
    new = np.zeros(len(firsts), bool)
    for stratum, wanted in enumerate(allocate(size, available, taken, equal, has_grown)):
        if wanted:
            members = np.flatnonzero(strata == stratum)
            new[members], chance[members] = draw(numbers[members], sizes[members], chance[members], wanted)

    was_coded = new & whole_units(units, corpus.is_read & ~in_queue(corpus, AIDED_QUEUES))[firsts]
    was_coded |= earlier is not None and earlier.was_coded[firsts]
    records = [
        str(replace(record, earlier=tuple(history[each].tolist()), was_coded=bool(was_coded[each])))
        if drawn
        else None
        for each, drawn in enumerate(had | new)
    ]
    frame = corpus.frame.drop(SAMPLE_COLUMNS, strict=False).with_columns(
        sample_chance=pl.Series(chance[units]),
        sample_unit=pl.lit(unit),
        **({"sample_stratum": pl.Series(names)[strata[units]]} if by else {}),
        sample_record=pl.Series(records, dtype=pl.String)[units],
    )
    turns = np.argmax(np.c_[history, had, new] > 0, axis=1) + lasting_numbers(ids, f"order {key}")
    return _to_code(corpus.with_frame(frame), units, np.where(had | new, turns, np.nan))


def _checked_unit(unit: str | None, earlier: Sample | None) -> str:
    if unit not in (None, "documents", "people"):
        raise unknown("unit to sample", str(unit), ("documents", "people"))
    if earlier is not None and unit not in (None, earlier.unit):
        raise NotelensError(
            f"The input holds a sample of {earlier.unit}, which can't be extended by {unit}. Leave it out to "
            "draw afresh."
        )
    return unit or (earlier.unit if earlier else "documents")


def _ids(corpus: Corpus, unit: str, units: np.ndarray) -> pl.Series:
    """A name for each unit that stays the same when other units come or go."""
    name = corpus.column("doc").fill_null(corpus.frame["text"])
    rows = pl.DataFrame(
        {"unit": units, "id": corpus.column("person").fill_null(name) if unit == "people" else name}
    )
    ids = rows.group_by("unit").agg(pl.col("id").min()).sort("unit")
    return ids.select(pl.format("{} {}", pl.int_range(pl.len()).over("id"), "id")).to_series()


def _strata(
    corpus: Corpus, by: str | None, unit: str, units: np.ndarray, firsts: np.ndarray
) -> tuple[list[str], np.ndarray]:
    names, rows = grouped_values(corpus, by) if by else ([""], np.zeros(len(corpus), int))
    if (rows[firsts][units] != rows).any():
        log.info(f"{by!r} varies within some {unit}; each goes in the stratum of its first row.")
    return names, rows[firsts]


def _numbers(ids: pl.Series, key: str, earlier: Sample | None, chance: np.ndarray) -> tuple[str, np.ndarray]:
    """The key to record and each unit's random number: for an extension, those that drew the earlier sample."""
    if earlier is None:
        return key, lasting_numbers(ids, key)
    had = chance > 0
    if len(earlier.keys) == 1 and (kept := min(earlier.keys)):
        numbers = lasting_numbers(ids, kept)
        # The drawn units' numbers average half their chance, unless the units have been renamed since.
        if numbers[had].mean() < (chance[had].mean() + 1) / 4:
            return kept, numbers
    if np.ptp(chance[had]) > 0 or not np.isclose((1 / chance[had]).sum(), len(ids), rtol=0.01):
        raise NotelensError(
            "The input's sample has no sample_record that fits these document ids, and is not a simple sample "
            "of exactly this input, so an extension's chances would be unknown. Draw a new sample without it; "
            "its coding still helps to train the model."
        )
    fresh, cut = lasting_numbers(ids, f"{key}+{had.sum()}"), chance.max()
    return "", np.where(had, fresh * cut, cut + fresh * (1 - cut))


def _to_code(corpus: Corpus, units: np.ndarray, turns: np.ndarray) -> Corpus:
    """The units that have a turn, in turn, without a model's labels or what was coded in sight of them."""
    rows = np.flatnonzero(~np.isnan(turns[units]))
    drawn = corpus.take(rows[np.lexsort((corpus.documents[rows], turns[units[rows]]))])
    frame = drawn.frame.drop(*MODEL_COLUMNS, "input_file", strict=False).with_columns(drawn.column("labels"))
    coding = [name for name in (*PEOPLE_COLUMNS, "queue") if name in frame.columns]
    unaided = pl.Series(~in_queue(drawn, AIDED_QUEUES))
    return drawn.with_frame(frame.with_columns(pl.when(unaided).then(name) for name in coding))
