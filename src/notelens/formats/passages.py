"""Coded passages as labels and spans on the sentences of the documents that they were taken from."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from notelens.core.corpus import NAMES, SPANS
from notelens.formats.frames import stack
from notelens.stats.matching import comparable

Row = dict[str, Any]


def onto_sentences(passages: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """A row for each of `sentences` and each coder of its document. Passages of other documents stay as they are."""
    by_doc = dict(sentences.group_by("doc").agg("text").rows())
    is_placed = passages["doc"].is_in(list(by_doc)).fill_null(False) & passages["labels"].is_not_null()
    keys = [name for name in ("doc", "person", "coder") if name in passages.columns]
    rows = [
        dict(zip(keys, key, strict=True)) | row
        for key, own in passages.filter(is_placed).group_by(keys, maintain_order=True)
        for row in _coded_sentences(by_doc[key[0]], own)
    ]
    schema = dict.fromkeys([*keys, "text"], pl.String) | {"labels": NAMES, "spans": SPANS}
    return stack([pl.DataFrame(rows, schema), passages.filter(~is_placed)])


def _coded_sentences(sentences: list[str], passages: pl.DataFrame) -> Iterator[Row]:
    # Each character that takes part in comparisons, with its sentence and its place there.
    characters = (
        pl.DataFrame({"text": sentences})
        .with_row_index("sentence")
        .with_columns(pl.col("text").str.split(""))
        .explode("text")
    )
    kept = characters.with_columns(
        comparable(pl.col("text")), place=pl.int_range(pl.len()).over("sentence")
    ).filter(pl.col("text") != "")
    whole, numbers, places = "".join(kept["text"]), kept["sentence"].to_list(), kept["place"].to_list()
    spans: list[list[Row]] = [[] for _ in sentences]
    ends: dict[str, int] = {}  # a passage that is listed twice stands in two places
    for text, key, labels in passages.select(
        "text", comparable(pl.col("text")).alias("key"), "labels"
    ).rows():
        start = max(whole.find(key, ends.get(key, 0)), whole.find(key)) if key else -1
        if start < 0:
            yield {
                "text": text,
                "labels": labels,
                "spans": None,
            }  # it was retyped, and stays a row of its own
            continue
        ends[key] = end = start + len(key)
        for number in dict.fromkeys(numbers[start:end]):
            own = [
                place for at, place in zip(numbers[start:end], places[start:end], strict=True) if at == number
            ]
            spans[number] += [{"start": own[0], "end": own[-1] + 1, "label": label} for label in labels]
    for text, found in zip(sentences, spans, strict=True):
        yield {"text": text, "labels": list(dict.fromkeys(span["label"] for span in found)), "spans": found}
