"""Features of a training set, extracted once and then weighted for each fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.features.space import NORM_POWER, FeatureSpace, Scheme
from notelens.features.template import Template
from notelens.features.templates.ngrams import base_scales
from notelens.features.templates.scoped import SCOPED
from notelens.features.vocabulary import Collector, Vocabulary, group_frequencies
from notelens.features.weighting import rarity, relevance
from notelens.solvers.sparse import Rows
from notelens.text.batch import Batch
from notelens.text.contacts import without_contacts

PIECE_CHARACTERS = 1_000_000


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

    def pieces(self) -> Iterator[Batch]:
        """The rows in consecutive batches, as a model may learn from them: with no contact details."""
        for piece in self.batch.pieces(PIECE_CHARACTERS):
            yield (cut := without_contacts(piece))
            cut.forget()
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
    ) -> "FittedSpace":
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
            factors.append(
                float(
                    (lengths or {}).get(template.name.removeprefix(SCOPED), 1.0)
                    / typical_norm ** (1 - NORM_POWER)
                )
            )
        space = FeatureSpace(vocabularies, scheme, np.concatenate(weights), factors)
        return FittedSpace(space, counts, self._base_scales if scheme == "nrc" else None)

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


@dataclass(frozen=True)
class FittedSpace:
    """A feature space fitted on some rows of an extraction, which gives the vectors of any of its rows."""

    space: FeatureSpace
    counts: Sequence[Rows]
    row_scales: np.ndarray | None

    def rows(self, chosen: np.ndarray) -> Rows:
        """The weighted vectors of the rows with these numbers."""
        return self.space.weigh(self.counts, chosen, self.row_scales).rows
