"""From a corpus to examples: which rows are learnt from, and which labels."""

from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.stats.coders import merge_coders
from notelens.text.units import unit_of
from notelens.training.codebook_rows import rows_from, with_phrases
from notelens.training.examples import Examples, Origin

MOST_LABELS = 2000
_WAYS_TO_FIND = (
    "Run `notelens download` for the recipe `semantic`, which reads definitions; or give the codebook a column "
    "of cue phrases; or code some rows."
)


def coded_rows(corpus: Corpus) -> Corpus:
    """The rows that people read, with several coders' decisions merged."""
    merged = merge_coders(as_corpus(corpus))
    return merged.take(merged.is_read)


def examples_of(corpus: Corpus, floor: int, seed: int = 0, *, reads_definitions: bool = False) -> Examples:
    """The read rows in document order, then any rows made from the codebook's cue phrases.

    The labels are those that the codebook lets the recipe find, and those that people gave in at least `floor`
    documents: a label's name may be a writer's own words.
    """
    study = merge_coders(corpus).with_parents()
    read = np.flatnonzero(study.is_read)
    coded = study.take(read[np.argsort(study.documents[read], kind="stable")])
    if 0 < len(coded) < len(study):
        log.info(f"{len(coded):,} of the {len(study):,} rows are coded. The others never count as negatives.")
    cued = with_phrases(study.codebook)
    defined = [code for code in study.codebook if reads_definitions and (code.definition or not len(coded))]
    described = {code.label for code in (*cued, *defined)}
    labels = tuple(sorted({*coded.label_names(), *described}))
    _check_labels(labels, study)

    frame, origins = coded.frame, np.full(len(coded), Origin.PERSON)
    if cued:
        frame = pl.concat([frame, rows_from(cued, labels, floor, seed)], how="diagonal_relaxed")
        origins = np.pad(origins, (0, len(frame) - len(coded)), constant_values=Origin.CODEBOOK)
    rows = replace(coded, frame=frame, unit=unit_of(coded if len(coded) else study))
    return _without_rare_labels(Examples.of(rows, labels, floor, origins, study), described)


def _check_labels(labels: tuple[str, ...], study: Corpus) -> None:
    if not labels and study.codebook:
        raise NotelensError(f"This recipe can't learn from definitions alone. {_WAYS_TO_FIND}")
    if not labels:
        raise NotelensError(
            "No row has a label, so there is nothing to learn. See what was read with `notelens inspect`; "
            "a model's `predicted` labels are never trained on."
        )
    if len(labels) > MOST_LABELS:
        raise NotelensError(
            f"There are {len(labels):,} labels; the limit is {MOST_LABELS:,}. Check the label column."
        )
    if not study.is_read.any() and (lost := sum(code.label not in labels for code in study.codebook)):
        log.warning(f"Labels left out for having no cue phrases and no coding: {lost}. {_WAYS_TO_FIND}")


def _without_rare_labels(examples: Examples, described: set[str]) -> Examples:
    floor = examples.features.floor
    kept = (examples.writers_with_labels() >= floor) | np.isin(examples.labels, list(described))
    if kept.all():
        return examples
    examples.check_floor()
    reason = f"given in fewer than {floor} {examples.unit}, the privacy floor"
    remedy = "Code more, describe them in a codebook, or use --set min_documents=1."
    if not kept.any():
        raise NotelensError(f"Every label was {reason}. {remedy}")
    log.warning(f"Labels left out of the model for being {reason}: {np.sum(~kept):,}. {remedy}")
    labels = tuple(compress(examples.labels, kept))
    return replace(examples, labels=labels, gold=examples.gold[:, kept], weights=examples.weights[:, kept])
