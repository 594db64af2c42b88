"""Any recipes on the same rows: how they grow with the training set, and whether they differ."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from notelens.experiments.table import (
    HELD_OUT,
    Cell,
    Plot,
    ResultTable,
    per_cent,
    ranked,
    score_names,
    scores,
    shown,
)
from notelens.experiments.trial import System, Trial
from notelens.stats.bootstrap import RESAMPLES, paired_bootstrap, percentiles, resample_counts
from notelens.stats.metrics import count

COMPARED = (System("standard"), System("nrc"), System("oslo"))
ON_THE_CURVE = COMPARED[:2]
SHARES = (1 / 8, 1 / 4, 1 / 2, 1.0)
_FEWEST_GROUPS = 8
_SCORES = [*score_names(HELD_OUT), f"{HELD_OUT} F1 from", f"{HELD_OUT} F1 to", f"{HELD_OUT} macro-F1"]
_INTERVAL = f"From and to give a 95% interval, from {RESAMPLES:,} resamples of whole documents or people."


def learning_curve(trial: Trial) -> Iterator[ResultTable]:
    """Each system's scores on growing shares of the training set."""
    rows, last_steps = [], []
    for system in trial.systems or ON_THE_CURVE:
        fewest = max(_FEWEST_GROUPS, 2 * trial.settings(system)["min_documents"] + 2)
        for share in SHARES:
            if share == 1 or share * (trial.train.groups.max() + 1) >= fewest:
                figures = _with_interval(trial, trial.held_out(system, share))
                rows.append([system.name, trial.rows_trained_on(share), *figures])
        if len(rows) > 1 and rows[-2][0] == system.name:
            (_, fewer, _, _, before, *_), (_, more, _, _, after, *_) = (map(shown, row) for row in rows[-2:])
            last_steps.append(
                f"From {fewer} to {more} {trial.unit}, the F1 of “{system.name}” went from {before} to {after}."
            )
    size = f"training {trial.unit}"
    yield ResultTable(
        "learning-curve",
        "Learning curve",
        "Would more coding help? If a line still climbs at its right end, it probably would. Each system is tuned "
        f"afresh on a growing random share of the training documents or people. {_INTERVAL}",
        ["system", size, *_SCORES],
        rows,
        Plot("lines", size, [f"{HELD_OUT} F1"], series="system"),
        finding=" ".join(last_steps),
    )


def compare(trial: Trial) -> Iterator[ResultTable]:
    """The systems' scores, then the difference of each pair."""
    predicted = [(system.name, trial.held_out(system)) for system in trial.systems or COMPARED]
    table = ResultTable(
        "compare",
        "Recipes on the same rows",
        f"Which system labels this corpus best? All learn from the same rows, and are scored on the same. {_INTERVAL}",
        ["system", *_SCORES],
        [[name, *_with_interval(trial, each)] for name, each in predicted],
        Plot("dots", "{system}", [f"{HELD_OUT} F1", f"{HELD_OUT} macro-F1"]),
    )
    yield ranked(table)
    clear = []
    rows: list[list[Cell]] = []
    for (first, before), (second, after) in combinations(predicted, 2):
        for average in ("micro", "macro"):
            *gain, p_value = paired_bootstrap(
                trial.gold, before, after, trial.scored.groups, trial.seed, average
            )
            rows.append([first, second, f"{average}-F1", *map(per_cent, gain), f"{p_value:.3f}"])
            if gain[1] > 0 or gain[2] < 0:
                ahead, behind = (second, first) if gain[0] > 0 else (first, second)
                clear.append(f"“{ahead}” is ahead of “{behind}” in {average}-F1.")
    if rows:
        yield ResultTable(
            "compare-pairs",
            "Paired bootstrap",
            "Are those gaps more than chance? Each row is the second system's F1 less the first's, on the same "
            "resamples. Where the 95% interval holds 0, these rows don't tell the two apart. The p-values are "
            "two-sided, and not adjusted for the number of pairs.",
            [
                "first",
                "second",
                "score",
                *(f"{HELD_OUT} {each}" for each in ("difference", "difference from", "difference to", "p")),
            ],
            rows,
            Plot("dots", "{second} minus {first}, {score}", [f"{HELD_OUT} difference"], "Difference, points"),
            finding=" ".join(clear) or "These rows tell no two systems apart.",
        )


def _with_interval(trial: Trial, predicted: np.ndarray) -> list[Cell]:
    counts, groups = count(trial.gold, predicted), trial.scored.groups
    (resampled,) = resample_counts(trial.gold, [predicted], groups, trial.seed)
    interval = map(per_cent, percentiles(resampled.micro().f1)) if groups.any() else (None, None)
    return [*scores(counts), *interval, per_cent(counts.macro().f1)]
