"""A feature in words that need no knowledge of templates."""

import re

from notelens.features.templates.scoped import ENDINGS, SCOPED

# By template, or by template and the first word of a feature's name. The rest of the name fills the braces.
_FORMS = {
    "bias": "the starting score",
    "unigrams": 'the word "{}"',
    "bigrams": 'the words "{}"',
    "skip-grams": 'the words "{}"',
    "character": 'the letters "{}"',
    "four-grams": 'the letters "{}"',
    "prefixes": 'a word that begins "{}"',
    "edges opens": 'the sentence begins with "{}"',
    "edges closes": 'the sentence ends with "{}"',
    "edges only": 'the sentence is only "{}"',
    "stems": 'a word with the stem "{}"',
    "spelling": 'a word with the stem "{}", however it is spelt',
    "stem-bigrams": 'words with the stems "{}"',
    "near-synonyms": "a word for {}",
    "affect": "a word for {}",
    "roget": "a word that the thesaurus lists under {}",
    "synsets": "a word that means {}",
    "lexicon": "a phrase listed for {}",
    "stem-pos": 'the stem and part of speech "{}"',
    "dependency-triples": 'the grammatical link "{}"',
    "dependency-patterns": "the main verb's {}",
    "log-odds highest": "the words as a whole count most {}",
    "sentence tokens": "a sentence of {} words and marks",
    "sentence future": "the future {}",
    "sentence": "{} in the sentence",
    "document document": "a document {}",
}
_DOCUMENT_SIZE = re.compile(r"document's (\w+) (.+)")
_CATALOGUE_NUMBER = re.compile(r" \(\w+\)$")  # Roget's or WordNet's


def plainly(feature: str) -> str:
    """Word a name from `Model.explain`: "edges: closes ." gives 'the sentence ends with "."'.

    A name that is not a template's feature comes back as it is.
    """
    template, _, name = feature.partition(": ")
    if template.startswith(SCOPED):
        ending = max(filter(name.endswith, ENDINGS), key=len)
        return plainly(f"{template.removeprefix(SCOPED)}: {name.removesuffix(ending)}") + ending
    if template == "shape":
        template = "sentence"
    elif template == "prefixes":
        name = name.removesuffix("-")
    elif template in ("roget", "synsets"):
        name = _CATALOGUE_NUMBER.sub("", name)
    elif template == "lexicon" and name.startswith('"'):
        return f"the listed phrase {name}"
    elif template == "unigrams" and not name[:1].isalnum():
        return f'the mark "{name}"'
    elif template == "document" and (size := _DOCUMENT_SIZE.fullmatch(name)):
        return f"a document of {size[2]} {size[1]}"
    first, _, rest = name.partition(" ")
    if form := _FORMS.get(f"{template} {first}"):
        return form.format(rest)
    return _FORMS[template].format(name) if name and template in _FORMS else feature
