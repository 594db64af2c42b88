"""A study made ready for counting: coders merged, its random sample found, and every row scored once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.findings import odds, shares
from notelens.findings.labels import nameable, study_labels, with_parents
from notelens.findings.prepared import Prepared, weigh
from notelens.findings.scoring import Scoring, score_study
from notelens.models.model import Model, load
from notelens.models.starter import STARTER_NOTICE, starter_codebook
from notelens.recipes.train import train
from notelens.stats.covariates import covariates
from notelens.stats.design import Design, find_design
from notelens.stats.nesting import descendants, judged_throughout
from notelens.stats.sampling import one_row_each
from notelens.stats.tally import Evidence, Predictions
from notelens.stats.units import Grouping, group_rows, unit_numbers
from notelens.stats.verdicts import label_verdicts
from notelens.text.units import unit_of

By = str | Sequence[str] | None
MODEL_COUNTS = (
    "These are model counts, not estimates: with no random sample of coded rows, the model's errors can't be "
    "corrected and no interval can be given. Draw a sample and code it."
)


@dataclass(frozen=True, eq=False)
class Analysis:
    """Made by `Analysis.of`. Scoring is the slow part: it happens once, for the first result that needs it."""

    as_coded: Corpus  # one row a sentence
    model: Model | None
    labels: list[str]
    unit: str
    design: Design
    merged_coders: bool
    unseen: bool
    assume_random: bool
    seed: int
    _scored: list[Scoring] = field(default_factory=list, repr=False)

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        model: Model | None = None,
        *,
        unit: str = "documents",
        unseen: bool = False,
        assume_random: bool = False,
        seed: int = 0,
    ) -> "Analysis":
        """Prepare the whole study, with its coded sample, to count documents, people or sentences.

        `unseen` says that the model never trained on the sample. `assume_random` says that coding with no
        recorded chances is a random sample, whatever the data suggest.
        """
        given = as_corpus(corpus)
        if not len(given):
            raise NotelensError("The input has no rows. `notelens inspect` shows what was read.")
        corpus = one_row_each(given)
        is_merged = len(corpus) < len(given) and corpus.is_read.sum() < given.is_read.sum()
        design = find_design(corpus, unit, assume_random)
        if model is None and not corpus.is_read.any() and "predicted" not in corpus.frame.columns:
            model = _without_coding(corpus, seed)
        coded = set(corpus.label_names())
        if model and design.origin == "census" and coded and coded.isdisjoint(model.labels):
            raise NotelensError(
                "Every row reads as coded, but with none of the model's labels. If the input's yes/no columns are "
                "metadata, add --label-columns none. If they are people's coding, leave the model out."
            )
        labels = study_labels(corpus, model)
        if not labels:
            raise NotelensError("No row has a label, so there is nothing to count. Name a model with -m.")
        return cls(corpus, model, labels, unit, design, bool(is_merged), unseen, assume_random, seed)

    def counting(self, unit: str) -> "Analysis":
        """The same study and scores, counting another unit."""
        return replace(self, unit=unit, design=find_design(self.as_coded, unit, self.assume_random))

    @cached_property
    def corpus(self) -> Corpus:
        """One row a sentence, where each label brings the codes above it."""
        return self.as_coded.with_parents()

    @cached_property
    def row_unit(self) -> str:
        return unit_of(self.corpus)

    @cached_property
    def gold(self) -> np.ndarray:
        return self.corpus.label_matrix(self.labels)

    @cached_property
    def judged(self) -> np.ndarray:
        return judged_throughout(self.as_coded, self.labels)

    @property
    def scoring(self) -> Scoring:
        """Every row's scores and labels, from models that never trained on it."""
        if not self._scored:
            sample = self.design.weights > 0
            scoring = score_study(self.as_coded, self.labels, self.model, self.unseen, self.seed, sample)
            if scoring.predictions is not None:
                below = descendants(self.labels, self.corpus.codebook)
                scoring = replace(scoring, predictions=with_parents(scoring.predictions, below))
            self._scored.append(scoring)
        return self._scored[0]

    def groupings(self, by: By, show_small: bool = False) -> list[Grouping]:
        """The groups that each of `by` makes. Unless `show_small`, those of under 10 writers are pooled."""
        listed = dict.fromkeys([by] if isinstance(by, str) else by or ())
        return [
            group_rows(self.corpus, each, self.unit, self.design.weights > 0, show_small) for each in listed
        ]

    def prevalence(
        self, by: By = None, *, finite: bool = False, show_small: bool = False, width: float | None = None
    ) -> dict[str, Any]:
        """The result of `findings.prevalence`. Ask for all of one output's groups at once, to protect it whole."""
        groupings = self.groupings(by, show_small)
        prepared = self.prepared([each.column for each in groupings], show_small)
        return shares.prevalence(prepared, groupings, finite, width)

    def more_to_code(
        self, width: float = 0.1, *, finite: bool = False, show_small: bool = False
    ) -> dict[str, int | None]:
        """For each label that is not hidden, how many more units to code for an interval `width` wide.

        None means that even coding everything won't do.
        """
        return self.prevalence(finite=finite, show_small=show_small, width=width)["more_to_code"]

    def regress(self, on: str, *, show_small: bool = False, beside: By = None) -> dict[str, Any]:
        """The result of `findings.regress`. `beside` names the groups of any tables in the same output."""
        if self.design.origin == "none":
            raise NotelensError(
                " ".join(
                    [
                        "A regression needs a coded random sample, to correct the model's errors.",
                        *self.design.notes,
                    ]
                )
            )
        formula = covariates(self.corpus, on, self.unit, lambda by: self.groupings(by, show_small)[0])
        return odds.regress(
            self.prepared(formula.columns, show_small), formula, self.groupings(beside, show_small)
        )

    def accuracy(self, result: dict[str, Any]) -> dict[str, dict[str, Any]] | None:
        """`stats.verdicts` on the weighted sample, for the labels of a prevalence `result`; None without scores.

        A label that is hidden there keeps only its verdict. Rows picked for being hard are left out, since they
        would make the model look worse than it is.
        """
        rows = self.design.weights > 0
        if not rows.any() or (predictions := self.scoring.predictions) is None:
            return None
        arrays = (self.gold, predictions.predicted, self.judged, self.corpus.groups, self.design.weights)
        entries = label_verdicts(*(each[rows] for each in arrays))
        found = dict(zip(self.labels, entries, strict=True))
        return {
            label: found[label]
            if cell.get("coded_only", {}).get("count") is not None
            else {"verdict": found[label]["verdict"]}
            for label, cell in result["labels"].items()
        }

    def prepared(self, by: Sequence[str] = (), show_small: bool = False) -> Prepared:
        """The labels that an output may name, with each row's weight for each, given the output's groups."""
        corpus, design, units = self.corpus, self.design, unit_numbers(self.corpus, self.unit)
        named = show_small | nameable(corpus, self.labels, self.gold, self.model)
        labels, gold, judged = list(compress(self.labels, named)), self.gold[:, named], self.judged[:, named]
        if not labels:
            raise NotelensError(
                "Each label is given to one or two writers, so none is shown without --show-small."
            )
        # The quick checks of the sample come before the slow scoring.
        weighing = weigh(corpus, self.unit, design, labels, judged, by, self.assume_random)
        scoring = self.scoring if design.needs_scores else Scoring("none")
        found = scoring.predictions
        if found is None and design.origin == "none":
            raise NotelensError(" ".join(["There is no coded sample to count.", *design.notes, scoring.note]))
        if found is not None:
            if weighing.assumed is not None:
                weighing.assumed.check_scores(found.scores)
            found = Predictions(found.scores[:, named], found.predicted[:, named], found.known[named])
        corrects = design.origin != "none" and found is not None and bool(found.known.any())
        unused = list(compress(labels, (judged.sum(axis=0) > 0) & (gold.sum(axis=0) == 0)))
        heading = self._heading(labels, scoring, corrects, unused, weighing.notes)
        rows = Evidence(units, corpus.groups, gold, weighing.weights, weighing.unreached, found, corrects)
        below = descendants(labels, corpus.codebook)
        return Prepared(rows, labels, below, heading | {"small_counts_hidden": not show_small})

    def _heading(
        self, labels: list[str], scoring: Scoring, corrects: bool, unused: list[str], on_sample: list[str]
    ) -> dict[str, Any]:
        is_sampled, unnamed = self.design.origin != "none", len(self.labels) - len(labels)
        notes = {
            MODEL_COUNTS: not is_sampled,
            **dict.fromkeys(on_sample, True),
            f"No coder used {', '.join(unused)}; the figures assume that they looked for it.": unused,
            f"Labels left out, since their names may be the words of one or two writers: {unnamed:,}.": unnamed,
            "Rows with several coders keep the majority's labels; the first coder breaks ties.": self.merged_coders,
            scoring.note: scoring.note,
            STARTER_NOTICE: scoring.card and scoring.card.get("starter"),
        }
        codes = [code for code in self.corpus.codebook if code.label in labels and code.parent in labels]
        return {
            "unit": self.row_unit if self.unit == "sentences" else self.unit,
            "row_unit": self.row_unit,
            "writers": self.corpus.group_name,
            "method": "prediction-powered" if corrects else "coded rows" if is_sampled else "model counts",
            "sample": self.design.origin,
            "scores": scoring.source,
            "recipe": scoring.recipe,
            "parents": {code.label: code.parent for code in codes},
            "notes": [note for note, applies in notes.items() if applies],
        }


def prevalence(
    corpus: Corpus,
    model: Model | None = None,
    *,
    unit: str = "documents",
    by: By = None,
    unseen: bool = False,
    assume_random: bool = False,
    finite: bool = False,
    show_small: bool = False,
    width: float | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """The share of documents, people or sentences with each label, as `notelens prevalence --json` prints it.

    `corpus` is the whole study, with its coded sample. `by` names groups, such as `["sex*site", "age:by10"]`.
    `finite` makes intervals about this input alone; `show_small` shows what 1 to 9 writers said; `width`, from
    0 to 1, adds how many more to code for intervals that wide. The rest is as for `Analysis.of`.
    """
    analysis = Analysis.of(corpus, model, unit=unit, unseen=unseen, assume_random=assume_random, seed=seed)
    return analysis.prevalence(by, finite=finite, show_small=show_small, width=width)


def regress(
    corpus: Corpus,
    on: str,
    model: Model | None = None,
    *,
    unit: str = "documents",
    unseen: bool = False,
    assume_random: bool = False,
    show_small: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """Each label's logistic regression `on` metadata such as "sex + age", as `notelens regress --json` prints it.

    `result["labels"][label][term]` holds `estimate`, `low` and `high` in log odds. The rest is as for `prevalence`.
    """
    analysis = Analysis.of(corpus, model, unit=unit, unseen=unseen, assume_random=assume_random, seed=seed)
    return analysis.regress(on, show_small=show_small)


def _without_coding(corpus: Corpus, seed: int) -> Model:
    """The model that labels a study with no coding: one from its own codebook, else the starter."""
    own = {code.label for code in corpus.codebook} - {code.label for code in starter_codebook()}
    return train(corpus, seed=seed) if own else load("starter")
