"""What one output is made from, and the weights of each label's coded rows in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.design import Design, find_design
from notelens.stats.metrics import ratio
from notelens.stats.randomness import Assumption
from notelens.stats.tally import Evidence
from notelens.stats.units import unit_numbers


@dataclass(frozen=True)
class Prepared:
    rows: Evidence
    labels: list[str]
    below: np.ndarray  # labels x labels: the column's lies under the row's
    heading: dict[str, Any]  # the keys that every result begins with

    @property
    def hides(self) -> bool:
        return self.heading["small_counts_hidden"]


@dataclass(frozen=True)
class Weighing:
    """`weights` and `unreached` are as in `Evidence`. `assumed` is given where the sample is not known to be random."""

    weights: np.ndarray
    unreached: np.ndarray
    notes: list[str]
    assumed: Assumption | None = None


def weigh(
    corpus: Corpus,
    unit: str,
    design: Design,
    labels: list[str],
    judged: np.ndarray,
    by: Sequence[str],
    assume_random: bool,
) -> Weighing:
    """Each row's weight for each label. A label that nobody looked for on some rows has a design of its own."""
    units = unit_numbers(corpus, unit)

    def checked(design: Design) -> Weighing:
        as_it_is = Weighing(design.weights[:, None], np.zeros((len(corpus), 1), bool), list(design.notes))
        if design.assumed_within is None or assume_random:
            return as_it_is
        is_recorded = design.origin == "recorded"
        remedy = (
            "Code the rest of the sample, in the order drawn."
            if is_recorded
            else "Draw a random sample to code."
        )
        assumed = Assumption.about(corpus, units, design.weights > 0, design.assumed_within, remedy)
        if is_recorded:
            return replace(as_it_is, assumed=assumed.fitted_to_metadata(None))
        found = assumed.fitted_to_metadata(by)
        weights, unreached = ratio(found.coded, found.rates)[units, None], (found.rates == 0)[units, None]
        return Weighing(weights, unreached, _notes(design, found, unit), found)

    whole = checked(design)
    if whole.assumed is not None:
        whole.assumed.check_lengths()
    partly = np.flatnonzero((~judged[design.weights > 0]).any(axis=0))
    if not len(partly):
        return whole
    weights, unreached = (np.repeat(each, len(labels), axis=1) for each in (whole.weights, whole.unreached))
    for label in partly:
        try:
            own = checked(find_design(corpus, unit, assume_random, judged[:, label]))
            weights[:, label] = own.weights[:, 0] * (design.weights > 0)
            unreached[:, label] = own.unreached[:, 0]
        except NotelensError:
            weights[:, label] *= (np.bincount(units, ~judged[:, label]) == 0)[units]
            unreached[:, label] = True
    lost = [labels[label] for label in partly if unreached[:, label].any() or not weights[:, label].any()]
    notes = [
        f"Nobody looked for {', '.join(labels[label] for label in partly)} in some coded {unit}, so each such "
        "label's figures rest on the others."
    ]
    if lost:
        notes.append(
            f"For {', '.join(lost)}, those can't stand for the whole study, so there is no overall estimate."
        )
    return Weighing(weights, unreached, [*whole.notes, *notes], whole.assumed)


def _notes(design: Design, found: Assumption, unit: str) -> list[str]:
    if not found.by:
        return list(design.notes)
    by = " and ".join(found.by)
    notes = [
        f"How the coded {unit} were chosen is not recorded, and how many are coded differs by {by}. Each such group "
        "is weighted apart, and the estimates assume a simple random sample within it."
    ]
    if not found.rates.all():
        notes.append(
            f"Some groups of {by} had no chance to be coded, so there is no overall estimate, nor one for any "
            "group that includes them. Draw a sample from the whole study."
        )
    return [*notes, *design.notes[1:]]
