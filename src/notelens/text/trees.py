"""Dependency trees in the scheme of the Oslo paper, where an auxiliary heads its verb and takes the subject."""

from collections import defaultdict
from typing import NamedTuple

from notelens.text.parsing import Parse

ROOT, VERB_CHAIN, PUNCTUATION = "ROOT", "VC", "P"
_RENAMED = dict.fromkeys(("nsubj", "nsubjpass", "csubj", "csubjpass"), "SBJ") | {
    "dobj": "OBJ",
    "punct": PUNCTUATION,
}


class Tree(NamedTuple):
    """Each word's head and its relation to it, by the word's place in the parse."""

    heads: list[int]
    relations: list[str]
    main_verbs: list[int]  # one for each sentence of the text; in a sentence with no verb, its head word


def tree(parse: Parse) -> Tree:
    """In spaCy's scheme the main verb heads its auxiliaries. Here they form a chain above it."""
    heads = list(parse.heads)
    relations = [_RENAMED.get(relation, relation.upper()) for relation in parse.relations]
    main_verbs = [word for word, head in enumerate(heads) if word == head]
    chains = defaultdict(list)
    for word, head in enumerate(parse.heads):
        if parse.relations[word] in ("aux", "auxpass") and parse.tags[word] != "TO" and word < head:
            chains[head].append(word)
    for word, head in enumerate(parse.heads):
        if head in chains and word != head and (word < head or relations[word] == PUNCTUATION):
            heads[word] = chains[head][0]
    for verb, auxiliaries in chains.items():
        first = auxiliaries[0]
        heads[first], relations[first] = first if heads[verb] == verb else heads[verb], relations[verb]
        for above, below in zip(auxiliaries, [*auxiliaries[1:], verb], strict=True):
            heads[below], relations[below] = above, VERB_CHAIN
    return Tree(heads, relations, main_verbs)
