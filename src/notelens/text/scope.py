"""Which English words are negated, said of someone else, or over: rules, in one pass over the tokens.

A negation reaches to the end of its clause. A clause is someone else's from its subject on, until the writer
comes in as "I" or "me"; after "he said" or "she thinks", even that is reported.
"""

from functools import cache

import numpy as np

from notelens.core.compute import kernel
from notelens.text.batch import Batch
from notelens.text.keys import KeyTable, keys_of

NEGATED, OTHERS, PAST = 1, 2, 4  # bits; 0 is the writer's own present statement

(
    _PLAIN, _BREAK, _AND, _NEGATION, _UNDOING, _WRITER, _ME, _THING, _OTHER, _PERSON, _REPORT,
    _EMBEDDING, _USED, _TO,
) = range(14)  # fmt: skip
_NOT = "ain aren can couldn didn doesn don hadn hasn haven isn mustn needn shan shouldn wasn weren won wouldn"
_PEOPLE = """
    mother father mum mom mam dad parent sister brother son daughter husband wife wives partner boyfriend
    girlfriend child children kid baby boy girl man men woman women lad family friend neighbour neighbor aunt
    uncle cousin niece nephew grandmother grandfather grandma grandpa grandad granny gran grandchildren people
    folk doctor nurse teacher boss colleague roommate mr mrs
"""
# Saved models rely on these lists and on the rules, so a change to either needs a new template name.
_WORDS = {
    _BREAK: ". , ; : ! ? ( ) — – … but because cause though although yet while except unless until since",
    _AND: "and",
    _NEGATION: "not no never nobody noone none nothing neither nor without hardly scarcely barely cannot "
    + " ".join(f"{stem}'t {stem}t" for stem in _NOT.split()),
    # "can't help loving", "never stopped caring", "can't tell you how glad", "nothing more than"
    _UNDOING: "help stop stopped cease ceased wait believe only how than forget",
    _WRITER: "i i'm im i've ive i'd i'll we we're we've we'd we'll",
    _ME: "me us myself my our",
    _THING: "it it's its there there's theres life",
    _OTHER: "he he's hes he'd he'll she she's shes she'd she'll they they're theyre they've they'd they'll "
    "you you're youre you've you'd you'll u",
    _PERSON: " ".join(f"{word} {word}s" for word in _PEOPLE.split())
    # Only a third person has these forms, so they give away a subject that is a name.
    + " loves hates hopes fears blames misses regrets resents forgives adores",
    _REPORT: "says said thinks claims claimed insists insisted reckons believes according",
    _EMBEDDING: "that think say feel like know hear heard mean",
    _USED: "used",
    _TO: "to",
}


def scopes(batch: Batch) -> np.ndarray:
    """Each token's bits, as uint8. Use it through `batch.analysis`."""
    table, roles = _roles()
    marks = np.empty(len(batch.tokens.keys), np.uint8)
    _mark(batch.tokens.starts, roles[table.find(batch.tokens.keys)], marks)
    return marks


@cache
def _roles() -> tuple[KeyTable, np.ndarray]:
    """The words' table and their roles. An unknown word's number, -1, finds the last role: plain."""
    roles = {word: role for role, words in _WORDS.items() for word in words.split()}
    return KeyTable(keys_of(list(roles))), np.array([*roles.values(), _PLAIN], np.uint8)


@kernel
def _mark(starts: np.ndarray, roles: np.ndarray, marks: np.ndarray) -> None:
    for row in range(len(starts) - 1):
        previous = _BREAK
        is_negated = is_others = is_past = is_reported = has_subject = False
        for token in range(starts[row], starts[row + 1]):
            role = roles[token]
            if role == _BREAK:
                is_negated = is_others = is_past = is_reported = has_subject = False
            elif role == _AND:
                is_negated = is_past = is_reported = has_subject = False
            elif role == _UNDOING:
                is_negated = False
            elif role == _WRITER:
                # "I" opens a clause, unless it hangs from one: "I can't say that I am glad".
                is_negated &= previous == _EMBEDDING
                is_others, has_subject = is_reported, True
            elif role == _ME:
                is_others = is_reported
            elif role == _THING and not has_subject:
                is_others, has_subject = is_reported, True
            elif role == _OTHER and (not has_subject or previous == _EMBEDDING):
                # After an opening verb, as in "Thank you" or "Love you", it is the object.
                is_others, has_subject = previous != _PLAIN or is_others, True
            elif role in (_PERSON, _REPORT) and not has_subject:
                is_others = has_subject = True
            marks[token] = NEGATED * is_negated + OTHERS * is_others + PAST * is_past
            is_negated |= role == _NEGATION
            is_reported |= role == _REPORT and is_others
            is_past |= role == _TO and previous == _USED
            previous = role
