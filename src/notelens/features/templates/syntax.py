"""Oslo's templates that need tags or a dependency tree."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from notelens.features.template import Occurrences, Template, named
from notelens.text.batch import Batch
from notelens.text.lexicons.wordnet import first_synset
from notelens.text.parsing import Parse, parse
from notelens.text.stems import stem
from notelens.text.trees import PUNCTUATION, tree

# Each feature's word in the parse, in rising order, and its name.
Features = Iterator[tuple[int, str]]


def _stems_with_tags(parsed: Parse) -> Features:
    return enumerate(map("{}/{}".format, map(stem, parsed.words), parsed.tags))


def _patterns(parsed: Parse) -> Features:
    """The main verb's form, lemma and tag; then it and its dependents by relation, by tag and by lemma."""
    heads, relations, main_verbs = tree(parsed)
    dependents = defaultdict(list)
    for word, head in enumerate(heads):
        if word != head and relations[word] != PUNCTUATION:
            dependents[head].append(word)
    for verb in main_verbs:
        for kind, column in (("form", parsed.words), ("lemma", parsed.lemmas), ("tag", parsed.tags)):
            yield verb, f"{kind} {column[verb]}"
        for kind, values in (("relations", relations), ("tags", parsed.tags), ("lemmas", parsed.lemmas)):
            yield verb, f"{kind} " + "-".join(values[word] for word in (verb, *dependents[verb]))


def _triples(parsed: Parse) -> Features:
    heads, relations, _ = tree(parsed)
    for word, head in enumerate(heads):
        if word != head:
            yield word, f"{parsed.words[head]}-{relations[word]}-{parsed.words[word]}"


def _synsets(parsed: Parse) -> Features:
    for word, (form, lemma, tag) in enumerate(zip(parsed.words, parsed.lemmas, parsed.tags, strict=True)):
        if synset := first_synset(lemma, tag) or first_synset(form, tag):
            yield word, synset


def _parses(batch: Batch) -> list[Parse]:
    return parse(batch.texts)


def _from_parses(name: str, features: Callable[[Parse], Features]) -> Template:
    def extract(batch: Batch) -> Occurrences:
        batch = batch.composed
        names: dict[str, int] = {}
        found = [
            (row, parsed.offsets[word], names.setdefault(feature, len(names)))
            for row, parsed in enumerate(batch.analysis(_parses))
            for word, feature in features(parsed)
        ]
        rows, offsets, chosen = np.array(found, np.int64).reshape(-1, 3).T
        # spaCy's words are not our tokens: each goes to the first token that ends after it begins.
        text_starts = batch.encoded[1]
        ends = text_starts[batch.token_rows] + batch.tokens.end
        tokens = np.searchsorted(ends, text_starts[rows] + offsets, "right")
        is_visible = tokens < batch.tokens.starts[rows + 1]
        return named(batch, list(names), chosen[is_visible], tokens[is_visible])

    return Template(name, extract)


STEM_POS = _from_parses("stem-pos", _stems_with_tags)
DEPENDENCY_PATTERNS = _from_parses("dependency-patterns", _patterns)
DEPENDENCY_TRIPLES = _from_parses("dependency-triples", _triples)
SYNSETS = _from_parses("synsets", _synsets)
PARSED = (STEM_POS, DEPENDENCY_PATTERNS, DEPENDENCY_TRIPLES, SYNSETS)
