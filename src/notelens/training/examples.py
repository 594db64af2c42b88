"""What a training procedure is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.features.extraction import Extraction
from notelens.models.protocol import Predictor
from notelens.stats.evaluation import group_name
from notelens.stats.folds import grouped_folds
from notelens.text.batch import Batch

FROM_CODEBOOK = "notelens: from the codebook"


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows that people read, with each document's rows together and in reading order."""

    corpus: Corpus
    labels: tuple[str, ...]
    gold: np.ndarray  # bool [rows, labels]
    features: Extraction

    @classmethod
    def of(cls, corpus: Corpus, labels: tuple[str, ...], floor: int) -> "Examples":
        features = Extraction(Batch(corpus.texts, corpus.documents), corpus.groups, floor)
        return cls(corpus, labels, corpus.label_matrix(labels), features)

    def __len__(self) -> int:
        return len(self.gold)

    @property
    def batch(self) -> Batch:
        return self.features.batch

    @property
    def groups(self) -> np.ndarray:
        return self.features.groups

    @property
    def is_coded(self) -> np.ndarray:
        """False for the rows that were made from a codebook."""
        frame = self.corpus.frame
        return (
            frame[FROM_CODEBOOK].is_null().to_numpy()
            if FROM_CODEBOOK in frame.columns
            else np.ones(len(self), bool)
        )

    @property
    def unit(self) -> str:
        return group_name(self.corpus)

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(self.corpus.take(rows), self.labels, self.gold[rows], self.features.take(rows))

    def folds(self, count: int, seed: int) -> "Folds":
        return Folds(grouped_folds(self.gold, self.groups, count, seed))

    def check_floor(self) -> None:
        groups, floor = len(np.unique(self.groups)), self.features.floor
        if groups < floor:
            raise NotelensError(
                f"A model keeps only features seen in at least {floor} {self.unit}, and there are only {groups} "
                "to train on. Code more, or lower the privacy floor with --set min_documents=1."
            )


@dataclass(frozen=True, eq=False)
class Folds:
    numbers: np.ndarray  # each row's fold, or -1 for a row that is never held out

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1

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
    search: Any = None  # the tuning scores, for the experiments' tables
