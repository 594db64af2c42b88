"""Which coded rows form a random sample of the study, and how much each stands for."""

from dataclasses import dataclass, replace

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.metrics import ratio
from notelens.stats.sample_record import AIDED_QUEUES, PICKING_QUEUES, Sample, in_queue, recorded_sample
from notelens.stats.units import count_units, unit_numbers, whole_units

# How far the input may outgrow the study that a sample was drawn from, or how much of a sample may be lost for
# a reason that is not chance. It bounds the bias at a point.
TOLERANCE = 0.01
# Chances that another tool recorded may be rounded, so the study's size that they imply is rougher.
IMPLIED_TOLERANCE = 0.1
# Fewer finished units than this would each stand for too much of an unfinished extension.
FEWEST_OF_A_WAVE = 20


class NotRandom(NotelensError):
    """The coded rows can't be taken for a random sample, unless the user says so. `cause` says why."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy} If you know that they are a random sample, add --assume-random.")
        self.cause, self.remedy = cause, remedy

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return NotRandom, (self.cause, self.remedy)


@dataclass(frozen=True)
class Design:
    """`origin` is "census", "recorded" (the chances are known), "unknown", or "none" with no sample."""

    origin: str
    weights: np.ndarray  # for each row: 1 / chance in the sample, and 0 outside it
    notes: tuple[str, ...] = ()
    needs_scores: bool = True  # False where a model's scores on this input can add nothing
    drawn_unit: str = ""
    strata: int = 1
    waves: int = 1
    focus: tuple[str, ...] = ()
    # Where the coded rows are only assumed to be random: each row's stratum, or -1 if it is not in question.
    assumed_within: np.ndarray | None = None


def find_design(
    corpus: Corpus, unit: str, assume_random: bool = False, judged: np.ndarray | None = None
) -> Design:
    """The design of a corpus with one row a sentence, whose sample has been settled.

    `judged` narrows the read rows to those where someone looked for one label. `assume_random` takes the user's
    word for coding that is not recorded as a random sample of the whole input.
    """
    units, sample = unit_numbers(corpus, unit), recorded_sample(corpus)
    read = corpus.is_read if judged is None else judged
    picked, aided = in_queue(corpus, PICKING_QUEUES), in_queue(corpus, (*PICKING_QUEUES, "order"))
    if corpus.is_read.all() and not (sample and sample.drawn.all()):
        if not read.all():
            return _unrecorded(units, unit, read)
        note = "Everything is coded, so the shares are counted, not corrected."
        if picked.any():
            note += " Some rows were picked in review, so they describe this input and no larger study."
        return Design("census", np.ones(len(corpus)), (note,), needs_scores=False)

    design = _recorded(corpus, unit, sample, read, assume_random) if sample else None
    if design is None and sample and not assume_random:
        design = Design("none", np.zeros(len(corpus)), ("The sample that was drawn has not been coded yet.",))
    elif design is None:
        queued = in_queue(corpus, ("sample",)) & read
        design = _unrecorded(
            units, unit, queued if queued.any() else read & ~(picked if assume_random else aided)
        )
    left_out = read & (design.weights == 0)
    partial = left_out & ~aided & ~whole_units(units, read)
    reasons = (
        (left_out & picked, "Rows picked in review, by the model's doubt or by a search, are not random"),
        (
            left_out & aided & ~picked,
            "Rows coded in order, with the model's suggestions in sight, are no sample",
        ),
        (partial, f"Partly coded {unit} can't show that a label is absent"),
        (left_out & ~aided & ~partial, "Some coded rows are outside the finished part of the random sample"),
    )
    notes = [f"{reason}, so they stay out of the correction." for rows, reason in reasons if rows.any()]
    return replace(design, notes=(*design.notes, *notes))


def _unrecorded(units: np.ndarray, unit: str, coded: np.ndarray) -> Design:
    sample = whole_units(units, coded)
    if not sample.any():
        return Design("none", np.zeros(len(units)))
    note = (
        f"How the coded {unit} were chosen is not recorded. The estimates assume a simple random sample of the "
        "input, and are biased if they were the first, the easiest or the most striking."
    )
    weights = sample * (units.max() + 1) / count_units(units, sample)
    return Design("unknown", weights, (note,), assumed_within=np.zeros(len(units), int))


def _recorded(
    corpus: Corpus, unit: str, sample: Sample, read: np.ndarray, assume_random: bool
) -> Design | None:
    """None where nothing was coded as a part of the sample."""
    blocks = corpus.groups if unit == "people" else corpus.documents
    done = whole_units(blocks, sample.drawn & read)
    if unit == "people" != sample.unit and corpus.groups.max() < corpus.documents.max():
        raise NotelensError(
            "The sample was drawn by document, so it holds only a part of each person's writing. Count "
            "documents, or draw one with `notelens sample --unit people`."
        )
    if not (done & ~sample.was_coded).any() and not done[sample.drawn].all():
        return None
    if len(sample.keys) > 1 and sample.focus:
        raise NotelensError(
            "The input holds samples that were drawn apart, one by the model's doubt, so their joint chances are "
            "unknown. Give one of them, or extend one: give it to `notelens sample` beside the study."
        )
    _check_aided(corpus, sample, done)
    waves, weights, parts = _weights(sample, done, np.unique(blocks, return_index=True)[1])
    notes = []
    if waves < sample.chances.shape[1]:
        notes.append(
            "Too little of the sample's extension is coded to count yet, so the earlier sample is used."
        )
    elif (sample.drawn & ~done).any():
        notes.append(
            "The sample is not fully coded. The estimates assume that the finished part is a random part of it, "
            "as it is when the sample is coded in the order drawn."
        )
    is_whole, note = _coverage(corpus, sample, waves, assume_random)
    strata = len(np.unique(sample.strata[sample.drawn]))
    used = sample.chances[:, waves - 1] > 0
    assumed = np.where(used, parts, -1) if (used & ~done).any() else None
    return Design(
        "recorded", weights, (*notes, *note), is_whole, sample.unit, strata, waves, sample.focus, assumed
    )


def _check_aided(corpus: Corpus, sample: Sample, done: np.ndarray) -> None:
    """Documents that review had offered before the draw are not typical, so the sample can't do without them."""
    documents, waiting = corpus.documents, sample.drawn & ~done
    aided = count_units(documents, waiting & in_queue(corpus, AIDED_QUEUES))
    if aided == count_units(documents, waiting) and aided > TOLERANCE * count_units(documents, sample.drawn):
        raise NotelensError(
            f"{aided:,} documents of the sample were coded with the model's suggestions in sight, before it was "
            "drawn. Code them again without: in review's random sample, or in the sample's own file."
        )


def _weights(sample: Sample, done: np.ndarray, firsts: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """How many waves are coded enough to use, each row's weight then, and the part that it stands for.

    The finished units of each stratum and wave stand for its unfinished ones. Those that were coded before they
    were drawn stand only for themselves.
    """
    had_coding = sample.was_coded & done
    first_wave = np.argmax(sample.chances > 0, axis=1)
    parts = (2 * first_wave + had_coding) * len(sample.stratum_names) + sample.strata
    for waves in range(sample.chances.shape[1], 0, -1):
        weights = ratio(1, sample.chances[:, waves - 1])
        planned, finished = (
            np.bincount(parts[firsts], (weights * each)[firsts], parts.max() + 1) for each in (True, done)
        )
        waiting = np.flatnonzero((planned > 0) & (finished == 0))
        latest = done[firsts][((first_wave == waves - 1) & (weights > 0))[firsts]]
        if not len(waiting) and (waves == 1 or latest.sum() >= min(FEWEST_OF_A_WAVE, len(latest))):
            return waves, done * weights * ratio(planned, finished)[parts], parts
    name = sample.stratum_names[waiting[0] % len(sample.stratum_names)]
    raise NotelensError(
        f"Nothing in the sample's {f'stratum {name!r}' if name else 'first draw'} is fully coded, so the sample "
        "can't stand for the whole study. Code it in the order drawn."
    )


def _coverage(corpus: Corpus, sample: Sample, waves: int, assume_random: bool) -> tuple[bool, list[str]]:
    """Whether the input is the whole study that the sample was drawn from, and any note on that."""
    firsts = np.unique(corpus.groups if sample.unit == "people" else corpus.documents, return_index=True)[1]
    stands_for, given = ratio(1, sample.chances[firsts, waves - 1]), len(firsts)
    size, slack = stands_for.sum(), IMPLIED_TOLERANCE * given
    recorded = sample.sizes[waves - 1] if sample.sizes else 0
    is_even = len(np.unique(stands_for)) <= len(sample.stratum_names) + 1
    if not (is_even and "sample_unit" in corpus.frame.columns) or recorded > given + slack:
        # The size that the chances imply is then itself an estimate: allow three standard errors.
        slack = max(slack, 3 * np.sqrt(stands_for @ (stands_for - 1)))
    # The record is exact, unless the input is cut from the study, or joins parts that were sampled apart.
    if 0 < recorded <= given * (1 + IMPLIED_TOLERANCE) and (
        not is_even or size < recorded * (1 + IMPLIED_TOLERANCE)
    ):
        size, slack = recorded, TOLERANCE * given
    is_alone = sample.drawn.all() and (size > given * (1 + TOLERANCE) or corpus.is_read.all())
    if is_alone or size > given + max(slack, IMPLIED_TOLERANCE * given):
        return False, [
            "The estimates are for the study that the sample was drawn from, and use the coded rows alone. "
            "Give that whole study as an input too, and a model can narrow the intervals."
        ]
    if size >= given - slack:
        return True, []
    if not assume_random:
        is_extended = waves < sample.chances.shape[1]
        raise NotRandom(
            f"The sample was drawn from {size:,.0f} {sample.unit}, but the input has {given:,}: the others "
            "had no chance to be among the coded ones.",
            "Code the sample's extension." if is_extended else "Extend the sample, or leave the others out.",
        )
    return True, [
        "The input is larger than the study that was sampled. The sample is assumed to stand for it all."
    ]
