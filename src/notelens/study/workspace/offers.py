"""The files that the page can hand over, each with the commands that make the same file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notelens.core.errors import unknown
from notelens.study.workspace.questions import Question, StudyFile, command, file_name, typed

FIGURE = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
TABLE = {".xlsx": "Excel", ".csv": "CSV"}
STATISTICS = TABLE | {".sav": "SPSS", ".dta": "Stata"}
SENTENCES = TABLE | {".qdpx": "NVivo, ATLAS.ti, MAXQDA", ".html": "Page to read", ".jsonl": "JSON Lines"}
MODEL, LABELLED = "model.notelens", "labelled.jsonl"


@dataclass(frozen=True)
class Offer:
    title: str
    about: str
    formats: dict[str, str]  # each extension, with its name
    holds: str = "figures"  # or "cases", or "text"


OFFERS = {
    "report": Offer(
        "Report",
        "The findings in words, with plots, accuracy and a methods paragraph.",
        {".html": "Web page"},
    ),
    "prevalence": Offer("How common each label is", "With the groups chosen under Findings.", FIGURE | TABLE),
    "regression": Offer("Odds ratios", "For the columns chosen under Findings.", FIGURE | TABLE),
    "agreement": Offer("Agreement between coders", "Kappa and alpha for each label.", FIGURE | TABLE),
    "commands": Offer(
        "Commands", "Those that make each of these files again from the study’s file.", {".txt": "Text"}
    ),
    "model": Offer(
        "Model",
        "Trained on your coding, to label other writing. By default it keeps no word that under 3 writers used.",
        {".notelens": "Model file"},
        "cases",
    ),
    "per-unit": Offer(
        "One row a document or person",
        "Labels as 1 or 0, the model’s scores, and your columns. Keep it as safe as your case sheet.",
        STATISTICS,
        "cases",
    ),
    "labelled": Offer(
        "Labelled sentences",
        "Every sentence, with people’s labels and the model’s kept apart.",
        SENTENCES,
        "text",
    ),
    "study": Offer(
        "The study itself",
        "All its text and coding: a backup, or a copy for a colleague.",
        {".review": "Study file"},
        "text",
    ),
}


def checked(kind: str, suffix: str) -> Offer:
    """The offer of that kind, if it has that format."""
    if kind not in OFFERS:
        raise unknown("file", kind, OFFERS)
    if suffix not in OFFERS[kind].formats:
        raise unknown("format", suffix, OFFERS[kind].formats)
    return OFFERS[kind]


def rows_of(question: Question) -> str:
    """What a row of "per-unit" is."""
    return "people" if question.unit == "people" else "documents"


def commands(
    kind: str, suffix: str, source: StudyFile, question: Question, training: dict[str, Any]
) -> list[str]:
    """What to run, in the study's folder, for the same file. `training` holds `review`'s arguments of `train`."""
    study, out = file_name(source), ("-o", kind + suffix)
    settings = [
        word for pair in (training.get("settings") or {}).items() for word in ("--set", "=".join(pair))
    ]
    recipe = ["--recipe", training["recipe"]] if training.get("recipe") else []
    seed = ["--seed", str(source.seed)] if source.seed else []
    train = typed(["train", study, *recipe, *settings, *seed, "-o", MODEL])
    label = ["label", study, "-m", MODEL]
    return {
        "report": [command("report", source, question, "--title", Path(source.path).stem, *out)],
        "prevalence": [command("prevalence", source, question, *out)],
        "regression": [command("regress", source, question, *out)] if question.on else [],
        "agreement": [
            command(
                "agreement", source, question, "--figure" if suffix in FIGURE else "--table", kind + suffix
            )
        ],
        "model": [train],
        "labelled": [train, typed([*label, *out])],
        "per-unit": [
            train,
            typed([*label, "-o", LABELLED]),
            typed(["convert", LABELLED, "--per", rows_of(question), *out]),
        ],
    }.get(kind, [])


def described(source: StudyFile, question: Question, training: dict[str, Any]) -> list[dict[str, Any]]:
    """Each offer for the page, with the commands for its first format."""
    return [
        vars(offer)
        | {"kind": kind, "commands": commands(kind, next(iter(offer.formats)), source, question, training)}
        for kind, offer in OFFERS.items()
    ]
