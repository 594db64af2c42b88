"""What a column's name says of its role. Its cells have a say too, where the layout is settled."""

import re
from collections.abc import Sequence
from functools import lru_cache

from notelens.formats.input import Input, listed
from notelens.formats.options import flag

LABEL, SCORE = "label:", "score:"  # begin the names of the columns of one label, and of its scores
# A workbook for correction. Its labels begin as the model's, so they are never under the name `labels`.
TO_CHECK, CHECKED = "labels to check", "checked"
CODEBOOK_SHEET = "Codebook"
SAMPLE_COLUMNS = ("sample_chance", "sample_unit", "sample_stratum", "sample_record")
REMARKS = frozenset(
    ["note", "notes", "comment", "comments", "memo"]
)  # the text only for want of a better one

_ID = "(?:id|no|nr|num|number|ref|reference|name|title|code|key|identifier)"
_PASSAGE = "(?:coded)?segment|passage|quote|codedtext|textcontent|(?:excerpt|quotation)(?:copy|text|content)?"
# For each role, patterns for `plain` names, from the surest down. A pattern's place is its rank.
_TIERS = {
    "text": (
        "text",
        f"sentences?|sentencetext|textofsentence|utterance|texto|texte|tekst|testo|satz|frase|{_PASSAGE}",
        "(?:note|doc|document|letter|message|post|entry|comment|response|full|raw|free|self)(?:text|body)|"
        "texts|content|body|message|response|transcript|statement",
        "note|post|comment|letter|entry|narrative|answer|tweet",
        "notes|comments",
    ),
    "doc": (
        "doc",
        f"(?:doc|document|dokument|note|letter|entry|post|diary|essay|interview|transcript){_ID}|"
        "document|dokument|mediatitle",
        f"(?:file|source|text|message|comment|tweet|record|response){_ID}|file|note|letter|interview",
        f"case{_ID}?",
        "id",
    ),
    "person": (
        "person",
        f"(?:person|participant|patient|author|writer|respondent|decedent|interviewee|informant){_ID}?|"
        f"(?:subject|user|client){_ID}|pseudonym",
    ),
    "labels": (
        "labels",
        "label|(?:gold|true|human)labels?|gold",
        "codes|codings?|themes|emotions|annotations?|codesapplied(?:combined)?",
        "code|theme|emotion",
        "categories|category|tags?|topics?|class(?:es)?",
    ),
    "predicted": ("predicted", "predictions?|predictedlabels?"),
    "coder": ("coder", "(?:coder|annotator|rater)(?:id|name|no|number|initials)?|codedby(?:initials)?"),
    # The columns of a codebook.
    "code": (
        "sub(?:theme|code|category)",
        "labels?|(?:label|code|tag)name|codes?|tag|codesystem|node",
        "theme|category|name",
    ),
    "definition": ("definitions?|descriptions?|meaning", "(?:code)?memo|comment"),
    "phrases": ("phrases|examplephrases|keywords", "examples?|phrase|terms|words"),
    "parent": ("parent(?:code|label|tag|theme|node)?",),
}
_PATTERNS = {role: [re.compile(tier) for tier in tiers] for role, tiers in _TIERS.items()}
# Ranks from which a name is only a hint: a `note` may be a remark, a `topic` metadata, an `id` a row's number.
WEAK = {"text": 3, "doc": 2, "labels": 3}


@lru_cache(4096)
def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold().replace("#", "no"))


def rank(role: str, name: str) -> int | None:
    """How surely the name means the role, from 0 for the role's own name. None if it doesn't."""
    key = plain(name) if len(name) < 40 else ""
    return next((at for at, pattern in enumerate(_PATTERNS[role]) if pattern.fullmatch(key)), None)


def is_weak(role: str, name: str) -> bool:
    """True unless the name leaves little doubt of the role."""
    found = rank(role, name)
    return found is None or found >= WEAK.get(role, len(_TIERS[role]))


def role_of(name: str) -> str | None:
    """The first role that the name could mean."""
    return next((role for role in _TIERS if rank(role, name) is not None), None)


def tiers(role: str, names: Sequence[str]) -> list[list[str]]:
    """The names that could mean the role, grouped by rank, the surest first."""
    ranks = {name: -1 if name == role else rank(role, name) for name in names}
    levels = sorted({each for each in ranks.values() if each is not None})
    return [[name for name in names if ranks[name] == level] for level in levels]


def best_named(role: str, names: Sequence[str]) -> list[str]:
    """The column with the role's own name, or else all those in the surest tier that has any."""
    return next(iter(tiers(role, names)), [])


def holds_passages(text: str, names: Sequence[str]) -> bool:
    """True of the headers with which coding programs export highlighted passages."""
    is_taguettes = {"content", "tag"} <= set(map(plain, names))
    return is_taguettes or bool(re.fullmatch(_PASSAGE, plain(text)))


def asked(option: str, names: Sequence[str], infile: Input, joiner: str = "\0") -> list[str] | None:
    """The columns that an option names, or None if it is not given, or is meant for another input."""
    wanted = getattr(infile.options, option)
    if not wanted:
        return None
    # A name may hold the joiner itself, so whole names are looked for before the pieces between joiners.
    whole = [re.escape(name) for name in sorted(names, key=len, reverse=True) if joiner in name]
    piece = "|".join([*whole, f"[^{re.escape(joiner)}]+"])
    parts = filter(None, map(str.strip, re.findall(rf"\s*({piece})(?:{re.escape(joiner)}|$)", wanted)))
    found = {
        part: [part] if part in names else [name for name in names if plain(name) == plain(part)]
        for part in parts
    }
    missing = [part for part, matches in found.items() if len(matches) != 1]
    if not missing:
        return list(dict.fromkeys(matches[0] for matches in found.values()))
    error = infile.error(
        f"{flag(option)}: no one column is named {missing[0]!r}. The columns: {listed(list(names))}."
    )
    if option not in infile.shared or 0 < len(missing) < len(found):
        raise error
    infile.unmatched[option] = error
    infile.note(f"it has no column to match {flag(option)}, so it is read without that option.")
    return None
