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
from notelens.recipes import recipe_named
from notelens.recipes.train import model_of
from notelens.stats.metrics import Counts, count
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
    """A system fitted on all the training rows."""

    fitted: Fitted
    settings: dict[str, Any]  # as its `fit` got them
    predicted: np.ndarray  # for the rows of `Study.gold`


class Study:
    """Held-out scores are on the test rows or, with none, on the training rows by cross-validation.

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
        self._examples = {3: examples_of(Corpus(train.frame), 3)}
        self._runs: dict[str, Run] = {}
        self._predicted: dict[str, np.ndarray] = {}
        self.train, self.train_gold = self._examples[3].corpus, self._examples[3].gold
        self.test = None if test is None else coded_rows(test)
        self.scored = self.train if self.test is None else self.test
        if not len(self.scored):
            raise NotelensError("Nobody coded any row of the test set, so there is nothing to score against.")
        if self.test is None and self.train.groups.max() < 1:
            raise NotelensError(
                "Cross-validation needs at least 2 coded documents or people. Give a --test set."
            )
        trained = self._examples[3].labels
        # A label that only the test set has is never predicted, and counts against recall.
        self.labels = [*trained, *sorted(set(self.scored.label_names()) - set(trained))]
        self.gold = self.scored.label_matrix(self.labels)
        self.warnings = [] if self.test is None else _overlap(self.train, self.test)

    def settings(self, system: System) -> dict[str, Any]:
        recipe = recipe_named(system.recipe)
        shared = {name: value for name, value in self.shared.items() if name in recipe.procedure.SETTINGS}
        return recipe.resolve(shared | dict(system.settings))

    def examples(self, settings: Mapping[str, Any]) -> Examples:
        floor = settings["min_documents"]
        if floor not in self._examples:
            self._examples[floor] = Examples.of(self.train, self._examples[3].labels, floor)
        return self._examples[floor]

    def counts(self, predicted: np.ndarray) -> Counts:
        return count(self.gold, predicted)

    def run(self, system: System) -> Run:
        settings = self.settings(system)
        key = json.dumps([system.recipe, settings])
        if key not in self._runs:
            self._runs[key] = self.scoring(*self._fit(system, self.examples(settings)))
        return self._runs[key]

    def scoring(self, fitted: Fitted, settings: dict[str, Any]) -> Run:
        if self.test is None:
            return Run(fitted, settings, fitted.held_out)
        return Run(fitted, settings, self._predict(fitted, self.examples(settings), self.test))

    def on_same_folds(self, system: System, share: float = 1.0) -> tuple[np.ndarray, int]:
        """Predictions from this share of the training groups, and the mean number of rows trained on.

        Without a test set, every system gets the same outer folds and does all its tuning inside each.
        """
        examples = self.examples(self.settings(system))
        if self.test is not None and share == 1:
            return self.run(system).predicted, len(examples)
        key = json.dumps([system.recipe, self.settings(system), share])
        whole = [(np.arange(len(examples)), np.arange(len(self.scored)))]
        splits = [
            (self._part(train, share), test)
            for train, test in (whole if self.test is not None else examples.folds(self.folds, self.seed))
        ]
        if key not in self._predicted:
            predicted = np.zeros_like(self.gold)
            with progress.task(f"Training {system.recipe}", len(splits)) as advance:
                for train, test in splits:
                    part = examples.take(train)
                    predicted[test] = self._predict(self._fit(system, part)[0], part, self.scored.take(test))
                    advance(1)
            self._predicted[key] = predicted
        return self._predicted[key], round(np.mean([len(train) for train, _ in splits]))

    def _part(self, rows: np.ndarray, share: float) -> np.ndarray:
        """The rows of a random share of their groups. A smaller share lies within a larger."""
        groups = self.train.groups[rows]
        shuffled = np.random.default_rng(self.seed).permutation(np.unique(groups))
        return rows[np.isin(groups, shuffled[: round(share * len(shuffled))])]

    def _fit(self, system: System, examples: Examples) -> tuple[Fitted, dict[str, Any]]:
        settings = self.settings(system)
        settings["features"] = bind(settings["features"], examples.features).features
        return recipe_named(system.recipe).fit(examples, settings, self.seed), settings

    def _predict(self, fitted: Fitted, trained_on: Examples, corpus: Corpus) -> np.ndarray:
        model = model_of(trained_on, fitted, {}, {})
        return np.pad(model.predict(corpus), ((0, 0), (0, len(self.labels) - len(model.labels))))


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
