"""Train a model from a corpus, or cross-validate a recipe on it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.features.binding import bind
from notelens.models.model import Model
from notelens.models.units import narrative_length
from notelens.recipes import default_recipe, recipe_named
from notelens.text.units import unit_of
from notelens.training.card import model_card
from notelens.training.codebook_rows import cue_lexicon, with_phrases
from notelens.training.cross_fitting import cross_fit
from notelens.training.examples import Examples, Fitted
from notelens.training.gathering import examples_of


def train(
    corpus: Corpus, recipe: str | None = None, settings: Mapping[str, Any] | None = None, seed: int = 0
) -> Model:
    """Learn a model from a corpus's coded rows, its codebook, or both.

    `corpus` may be a pandas or Polars frame. `recipe` is by default `semantic` after `notelens download`, and
    otherwise `standard`. `settings` are those of `--set`, such as `{"min_documents": 1}`.
    """
    recipe = recipe or default_recipe()
    resolved = recipe_named(recipe).resolve(settings)
    return _fit(_examples_for(corpus, recipe, resolved, seed), recipe, resolved, seed)


def cross_label(
    corpus: Corpus,
    recipe: str | None = None,
    settings: Mapping[str, Any] | None = None,
    folds: int = 10,
    seed: int = 0,
) -> Corpus:
    """The read rows, each labelled by a model that was tuned and trained without its document or person.

    The other arguments are as for `train`.
    """
    recipe = recipe or default_recipe()
    resolved = recipe_named(recipe).resolve(settings)
    examples = _examples_for(corpus, recipe, resolved, seed)
    coded = examples.study.take(examples.study.is_read)
    splits = examples.folds(folds, seed, among=np.flatnonzero(examples.is_coded))
    if len(splits) < 2:
        raise NotelensError(f"Cross-validation needs at least 2 folds and 2 coded {examples.unit}.")
    order = np.argsort(coded.documents, kind="stable")  # the examples' own
    parts, places = [], []
    for model, held_out in cross_fit(
        splits, lambda rows: _fit(examples.take(rows), recipe, resolved, seed), "Cross-validating"
    ):
        places.append(order[held_out])
        parts.append(model.label(replace(coded.take(places[-1]), unit=model.unit)).frame)
    return coded.with_frame(pl.concat(parts)[np.argsort(np.concatenate(places))])


def model_of(examples: Examples, fitted: Fitted, card: dict[str, Any], word_lists: dict[str, Any]) -> Model:
    """The public model around what a recipe fitted on these examples."""
    # Rows made from a codebook are short phrases, whatever the study's rows are.
    written = examples.corpus.take(examples.is_coded) if examples.is_coded.any() else examples.study
    unit = examples.corpus.unit or unit_of(written)
    length = narrative_length(written.frame["text"], unit)
    return Model(list(examples.labels), card | {"unit": unit}, fitted.predictor, length, word_lists)


def _examples_for(corpus: Corpus, recipe: str, settings: dict[str, Any], seed: int) -> Examples:
    reads = recipe_named(recipe).reads_definitions()
    return examples_of(as_corpus(corpus), settings["min_documents"], seed, reads_definitions=reads)


def _fit(examples: Examples, recipe: str, settings: dict[str, Any], seed: int) -> Model:
    cued = with_phrases(examples.study.codebook)
    bound = bind([*settings["features"], *([cue_lexicon(cued)] if cued else [])], examples.features)
    fitted = recipe_named(recipe).fit(examples, settings | {"features": bound.features}, seed)
    card = model_card(examples, fitted, recipe, settings | {"features": bound.public} | fitted.settings, seed)
    return model_of(examples, fitted, card, bound.word_lists)
