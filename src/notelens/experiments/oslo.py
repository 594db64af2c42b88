"""Oslo's tables: the labels, each template alone, combinations, each label's settings and held-out scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.experiments.table import (
    AFTER_DROPPING,
    ALL_LABELS,
    HELD_OUT,
    NO_LABEL,
    PUBLISHED,
    TUNING,
    Cell,
    Plot,
    ResultTable,
    label_table,
    per_cent,
    ranked,
    score_names,
    scores,
)
from notelens.experiments.trial import Run, System, Trial
from notelens.features.catalogue import public_name
from notelens.recipes.oslo.fold import Combination
from notelens.stats.metrics import Counts, count, ratio, sum_by_group

OSLO = System("oslo")
# Other ways of choosing among the same candidates, and the F1 on the i2b2 test set in the paper.
VARIANTS: dict[str, tuple[dict[str, Any], float | None]] = {
    "one setting for all labels": ({"objective": "shared", "drop_labels": False}, None),
    "each label's own setting": ({"objective": "label", "drop_labels": False}, None),
    "and unreliable labels dropped": ({"objective": "label", "drop_labels": True}, 54.36),
    "exact search for overall F1": ({"objective": "overall", "drop_labels": True}, None),
}
_BOTH_F1 = (f"{HELD_OUT} F1", f"{TUNING} F1")


def distribution(trial: Trial) -> Iterator[ResultTable]:
    """How many rows and documents have each label."""

    def columns(part: str, corpus: Corpus) -> dict[str, list[Cell]]:
        gold = corpus.label_matrix(trial.labels)
        gold = np.column_stack([gold, ~gold.any(axis=1)])
        documents = np.count_nonzero(sum_by_group(gold, corpus.documents, corpus.documents.max() + 1), axis=0)
        judged = np.append(corpus.judged_matrix(trial.labels).sum(axis=0), len(corpus))
        return {
            f"{part} {trial.unit}": gold.sum(axis=0).tolist(),
            f"{part} per cent": list(map(per_cent, ratio(gold.sum(axis=0), judged))),
        } | ({} if trial.unit == "documents" else {f"{part} documents": documents.tolist()})

    found = columns("training", trial.train) | ({} if trial.test is None else columns("test", trial.test))
    rows = list(zip([*trial.names, NO_LABEL], *found.values(), strict=True))
    yield ResultTable(
        "oslo-distribution",
        "Oslo: the distribution of labels",
        "How common is each label? A row may have several, so the shares can add up to more than 100. "
        "This is the paper's Table 1.",
        ["label", *found],
        [*sorted(rows[:-1], key=lambda row: -row[1]), rows[-1]],
        Plot("dots", "{label}", ["training per cent"], f"{trial.unit.capitalize()}, %"),
    )


def templates(trial: Trial) -> Iterator[ResultTable]:
    """Each template alone, beside the majority baseline."""
    commonest = trial.train_gold.sum(axis=0).argmax()

    def baseline(corpus: Corpus) -> list[Cell]:
        always = corpus.judged_matrix(trial.labels) & (np.arange(len(trial.labels)) == commonest)
        return scores(count(corpus.label_matrix(trial.labels), always))

    rows = [[f"always {trial.labels[commonest]}", *baseline(trial.train), *baseline(trial.scored)]]
    for name in trial.settings(OSLO)["features"]:
        alone = {"features": [name], "j": 1, "objective": "label", "drop_labels": False}
        rows.append([public_name(name), *_both_scores(trial, System("oslo", alone))])
    table = ResultTable(
        "oslo-templates",
        "Oslo: each template alone",
        "Which kind of feature is best on its own? Every label gets the same template, with j = 1. The first row "
        "gives the commonest label to everything, and is the score to beat. This is the paper's Table 2.",
        ["template", *score_names(TUNING), *score_names(HELD_OUT)],
        rows,
        Plot("dots", "{template}", _BOTH_F1),
    )
    yield ranked(table)


def combinations(trial: Trial) -> Iterator[ResultTable]:
    """The combinations of templates, then the best one at each j."""
    found = trial.run(OSLO).fitted.search.whole
    counts = Counts(*(each[:, :, 0] for each in found.counts))
    f1 = counts.micro().f1
    order = np.argsort(-f1.max(axis=1), kind="stable")

    def at(features: int, j: int) -> list[Cell]:
        return [f"{found.js[j]:g}", *scores(Counts(*(each[features, j] for each in counts)))]

    yield ResultTable(
        "oslo-combinations",
        "Oslo: combinations of templates",
        "Do templates help one another? Here every label has the same templates and j. The best combination is "
        "first; being the best of many flatters its score.",
        ["templates", f"{TUNING} F1 at j = {found.js[0]:g}", "best j", *score_names(TUNING)],
        [
            [_named(found.combinations[each]), per_cent(f1[each, 0]), *at(each, f1[each].argmax())]
            for each in order
        ],
        most_shown=20,
    )
    yield ResultTable(
        "oslo-cost-factor",
        "Oslo: the cost factor",
        "What does it cost to miss fewer labels? As j grows, recall usually rises and precision falls, and F1 "
        f"peaks between. The templates are {_named(found.combinations[order[0]])}.",
        ["j", *score_names(TUNING)],
        [at(order[0], j) for j in range(len(found.js))],
        Plot("lines", "j", score_names(TUNING), "Score, %"),
    )


def settings(trial: Trial) -> Iterator[ResultTable]:
    """Each label's chosen templates and j."""
    run = trial.run(OSLO)
    choices, counts = run.fitted.search.whole.choose(run.settings)
    rows: list[list[Cell]] = [
        [
            label,
            _named(choice.features),
            f"{choice.j:g}",
            "kept" if choice.is_kept else "dropped",
            *scores(Counts(*own)),
        ]
        for label, choice, *own in zip(trial.labels, choices, *counts, strict=False)
    ]
    rows.append([ALL_LABELS, "", "", "", *scores(counts)])
    rows.append([AFTER_DROPPING, "", "", "", *scores(_tuning_counts(run))])
    yield ResultTable(
        "oslo-settings",
        "Oslo: each label's settings",
        "What did the search choose for each label? A label is dropped, and never given, where its errors would "
        "lower the overall F1; its gold still counts against recall in the last row. This is the paper's Table 3.",
        ["label", "templates", "j", "outcome", *score_names(TUNING)],
        rows,
    )


def held_out(trial: Trial) -> Iterator[ResultTable]:
    """Held-out scores for each label, then for each way of choosing."""
    caption = (
        "How well does the finished system do on rows that it never saw? A dropped label is never guessed. "
        "This is the paper's Table 4, with the dropped labels listed too."
    )
    yield label_table("oslo-held-out", "Oslo: held-out scores", caption, trial.names, trial.counts(OSLO))
    rows = [["j = 1", *_both_scores(trial, System("oslo", {"j": 1})), None]]
    for name, (changes, published) in VARIANTS.items():
        rows.append([name, *_both_scores(trial, System("oslo", changes)), published])
    table = ResultTable(
        "oslo-systems",
        "Oslo: what each part of the search adds",
        "Is more tuning worth it? The first row searches the templates alone, and each next row searches more. "
        "The last is the paper's future work, with thresholds too. A gain in the tuning score alone is no gain.",
        ["system", *score_names(TUNING), *score_names(HELD_OUT), f"{PUBLISHED} F1 on i2b2"],
        rows,
        Plot("dots", "{system}", _BOTH_F1),
    )
    yield ranked(table)


def _tuning_counts(run: Run) -> Counts:
    choices, (right, guessed, gold) = run.fitted.search.whole.choose(run.settings)
    is_kept = np.array([choice.is_kept for choice in choices])
    return Counts(right * is_kept, guessed * is_kept, gold)


def _both_scores(trial: Trial, system: System) -> list[Cell]:
    return [*scores(_tuning_counts(trial.run(system))), *scores(trial.counts(system))]


def _named(features: Combination) -> str:
    return " + ".join(map(public_name, features))
