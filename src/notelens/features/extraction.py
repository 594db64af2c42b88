"""Features of a training set, extracted once and then weighted for each fold."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads, thread_count
from notelens.features.space import NORM_POWER, FeatureSpace, Scheme
from notelens.features.template import Template
from notelens.features.templates.ngrams import base_scales
from notelens.features.templates.scoped import SCOPED
from notelens.features.vocabulary import Collector, Vocabulary, group_frequencies
from notelens.features.weighting import rarity, relevance
from notelens.solvers.sparse import GrowingRows, Rows
from notelens.text.batch import Batch
from notelens.text.contacts import without_contacts

PIECE_CHARACTERS = 1_000_000  # a piece's analyses take a hundred times as many bytes
# Past this many counts (200,000 short sentences), they and two threads' weighted copies would pass half a gigabyte.
MOST_HELD_COUNTS = 25_000_000
Result = TypeVar("Result")


class FittedSpace(NamedTuple):
    """A feature space that was fitted on some rows of an extraction."""

    space: FeatureSpace
    rows: Callable[[np.ndarray], Rows]  # the weighted vectors of any whole documents, by their rows' numbers


class Extraction:
    """`groups` numbers each row's document or person; a feature must occur in `floor` of them to be used."""

    def __init__(self, batch: Batch, groups: np.ndarray, floor: int) -> None:
        self.batch, self.groups, self.floor = batch, groups, floor
        self._counted: dict[Template, tuple[Vocabulary, Rows]] = {}
        self._base_scales = np.empty(0, np.float32)
        self.token_counts = np.empty(0, np.int64)  # known once a template has been counted
        self._source: tuple[Extraction, np.ndarray] | None = None

    def take(self, rows: np.ndarray) -> "Extraction":
        """Some whole documents, drawing on this extraction instead of repeating it."""
        part = Extraction(self.batch.take(rows), self.groups[rows], self.floor)
        part._source = self, rows
        return part

    @cached_property
    def _learnable(self) -> Batch:
        return without_contacts(self.batch)

    def pieces(self) -> Iterator[Batch]:
        """The rows in consecutive batches, as a model may learn from them: with no contact details."""
        for piece in self._learnable.pieces(PIECE_CHARACTERS):
            yield piece
            piece.forget()

    def counted(self, templates: Sequence[Template]) -> list[tuple[Vocabulary, Rows]]:
        """Each template's vocabulary and counts. Call it before sharing the extraction among threads."""
        missing = [template for template in templates if template not in self._counted]
        if missing and self._source:
            source, rows = self._source
            found = [(vocabulary, counts.take(rows)) for vocabulary, counts in source.counted(missing)]
            self._counted.update(zip(missing, found, strict=True))
            self._base_scales, self.token_counts = source._base_scales[rows], source.token_counts[rows]
        elif missing:
            self._extract(missing)
        return [self._counted[template] for template in templates]

    def fit_space(
        self,
        templates: Sequence[Template],
        scheme: Scheme,
        rows: np.ndarray,
        lengths: Mapping[str, float] | None = None,
        gold: np.ndarray | None = None,
        judged: np.ndarray | None = None,
    ) -> FittedSpace:
        """The floor and the weights as found on the training rows numbered in `rows`.

        Under tfidf, `lengths` gives each template's typical norm, and `gold` (for all the extraction's rows;
        only `rows` are read) favours the features that go with some label, on the pairs that are True in `judged`.
        """
        vocabularies, counts = zip(*self.counted(templates), strict=True)
        weights, factors = [], []
        for template, part in zip(templates, counts, strict=True):
            in_rows, in_groups = group_frequencies(part, rows, self.groups)
            weight = (in_groups >= self.floor).astype(np.float32)
            if scheme == "tfidf":
                weight *= rarity(in_rows, len(rows))
                if gold is not None:
                    weight *= relevance(part, rows, gold, in_rows, judged)
            typical_norm = np.sqrt(np.sum(in_rows * weight**2) / max(len(rows), 1)) or 1.0
            weights.append(weight)
            length = (lengths or {}).get(template.name.removeprefix(SCOPED), 1.0)
            factors.append(float(length / typical_norm ** (1 - NORM_POWER)))
        space = FeatureSpace(vocabularies, scheme, np.concatenate(weights), factors)
        scales = self._base_scales if scheme == "nrc" else None
        return FittedSpace(space, lambda chosen: space.weigh(counts, chosen, scales).rows)

    def with_spaces(
        self,
        work: Callable[[int, FittedSpace], Result],
        row_sets: Sequence[np.ndarray],
        templates: Sequence[Template],
        scheme: Scheme,
        **weighting: Any,
    ) -> Iterator[Result]:
        """Yield `work(number, the space fitted on that set of rows)` for each set, as `fit_space` gives it.

        The sets run in threads. A large corpus takes them one at a time, and gives up its counts to make room:
        its vectors, which are the same, then come from reading the text again.
        """

        def fit(number: int) -> FittedSpace:
            return self.fit_space(templates, scheme, row_sets[number], **weighting)

        numbers = range(len(row_sets))
        if sum(len(counts.columns) for _, counts in self.counted(templates)) <= MOST_HELD_COUNTS:
            return in_threads(lambda number: work(number, fit(number)), numbers)
        spaces = [fitted.space for fitted in in_threads(fit, numbers)]
        self._counted.clear()
        return map(work, numbers, (FittedSpace(space, partial(self._reread, space)) for space in spaces))

    def _reread(self, space: FeatureSpace, chosen: np.ndarray) -> Rows:
        def read(piece: Batch) -> Rows:
            rows = space.vectors(piece).rows
            piece.forget()
            return rows

        vectors = GrowingRows(are_whole=False)
        pieces = self._learnable.take(chosen).pieces(PIECE_CHARACTERS // (2 * thread_count()))
        for rows in in_threads(read, pieces):
            vectors.append(rows)
        return vectors.finish()

    def _extract(self, templates: Sequence[Template]) -> None:
        collectors = [Collector(template, self.floor) for template in templates]
        scales, token_counts = [], []
        with progress.task("Extracting features", len(self.batch)) as advance:
            for piece in self.pieces():
                scales.append(base_scales(piece))
                token_counts.append(np.diff(piece.tokens.starts))
                for collector in collectors:
                    collector.add(piece)
                advance(len(piece))
        self._base_scales, self.token_counts = np.concatenate(scales), np.concatenate(token_counts)
        self._counted.update(zip(templates, in_threads(Collector.finish, collectors), strict=True))
