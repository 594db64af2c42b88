"""Oslo's classifiers on one set of training rows, with SVMlight's defaults."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from notelens.features.catalogue import LOG_ODDS, templates_named
from notelens.features.log_odds import cross_fitted_sums, odds_features, odds_table
from notelens.features.space import FeatureSpace
from notelens.features.template import Template
from notelens.features.templates.ngrams import BIAS
from notelens.features.templates.stems import STEMS
from notelens.models.linear import LinearModel
from notelens.models.oslo import NEVER, OsloModel
from notelens.recipes.nrc import pair_weights
from notelens.solvers.lanes import LANES
from notelens.solvers.sparse import Rows, side_by_side
from notelens.solvers.svm import svm_path
from notelens.training.examples import Examples
from notelens.training.settings import Settings

Combination = tuple[str, ...]  # of names in the setting `features`


class Choice(NamedTuple):
    """One label's classifier."""

    features: Combination
    j: float
    threshold: float = 0.0
    is_kept: bool = True


def templates_of(names: Sequence[str]) -> list[Template]:
    """The bias, then the templates to extract: log odds are worked out from the stems."""
    return templates_named(STEMS.name if name == LOG_ODDS else name for name in names)


class Fold:
    """Features as found on the `train` rows, for those and for the `test` rows."""

    def __init__(
        self, examples: Examples, train: np.ndarray, test: np.ndarray, settings: Settings, seed: int
    ) -> None:
        self.examples, self.train, self.test, self.settings, self.seed = examples, train, test, settings, seed
        self.gold, self.weights = examples.gold[train], pair_weights(examples, train)
        self.templates = {name: templates_of([name])[1:] for name in settings["features"]}
        self._parts: dict[Template, tuple[FeatureSpace, Rows, Rows]] = {}

    def part(self, template: Template) -> tuple[FeatureSpace, Rows, Rows]:
        """A template's features above the privacy floor, and the training and test rows in them."""
        if template not in self._parts:
            scheme = "presence" if self.settings["presence"] else "counts"
            fitted = self.examples.features.fit_space([template], scheme, self.train)  # type: ignore[arg-type]
            space, kept = fitted.space.pruned()
            train, test = (fitted.rows(rows).keep_columns(kept) for rows in (self.train, self.test))
            self._parts[template] = space, train, test
        return self._parts[template]

    @cached_property
    def odds(self) -> tuple[np.ndarray, Rows, Rows]:
        """The table of log odds, and the features that it gives the training and test rows."""
        _, train, test = self.part(STEMS)
        seen = train, self.gold, self.examples.writers[self.train], self.examples.features.floor
        judged = self.examples.judged[self.train]
        sums = cross_fitted_sums(*seen, self.seed, judged)
        # Unscaled, the sums are far longer than the counts, and drown any template that they join.
        scale = 1 / _mean_length(np.square(sums).sum(axis=1))
        table = odds_table(*seen, judged) * scale
        return table, odds_features(sums * scale), odds_features(test.times(table))

    def stateless(self, features: Combination) -> list[Template]:
        """The combination's templates, but for the log odds, which are learnt from labels."""
        return list(
            dict.fromkeys(each for name in features if name != LOG_ODDS for each in self.templates[name])
        )

    def solve(
        self, features: Combination, labels: np.ndarray, path: Sequence[np.ndarray], tolerance: float
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Weights and test scores for these labels, at each list of their values of j in turn.

        The weights are for the intercept, then each stateless template, then the log odds.
        """
        parts = [self.part(template)[1:] for template in self.stateless(features)]
        parts += [self.odds[1:]] * (LOG_ODDS in features)
        squares = np.zeros(len(self.train))
        for rows, _ in parts:
            squares += np.diff(np.append(0, np.cumsum(rows.values**2, dtype=float))[rows.starts])
        norm = _mean_length(squares)
        # SVMlight's intercept is free. A constant column as long as a typical row costs next to nothing.
        constant = [Rows.from_dense(np.full((len(rows), 1), norm)) for rows in (self.train, self.test)]
        train, test = (side_by_side(blocks) for blocks in zip(constant, *parts, strict=True))
        gold, counts = self.gold[:, labels], None if self.weights is None else self.weights[:, labels]
        # SVMlight's default C is one over the square of the rows' mean length.
        c = (self.settings["c"] or norm**-2) * gold.any(axis=0)
        for weights in svm_path(
            train,
            gold,
            [np.array([c, c * js]) for js in path],
            weights=counts,
            tolerance=tolerance,
            seed=self.seed,
        ):
            scores = test.times(weights)
            weights[0] *= norm
            yield weights, scores

    def scores_by_j(self, features: Combination, js: np.ndarray, tolerance: float) -> np.ndarray:
        """Test scores [j, rows, labels]. Values of j share the solver's lanes where labels leave some free."""
        labels = self.gold.shape[1]
        together = max(count for count in range(1, max(LANES // labels, 1) + 1) if len(js) % count == 0)
        path = np.repeat(js.reshape(together, -1).T, labels, axis=1)
        solved = self.solve(features, np.tile(np.arange(labels), together), list(path), tolerance)
        scores = np.array([scores for _, scores in solved]).reshape(
            len(path), len(self.test), together, labels
        )
        return scores.transpose(2, 0, 1, 3).reshape(len(js), len(self.test), labels)

    def chosen(
        self, choices: Sequence[Choice], tolerance: float
    ) -> Iterator[tuple[Combination, np.ndarray, np.ndarray, np.ndarray]]:
        """For each combination that some labels chose: it, those labels, their weights and their test scores."""
        users = defaultdict(list)
        for label, choice in enumerate(choices):
            users[choice.features].append(label)
        for features, labels in users.items():
            js = np.array([choices[label].j for label in labels])
            yield features, np.array(labels), *next(self.solve(features, np.array(labels), [js], tolerance))

    def predict(self, choices: Sequence[Choice], tolerance: float) -> np.ndarray:
        """Booleans [test rows, labels], by each label's chosen classifier."""
        scores = np.zeros((len(self.test), len(choices)), np.float32)
        for _, labels, _, found in self.chosen(choices, tolerance):
            scores[:, labels] = found
        return scores > thresholds_of(choices)

    def model(self, choices: Sequence[Choice], tolerance: float) -> OsloModel:
        """All the labels' classifiers in one matrix, with zeros for the templates that a label doesn't use."""
        names = [name for name in self.templates if any(name in choice.features for choice in choices)]
        templates = list(dict.fromkeys([BIAS, *(each for name in names for each in self.templates[name])]))
        spaces = [self.part(template)[0] for template in templates]
        space = replace(
            spaces[0],
            vocabularies=[each.vocabularies[0] for each in spaces],
            column_weights=np.concatenate([each.column_weights for each in spaces]),
            lengths=[1.0] * len(spaces),
        )
        columns = dict(zip(templates, np.split(np.arange(space.width), space.offsets[1:-1]), strict=True))
        size = len(choices)
        matrix, top = np.zeros((space.width, size), np.float32), np.zeros((size, size), np.float32)
        for features, labels, weights, _ in self.chosen(choices, tolerance):
            own = np.concatenate([columns[template] for template in (BIAS, *self.stateless(features))])
            matrix[np.ix_(own, labels)] = weights[: len(own)]
            if LOG_ODDS in features:
                matrix[np.ix_(columns[STEMS], labels)] += self.odds[0] @ weights[-2 * size : -size]
                top[:, labels] = weights[-size:]
        linear, top_names = LinearModel(space, matrix, thresholds_of(choices)), list(self.examples.labels)
        if LOG_ODDS not in names:
            return OsloModel(linear, top[:0], 0, top, top_names)
        return OsloModel(linear, self.odds[0], int(space.offsets[templates.index(STEMS)]), top, top_names)


def thresholds_of(choices: Sequence[Choice]) -> np.ndarray:
    """Each label's threshold, out of reach for a dropped label."""
    return np.array([choice.threshold if choice.is_kept else NEVER for choice in choices], np.float32)


def _mean_length(squares: np.ndarray) -> float:
    return float(np.sqrt(squares).sum() / max(len(squares), 1)) or 1.0
