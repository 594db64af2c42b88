"""The learner's work, done in another process: a new model, what it suggests, and what it doubts.

Each public function takes the store's path and `training`, the arguments of `train`, and returns plain data.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, Corpus
from notelens.core.errors import NotelensError
from notelens.encoders import cache
from notelens.models.model import Model, load
from notelens.recipes import default_recipe, recipe_named
from notelens.recipes.train import cross_label, train
from notelens.stats.coders import merge_coders
from notelens.stats.metrics import Counts, count
from notelens.stats.miscoded import probably_miscoded
from notelens.stats.verdicts import FEWEST_EXAMPLES, TOO_FEW
from notelens.study import contents, queues, reviewdb, survey
from notelens.study.documents import in_sample
from notelens.study.labels import keys_by_name
from notelens.study.reviewrows import DOCUMENT, SENTENCE, one_row_a_sentence

FOLDS = 5


@dataclass
class Lesson:
    """What a round found. Labels go by key."""

    keys: dict[str, str] = field(default_factory=dict)  # of the new model's labels
    taken_over: list[str] = field(default_factory=list)  # the labels that the new model suggests
    suggested: dict[str, list[int]] = field(default_factory=dict)  # each label's unread sentences
    ranking: list[int] = field(default_factory=list)  # documents, the most informative first
    is_whole: bool = True  # whether there was time to look at every document
    problem: str = ""  # why there is no new model


@dataclass(frozen=True)
class _Round:
    """A store as it stood at one moment."""

    study: Corpus  # one row a sentence; `semantic` learns what the text is like from the uncoded ones too
    coded: Corpus
    sentences: pl.DataFrame
    keys: dict[str, str]
    names: dict[str, str]
    training: dict[str, Any]


@contextmanager
def _round(store: str, training: dict[str, Any]) -> Iterator[_Round]:
    with reviewdb.snapshot(store) as database:
        labels, source = contents.read_labels(database), contents.read_source(database)
        corpus = contents.read_corpus(database, source, numbered=True)
    recipe = training.get("recipe") or default_recipe()
    # A teacher takes minutes, and a round should take seconds.
    quick = {"teacher": "none"} if "teacher" in recipe_named(recipe).resolve() else {}
    training = training | {"recipe": recipe, "settings": (training.get("settings") or {}) | quick}
    names = {label.key: label.name for label in labels}
    with cache.kept_in(cache.beside(store)):
        study = merge_coders(corpus.with_frame(corpus.frame.drop(MODEL_COLUMNS, strict=False)))
        yield _Round(
            study,
            study.take(study.is_read),
            one_row_a_sentence(source),
            keys_by_name(labels),
            names,
            training,
        )


@lru_cache(maxsize=1)
def _given(path: str, recipe: str) -> Model:
    """The default `recipe` is in the key, since a download changes the starter."""
    return load(path)


def learn(
    store: str, training: dict[str, Any], given: str | None, latest: str, in_full: bool
) -> dict[str, Any]:
    """Save a new model as `latest`, if there is enough to learn from, and return the Lesson."""
    earlier, model, lesson = _given(given, default_recipe()) if given else None, None, Lesson()
    with _round(store, training) as now:
        try:
            # The starter already knows its own definitions better than a model made from them would.
            if (
                not len(now.coded)
                and earlier
                and set(now.names) <= {now.keys.get(name) for name in earlier.labels}
            ):
                raise NotelensError("Nothing has been coded.")
            model = train(now.study, **now.training)
        except NotelensError as error:
            lesson.problem = str(error)
        Path(latest).unlink(missing_ok=True)
        if model:
            model.save(latest)
            lesson.keys = {name: now.keys[name] for name in model.labels}
            lesson.taken_over = [lesson.keys[name] for name in _better_labels(now, model, earlier)]
        # Such as text in another language, which the page is told of in its turn.
        with suppress(NotelensError):
            _survey(now, earlier, model, lesson, in_full)
    return asdict(lesson)


def _better_labels(now: _Round, model: Model, given: Model | None) -> list[str]:
    """A given model keeps a label until the new one does as well, on enough held-out examples."""
    if given is None:
        return model.labels
    theirs = [now.names.get(now.keys.get(name, ""), f"\0{name}") for name in given.labels]
    to_beat = dict.fromkeys(theirs, 1.0)
    if len(now.coded):
        gold, judged = now.coded.with_parents().label_matrix(theirs), now.coded.judged_matrix(theirs)
        try:
            here = count(gold, given.predict(now.coded) & judged).per_label().f1
        except NotelensError:  # it can't read this study's language
            return model.labels
        # It may have been trained on these very rows, so it is credited with no more than its card claims.
        claimed = [given.card["labels"][name]["f1"] for name in given.labels]
        to_beat = dict(zip(theirs, np.minimum(here, claimed), strict=True))
    return [
        name
        for name, card in model.card["labels"].items()
        if name not in to_beat or (card["verdict"] != TOO_FEW and card["f1"] >= to_beat[name])
    ]


def _survey(now: _Round, given: Model | None, model: Model | None, lesson: Lesson, in_full: bool) -> None:
    """Score the unfinished documents outside the sample."""
    is_unread = ~pl.col(SENTENCE).is_in(now.coded.frame[SENTENCE].implode())
    rows = now.sentences.filter(is_unread.any().over(DOCUMENT) & ~in_sample(now.sentences))
    theirs = {name: now.keys[name] for name in (given.labels if given else ()) if name in now.keys}
    kept = {name: key for name, key in theirs.items() if key not in lesson.taken_over}
    taken = {name: key for name, key in lesson.keys.items() if key in lesson.taken_over}
    advisers = [(adviser, keys) for adviser, keys in ((given, kept), (model, taken)) if adviser and keys]
    if rows.is_empty() or not advisers:
        return
    rows = survey.in_reading_order(rows)
    found = survey.scores_in_time([adviser for adviser, _ in advisers], rows, in_full)
    lesson.is_whole, rows = len(found[0]) == len(rows), rows.head(len(found[0]))
    is_read = ~rows.select(is_unread).to_series().to_numpy()
    columns: dict[str, np.ndarray] = {}
    for (adviser, keys), scores in zip(advisers, found, strict=True):
        for name, key in keys.items():
            at = adviser.labels.index(name)
            columns[key] = scores[:, at]
            lesson.suggested[key] = (
                rows[SENTENCE].filter((scores[:, at] > adviser.thresholds[at]) & ~is_read).to_list()
            )
    examples = now.coded.label_matrix([now.names[key] for key in columns]).sum(axis=0)
    scores = np.column_stack(list(columns.values()))
    lesson.ranking = queues.informative(scores, rows[DOCUMENT].to_numpy(), is_read, examples).tolist()


def read_on(
    store: str, training: dict[str, Any], given: str | None, latest: str, start: int
) -> tuple[int, bool]:
    """Have the models read for a while from the row `start`, so that an encoder's vectors are there for a round.

    Returns the row reached, and whether that was the last.
    """
    models = [_given(given, default_recipe())] if given else []
    models += [load(latest)] if Path(latest).exists() else []
    with _round(store, training) as now:
        rows = survey.in_reading_order(now.sentences)[start:]
        done = len(survey.scores_in_time(models, rows)[0]) if models and len(rows) else len(rows)
    return start + done, done == len(rows)


def doubts(store: str, training: dict[str, Any]) -> list[tuple[int, str, bool]] | None:
    """(sentence, label, whether the coders gave it), the most doubtful first. None with too little coding."""
    with _round(store, training) as now:
        if not (now.coded.label_matrix(now.coded.label_names()).sum(axis=0) >= FEWEST_EXAMPLES).any():
            return None
        try:
            crossed = cross_label(now.study, folds=FOLDS, **now.training)
        except NotelensError:
            return None
    scores = crossed.frame["scores"].struct.unnest()
    gold, judged = crossed.with_parents().label_matrix(scores.columns), crossed.judged_matrix(scores.columns)
    rows, columns, _ = probably_miscoded(gold, scores.to_numpy(), judged)
    return [
        (crossed.frame[SENTENCE][row], now.keys[scores.columns[column]], bool(gold[row, column]))
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]


def gains(store: str, training: dict[str, Any]) -> dict[str, Any] | None:
    """How much F1 the last doubling of the coding brought: `overall`, and for `labels` with enough examples.

    The held-out scores of a model of all the coding are set against those of two models of half each, so both
    figures come from the same rows. None if a half is too little to learn from.
    """
    with _round(store, training) as now:
        groups = now.study.groups
        coded = np.random.default_rng(0).permutation(np.unique(groups[now.study.is_read]))
        parts = (
            now.study.take(~np.isin(groups, left_out)) for left_out in (coded[:0], coded[::2], coded[1::2])
        )
        try:
            whole, *halves = (train(part, **now.training).card["labels"] for part in parts)
        except NotelensError:
            return None
    names = [
        name
        for name, card in whole.items()
        if card["verdict"] != TOO_FEW and all(name in each for each in halves)
    ]
    if not names:
        return None
    full, half = (
        Counts(
            *(
                np.array([sum(each[name][part] for each in cards) for name in names])
                for part in Counts._fields
            )
        )
        for cards in ([whole], halves)
    )
    overall = [Counts(*(part.sum(keepdims=True) for part in each)).per_label().f1[0] for each in (full, half)]
    each_gain = (full.per_label().f1 - half.per_label().f1).tolist()
    return {
        "overall": float(overall[0] - overall[1]),
        "labels": {now.keys[name]: gain for name, gain in zip(names, each_gain, strict=True)},
    }
