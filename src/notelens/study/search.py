"""Finding sentences by their words, their state and their labels."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal

import polars as pl

from notelens.study.documents import Documents
from notelens.study.reviewrows import DOCUMENT, SENTENCE

Status = Literal["any", "unread", "coded", "others", "suggested"]
MOST_HITS, EXCERPT = 200, 240


def search(
    documents: Documents,
    coder: str,
    text: str,
    status: Status,
    label: str | None,
    suggested: Mapping[str, list[int]],
) -> dict[str, Any]:
    """The first matching sentence of each document. All the words must occur, in any order and letter case."""
    rows = documents.seen_by(coder)
    is_unread = pl.col("labels").is_null() & ~pl.col("by_others")
    if status == "suggested":
        sentences = list(chain.from_iterable(each for key, each in suggested.items() if label in (None, key)))
        is_open = pl.Series(~documents.is_sampled[documents.of_sentence])
        wanted = is_unread & pl.col(SENTENCE).is_in(sentences) & is_open
    else:
        wanted = {
            "any": pl.lit(True),
            "unread": is_unread,
            "coded": pl.col("labels").is_not_null(),
            "others": pl.col("labels").is_null() & pl.col("by_others"),
        }[status]
        if label is not None:
            wanted &= pl.col("labels").list.contains(label)
    if text.strip():
        found = _has_words(rows["text"], text)
        wanted &= (
            found | _has_words(documents.sentences["doc"], text)
            if "doc" in documents.sentences.columns
            else found
        )
    rows = rows.filter(wanted)
    first = rows.unique(DOCUMENT, keep="first", maintain_order=True)
    hits = [
        {
            "document": row[DOCUMENT],
            "sentence": row[SENTENCE],
            "name": documents.name(row[SENTENCE]),
            "text": row["text"][:EXCERPT] + "…" * (len(row["text"]) > EXCERPT),
            "labels": row["labels"] or [],
        }
        for row in first.head(MOST_HITS).iter_rows(named=True)
    ]
    return {"sentences": len(rows), "documents": len(first), "hits": hits}


def _has_words(texts: pl.Series, words: str) -> pl.Series:
    """Word processors curl apostrophes, and keyboards don't."""
    plain = pl.col("text").str.to_lowercase().str.replace_all("’", "'", literal=True)
    each = (
        pl.col("text").str.contains(word, literal=True) for word in words.lower().replace("’", "'").split()
    )
    return texts.to_frame("text").select(plain).select(pl.all_horizontal(each).fill_null(False)).to_series()
