"""Which coded rows form a random sample of the study, and how much each stands for."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.stats.units import column_values, unit_numbers

# Review queues that pick rows for what they say.
NOT_RANDOM = ("informative", "search")
# How far the size of the input may be from the size of the study that the sample's chances imply.
SIZE_TOLERANCE = 0.1


@dataclass
class Design:
    """`origin` is "census", "recorded" (the chances are known), "unknown", or "none" with no sample."""

    origin: str
    weights: np.ndarray  # for each row: 1 / chance in the sample, and 0 outside it
    notes: list[str] = field(default_factory=list)
    needs_scores: bool = True  # False where a model's scores on this input can add nothing
    drawn_unit: str = ""
    strata: int = 1


def find_design(corpus: Corpus, unit: str) -> Design:
    """`corpus` has one row a sentence."""
    units = unit_numbers(corpus, unit)
    chance = _chances(corpus)
    queue = _text(corpus, "queue")
    picked = queue.is_in(NOT_RANDOM).to_numpy()
    if corpus.is_read.all() and not chance.all():
        note = "Every sentence is coded, so the shares are counted, not corrected."
        if picked.any():
            note += " Some were picked in review, so they describe this input and no larger study."
        return Design("census", np.ones(len(corpus)), [note], needs_scores=False)

    design = _recorded(corpus, unit, chance, picked)
    if design is None:
        queued = (queue == "sample").to_numpy() & corpus.is_read
        sample = _whole(units, queued if queued.any() else corpus.is_read & ~picked)
        weights = sample * (units.max() + 1) / max(_count(units, sample), 1)
        design = Design("unknown" if sample.any() else "none", weights)
        if sample.any():
            design.notes.append(
                f"How the coded {unit} were chosen is not recorded. The estimates assume a simple random sample "
                "of the input, and are biased if they were the first, the easiest or the most striking."
            )
    left_out = corpus.is_read & (design.weights == 0)
    partial = left_out & ~picked & ~_whole(units, corpus.is_read)
    for rows, note in (
        (left_out & picked, "Rows picked in review, by the model's doubt or by a search, are not random"),
        (partial, f"Partly coded {unit} can't show that a label is absent"),
        (left_out & ~picked & ~partial, "Some coded rows are outside the finished part of the random sample"),
    ):
        if rows.any():
            design.notes.append(f"{note}, so they stay out of the correction.")
    if left_out.any():
        log.info(
            f"{left_out.sum():,} of the {corpus.is_read.sum():,} coded rows are not in the random sample."
        )
    if design.origin != "none" and _blanks_may_be_coded(corpus, chance):
        design.notes.append(
            "Every coded document has a label, and documents left blank count as not read. If some were read "
            "and nothing applied, the shares are too high: mark each with (none), or [] in JSON."
        )
    return design


def _recorded(corpus: Corpus, unit: str, chance: np.ndarray, picked: np.ndarray) -> Design | None:
    drawn = chance > 0
    # In a finished sample, it no longer matters in what order the rows came up.
    usable = corpus.is_read if corpus.is_read[drawn].all() else corpus.is_read & ~picked
    blocks = corpus.groups if unit == "people" else corpus.documents
    if not (drawn & usable).any():
        return None
    drawn_unit = "people" if _text(corpus, "sample_unit").is_in(["people", "person"]).any() else "documents"
    if unit == "people" != drawn_unit and corpus.groups.max() < corpus.documents.max():
        raise NotelensError(
            "The sample was drawn by document, so it holds only a part of each person's writing. Use "
            "--unit documents, or draw one with `notelens sample --unit people`."
        )
    done = _whole(blocks, drawn & usable)
    if not done.any():
        return None
    has_strata = "sample_stratum" in corpus.frame.columns
    names, strata = (
        column_values(corpus, "sample_stratum") if has_strata else ([""], np.zeros(len(corpus), int))
    )
    weights = np.divide(1, chance, out=np.zeros(len(corpus)), where=drawn)
    firsts = np.unique(blocks, return_index=True)[1]
    planned, finished = (
        np.bincount(strata[firsts], (weights * each)[firsts], len(names)) for each in (drawn, done)
    )
    if (waiting := np.flatnonzero((planned > 0) & (finished == 0))).size:
        raise NotelensError(
            f"Nothing in the sample's stratum {names[waiting[0]]!r} is fully coded, so the sample can't stand "
            "for the whole study. Code some of every stratum."
        )
    scale = planned / np.where(finished > 0, finished, 1)
    design = Design(
        "recorded", done * weights * scale[strata], drawn_unit=drawn_unit, strata=int((planned > 0).sum())
    )
    if (drawn & ~done).any():
        design.notes.append(
            "The sample is not fully coded. The estimates assume that the finished part is a random part of it, "
            "as it is when the sample is coded in the order drawn."
        )
    firsts = np.unique(corpus.groups if drawn_unit == "people" else corpus.documents, return_index=True)[1]
    implied = weights[firsts].sum() / len(firsts)
    if implied > 1 + SIZE_TOLERANCE or drawn.all():
        design.needs_scores = False
        design.notes.append(
            "The estimates are for the study that the sample was drawn from, and use the coded rows alone. "
            "Give that whole study as an input too, and a model can narrow the intervals."
        )
    elif implied < 1 - SIZE_TOLERANCE:
        design.notes.append(
            "The input is larger than the sample's recorded chances imply. The estimates assume that the sample "
            "also stands for the rest."
        )
    return design


def _chances(corpus: Corpus) -> np.ndarray:
    """Each row's chance of selection, and 0 where it was not drawn."""
    if "sample_chance" not in corpus.frame.columns:
        return np.zeros(len(corpus))
    given = _text(corpus, "sample_chance")
    chance = given.str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    if (wrong := np.flatnonzero((given != "").to_numpy() & ~((chance > 0) & (chance <= 1)))).size:
        raise NotelensError(
            f"Row {wrong[0] + 1:,} of the input has a sample_chance that is not a number above 0 and at most 1. "
            "Restore the value that `notelens sample` wrote."
        )
    highest = np.zeros(len(corpus))
    np.maximum.at(highest, corpus.documents, chance)
    return highest[corpus.documents]


def _blanks_may_be_coded(corpus: Corpus, chance: np.ndarray) -> bool:
    """A coder who leaves a document blank to mean "nothing applies" removes every negative from the sample."""
    labelled = corpus.column("labels").list.len().fill_null(0).to_numpy() > 0
    blank = ~corpus.is_read & (chance > 0 if chance.any() else True)
    has_documents = corpus.documents.max() + 1 < len(corpus)
    none_empty = _count(corpus.documents, labelled) == _count(corpus.documents, corpus.is_read)
    return bool(blank.any() and none_empty and (chance.any() or not has_documents))


def _text(corpus: Corpus, column: str) -> pl.Series:
    if column not in corpus.frame.columns or corpus.frame[column].dtype.is_nested():
        return pl.repeat("", len(corpus), eager=True)
    return corpus.frame[column].cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")


def _whole(units: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows of the units that lie wholly within `rows`."""
    return (np.bincount(units, ~rows) == 0)[units]


def _count(units: np.ndarray, rows: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(units, rows)))
