"""The 2011 i2b2 challenge: NAME.txt holds a sentence a line, and NAME.con.txt its labels."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from notelens.core.corpus import COLUMN_TYPES, Corpus
from notelens.core.errors import NotelensError
from notelens.formats.decoding import read_text
from notelens.formats.documents.folders import documents_of, file_names
from notelens.formats.input import Input
from notelens.formats.registry import CONCEPTS

_LINE_END = re.compile(r"\r\n|\n|\r")
# Matched from the right, since the quoted sentence may hold anything.
_CONCEPT = re.compile(r'c=".*" +(\d{1,9}):\d+ +(\d{1,9}):\d+ *\|\| *e="(.+)"', re.IGNORECASE)


def rows(texts: dict[str, str], infile: Input) -> pl.DataFrame:
    """A row a line, but for blank lines. A text with no label file is not read."""
    found = []
    for name, text in texts.items():
        lines = _LINE_END.split(text)
        coded = {
            key: _labels(path, len(lines)) for key in CONCEPTS if (path := infile.concepts.get((name, key)))
        }
        every: list[dict[str, Any]] = [
            {"doc": name, "text": line} | {key: coded[key][at] for key in coded}
            for at, line in enumerate(lines)
        ]
        found += [row for row in every if row["text"].strip() or any(map(row.get, coded))] or every[:1]
    return pl.DataFrame(found, {key: COLUMN_TYPES[key] for key in ("doc", "text", *CONCEPTS)})


def _labels(path: str, line_count: int) -> list[list[str]]:
    labels: list[list[str]] = [[] for _ in range(line_count)]
    for number, line in enumerate(_LINE_END.split(read_text(path)), 1):
        if not line.strip():
            continue
        match = _CONCEPT.fullmatch(line.strip())
        if match is None:
            raise NotelensError(f'{path}, line {number}: write it as c="..." 3:0 3:5||e="label".')
        first, last, label = int(match[1]), int(match[2]), match[3].strip()
        if not 1 <= first <= last <= line_count:
            raise NotelensError(
                f"{path}, line {number}: it labels line {last}, which the text file lacks. Lines count from 1."
            )
        for names in labels[first - 1 : last]:
            if label not in names:
                names.append(label)
    return labels


def write(batches: Iterable[Corpus], folder: Path) -> None:
    """Write each document's lines, and its labels and predictions beside it, into `folder`."""
    name_file = file_names()
    for name, document in documents_of(batches):
        stem = name_file(name)
        lines = [_LINE_END.sub(" ", row["text"]) for row in document]
        (folder / f"{stem}.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
        for key, ending in CONCEPTS.items():
            # The format can't mark one row or label as not read, so such a document goes out as not read.
            is_known = key != "labels" or not any(row.get("unknown") for row in document)
            if is_known and all(row.get(key) is not None for row in document):
                concepts = [
                    f'c="{line}" {number}:0 {number}:{max(len(line.split()) - 1, 0)}||e="{label}"\n'
                    for number, (line, row) in enumerate(zip(lines, document, strict=True), 1)
                    for label in row[key]
                ]
                (folder / f"{stem}{ending}").write_bytes("".join(concepts).encode())
