"""What a training procedure is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.grouping import joined
from notelens.features.extraction import Extraction
from notelens.models.protocol import Predictor
from notelens.stats.copies import distinct_groups
from notelens.stats.folds import grouped_folds
from notelens.stats.metrics import sum_by_group
from notelens.text.batch import Batch


class Origin(IntEnum):
    """Where a training row's labels came from. Only people's rows are ever scored."""

    PERSON, CODEBOOK, TEACHER = range(3)


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows to learn from, with each document's rows together and in reading order."""

    corpus: Corpus
    labels: tuple[str, ...]
    gold: np.ndarray  # bool [rows, labels]
    weights: np.ndarray  # float32 [rows, labels]: what each pair counts for; 0 where nobody judged it
    origins: np.ndarray  # each row's `Origin`
    groups: np.ndarray  # each row's person or document, with copies joined: what a fold keeps whole
    features: Extraction
    study: Corpus  # all of the input, coded or not, with its codebook: what a teacher may judge

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        labels: tuple[str, ...],
        floor: int,
        origins: np.ndarray | None = None,
        study: Corpus | None = None,
    ) -> "Examples":
        """The read rows of `corpus`, which are people's unless `origins` says otherwise."""
        origins = np.full(len(corpus), Origin.PERSON) if origins is None else origins
        weights = corpus.judged_matrix(labels).astype(np.float32)
        # Copies of a document count once. Rows made from a codebook repeat its phrases on purpose.
        is_written = origins != Origin.CODEBOOK
        written = corpus.take(is_written)
        distinct = distinct_groups(written)
        groups = distinct.max(initial=-1) + np.cumsum(~is_written)
        writers = groups.copy()
        groups[is_written], writers[is_written] = distinct, joined(distinct, written.writers)
        features = Extraction(Batch(corpus.texts, corpus.documents), writers, floor)
        study = corpus if study is None else study
        return cls(corpus, labels, corpus.label_matrix(labels), weights, origins, groups, features, study)

    def __len__(self) -> int:
        return len(self.gold)

    @property
    def batch(self) -> Batch:
        return self.features.batch

    @property
    def writers(self) -> np.ndarray:
        """What the privacy floor counts: the groups, where those that may be one person's are one."""
        return self.features.groups

    @property
    def is_coded(self) -> np.ndarray:
        """True for people's rows."""
        return self.origins == Origin.PERSON

    @cached_property
    def judged(self) -> np.ndarray:
        """Booleans [rows, labels]: the pairs that count, for or against."""
        return self.weights > 0

    @cached_property
    def is_weighted(self) -> bool:
        """False where every pair counts once, which the solvers do faster."""
        return bool((self.weights != 1).any())

    @property
    def unit(self) -> str:
        """What the groups are: documents or people."""
        return self.corpus.group_name

    def take(self, rows: np.ndarray) -> "Examples":
        parts = (
            self.gold[rows],
            self.weights[rows],
            self.origins[rows],
            self.groups[rows],
            self.features.take(rows),
        )
        return Examples(self.corpus.take(rows), self.labels, *parts, self.study)

    def extended(self, rows: pl.DataFrame, origin: Origin, weights: np.ndarray) -> "Examples":
        """These examples and then more native rows, each of whose pairs counts for its label's weight."""
        corpus = self.corpus.with_frame(pl.concat([self.corpus.frame, rows], how="diagonal_relaxed"))
        origins = np.pad(self.origins, (0, len(rows)), constant_values=origin)
        longer = Examples.of(corpus, self.labels, self.features.floor, origins, self.study)
        longer.weights[: len(self)] = self.weights
        longer.weights[len(self) :] *= weights
        return longer

    def writers_with_labels(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """For each label, how many writers have it in these rows."""
        writers = self.writers[rows]
        return np.count_nonzero(sum_by_group(self.gold[rows], writers, writers.max(initial=-1) + 1), axis=0)

    @cached_property
    def with_any_label(self) -> tuple[np.ndarray, np.ndarray]:
        """`gold` and `weights` with a last column for "any label", known where one was given or all were sought."""
        has_any = self.gold.any(axis=1)
        weight = np.where(has_any | self.judged.all(axis=1), self.weights.max(axis=1), 0)
        return np.column_stack([self.gold, has_any]), np.column_stack([self.weights, weight])

    def folds(self, count: int, seed: int, among: np.ndarray | slice = slice(None)) -> "Folds":
        """Folds that keep groups whole. Rows that are not `among` those numbered always train."""
        numbers = np.full(len(self), -1)
        numbers[among] = grouped_folds(self.gold[among], self.groups[among], count, seed)
        return Folds(numbers)

    def check_floor(self) -> None:
        groups, floor = len(np.unique(self.writers)), self.features.floor
        if groups < floor:
            raise NotelensError(
                f"A model keeps only features seen in at least {floor} {self.unit}, and there are only {groups} "
                "to train on, with copies counted once. Code more, or lower the privacy floor with "
                "--set min_documents=1."
            )


@dataclass(frozen=True, eq=False)
class Folds:
    numbers: np.ndarray  # each row's fold, or -1 for a row that is never held out

    def __len__(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The numbers of each fold's (training rows, held-out rows). With one group, nothing trains."""
        for fold in range(len(self)):
            yield np.flatnonzero(self.numbers != fold), np.flatnonzero(self.numbers == fold)


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    # Booleans [rows, labels], each row predicted by a model and by settings that its own labels did not choose.
    held_out: np.ndarray
    chosen: dict[str, Any] = field(default_factory=dict)  # JSON for the model card; never users' text
    notes: tuple[str, ...] = ()
    held_out_rows: np.ndarray | None = None  # the numbers of those rows, where they are not all the examples
    privacy: str | None = None  # what the card must say in place of the privacy floor's promise
    settings: dict[str, Any] = field(default_factory=dict)  # how the card shows settings that hold a path
    is_english_only: bool = False
    search: Any = None  # the tuning scores, for the experiments' tables
