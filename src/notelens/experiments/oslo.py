"""Oslo's tables: the labels, each template alone, combinations, each label's settings and held-out scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.experiments.nrc import NO_LABEL
from notelens.experiments.study import Run, Study, System
from notelens.experiments.table import (
    ALL_LABELS,
    HELD_OUT,
    PUBLISHED,
    TUNING,
    Cell,
    Plot,
    Table,
    label_table,
    per_cent,
    score_names,
    scores,
)
from notelens.features.catalogue import public_name
from notelens.recipes.oslo import recipe
from notelens.recipes.oslo.fold import Combination
from notelens.stats.metrics import Counts, count, sum_by_group

OSLO = System("oslo")
# Other ways of choosing among the same candidates, and the F1 on the i2b2 test set in the paper.
VARIANTS: dict[str, tuple[dict[str, Any], float | None]] = {
    "one setting for all labels": ({"objective": "shared", "drop_labels": False}, None),
    "each label's own setting": ({"objective": "label", "drop_labels": False}, None),
    "and unreliable labels dropped": ({"objective": "label", "drop_labels": True}, 54.36),
    "exact search for overall F1": ({"objective": "overall", "drop_labels": True}, None),
}
_BOTH_F1 = (f"{TUNING} F1", f"{HELD_OUT} F1")


def distribution(study: Study) -> Iterator[Table]:
    def columns(part: str, corpus: Corpus) -> dict[str, list[Cell]]:
        gold = corpus.label_matrix(study.labels)
        gold = np.column_stack([gold, ~gold.any(axis=1)])
        documents = np.count_nonzero(sum_by_group(gold, corpus.documents, corpus.documents.max() + 1), axis=0)
        return {
            f"{part} sentences": gold.sum(axis=0).tolist(),
            f"{part} per cent": list(map(per_cent, gold.mean(axis=0))),
            f"{part} documents": documents.tolist(),
        }

    found = columns("training", study.train) | ({} if study.test is None else columns("test", study.test))
    rows = list(zip([*study.labels, NO_LABEL], *found.values(), strict=True))
    yield Table(
        "oslo-distribution",
        "Oslo: the distribution of labels",
        "Like the paper's Table 1. A sentence may have several labels.",
        ["label", *found],
        [*sorted(rows[:-1], key=lambda row: -row[1]), rows[-1]],
        Plot("dots", "label", ["training per cent"]),
    )


def templates(study: Study) -> Iterator[Table]:
    commonest = study.train_gold.sum(axis=0).argmax()

    def baseline(gold: np.ndarray) -> list[Cell]:
        return scores(count(gold, np.broadcast_to(np.arange(gold.shape[1]) == commonest, gold.shape)))

    rows = [[f"always {study.labels[commonest]}", *baseline(study.train_gold), *baseline(study.gold)]]
    for name in study.settings(OSLO)["features"]:
        alone = {"features": [name], "j": 1, "objective": "label", "drop_labels": False}
        rows.append([public_name(name), *_both_scores(study, study.run(System("oslo", alone)))])
    # Nothing is tuned here, so with no test set the two kinds of score are the same.
    kinds = [HELD_OUT] if study.test is None else [TUNING, HELD_OUT]
    yield Table(
        "oslo-templates",
        "Oslo: each template alone",
        "Like the paper's Table 2: one template for all labels, and j = 1. The first row is the majority baseline.",
        ["template", *(name for kind in kinds for name in score_names(kind))],
        [[row[0], *row[-3 * len(kinds) :]] for row in rows],
        Plot("dots", "template", [f"{kind} F1" for kind in kinds]),
    )


def combinations(study: Study) -> Iterator[Table]:
    found = study.run(OSLO).fitted.search.whole
    counts = Counts(*(each[:, :, 0] for each in found.counts))
    f1 = counts.micro().f1
    ranked = np.argsort(-f1.max(axis=1), kind="stable")

    def at(features: int, j: int) -> list[Cell]:
        return [f"{found.js[j]:g}", *scores(Counts(*(each[features, j] for each in counts)))]

    yield Table(
        "oslo-combinations",
        "Oslo: combinations of templates",
        "Every label has the same templates and j. The best combination is first.",
        ["templates", f"{TUNING} F1 at j = {found.js[0]:g}", "best j", *score_names(TUNING)],
        [
            [_named(found.combinations[each]), per_cent(f1[each, 0]), *at(each, f1[each].argmax())]
            for each in ranked
        ],
        most_shown=20,
    )
    yield Table(
        "oslo-cost-factor",
        "Oslo: the cost factor",
        f"j is the cost of a missed label over that of a spurious one. With {_named(found.combinations[ranked[0]])}.",
        ["j", *score_names(TUNING)],
        [at(ranked[0], j) for j in range(len(found.js))],
        Plot("lines", "j", score_names(TUNING)),
    )


def settings(study: Study) -> Iterator[Table]:
    run = study.run(OSLO)
    choices, counts = run.fitted.search.whole.choose(run.settings)
    rows: list[list[Cell]] = [
        [
            label,
            _named(choice.features),
            f"{choice.j:g}",
            "kept" if choice.is_kept else "dropped",
            *scores(Counts(*own)),
        ]
        for label, choice, *own in zip(study.labels, choices, *counts, strict=False)
    ]
    rows.append([ALL_LABELS, "", "", "", *scores(counts)])
    rows.append(["(after dropping)", "", "", "", *scores(_tuning_counts(run))])
    yield Table(
        "oslo-settings",
        "Oslo: each label's settings",
        "Like the paper's Table 3. The gold of a dropped label still counts against recall in the last row.",
        ["label", "templates", "j", "outcome", *score_names(TUNING)],
        rows,
    )


def held_out(study: Study) -> Iterator[Table]:
    run = study.run(OSLO)
    caption = "Like the paper's Table 4, with the dropped labels listed too."
    yield label_table(
        "oslo-held-out", "Oslo: held-out scores", caption, study.labels, study.counts(run.predicted)
    )
    rows = [["j = 1", *_both_scores(study, study.run(System("oslo", {"j": 1}))), None]]
    for name, (changes, published) in VARIANTS.items():
        changed, variant = run.settings | changes, run
        if changed != run.settings:
            fitted = recipe.fit_from(run.fitted.search, study.examples(changed), changed, study.seed)
            variant = study.scoring(fitted, changed)
        rows.append([name, *_both_scores(study, variant), published])
    yield Table(
        "oslo-systems",
        "Oslo: what each part of the search adds",
        "The first row searches the templates alone. The last is the paper's future work, with thresholds too.",
        ["system", *score_names(TUNING), *score_names(HELD_OUT), f"{PUBLISHED} F1 on i2b2"],
        rows,
        Plot("dots", "system", _BOTH_F1),
    )


def _tuning_counts(run: Run) -> Counts:
    choices, (right, guessed, gold) = run.fitted.search.whole.choose(run.settings)
    is_kept = np.array([choice.is_kept for choice in choices])
    return Counts(right * is_kept, guessed * is_kept, gold)


def _both_scores(study: Study, run: Run) -> list[Cell]:
    return [*scores(_tuning_counts(run)), *scores(study.counts(run.predicted))]


def _named(features: Combination) -> str:
    return " + ".join(map(public_name, features))
