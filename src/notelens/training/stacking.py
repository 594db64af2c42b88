"""Put several fitted sources of scores under one second stage, with its thresholds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from notelens.core.corpus import Corpus
from notelens.models.protocol import Predictor
from notelens.models.stack import Stack
from notelens.models.stage_inputs import as_margins
from notelens.text.batch import Batch
from notelens.training import thresholds
from notelens.training.examples import Examples, Fitted
from notelens.training.second_stage import Trust, fit_second_stage
from notelens.training.settings import Settings

# With fewer coded labels than this, thresholds are also chosen on the pool, by its expected F1.
_ENOUGH_FOR_THRESHOLDS, _THRESHOLD_ROWS = 1500, 2000


class Source(NamedTuple):
    predictor: Predictor
    held_out: np.ndarray  # logits [examples, labels], each from a fit without its fold


def stacked(
    examples: Examples,
    sources: list[Source],
    trust: Trust,
    pool: Corpus | None,
    settings: Settings,
    seed: int,
    rows: np.ndarray | None = None,
) -> Fitted:
    """The sources under a second stage, fitted on the people's rows numbered in `rows`: by default, all.

    `pool` is a sample of the study, whose uncoded rows help to choose the thresholds.
    """
    rows = np.flatnonzero(examples.is_coded) if rows is None else rows
    folds = examples.folds(3, seed, among=rows)
    stage, logits = fit_second_stage(
        [as_margins(each.held_out) for each in sources], examples, folds, rows, trust
    )
    stack = Stack(
        [each.predictor for each in sources],
        stage,
        np.zeros(len(examples.labels), np.float32),
        shows_negation=True,
    )
    gold, logits = examples.gold[rows], thresholds.judged_only(logits, examples.judged[rows])
    uncoded = logits[:0]
    if pool is not None and gold.sum() < _ENOUGH_FOR_THRESHOLDS:
        unread = pool.take(np.flatnonzero(~pool.is_read)[:_THRESHOLD_ROWS])
        uncoded = stack.logits(Batch(unread.texts, unread.documents))
    predicted = thresholds.held_out_predictions(logits, gold, folds.numbers[rows], settings, uncoded)
    stack = replace(stack, thresholds=thresholds.choose_thresholds(logits, gold, settings, uncoded))
    return Fitted(
        stack, predicted, notes=thresholds.never_found(examples.labels, gold, predicted), held_out_rows=rows
    )
