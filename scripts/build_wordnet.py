"""Build the tables of first senses and of affect classes from WordNet 3.0's database files.

python scripts/build_wordnet.py /usr/share/wordnet      (Debian's wordnet-base)
"""

import gzip
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent.parent / "src/notelens/text/lexicons/data"
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
WORD = re.compile("[a-z]{2,}")
# These name no one feeling, so each of their kinds is a class.
TOO_BROAD = ("feeling", "emotion", "emotional_state")
# WordNet ties these to no common sense of a feeling's noun.
ADDED = {
    "fear": [("a", "afraid"), ("a", "scared")],
    "shame": [("a", "ashamed")],
    "pride": [("a", "proud")],
    "sadness": [("a", "sorry")],
    "forgiveness": [("v", "forgive"), ("n", "forgiveness")],
}
NOTICE = """\
wordnet.json.gz holds the first sense of each single word in WordNet 3.0. affect.json.gz holds classes of words
derived from WordNet's kinds of feeling: it stands in for WordNet-Affect and contains nothing from that resource.
scripts/build_wordnet.py makes both. WordNet's licence follows.

"""
Key = tuple[str, str]  # a part of speech, and an offset or a word


class Synset(NamedTuple):
    words: list[str]
    pointers: list[tuple[str, Key, int, int]]  # symbol, target, and the two words' numbers from 1


def records(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="ascii").splitlines()
    return (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def synset(fields: list[str]) -> Synset:
    end = 4 + 2 * int(fields[3], 16)
    links = [fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
    return Synset(
        [word.lower().partition("(")[0] for word in fields[4:end:2]],
        [
            (symbol, (part.replace("s", "a"), offset), int(words[:2], 16), int(words[2:], 16))
            for symbol, offset, part, words in links
        ],
    )


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[Key, Synset] = {}
        self.senses: dict[Key, list[str]] = {}
        self.irregular: dict[Key, list[str]] = defaultdict(list)
        for part, name in FILES.items():
            self.synsets |= {(part, each[0]): synset(each) for each in records(folder / f"data.{name}")}
            self.senses |= {
                (part, each[0]): each[-int(each[2]) :] for each in records(folder / f"index.{name}")
            }
            for form, *lemmas in records(folder / f"{name}.exc"):
                for lemma in lemmas:
                    self.irregular[part, lemma].append(form)

    def first_senses(self) -> dict[str, list[str]]:
        table = defaultdict(list)
        for (part, word), offsets in self.senses.items():
            if WORD.fullmatch(word):
                table[part + offsets[0]].append(word)
        return {
            name: sorted(words, key=self.synsets[name[0], name[1:]].words.index)
            for name, words in sorted(table.items())
        }

    def kinds(self, key: Key) -> list[Key]:
        return [target for symbol, target, _, _ in self.synsets[key].pointers if symbol == "~"]

    def classes(self, key: Key) -> Iterator[Key]:
        if self.synsets[key].words[0] not in TOO_BROAD:
            yield key
        else:
            for kind in self.kinds(key):
                yield from self.classes(kind)

    def is_common(self, key: Key, word: str) -> bool:
        return key[1] in self.senses[key[0], word][:2]

    def members(self, key: Key) -> Iterator[Key]:
        """The words for a feeling and its kinds, and those derived from them, in their first two senses."""
        words, pointers = self.synsets[key]
        yield from ((key[0], word) for word in words if self.is_common(key, word))
        for symbol, target, _, number in pointers:
            if symbol == "+" and self.is_common(target, word := self.synsets[target].words[number - 1]):
                yield target[0], word
        for kind in self.kinds(key):
            yield from self.members(kind)

    def forms(self, part: str, word: str) -> list[str]:
        """The word and its inflections. A form that English lacks does no harm, since it never occurs."""
        with_i = re.sub("(?<=[^aeiou])y$", "i", word)
        plural = with_i + ("es" if re.search("(i|s|x|z|ch|sh)$", with_i) else "s")
        regular = {
            "n": [plural],
            "v": [plural, with_i.removesuffix("e") + "ed", word.removesuffix("e") + "ing"],
            "a": [with_i + "ly"] if ("r", with_i + "ly") in self.senses else [],
        }
        return [word, *regular.get(part, []), *self.irregular[part, word]]

    def affect(self) -> dict[str, list[str]]:
        members = defaultdict(list, {name: list(words) for name, words in ADDED.items()})
        for key in self.classes(("n", self.senses["n", "feeling"][0])):
            members[self.synsets[key].words[0].replace("_", " ")] += self.members(key)
        table = {
            name: sorted({form for each in words for form in self.forms(*each) if WORD.fullmatch(form)})
            for name, words in sorted(members.items())
        }
        return {name: words for name, words in table.items() if words}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    wordnet = WordNet(folder)
    for name, table in (("wordnet", wordnet.first_senses()), ("affect", wordnet.affect())):
        packed = gzip.compress(json.dumps(table, separators=(",", ":")).encode(), mtime=0)
        (DATA / f"{name}.json.gz").write_bytes(packed)
        print(f"{name}: {len(table):,} classes, {sum(map(len, table.values())):,} entries")
    header = re.findall(r"^  \d+ (.*?) *$", (folder / "data.adv").read_text(encoding="ascii"), re.MULTILINE)
    (DATA / "wordnet.NOTICE").write_text(NOTICE + "\n".join(header) + "\n", encoding="utf-8")
