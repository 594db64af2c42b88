"""Text, Word and PDF files, one document each, split into sentences."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

import polars as pl

from notelens.core.progress import task
from notelens.formats.annotation import i2b2
from notelens.formats.decoding import read_text
from notelens.formats.input import Input
from notelens.text.codepoints import encode

BLOCK_CHARACTERS = 2_000_000
_READERS = {"docx": "word", "pdf": "pdf"}


def read(infile: Input) -> Iterator[pl.DataFrame]:
    """The sentences of `infile.documents`, a block of whole documents at a time."""
    infile.unit = "sentences"
    texts: dict[str, str] = {}
    size = 0
    with task("Reading documents", len(infile.documents)) as advance:
        for number, (name, path) in enumerate(infile.documents.items(), 1):
            texts[name] = _text_of(path, infile)
            size += len(texts[name]) + 100
            advance(1)
            if size > BLOCK_CHARACTERS or number == len(infile.documents):
                yield (
                    i2b2.rows(texts, infile)
                    if infile.concepts
                    else sentences(list(texts), list(texts.values()))
                )
                texts, size = {}, 0
    if infile.concepts:
        unread = sum((name, "labels") not in infile.concepts for name in infile.documents)
        infile.note(
            f"read as i2b2, a sentence a line; {unread:,} files have no .con.txt, so count as not read."
        )
    else:
        infile.note(f"{len(infile.documents):,} documents, split into sentences.")


def _text_of(path: str, infile: Input) -> str:
    if module := _READERS.get(path.rpartition(".")[2].lower()):
        return import_module(f"notelens.formats.documents.{module}").read_text(Path(path))
    return read_text(path, infile.options.encoding, infile.encodings)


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
