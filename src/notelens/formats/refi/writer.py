"""Writing REFI-QDA projects and codebooks, strictly to the schema, with offsets in code points.

The XML is put together as text, several times as fast as a tree is built. Every outside value goes through
`markup.quoted` or `markup.element`.
"""

import json
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from notelens.core.codebook import Code, ancestors
from notelens.core.corpus import RESERVED, Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import task
from notelens.formats.documents.folders import Row, collector_paused, documents_of
from notelens.formats.frames import MIXED, stack
from notelens.formats.refi.markup import DATED, element, guid_of, named_guid, quoted
from notelens.formats.refi.project import MODEL_USER, PHRASES, xml_safe
from notelens.formats.refi.selections import selections_of

_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_KINDS = {str: "Text", bool: "Boolean", int: "Integer", float: "Float"}
_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "Boolean": json.dumps,
    "Float": lambda number: np.format_float_positional(number, trim="0"),  # the schema allows no exponent
}
_NO_VARIABLES = {*RESERVED, "coder", "offset", "memo", "document_memo"} - {"person"}
_WORTH_PACKING = 1_000  # bytes; starting to compress takes longer than writing a short text


def write_codebook(batches: Iterable[Corpus], path: Path) -> None:
    """Write the codebook, and any other label that the rows use, as a .qdc file."""
    _, codes = _whole(batches)
    if not codes:
        raise NotelensError("A .qdc file holds only labels, and the input has none. Choose another format.")
    root = f'<CodeBook xmlns="urn:QDA-XML:codebook:1.0" origin="notelens">{_code_tree(codes)}</CodeBook>'
    path.write_bytes((_DECLARATION + root).encode())


@collector_paused()
def write(batches: Iterable[Corpus], path: Path) -> None:
    """Write a .qdpx project: a source for each document, a case for each person, a user for each coder."""
    corpus, codes = _whole(_without_addresses(batches))
    documents = list(documents_of([corpus]))
    shared = _document_level(corpus, documents)
    variables = {name: kind for name, kind in shared.items() if name != "person"}
    users: dict[str, None] = {}
    cases: dict[str, list[str]] = {}
    sources = []
    with zipfile.ZipFile(path, "w") as archive, task("Writing the project", len(documents)) as advance:
        for number, (name, rows) in enumerate(documents):
            key = guid_of("source", number, name)
            text, selections = selections_of(key, name, rows, shared, users)
            memos = dict.fromkeys(str(row["document_memo"]) for row in rows if row.get("document_memo"))
            memo = element("Description", "\n".join(memos)) if memos else ""
            sources.append(
                f'<TextSource guid="{key}" name={quoted(name)} plainTextPath="internal://{key}.txt" {DATED}>'
                f"{memo}{selections}{_values(rows[0], variables)}</TextSource>".encode()
            )
            # A text that begins with U+FEFF needs a real byte-order mark before it.
            _store(
                archive,
                f"sources/{key}.txt",
                text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"),
            )
            if "person" in shared and rows[0]["person"] is not None:
                cases.setdefault(rows[0]["person"], []).append(f'<SourceRef targetGUID="{key}"/>')
            advance(1)
        if "predicted" in corpus.frame.columns:
            users[MODEL_USER] = None
        body = [b"<Sources>", *sources, b"</Sources>"] if sources else []
        head = _head(users, codes, variables, cases).encode()
        _store(archive, "project.qde", b"".join([head, *body, b"</Project>"]))


def _head(
    users: Iterable[str], codes: list[Code], variables: dict[str, str], cases: dict[str, list[str]]
) -> str:
    parts = {
        "Users": [f'<User guid="{named_guid("user", user)}" name={quoted(user)}/>' for user in users],
        "CodeBook": [_code_tree(codes)] if codes else [],
        "Variables": [
            f'<Variable guid="{named_guid("variable", name)}" name={quoted(name)} typeOfVariable="{kind}"/>'
            for name, kind in variables.items()
        ],
        "Cases": [
            f'<Case guid="{guid_of("case", name)}" name={quoted(name)}>{"".join(sources)}</Case>'
            for name, sources in cases.items()
        ],
    }
    # The schema allows no empty list.
    lists = "".join(f"<{tag}>{''.join(items)}</{tag}>" for tag, items in parts.items() if items)
    return f'{_DECLARATION}<Project xmlns="urn:QDA-XML:project:1.0" name="notelens" origin="notelens" {DATED}>{lists}'


def _whole(batches: Iterable[Corpus]) -> tuple[Corpus, list[Code]]:
    held = list(batches)
    corpus = Corpus(stack([batch.frame for batch in held]))
    codes = {code.label: code for batch in held for code in batch.codebook}
    marked = corpus.column("spans").explode().struct.field("label").drop_nulls().unique()
    for label in sorted({*corpus.label_names(), *corpus.label_names("predicted"), *marked}):
        codes.setdefault(label, Code(label))
    return corpus, list(codes.values())


def _code_tree(codes: list[Code]) -> str:
    """A parent that is no code itself is a heading, which can't be applied."""
    ancestors(tuple(codes))  # refuses a circle
    by_label = {code.label: code for code in codes}
    children: dict[str | None, dict[str, None]] = {}
    for code in codes:
        if code.parent and code.parent not in by_label:
            children.setdefault(None, {})[code.parent] = None
        children.setdefault(code.parent or None, {})[code.label] = None

    def written(label: str) -> str:
        code = by_label.get(label, Code(label))
        meaning = "\n".join(
            filter(None, [code.definition, PHRASES + "; ".join(code.phrases) if code.phrases else ""])
        )
        inside = (element("Description", meaning) if meaning else "") + "".join(
            map(written, children.get(label, ()))
        )
        is_codable = json.dumps(label in by_label)
        return f'<Code guid="{named_guid("code", label)}" name={quoted(label)} isCodable="{is_codable}">{inside}</Code>'

    return f"<Codes>{''.join(map(written, children[None]))}</Codes>"


def _without_addresses(batches: Iterable[Corpus]) -> Iterable[Corpus]:
    numbered: dict[str, str] = {}
    for batch in batches:
        is_named = batch.frame.schema.get("coder") in (pl.String, MIXED)
        if is_named and (coders := batch.frame["coder"].cast(pl.String)).str.contains("@").any():
            for address in coders.filter(coders.str.contains("@")).unique(maintain_order=True):
                numbered.setdefault(address, f"unnamed coder {len(numbered) + 1}")
            batch = batch.with_frame(batch.frame.with_columns(coders.replace(numbered)))
        yield batch


def _store(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    """Undated, so that the same rows give the same file."""
    method = zipfile.ZIP_DEFLATED if len(data) > _WORTH_PACKING else zipfile.ZIP_STORED
    archive.writestr(zipfile.ZipInfo(name), data, method, compresslevel=1)


def _document_level(corpus: Corpus, documents: list[tuple[str, list[Row]]]) -> dict[str, str]:
    """The columns that can be variables or cases: one plain value a document. Each comes with its type."""
    found = {}
    for name in corpus.frame.columns:
        if name in _NO_VARIABLES or not _is_plain(name):
            continue
        values = [rows[0][name] for _, rows in documents if rows[0][name] is not None]
        kinds = {_KINDS.get(type(value), "") for value in values}
        constant = all(row[name] == rows[0][name] for _, rows in documents for row in rows)
        if (
            constant
            and len(kinds) == 1
            and "" not in kinds
            and all(_is_plain(str(value)) for value in set(values))
        ):
            found[name] = kinds.pop()
    return found


def _is_plain(text: str) -> bool:
    return bool(text) and text == xml_safe(text) and "\r" not in text


def _values(row: Row, variables: dict[str, str]) -> str:
    return "".join(
        f'<VariableValue><VariableRef targetGUID="{named_guid("variable", name)}"/>'
        f"{element(f'{kind}Value', _SPELLINGS.get(kind, str)(row[name]))}</VariableValue>"
        for name, kind in variables.items()
        if row[name] is not None
    )
