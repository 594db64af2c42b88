"""NRC's tables: ablation, scores by label, confusions and the latent sequence model."""

from collections.abc import Iterator
from typing import Any

from notelens.experiments.table import (
    HELD_OUT,
    NO_LABEL,
    PUBLISHED,
    TUNING,
    Cell,
    Plot,
    ResultTable,
    label_table,
    ranked,
    score_names,
    scores,
)
from notelens.experiments.trial import System, Trial
from notelens.stats import confusions as confusion_counts

_ADDED = ("sentence", "thesaurus", "character", "document")
# Each row's settings, and its F1 on the i2b2 test set in the paper.
ABLATIONS: dict[str, tuple[dict[str, Any], float]] = {
    "base": ({"features": ["base"]}, 54.02),
    "base, no class weights": ({"features": ["base"], "class_weights": False}, 51.28),
    "base + sentence": ({"features": ["base", "sentence"]}, 53.36),
    "base + thesaurus": ({"features": ["base", "thesaurus"]}, 53.33),
    "base + character": ({"features": ["base", "character"]}, 55.61),
    "base + document": ({"features": ["base", "document"]}, 54.01),
    "base + all": ({"features": ["base", *_ADDED]}, 55.22),
}
LATENT: dict[str, tuple[System, float | None]] = {
    "one classifier per label": (System("nrc"), 55.22),
    "latent, submitted": (System("nrc-latent", {"system": "submitted"}), 52.69),
    "latent, post-evaluation": (System("nrc-latent", {"system": "post-evaluation"}), 54.63),
    "latent, tuned on this corpus": (System("nrc-latent", {"system": "tuned"}), None),
}
_ON_I2B2 = f"{PUBLISHED} F1 on i2b2"


def ablation(trial: Trial) -> Iterator[ResultTable]:
    """The base system with each change."""
    rows = []
    for name, (settings, published) in ABLATIONS.items():
        system = System("nrc", settings)
        run, held_out = trial.run(system), trial.counts(system)
        tuning = run.fitted.search.tuning_counts()
        rows.append([name, f"{run.fitted.chosen['c']:.4g}", *scores(tuning), *scores(held_out), published])
    table = ResultTable(
        "nrc-ablation",
        "NRC: ablation",
        "Which kinds of feature help? Each row changes one thing in the base system, and the last adds every "
        "kind. A row that scores above “base” helps here, though a gap of a point or so may be chance. "
        "This is the paper's Table 2, and the last row is also its Table 1's System 2.",
        ["system", "C*", *score_names(TUNING), *score_names(HELD_OUT), _ON_I2B2],
        rows,
        Plot("dots", "{system}", [f"{HELD_OUT} F1", f"{TUNING} F1"]),
    )
    yield ranked(table)


def per_label(trial: Trial) -> Iterator[ResultTable]:
    """The full system's held-out scores for each label."""
    caption = (
        "Which labels does the full system learn? Those with few gold examples usually score lowest, and "
        "their scores are the least certain. This is the paper's Table 3."
    )
    yield label_table(
        "nrc-per-label", "NRC: scores by label", caption, trial.names, trial.counts(System("nrc"))
    )


def confusions(trial: Trial) -> Iterator[ResultTable]:
    """The full system's commonest errors."""
    found = confusion_counts.confusions(trial.gold, trial.held_out(System("nrc")), trial.names)
    rows: list[list[Cell]] = [
        [*pair["labels"], "one for the other", pair["count"]] for pair in found["pairs"]
    ]
    totals = {"confusions": sum(pair["count"] for pair in found["pairs"])}
    for error in ("missed", "spurious"):
        rows += [[label, NO_LABEL, error, size] for label, size in found[error].items() if size]
        totals[error] = sum(found[error].values())
    yield ResultTable(
        "nrc-confusions",
        "NRC: confusions",
        "What goes wrong most often? Two labels that are often taken for each other may overlap in the codebook. "
        "Each missed label is paired with each spurious label of its row, in either order: "
        "{confusions:,} pairs. With nothing to pair with, {missed:,} labels were missed and {spurious:,} "
        "were spurious.".format(**totals),
        ["label", "confused with", "error", f"{HELD_OUT} errors"],
        sorted(rows, key=lambda row: -int(row[-1] or 0)),
        most_shown=20,
    )


def latent(trial: Trial) -> Iterator[ResultTable]:
    """The latent model beside the full system."""
    rows = [[name, *scores(trial.counts(system)), published] for name, (system, published) in LATENT.items()]
    table = ResultTable(
        "nrc-latent",
        "NRC: the latent sequence model",
        "Does it help to learn which words carry each label? The first row is the full system without that. "
        "The authors submitted λ = 0.01 and one round of training, and later used λ = 0.03 and two rounds; the "
        "last row chooses λ, the costs and the rounds afresh. This is the paper's Table 4.",
        ["system", *score_names(HELD_OUT), _ON_I2B2],
        rows,
        Plot("dots", "{system}", [f"{HELD_OUT} F1"]),
    )
    yield ranked(table)
