"""Where the letters of a document went, after its text or its sentence breaks changed.

A letter is any character but white space. Letters are numbered through the whole document, so that moving a
sentence break moves none of them.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

# A word, or one character of a script that is written without spaces.
_PIECE = re.compile(r"[^\W\u2e80-\U0003ffff]+|\S")
LEAST_LIKENESS = 0.6  # difflib's own bound for a close match: a misspelling passes, and another word does not
LONGEST_MISSPELLING = 60  # letters


def squeezed(text: str) -> str:
    """The letters of a text."""
    return "".join(text.split())


class Letters:
    """A document's sentences, and the numbers of their letters."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = list(texts)
        self.sentences = [squeezed(text) for text in texts]
        self.starts = [0, *accumulate(map(len, self.sentences))]
        self.whole = "".join(self.sentences)

    def within(self, sentence: int, start: int = 0, end: int | None = None) -> range:
        """The letters of a sentence, or of a stretch of its characters."""
        text, first = self.texts[sentence], self.starts[sentence]
        return range(first + len(squeezed(text[:start])), first + len(squeezed(text[:end])))

    def sentence_of(self, letter: int) -> int:
        return bisect_right(self.starts, letter) - 1

    def place(self, letter: int) -> int:
        """A letter's place among the characters of its sentence."""
        sentence = self.sentence_of(letter)
        places = [at for at, character in enumerate(self.texts[sentence]) if not character.isspace()]
        return places[letter - self.starts[sentence]]


def align(old: Letters, new: Letters) -> dict[int, int]:
    """For each letter that is still there, its new number."""
    if old.whole == new.whole:
        return {letter: letter for letter in range(len(old.whole))}
    moved: dict[int, int] = {}
    blocks = SequenceMatcher(None, old.sentences, new.sentences, autojunk=False).get_opcodes()
    arrivals: dict[str, deque[int]] = defaultdict(deque)
    departures: list[int] = []
    for tag, a, b, c, d in blocks:
        if tag == "equal":
            moved.update(
                zip(range(old.starts[a], old.starts[b]), range(new.starts[c], new.starts[d]), strict=True)
            )
            continue
        departures += range(a, b)
        for at in range(c, d):
            arrivals[new.sentences[at]].append(at)
        for before, after, size in _common(" ".join(old.texts[a:b]), " ".join(new.texts[c:d])):
            moved.update((old.starts[a] + before + n, new.starts[c] + after + n) for n in range(size))
    for at in departures:  # a sentence that only changed its place
        if same := arrivals[old.sentences[at]]:
            letters = new.within(same.popleft())
            moved = {before: after for before, after in moved.items() if after not in letters}
            moved.update(zip(old.within(at), letters, strict=True))
    return moved


def _common(old: str, new: str) -> Iterator[tuple[int, int, int]]:
    """The stretches of letters that two texts share: where each begins in both, and its length."""
    words = _PIECE.findall(old), _PIECE.findall(new)
    before, after = ([0, *accumulate(map(len, each))] for each in words)
    for tag, a, b, c, d in SequenceMatcher(None, *words, autojunk=False).get_opcodes():
        sizes = before[b] - before[a], after[d] - after[c]
        if tag == "equal":
            yield before[a], after[c], sizes[0]
        elif tag == "replace" and max(sizes) <= LONGEST_MISSPELLING:
            spelling = SequenceMatcher(None, "".join(words[0][a:b]), "".join(words[1][c:d]))
            if spelling.ratio() >= LEAST_LIKENESS:
                yield from (
                    (before[a] + x, after[c] + y, size) for x, y, size in spelling.get_matching_blocks()
                )


def forebears(old: Letters, new: Letters, moved: dict[int, int]) -> list[list[int]]:
    """For each new sentence, the old ones that it comes from: with each it shares half of the shorter's letters."""
    if old.sentences == new.sentences:
        return [[at] for at in range(len(new.texts))]
    found: list[list[int]] = [[] for _ in new.texts]
    shared = Counter((old.sentence_of(before), new.sentence_of(after)) for before, after in moved.items())
    for (before, after), count in sorted(shared.items()):
        if 2 * count >= min(len(old.sentences[before]), len(new.sentences[after])) or old.whole == new.whole:
            found[after].append(before)
    return found


def with_breaks_of(old: Letters, new: Letters) -> list[tuple[int, str]]:
    """The new text, broken into sentences as the old one was wherever the two agree.

    Returns each sentence with the number of the one in `new` that it begins in.
    """
    if old.sentences == new.sentences:
        return list(enumerate(old.texts))
    if not new.whole:
        return list(enumerate(new.texts))
    moved, old_breaks = align(old, new), set(old.starts)
    breaks = set(new.starts)
    for before, after in moved.items():
        if moved.get(before - 1) == after - 1:
            (breaks.add if before in old_breaks else breaks.discard)(after)
    sentences = []
    for start, end in pairwise(sorted(breaks)):
        first, last = new.sentence_of(start), bisect_left(new.starts, end) - 1
        text = " ".join(new.texts[first : last + 1])
        stop = len(text) - len(new.texts[last]) + new.place(end - 1) + 1
        sentences.append((first, text[new.place(start) : stop]))
    return sentences
