"""Finding sentences by their words, their state and their labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

import polars as pl

from notelens.core.corpus import Corpus
from notelens.study import contents, labels
from notelens.study.documents import Documents, names_of, visible_to
from notelens.study.pages import as_shown
from notelens.study.reviewrows import DOCUMENT, IS_READ, SENTENCE

Status = Literal["any", "unread", "coded", "others", "suggested", "memo"]
PAGE = 100  # sentences at a time
# Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are letters in their own right.
_OPTIONAL_MARKS = r"[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]"


@dataclass(frozen=True)
class Query:
    text: str = ""  # all its words must occur, in any order, whatever their case and accents
    status: Status = "any"
    label: str | None = None  # it, or a label under it
    everyone: bool = False  # other coders' labels count and are shown too
    after: int | None = None  # the last sentence of the page before


def search(
    documents: Documents, coder: str, query: Query, suggested: Mapping[str, list[int]]
) -> dict[str, Any]:
    """The counts of matching sentences and documents, and a page of `hits`, and how many are `left` after it."""
    above = labels.above(documents.store.labels())
    keys = [query.label, *(key for key, line in above.items() if query.label in line)] if query.label else []
    has_label = pl.col("labels").list.eval(pl.element().is_in(keys)).list.any() if keys else pl.lit(True)
    others = documents.read.filter(~visible_to(coder))
    by_others = pl.col(SENTENCE).is_in(others.filter(has_label)[SENTENCE].implode())
    rows = documents.seen_by(coder).filter(_has_words(documents, query.text))
    rows = rows.filter(_in_state(documents, query.status, keys, suggested))
    hidden = 0
    if keys and query.status != "suggested":
        is_own = has_label.fill_null(False)
        hidden = 0 if query.everyone else len(rows.filter(by_others & ~is_own))
        rows = rows.filter(is_own | (by_others & query.everyone))

    reached = None if query.after is None else documents.sentences[SENTENCE].index_of(query.after)
    later = (
        rows
        if reached is None
        else rows.join(documents.sentences[reached + 1 :], SENTENCE, "semi", maintain_order="left")
    )
    page = later.head(PAGE)
    names = names_of(documents.sentences.join(page, SENTENCE, "semi"))
    versions = {number: documents.store.version(number, coder) for number in names}
    hits = []
    for number, shown in zip(page[DOCUMENT], as_shown(documents, page, coder), strict=True):
        theirs = others.filter(pl.col(SENTENCE) == shown["sentence"]) if query.everyone else others.clear()
        place = {"document": number, "name": names[number], "version": versions[number]}
        found = {
            "marks": _marks(shown["text"], query.text),
            "votes": theirs.select("coder", "labels").to_dicts(),
        }
        hits.append(shown | place | found)
    counts = {"sentences": len(rows), "documents": rows[DOCUMENT].n_unique(), "hidden": hidden}
    return counts | {"hits": hits, "left": len(later) - len(hits)}


def _in_state(
    documents: Documents, status: Status, keys: list[str], suggested: Mapping[str, list[int]]
) -> pl.Expr:
    is_unread = ~IS_READ & ~pl.col("by_others")
    if status == "suggested":
        sentences = list(
            chain.from_iterable(each for key, each in suggested.items() if key in keys or not keys)
        )
        sampled = documents.is_sampled.nonzero()[0].tolist()
        return is_unread & pl.col(SENTENCE).is_in(sentences) & ~pl.col(DOCUMENT).is_in(sampled)
    if status == "memo":
        with documents.store.transaction() as database:
            memos = contents.read_memos(database)
        whole = pl.col(DOCUMENT).is_in(memos.filter(pl.col(SENTENCE).is_null())[DOCUMENT].implode())
        return pl.col(SENTENCE).is_in(memos[SENTENCE].implode()) | (
            whole & pl.col(DOCUMENT).is_first_distinct()
        )
    return {
        "any": pl.lit(True),
        "unread": is_unread,
        "coded": IS_READ,
        "others": ~IS_READ & pl.col("by_others"),
    }[status]


def folded(texts: pl.Series) -> pl.Series:
    """Without what a keyboard or a habit may change: case, accents, ligatures and curled apostrophes."""
    plain = texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(_OPTIONAL_MARKS, "")
    return plain.str.replace_many({"’": "'", "ß": "ss", "ς": "σ"})


def _words(text: str) -> list[str]:
    return folded(pl.Series([text]))[0].split()


def _has_words(documents: Documents, text: str) -> pl.Series | pl.Expr:
    """Whether each sentence, or else its document's name, has them all."""
    if not (words := _words(text)):
        return pl.lit(True)
    if "folded" not in documents.memory:
        columns = (Corpus(documents.sentences).column(name) for name in ("text", "doc"))
        documents.memory["folded"] = pl.DataFrame([folded(each).fill_null("") for each in columns])
    in_text, in_name = (
        pl.all_horizontal(pl.col(name).str.contains(word, literal=True) for word in words)
        for name in ("text", "doc")
    )
    return documents.memory["folded"].select(in_text | in_name).to_series()


def _marks(text: str, asked: str) -> list[dict[str, int]]:
    """Where the words are in the text, in code points."""
    if not (words := _words(asked)):
        return []
    pieces = folded(pl.Series(list(text), dtype=pl.String)).to_list()
    places = [at for at, piece in enumerate(pieces) for _ in piece] + [len(text)]
    found = re.finditer("|".join(map(re.escape, sorted(words, key=len, reverse=True))), "".join(pieces))
    return [
        {"start": places[each.start()], "end": max(places[each.end()], places[each.end() - 1] + 1)}
        for each in found
    ]
