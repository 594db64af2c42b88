"""Score every row of a study so that no coded row is scored by a model that trained on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, PEOPLE_COLUMNS, Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import withheld_messages
from notelens.models.model import Model
from notelens.models.protocol import logistic
from notelens.recipes import default_recipe
from notelens.recipes.train import train
from notelens.stats.copies import distinct_groups
from notelens.stats.overlap import was_trained_on
from notelens.stats.tally import Predictions
from notelens.training.cross_fitting import cross_fit

FOLDS = 5


@dataclass(frozen=True)
class Scoring:
    """`source` is "cross-fitted", "model", "input" (its own `predicted`) or "none"."""

    source: str
    predictions: Predictions | None = None
    card: dict[str, Any] | None = None  # of the model that scored, or of one of the cross-fitted ones
    note: str = ""

    @property
    def recipe(self) -> str | None:
        return self.card["recipe"] if self.card else None


class Untrainable(NotelensError):
    """No model could be trained on some fold's share of the coded rows."""


def score_study(
    corpus: Corpus,
    labels: Sequence[str],
    model: Model | None,
    unseen: bool,
    seed: int,
    checked: np.ndarray | None = None,
) -> Scoring:
    """Scores for every row of a corpus with its coders merged, by `model` where it can't have seen the coding.

    `unseen` is the user's word that the model, or the tool behind `predicted`, never trained on the `checked`
    rows (by default, all the coded ones). Otherwise its recipe, or the default one, is refitted by fold.
    """
    trained_on = bool(
        unseen and model and was_trained_on(corpus if checked is None else corpus.take(checked), model.card)
    )
    if (unseen and not trained_on) or not corpus.is_read.any() or (model is not None and model.is_starter):
        return _model_scores(corpus, labels, model) if model else input_scores(corpus, labels)
    try:
        predictions, card = _cross_fitted(corpus, labels, model, seed)
    except Untrainable as error:
        return Scoring(
            "none", note=f"No model could be trained on parts of the coded rows, so none is used. {error}"
        )
    note = f"Scores come from {FOLDS} {card['recipe']!r} models, each trained without the coded rows that it scores."
    if trained_on:
        note += " The given model did train on the coded rows, so only its recipe and settings are used."
    elif model or "predicted" in corpus.frame.columns:
        skipped = "The given model" if model else "The model behind the input's own `predicted`"
        note += f" {skipped} may have trained on the coded rows; if it did not, --unseen uses its scores."
    return Scoring("cross-fitted", predictions, card, note)


def fold_models(corpus: Corpus, like: Model | None, seed: int) -> Iterator[tuple[Model, np.ndarray]]:
    """Deal all writers, coded or not, into folds at random; yield each fold's rows with a model of the others.

    The models have the recipe and settings of `like`, else the default. Uncoded rows must be scored by the same
    models as coded ones: a model trained on all the coded rows errs differently, and a correction would remove
    the wrong bias. Raises `Untrainable`.
    """
    groups = distinct_groups(corpus)
    is_coded = np.bincount(groups, corpus.is_read) > 0
    shuffled = np.random.default_rng(seed).permutation(len(is_coded))
    turn = np.argsort(shuffled[np.argsort(~is_coded[shuffled], kind="stable")])
    fold_of = (turn % FOLDS)[groups]
    recipe, settings = (like.recipe, like.settings) if like else (default_recipe(), None)
    frame = corpus.frame.drop(*MODEL_COLUMNS, *corpus.metadata_columns, strict=False)

    def fit(trains: np.ndarray) -> Model:
        # Every fold is given the same texts, so a teacher's judgements of them are worked out once.
        coding = (pl.when(pl.Series(trains)).then(name) for name in PEOPLE_COLUMNS if name in frame.columns)
        try:
            with withheld_messages():  # what is said of one fold's rows is not true of the input
                return train(corpus.with_frame(frame.with_columns(coding)), recipe, settings, seed)
        except NotelensError as error:
            raise Untrainable(str(error)) from error

    splits = [(fold_of != fold, np.flatnonzero(fold_of == fold)) for fold in np.unique(fold_of)]
    return cross_fit(splits, fit, f"Training {recipe!r} and scoring by fold")


def input_scores(corpus: Corpus, labels: Sequence[str]) -> Scoring:
    """The corpus's own `scores`, where it has them, else its `predicted`, from any tool."""
    if missing := corpus.column("predicted").null_count():
        raise NotelensError(
            f"{missing:,} of the {len(corpus):,} rows have no `predicted`. Name a model with -m, or label "
            "every row first."
        )
    predicted = corpus.label_matrix(labels, "predicted")
    scores = predicted.astype(np.float32)
    scored = score_names(corpus)
    for column, label in enumerate(labels):
        if label in scored:
            values = corpus.frame["scores"].struct.field(label).cast(pl.Float32, strict=False).to_numpy()
            if ((values < 0) | (values > 1)).any():  # another tool's margins
                values = logistic(values)
            scores[:, column] = np.where(np.isnan(values), scores[:, column], values)
    known = predicted.any(axis=0) | np.isin(labels, scored)
    return Scoring("input", Predictions(scores, predicted, known))


def score_names(corpus: Corpus) -> list[str]:
    """The labels in the corpus's own `scores`."""
    is_struct = isinstance(corpus.frame.schema.get("scores"), pl.Struct)
    return corpus.frame["scores"].struct.fields if is_struct else []


def _model_scores(corpus: Corpus, labels: Sequence[str], model: Model) -> Scoring:
    predictions = _blank(len(corpus), len(labels))
    _fill(predictions, np.arange(len(corpus)), corpus, labels, model)
    if not predictions.known.any():
        return Scoring(
            "model", predictions, model.card, "The model has none of the coded labels, so it can't help."
        )
    return Scoring("model", predictions, model.card, f"Scores come from a {model.recipe!r} model.")


def _cross_fitted(
    corpus: Corpus, labels: Sequence[str], like: Model | None, seed: int
) -> tuple[Predictions, dict[str, Any]]:
    predictions = _blank(len(corpus), len(labels))
    for model, rows in fold_models(corpus, like, seed):
        _fill(predictions, rows, corpus.take(rows), labels, model)
    return predictions, model.card


def _blank(rows: int, labels: int) -> Predictions:
    return Predictions(
        np.zeros((rows, labels), np.float32), np.zeros((rows, labels), bool), np.zeros(labels, bool)
    )


def _fill(into: Predictions, rows: np.ndarray, part: Corpus, labels: Sequence[str], model: Model) -> None:
    ours = [column for column, label in enumerate(labels) if label in model.labels]
    theirs = [model.labels.index(labels[column]) for column in ours]
    scores = model.scores(part)[:, theirs]
    into.scores[rows[:, None], ours] = scores
    into.predicted[rows[:, None], ours] = scores > model.thresholds[theirs]
    into.known[ours] = True
