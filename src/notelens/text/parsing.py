"""Tags and dependency trees from spaCy. Recent parses are kept in memory, and never written anywhere."""

import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import cache
from sys import intern
from threading import Lock
from typing import Any, NamedTuple

from notelens.core import progress
from notelens.core.errors import NotelensError, import_extra
from notelens.text.characters import fold

PIPELINE = "en_core_web_sm"
# About 100,000 sentences and 200 MB.
MOST_CACHED_CHARACTERS = 15_000_000
_OVERHEAD_CHARACTERS = 50
# The parser's memory grows with a text's length, and its tokeniser's time with the square of a word's.
_LONGEST_STRETCH = 5_000
_UNPARSED = re.compile(r"[\s\ud800-\udfff]|(?<=\S{60})\S")
_STRETCHES_AT_ONCE_CHARACTERS = 20_000
_NEEDED_FOR = "Each of the templates stem-pos, dependency-patterns, dependency-triples and synsets"


class Parse(NamedTuple):
    """A text's words in columns. They are spaCy's: "can't" is two. A root is its own head."""

    offsets: tuple[int, ...] = ()
    words: tuple[str, ...] = ()  # lower-cased
    lemmas: tuple[str, ...] = ()  # lower-cased
    tags: tuple[str, ...] = ()  # Penn Treebank
    relations: tuple[str, ...] = ()
    heads: tuple[int, ...] = ()


@cache
def pipeline() -> Any:
    """spaCy's English pipeline, loaded once; or an error that says how to install it."""
    try:
        spacy = import_extra("spacy", "syntax", _NEEDED_FOR)
    except NotelensError as error:
        raise NotelensError(f"{error} and then: python -m spacy download {PIPELINE}") from error
    try:
        return spacy.load(PIPELINE, exclude=["ner", "senter"])
    except OSError as error:
        raise NotelensError(
            f"{_NEEDED_FOR} needs spaCy's English model. Run: python -m spacy download {PIPELINE}"
        ) from error


class Parser:
    """Parses each distinct text once, for as long as it is among those most recently asked for."""

    def __init__(self, most_characters: int = MOST_CACHED_CHARACTERS) -> None:
        self.room = most_characters
        self.recent: OrderedDict[str, Parse] = OrderedDict()
        self.lock = Lock()  # a pipeline may not run in two threads at once

    def __call__(self, texts: Sequence[str]) -> list[Parse]:
        with self.lock:
            found = {text: self.recent.get(text) for text in texts}
            new = [text for text, parse in found.items() if parse is None]
            found.update(zip(new, _parse(new), strict=True))
            self.room -= sum(map(len, new)) + _OVERHEAD_CHARACTERS * len(new)
            for text, parse in found.items():
                self.recent[text] = parse  # type: ignore[assignment]
                self.recent.move_to_end(text)
            parses = [self.recent[text] for text in texts]
            while self.room < 0:
                self.room += len(self.recent.popitem(last=False)[0]) + _OVERHEAD_CHARACTERS
            return parses


parse = Parser()


def _parse(texts: Sequence[str]) -> list[Parse]:
    if not texts:
        return []
    nlp = pipeline()
    words: list[list[tuple[Any, ...]]] = [[] for _ in texts]
    # Outside a memory zone, spaCy keeps every word that it has seen.
    with progress.task("Parsing", sum(map(len, texts))) as advance, nlp.memory_zone():
        for stretches in _stretches(texts):
            for document, (row, offset) in nlp.pipe(stretches, as_tuples=True):
                words[row] += _words(document, offset, len(words[row]))
                advance(len(document.text))
    return [Parse(*zip(*each, strict=True)) for each in words]


def _stretches(texts: Sequence[str]) -> Iterator[list[tuple[str, tuple[int, int]]]]:
    """Lists of (a stretch of text, (its row, its offset)), each small enough to parse together."""
    stretches, size = [], 0
    for row, text in enumerate(texts):
        for offset in range(0, len(text), _LONGEST_STRETCH):
            stretch = _UNPARSED.sub(" ", text[offset : offset + _LONGEST_STRETCH])
            stretches.append((stretch, (row, offset)))
            size += len(stretch)
            if size > _STRETCHES_AT_ONCE_CHARACTERS:
                yield stretches
                stretches, size = [], 0
    yield stretches


def _words(document: Any, offset: int, first: int) -> list[tuple[Any, ...]]:
    """Rows for `Parse`, numbered from `first`, without spaCy's tokens of white space."""
    tokens = [token for token in document if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(tokens, first)}
    return [
        (
            token.idx + offset,
            *map(intern, (fold(token.text), fold(token.lemma_), token.tag_, token.dep_)),
            numbers.get(token.head.i, numbers[token.i]),
        )
        for token in tokens
    ]
