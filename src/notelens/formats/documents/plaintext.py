"""Text and Word files, one document each, split into sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from notelens.core.progress import task
from notelens.formats.annotation import i2b2
from notelens.formats.decoding import read_text
from notelens.formats.input import Input
from notelens.text.codepoints import encode

BLOCK_CHARACTERS = 2_000_000


def read(source: Input) -> Iterator[pl.DataFrame]:
    texts: dict[str, str] = {}
    size = 0
    with task("Reading documents", len(source.documents)) as advance:
        for number, (name, path) in enumerate(source.documents.items(), 1):
            texts[name] = _text_of(path)
            size += len(texts[name]) + 100
            advance(1)
            if size > BLOCK_CHARACTERS or number == len(source.documents):
                yield (
                    i2b2.rows(texts, source)
                    if source.concepts
                    else sentences(list(texts), list(texts.values()))
                )
                texts, size = {}, 0
    if source.concepts:
        unread = sum((name, "labels") not in source.concepts for name in source.documents)
        source.note(
            f"read as i2b2, a sentence a line; {unread:,} files have no .con.txt, so count as not read."
        )
    else:
        source.note(f"{len(source.documents):,} text or Word files, split into sentences.")


def _text_of(path: str) -> str:
    if path.lower().endswith(".docx"):
        from notelens.formats.documents import word

        return word.read_text(Path(path))
    return read_text(path)


def sentences(names: Sequence[str], texts: Sequence[str]) -> pl.DataFrame:
    """A row a sentence, with its `offset`. A document with no sentence keeps one empty row."""
    from notelens.text.sentences import sentence_bounds

    numbers, starts, ends = sentence_bounds(*encode(texts))
    bounds = zip(numbers.tolist(), starts.tolist(), ends.tolist(), strict=True)
    pieces = pl.Series([texts[number][start:end] for number, start, end in bounds], dtype=pl.String)
    found = pl.DataFrame({"number": numbers, "text": pieces, "offset": starts})
    documents = pl.DataFrame({"doc": names, "number": range(len(names))})
    rows = documents.join(found, on="number", how="left", maintain_order="left_right")
    return rows.select("doc", pl.col("text").fill_null(""), pl.col("offset").fill_null(0))
