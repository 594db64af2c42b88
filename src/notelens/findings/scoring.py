"""Score every row of a study so that no coded row is scored by a model that trained on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from notelens.core import progress
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.models.model import Model
from notelens.models.protocol import logistic
from notelens.recipes import DEFAULT
from notelens.recipes.train import train
from notelens.stats.prevalence import Guesses

FOLDS = 5


@dataclass(frozen=True)
class Scoring:
    """`source` is "cross-fitted", "model", "input" (its own `predicted`) or "none"."""

    source: str
    guesses: Guesses | None = None
    card: dict[str, Any] | None = None  # of the given model, else of one of the cross-fitted ones
    note: str = ""


def study_labels(corpus: Corpus, model: Model | None) -> list[str]:
    """The labels to report on. Where there are coded rows, those that the coders could have used."""
    coded = {*corpus.label_names(), *(code.label for code in corpus.codebook)}
    offered = set(model.labels if model else [*corpus.label_names("predicted"), *_score_names(corpus)])
    same_codebook = coded <= offered and not (coded and model and model.is_starter)
    return sorted(coded | offered if same_codebook or not corpus.is_read.any() else coded)


def score_study(
    corpus: Corpus, labels: Sequence[str], model: Model | None, unseen: bool, seed: int
) -> Scoring:
    """`unseen` is the user's word that the model, or the tool behind `predicted`, never saw the coded rows."""
    if unseen or not corpus.is_read.any() or (model is not None and model.is_starter):
        return _model_scores(corpus, labels, model) if model else input_scores(corpus, labels)
    recipe, settings = (model.recipe, model.settings) if model else (DEFAULT, None)
    try:
        guesses, card = _cross_fit(corpus, labels, recipe, settings, seed)
    except _Untrainable as error:
        note = f"No model could be trained on parts of the coded rows, so none is used. {error}"
        return Scoring("none", card=model.card if model else None, note=note)
    note = f"Scores come from {FOLDS} {recipe!r} models, each trained without the coded rows that it scores."
    if model or "predicted" in corpus.frame.columns:
        skipped = "The given model" if model else "The model behind the input's own `predicted`"
        note += f" {skipped} may have trained on the coded rows; if it did not, --unseen uses its scores."
    return Scoring("cross-fitted", guesses, model.card if model else card, note)


def input_scores(corpus: Corpus, labels: Sequence[str]) -> Scoring:
    if missing := corpus.column("predicted").null_count():
        raise NotelensError(
            f"{missing:,} of the {len(corpus):,} rows have no `predicted`. Name a model with -m, or label "
            "every row first."
        )
    predicted = corpus.label_matrix(labels, "predicted")
    scores = predicted.astype(np.float32)
    scored = _score_names(corpus)
    for column, label in enumerate(labels):
        if label in scored:
            values = corpus.frame["scores"].struct.field(label).cast(pl.Float32, strict=False).to_numpy()
            if ((values < 0) | (values > 1)).any():  # another tool's margins
                values = logistic(values)
            scores[:, column] = np.where(np.isnan(values), scores[:, column], values)
    known = predicted.any(axis=0) | np.isin(labels, scored)
    return Scoring("input", Guesses(scores, predicted, known))


def _score_names(corpus: Corpus) -> list[str]:
    is_struct = isinstance(corpus.frame.schema.get("scores"), pl.Struct)
    return corpus.frame["scores"].struct.fields if is_struct else []


def _model_scores(corpus: Corpus, labels: Sequence[str], model: Model) -> Scoring:
    guesses = _blank(len(corpus), len(labels))
    _fill(guesses, np.arange(len(corpus)), corpus, labels, model)
    note = "" if guesses.known.any() else "The model has none of the coded labels, so it can't help."
    return Scoring("model", guesses, model.card, note)


class _Untrainable(Exception):
    pass


def _cross_fit(
    corpus: Corpus, labels: Sequence[str], recipe: str, settings: dict[str, Any] | None, seed: int
) -> tuple[Guesses, dict[str, Any]]:
    """Deal all writers, coded or not, into folds at random; score each fold by a model of the others.

    Uncoded rows must be scored by the same models as coded ones. A model trained on all the coded rows errs
    differently, and the correction would remove the wrong bias.
    """
    groups = corpus.groups
    is_coded = np.bincount(groups, corpus.is_read) > 0
    shuffled = np.random.default_rng(seed).permutation(len(is_coded))
    turn = np.argsort(shuffled[np.argsort(~is_coded[shuffled], kind="stable")])
    fold_of = (turn % FOLDS)[groups]
    corpus = corpus.with_frame(corpus.frame.select(pl.col("^(text|doc|person|labels|spans)$")))
    guesses = _blank(len(corpus), len(labels))
    with progress.task("Training and scoring by fold", FOLDS) as advance:
        for fold in np.unique(fold_of):
            try:
                model = train(corpus.take(corpus.is_read & (fold_of != fold)), recipe, settings, seed)
            except NotelensError as error:
                raise _Untrainable(str(error)) from error
            rows = np.flatnonzero(fold_of == fold)
            _fill(guesses, rows, corpus.take(rows), labels, model)
            advance(1)
    return guesses, model.card


def _blank(rows: int, labels: int) -> Guesses:
    return Guesses(
        np.zeros((rows, labels), np.float32), np.zeros((rows, labels), bool), np.zeros(labels, bool)
    )


def _fill(guesses: Guesses, rows: np.ndarray, part: Corpus, labels: Sequence[str], model: Model) -> None:
    ours = [column for column, label in enumerate(labels) if label in model.labels]
    theirs = [model.labels.index(labels[column]) for column in ours]
    scores = model.scores(part)[:, theirs]
    guesses.scores[rows[:, None], ours] = scores
    guesses.predicted[rows[:, None], ours] = scores > model.thresholds[theirs]
    guesses.known[ours] = True
