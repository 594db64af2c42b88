"""The word lists that ship with the package. Saved models rely on them, so a changed list needs a new name."""

import gzip
import json
from importlib.resources import files

WordLists = dict[str, list[str]]


def roget() -> WordLists:
    """The single words under each category of Roget's 1911 thesaurus."""
    return _packed("roget")


def near_synonyms() -> WordLists:
    """Sixteen model-written lists for the i2b2 labels; happiness and peacefulness have one each."""
    return json.loads((files("notelens.text.lexicons") / "data/near_synonyms.json").read_bytes())


def first_senses() -> WordLists:
    """WordNet 3.0's synsets, named by part of speech and offset, with the words whose first sense each is."""
    return _packed("wordnet")


def affect() -> WordLists:
    """A stand-in for WordNet-Affect: WordNet's kinds of feeling, with related and inflected words."""
    return _packed("affect")


def _packed(name: str) -> WordLists:
    return json.loads(
        gzip.decompress((files("notelens.text.lexicons") / f"data/{name}.json.gz").read_bytes())
    )
