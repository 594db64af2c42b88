"""The `semantic` recipe: `standard`, stacked with a probe on frozen encoders that starts from the codebook."""

from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl
from scipy.special import expit

from notelens.core.corpus import NAMES
from notelens.models.stack import Stack
from notelens.recipes import standard
from notelens.recipes.semantic.grounding import GROUNDING_SETTINGS, Grounding, ground
from notelens.recipes.semantic.prior import starting_weights
from notelens.recipes.semantic.probe_fitting import fit_probe
from notelens.recipes.semantic.shortcut import with_shortcut
from notelens.training.card import floor_promise
from notelens.training.examples import Examples, Fitted, Origin
from notelens.training.second_stage import Trust
from notelens.training.settings import Setting, Settings
from notelens.training.stacking import Source, stacked

SETTINGS = standard.SETTINGS | GROUNDING_SETTINGS | {"shortcut": Setting(True)}
_FOLDS, _FOLDS_FOR_MANY, _MANY_ROWS = 6, 3, 2000
# A teacher's row counts this much at first, and half of that once people have coded so many examples of its label.
_TEACHER_WEIGHT, _HALVING_EXAMPLES = 0.5, 5
_WORDS_TRUST, _SHARED_FIRMNESS, _OWN_FIRMNESS = 0.4, 2.0, 30.0


def reads_definitions() -> bool:
    return True


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    sources, grounding = fit_sources(examples, settings, seed)
    trust = Trust(
        (_WORDS_TRUST, 1 - _WORDS_TRUST) if len(sources) > 1 else (1,), _SHARED_FIRMNESS, _OWN_FIRMNESS
    )
    fitted = stacked(examples, sources, trust, grounding.pool, settings, seed)
    if settings["shortcut"]:
        fitted = replace(fitted, predictor=with_shortcut(cast(Stack, fitted.predictor), sources, examples))
    return described(fitted, examples, grounding)


def fit_sources(examples: Examples, settings: Settings, seed: int) -> tuple[list[Source], Grounding]:
    """`standard`, where it has enough writers to learn from, and then the probe."""
    grounding = ground(examples, settings)
    count = _FOLDS if len(examples) < _MANY_ROWS else _FOLDS_FOR_MANY
    folds = examples.folds(count, seed, among=np.flatnonzero(examples.is_coded))
    probe = Source(*fit_probe(examples, grounding, folds))
    taught = _with_teacher_rows(examples, grounding)
    if len(np.unique(taught.writers)) < examples.features.floor:
        return [probe], grounding
    words = standard.as_source(taught, settings, seed)
    return [words._replace(held_out=words.held_out[: len(examples)]), probe], grounding


def described(fitted: Fitted, examples: Examples, grounding: Grounding) -> Fitted:
    """With what the card must say of the encoders and the teacher."""
    notes = [f"It needs the downloaded {grounding.space.kit.name} encoders, which are not in its file."]
    if teacher := grounding.described["teacher"]:
        notes.append(
            f"It learnt from {grounding.described['teacher_judgements']:,} judgements by a teacher, {teacher}. "
            "They are a machine's, and enter no score."
        )
    if not examples.is_coded.any():
        notes.append("Nobody's coding has checked it. Code a random sample before you count with it.")
    privacy = (
        f"{floor_promise(examples)} It holds no encoder and no vector of any row. Its dense weights are sums over "
        "many rows and the codebook's definitions, and a label under the floor has none from any row; but they "
        "can't be listed as words are, and may hint at whether a given text was among the rows."
    )
    # A model file must never be able to send text anywhere, so it holds no address.
    shown = {"teacher": "auto" if teacher else "none", "teacher_model": "", "remote_teacher": False}
    chosen = fitted.chosen | grounding.described
    return replace(
        fitted,
        chosen=chosen,
        notes=(*notes, *fitted.notes),
        privacy=privacy,
        is_english_only=grounding.space.kit.is_english_only,
        settings=fitted.settings | shown,
    )


def _with_teacher_rows(examples: Examples, grounding: Grounding) -> Examples:
    """The examples, then the pool's uncoded documents with the labels that the prior gives them."""
    pool = grounding.pool
    is_uncoded = (
        (np.bincount(pool.groups, pool.is_read) == 0)[pool.groups] if len(pool) else np.zeros(0, bool)
    )
    if not (grounding.is_helped.any() and is_uncoded.any()):
        return examples
    chances = expit(grounding.pool_rows[is_uncoded] @ grounding.prior.matrix(starting_weights()))
    # As many rows as a label is expected on: its likeliest.
    given = (
        np.argsort(np.argsort(-chances, axis=0), axis=0) < chances.sum(axis=0).round()
    ) & grounding.is_helped
    names = np.array(examples.labels, object)
    rows = pool.take(is_uncoded)
    frame = pl.DataFrame(
        {
            "text": rows.frame["text"],
            "doc": rows.column("doc"),
            "person": rows.column("person"),
            "labels": pl.Series([names[row].tolist() for row in given], dtype=NAMES),
        }
    )
    fading = _TEACHER_WEIGHT / (1 + examples.gold[examples.is_coded].sum(axis=0) / _HALVING_EXAMPLES)
    return examples.extended(frame, Origin.TEACHER, fading * grounding.is_helped)
