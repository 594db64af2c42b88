"""The names by which settings and model files refer to templates."""

import json
from collections.abc import Iterable
from typing import Any

from notelens.core.errors import NotelensError, unknown
from notelens.features.template import Template
from notelens.features.templates.character import CHARACTER, FOUR_GRAMS
from notelens.features.templates.document import DOCUMENT
from notelens.features.templates.edges import EDGES
from notelens.features.templates.lexicon import LEXICON, lexicon_template
from notelens.features.templates.ngrams import BIAS, BIGRAMS, UNIGRAMS
from notelens.features.templates.prefixes import PREFIXES
from notelens.features.templates.scoped import SCOPED, scoped
from notelens.features.templates.sentence import SENTENCE, SHAPE
from notelens.features.templates.skipgrams import SKIP_GRAMS
from notelens.features.templates.spelling import SPELLING, spelling_template
from notelens.features.templates.stems import STEM_BIGRAMS, STEMS
from notelens.features.templates.syntax import PARSED
from notelens.features.templates.word_classes import NEAR_SYNONYMS, ROGET, shipped_lists
from notelens.text.lexicons.tables import WordLists, affect

# It is learnt from labels, so it belongs to a model and is no template of this catalogue.
LOG_ODDS = "log-odds"
AFFECT = shipped_lists("affect", affect)
_GROUPS = {"base": (BIAS, UNIGRAMS, BIGRAMS), "thesaurus": (ROGET, NEAR_SYNONYMS)}
_TEMPLATES = (
    BIAS, UNIGRAMS, BIGRAMS, SENTENCE, SHAPE, ROGET, NEAR_SYNONYMS, CHARACTER, FOUR_GRAMS, DOCUMENT,
    STEMS, STEM_BIGRAMS, *PARSED, AFFECT, SKIP_GRAMS, PREFIXES, EDGES,
)  # fmt: skip
_BY_NAME = _GROUPS | {template.name: (template,) for template in _TEMPLATES}
# `binding.bind` gives these their words.
_HOLDING_WORDS = {LEXICON: lexicon_template, SPELLING: spelling_template}
# Named beside any of these, `scope` puts its scoped twin in its place.
SCOPE = "scope"
_OF_WORDS = (
    UNIGRAMS,
    BIGRAMS,
    SKIP_GRAMS,
    CHARACTER,
    FOUR_GRAMS,
    PREFIXES,
    STEMS,
    STEM_BIGRAMS,
    NEAR_SYNONYMS,
    ROGET,
    AFFECT,
)
_SCOPABLE = {*(template.name for template in _OF_WORDS), *_HOLDING_WORDS}


def templates_named(names: Iterable[str]) -> list[Template]:
    """The templates for these names and groups, each once. Every model has the bias, and has it first."""
    templates, names = [BIAS], list(names)
    for name in names:
        if name == SCOPE:
            continue
        if name in _BY_NAME:
            templates += _BY_NAME[name]
        elif (lists := lists_in(name)) is not None:
            templates.append(restore(public_name(name), lists))
        elif name == LOG_ODDS:
            raise NotelensError(f"The template {LOG_ODDS} is learnt from labels. Use it with --recipe oslo.")
        else:
            raise unknown("template", name, [*_BY_NAME, SCOPE, SPELLING, f"{LEXICON}:FILE", LOG_ODDS])
    if SCOPE in names:
        templates = [scoped(each) if each.name in _SCOPABLE else each for each in templates]
    return list(dict.fromkeys(templates))


def restore(name: str, data: Any) -> Template:
    """The template that a model file saved as its name and `data`."""
    if name.startswith(SCOPED):
        return scoped(restore(name.removeprefix(SCOPED), data))
    return _HOLDING_WORDS[name](data) if name in _HOLDING_WORDS else _BY_NAME[name][0]


def public_name(name: str) -> str:
    """The name without a lexicon's path or any words."""
    return name.partition(":")[0]


def name_holding(name: str, lists: WordLists) -> str:
    """A template's name with its words written into it, so that they pass wherever a name does."""
    return f"{name}:{json.dumps(lists)}"


def lists_in(name: str) -> WordLists | None:
    """The words in a name that `name_holding` made."""
    kind, _, held = name.partition(":")
    try:
        return json.loads(held) if kind in _HOLDING_WORDS and held.startswith("{") else None
    except json.JSONDecodeError:
        return None
