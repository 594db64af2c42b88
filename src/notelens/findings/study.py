"""A study made ready for counting: coders merged, its random sample found, and every row scored."""

from dataclasses import dataclass
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.findings.scoring import Scoring, score_study, study_labels
from notelens.models.model import STARTER_NOTICE, Model, load
from notelens.stats.coders import merge_coders
from notelens.stats.design import Design, find_design
from notelens.stats.prevalence import prevalence_table
from notelens.stats.units import Grouping, group_rows

MODEL_COUNTS = (
    "These are model counts, not estimates: with no random sample of coded rows, the model's errors can't be "
    "corrected and no interval can be given. Draw one with `notelens sample`."
)


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    model: Model | None
    labels: list[str]
    unit: str
    design: Design
    show_small: bool
    merged_coders: bool

    @classmethod
    def of(cls, given: Corpus, model: Model | None, unit: str, show_small: bool) -> "Study":
        if not len(given):
            raise NotelensError("The input has no rows. `notelens inspect` shows what was read.")
        # Dropping every tie between two coders would lower each share.
        corpus = merge_coders(given, "first")
        if model is None and not corpus.is_read.any() and "predicted" not in corpus.frame.columns:
            model = load("starter")
        labels = study_labels(corpus, model)
        if not labels:
            raise NotelensError("No row has a label, so there is nothing to count. Name a model with -m.")
        merged = corpus.is_read.sum() < given.is_read.sum()
        return cls(corpus, model, labels, unit, find_design(corpus, unit), show_small, bool(merged))

    def grouping(self, column: str) -> Grouping:
        return group_rows(self.corpus, column, self.unit, self.design.weights > 0, self.show_small)

    def score(self, unseen: bool, seed: int) -> Scoring:
        return score_study(self.corpus, self.labels, self.model, unseen, seed)

    def table(self, scoring: Scoring, grouping: Grouping | None, finite: bool) -> dict[str, Any]:
        if self.design.origin == "none" and scoring.guesses is None:
            raise NotelensError(
                " ".join(["There is no coded sample to count.", *self.design.notes, scoring.note])
            )
        table = prevalence_table(
            self.corpus,
            self.labels,
            self.design,
            scoring.guesses,
            unit=self.unit,
            grouping=grouping,
            finite=finite,
            show_small=self.show_small,
        )
        unused = sorted(set(self.labels) - set(self.corpus.label_names())) if table["coded"] != 0 else []
        notes = [
            MODEL_COUNTS if table["method"] == "model counts" else "",
            *table["notes"],
            f"No coder used {', '.join(unused)}; the figures assume that they looked for it."
            if unused
            else "",
            "Sentences with several coders keep the majority's labels; the first coder breaks ties."
            if self.merged_coders
            else "",
            scoring.note,
            STARTER_NOTICE if scoring.source == "model" and self.model and self.model.is_starter else "",
        ]
        return table | {"scores": scoring.source, "notes": [note for note in notes if note]}


def prevalence(
    corpus: Corpus,
    model: Model | None = None,
    *,
    unit: str = "documents",
    by: str | None = None,
    unseen: bool = False,
    finite: bool = False,
    show_small: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """The share of documents, people or sentences with each label, as `notelens prevalence --json` prints it.

    `corpus` is the whole study, with its coded sample. `unseen` says that the model never trained on the
    coded rows; `finite` makes intervals about this input alone; `show_small` shows counts from 1 to 9.
    """
    study = Study.of(corpus, model, unit, show_small)
    grouping = study.grouping(by) if by else None
    scoring = study.score(unseen, seed) if study.design.needs_scores else Scoring("none")
    return study.table(scoring, grouping, finite)
