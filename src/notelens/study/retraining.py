"""One round of learning from a store: a new model, what it suggests, and what to code next."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.models.model import Model
from notelens.recipes.train import cross_label, train
from notelens.stats.metrics import count
from notelens.stats.miscoded import probably_miscoded
from notelens.study import queues, reviewdb
from notelens.study.documents import in_sample, one_row_a_sentence
from notelens.study.labels import keys_by_name
from notelens.study.reviewrows import DOCUMENT, SENTENCE, apply_decisions
from notelens.training.card import TOO_FEW
from notelens.training.gathering import coded_rows

FOLDS = 5


@dataclass
class Lesson:
    """Plain data, so that it can pass between processes as JSON. Labels go by key."""

    keys: dict[str, str] = field(default_factory=dict)  # of the new model's labels
    taken_over: list[str] = field(default_factory=list)  # the labels that the new model suggests
    suggested: dict[str, list[int]] = field(default_factory=dict)  # each label's unread sentences
    ranking: list[int] = field(default_factory=list)  # documents, the most informative first
    problem: str = ""  # why there is no new model


class Teacher:
    """A store as it stood at one moment."""

    def __init__(self, path: Path, given: Model | None, training: dict[str, Any]) -> None:
        with reviewdb.snapshot(path) as database:
            self._labels = reviewdb.read_labels(database)
            source = reviewdb.read_source(database)
            rows = apply_decisions(source, reviewdb.read_decisions(database))
        rows = rows.filter(Corpus(rows).is_read)
        corpus = reviewdb.as_corpus(rows, self._labels)
        self._coded = corpus.with_frame(corpus.frame.with_columns(rows[SENTENCE]))
        self._sentences = one_row_a_sentence(source)
        self._keys = keys_by_name(self._labels)
        self._given, self._training = given, training

    def teach(self) -> tuple[Model | None, Lesson]:
        try:
            model = train(self._coded, **self._training)
        except NotelensError as error:
            return None, self._survey(None, Lesson(problem=str(error)))
        keys = {name: self._keys[name] for name in model.labels}
        return model, self._survey(model, Lesson(keys, [keys[name] for name in self._better_labels(model)]))

    def _better_labels(self, model: Model) -> list[str]:
        """A given model keeps a label until the new one does as well, on enough held-out examples."""
        if self._given is None:
            return model.labels
        coded = coded_rows(self._coded)
        names = {label.key: label.name for label in self._labels}
        theirs = [names.get(self._keys.get(name, ""), f"\0{name}") for name in self._given.labels]
        to_beat = dict.fromkeys(theirs, 1.0)
        if len(coded):
            gold = np.column_stack([coded.label_matrix([name]) for name in theirs])
            here = count(gold, self._given.predict(coded)).per_label().f1
            # It may have been trained on these very rows, so it is credited with no more than its card claims.
            claimed = [self._given.card["labels"][name]["f1"] for name in self._given.labels]
            to_beat = dict(zip(theirs, np.minimum(here, claimed), strict=True))
        return [
            name
            for name, card in model.card["labels"].items()
            if name not in to_beat or (card["verdict"] != TOO_FEW and card["f1"] >= to_beat[name])
        ]

    def _survey(self, model: Model | None, lesson: Lesson) -> Lesson:
        """Score the unfinished documents outside the sample."""
        is_unread = ~pl.col(SENTENCE).is_in(self._coded.frame[SENTENCE].implode())
        rows = self._sentences.filter(is_unread.any().over(DOCUMENT) & ~in_sample(self._sentences))
        if rows.is_empty():
            return lesson
        given = self._given.labels if self._given else []
        kept = {
            name: self._keys[name]
            for name in given
            if name in self._keys and self._keys[name] not in lesson.taken_over
        }
        taken = {name: key for name, key in lesson.keys.items() if key in lesson.taken_over}
        is_read = ~rows.select(is_unread).to_series().to_numpy()
        columns = {}
        for source, keys in ((self._given, kept), (model, taken)):
            if source is not None and keys:
                scores = source.scores(Corpus(rows))
                for name, key in keys.items():
                    at = source.labels.index(name)
                    columns[key] = scores[:, at]
                    lesson.suggested[key] = (
                        rows[SENTENCE].filter((scores[:, at] > source.thresholds[at]) & ~is_read).to_list()
                    )
        if columns:
            names = {label.key: label.name for label in self._labels}
            examples = self._coded.label_matrix([names[key] for key in columns]).sum(axis=0)
            scores = np.column_stack(list(columns.values()))
            lesson.ranking = queues.informative(scores, rows[DOCUMENT].to_numpy(), is_read, examples).tolist()
        return lesson

    def doubts(self) -> list[tuple[int, str, bool]]:
        """(sentence, label, whether the coders gave it), the most doubtful first."""
        try:
            crossed = cross_label(self._coded, folds=FOLDS, **self._training)
        except NotelensError:
            return []
        scores = crossed.frame["scores"].struct.unnest()
        gold = crossed.label_matrix(scores.columns)
        rows, columns, _ = probably_miscoded(gold, scores.to_numpy())
        return [
            (crossed.frame[SENTENCE][row], self._keys[scores.columns[column]], bool(gold[row, column]))
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
        ]
