"""The training and test rows of an experiment, and the systems fitted on them. Each is fitted once."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from notelens.core import progress
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.features.binding import bind
from notelens.models.model import Model
from notelens.recipes import recipe_named
from notelens.recipes.oslo.recipe import fit_from
from notelens.recipes.train import model_of
from notelens.stats.disclosure import writers_with
from notelens.stats.metrics import Counts, count
from notelens.text.units import unit_of
from notelens.training.cross_fitting import cross_fit
from notelens.training.examples import Examples, Fitted
from notelens.training.gathering import coded_rows, examples_of


class System(NamedTuple):
    recipe: str
    settings: Mapping[str, Any] = {}

    @classmethod
    def parse(cls, text: str) -> "System":
        """From a recipe's name and any settings after spaces: `nrc features=base,character c=100`."""
        recipe, *pairs = re.split(r"\s+(?=\w+=)", text.strip())
        return cls(recipe, dict(pair.split("=", 1) for pair in pairs))

    @property
    def name(self) -> str:
        return " ".join([self.recipe, *described(self.settings)])


def described(settings: Mapping[str, Any]) -> list[str]:
    """KEY=VALUE for each setting, with no path but a file's own name."""
    values = (
        ",".join(value) if isinstance(value, list | tuple) else str(value) for value in settings.values()
    )
    shortened = (re.sub(r"[^,]*[/\\]", _before_path, value) for value in values)
    return list(map("{}={}".format, settings, shortened))


def _before_path(path: re.Match[str]) -> str:
    return "lexicon:" if path[0].strip().startswith("lexicon:") else ""


class Run(NamedTuple):
    """A system fitted on some rows, and the settings as its recipe got them."""

    fitted: Fitted
    settings: dict[str, Any]


class Trial:
    """Held-out scores are on the test rows or, with none, on the same outer folds for every system.

    `shared` settings go to every recipe that has them. `systems` are those to compare. No codebook is used.
    """

    def __init__(
        self,
        train: Corpus,
        test: Corpus | None = None,
        systems: Sequence[System] = (),
        shared: Mapping[str, Any] | None = None,
        folds: int = 5,
        seed: int = 0,
    ) -> None:
        self.systems, self.shared, self.folds, self.seed = systems, shared or {}, folds, seed
        floor = self.settings(System("standard"))["min_documents"]
        self._whole = examples_of(Corpus(train.frame, unit=train.unit), floor)
        self._examples = {floor: self._whole}
        self._runs: dict[str, Run] = {}
        self._predicted: dict[tuple[str, float], np.ndarray] = {}
        self._searches: dict[tuple[str, bytes], Any] = {}
        self.train, self.train_gold = self._whole.corpus, self._whole.gold
        self.test = None if test is None else coded_rows(test)
        self.scored = self.train if self.test is None else self.test
        if not len(self.scored):
            raise NotelensError("Nobody coded any row of the test set, so there is nothing to score against.")
        if self.test is None and self.train.groups.max() < 1:
            raise NotelensError(
                "Cross-validation needs at least 2 coded documents or people. Give a --test set."
            )
        trained = self._whole.labels
        # A label that is under the privacy floor, or only in the test set, counts against recall.
        self.labels = [*trained, *sorted(set(self.scored.label_names()) - set(trained))]
        self.gold = self.scored.label_matrix(self.labels)
        self.judged = self.scored.judged_matrix(self.labels)
        self.names = self._names(floor)
        self.unit = unit_of(self.train)
        self.warnings = [] if self.test is None else _overlap(self.train, self.test)

    def settings(self, system: System) -> dict[str, Any]:
        """All of a system's settings: its own, the shared ones, then its recipe's."""
        recipe = recipe_named(system.recipe)
        shared = {name: value for name, value in self.shared.items() if name in recipe.procedure.SETTINGS}
        return recipe.resolve(shared | dict(system.settings))

    def examples(self, settings: Mapping[str, Any]) -> Examples:
        """The training rows, under these settings' privacy floor."""
        floor = settings["min_documents"]
        if floor not in self._examples:
            self._examples[floor] = Examples.of(self.train, self._whole.labels, floor)
        return self._examples[floor]

    def sizes(self) -> list[str]:
        """The size of the training set, and of any test set, in words."""
        return [_size(corpus) for corpus in (self.train, self.test) if corpus is not None]

    def counts(self, system: System) -> Counts:
        """Each label's held-out counts."""
        return count(self.gold, self.held_out(system))

    def run(self, system: System) -> Run:
        """The system fitted on all the training rows, for its choices and its tuning scores."""
        if (key := self._key(system)) not in self._runs:
            self._runs[key] = self._fit(system, np.arange(len(self.train)))
        return self._runs[key]

    def held_out(self, system: System, share: float = 1.0) -> np.ndarray:
        """Booleans like `gold`, after tuning and training on this share of the training groups.

        A pair that nobody judged is never predicted, so that it counts neither for nor against.
        """

        def fit(rows: np.ndarray) -> Model:
            run = self.run(system) if len(rows) == len(self.train) else self._fit(system, rows)
            return model_of(self.examples(run.settings).take(rows), run.fitted, {}, {})

        if (key := (self._key(system), share)) not in self._predicted:
            predicted = np.zeros_like(self.gold)
            for model, rows in cross_fit(self._splits(share), fit, f"Training {system.recipe}"):
                predicted[rows, : len(model.labels)] = model.predict(self.scored.take(rows))
            self._predicted[key] = predicted & self.judged
        return self._predicted[key]

    def rows_trained_on(self, share: float) -> int:
        """The mean number of training rows behind `held_out`."""
        return round(np.mean([len(train) for train, _ in self._splits(share)]))

    def _names(self, floor: int) -> list[str]:
        """The labels as the tables show them. The name of one under the floor may be a writer's own words."""
        writers = writers_with(self.train.label_matrix(self.labels), self._whole.writers)
        if self.test is not None:
            writers += writers_with(self.gold, self.test.writers)
        numbers = np.cumsum(is_rare := np.less(writers, floor))
        return [f"(rare label {numbers[at]})" if is_rare[at] else name for at, name in enumerate(self.labels)]

    def _key(self, system: System) -> str:
        return json.dumps([system.recipe, self.settings(system)])

    def _splits(self, share: float) -> list[tuple[np.ndarray, np.ndarray]]:
        whole = [(np.arange(len(self.train)), np.arange(len(self.scored)))]
        splits = whole if self.test is not None else self._whole.folds(self.folds, self.seed)
        return [(self._part(train, share), test) for train, test in splits]

    def _part(self, rows: np.ndarray, share: float) -> np.ndarray:
        """The rows of a random share of their groups. A smaller share lies within a larger."""
        groups = self.train.groups[rows]
        shuffled = np.random.default_rng(self.seed).permutation(np.unique(groups))
        return rows[np.isin(groups, shuffled[: round(share * len(shuffled))])]

    def _fit(self, system: System, rows: np.ndarray) -> Run:
        settings = self.settings(system)
        examples = self.examples(settings)
        examples = examples if len(rows) == len(examples) else examples.take(rows)
        # Oslo's ways of choosing among candidates share one search, which is nearly all of the work.
        searched = (json.dumps(settings | {"objective": None, "drop_labels": None}), rows.tobytes())
        settings["features"] = bind(settings["features"], examples.features).features
        if system.recipe == "oslo" and searched in self._searches:
            return Run(fit_from(self._searches[searched], examples, settings, self.seed), settings)
        fitted = recipe_named(system.recipe).fit(examples, settings, self.seed)
        if system.recipe == "oslo":
            self._searches[searched] = fitted.search
        return Run(fitted, settings)


def _size(corpus: Corpus) -> str:
    unit, rows, documents = unit_of(corpus), len(corpus), int(corpus.documents.max()) + 1
    return f"{rows:,} {unit}" + (
        "" if unit == "documents" or rows == documents else f" in {documents:,} documents"
    )


def _overlap(train: Corpus, test: Corpus) -> list[str]:
    """Refuse a test set that is mostly training text, and warn of a smaller overlap."""

    def documents(corpus: Corpus) -> list[tuple[str, ...]]:
        texts = corpus.frame.select("text").with_columns(document=corpus.documents)
        return list(map(tuple, texts.group_by("document").agg("text")["text"].to_list()))

    known, tested = set(documents(train)), documents(test)
    repeated = sum(document in known for document in tested)
    if 2 * repeated > len(tested):
        raise NotelensError(
            f"{repeated:,} of the {len(tested):,} test documents are also training documents, so no score "
            "would be held out. Give another test set, or leave --test out to cross-validate."
        )
    people = len(set(train.column("person").drop_nulls()) & set(test.column("person").drop_nulls()))
    shared = {
        "test documents have the same text as a training document": repeated,
        "people wrote in both sets": people,
    }
    warnings = [
        f"{size:,} {what}, which flatters the held-out scores." for what, size in shared.items() if size
    ]
    for warning in warnings:
        progress.log.warning(warning)
    return warnings
