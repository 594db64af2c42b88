"""Writing REFI-QDA projects and codebooks, strictly to the schema, with offsets in code points."""

import json
import uuid
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import polars as pl

from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import task
from notelens.formats.documents.folders import Row, documents_of, joined
from notelens.formats.frames import MIXED, stack
from notelens.formats.native import RESERVED
from notelens.formats.refi.project import MODEL_USER, PHRASES, ROW_NAME, user_name, xml_safe

_KINDS = {str: "Text", bool: "Boolean", int: "Integer", float: "Float"}


def _guid(*key: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(["notelens", *key]))).upper()


def _whole(batches: Iterable[Corpus]) -> tuple[Corpus, list[Code]]:
    held = list(batches)
    corpus = Corpus(stack([batch.frame for batch in held]))
    codes = {code.label: code for batch in held for code in batch.codebook}
    marked = corpus.column("spans").explode().struct.field("label").drop_nulls().unique()
    for label in sorted({*corpus.label_names(), *corpus.label_names("predicted"), *marked}):
        codes.setdefault(label, Code(label))
    return corpus, list(codes.values())


def _add_codes(codebook: Element, codes: list[Code]) -> None:
    holder = SubElement(codebook, "Codes")
    for code in codes:
        element = SubElement(
            holder, "Code", guid=_guid("code", code.label), name=xml_safe(code.label), isCodable="true"
        )
        parts = [code.definition, PHRASES + "; ".join(code.phrases) if code.phrases else ""]
        if any(parts):
            SubElement(element, "Description").text = xml_safe("\n".join(filter(None, parts)))


def write_codebook(batches: Iterable[Corpus], path: Path) -> None:
    _, codes = _whole(batches)
    if not codes:
        raise NotelensError("A .qdc file holds only labels, and the input has none. Choose another format.")
    root = Element("CodeBook", xmlns="urn:QDA-XML:codebook:1.0", origin="notelens")
    _add_codes(root, codes)
    path.write_bytes(tostring(root, "utf-8", xml_declaration=True))


def write(batches: Iterable[Corpus], path: Path) -> None:
    corpus, codes = _whole(_without_addresses(batches))
    documents = list(documents_of([corpus]))
    shared = _document_level(corpus, documents)
    root = Element("Project", xmlns="urn:QDA-XML:project:1.0", name="notelens", origin="notelens")
    parts = {name: SubElement(root, name) for name in ("Users", "CodeBook", "Variables", "Cases", "Sources")}
    users = dict.fromkeys(
        user_name(row.get("coder"))
        for _, rows in documents
        for row in rows
        if row.get("labels") is not None or row.get("spans")
    )
    for user in (*users, *[MODEL_USER] * ("predicted" in corpus.frame.columns)):
        SubElement(parts["Users"], "User", guid=_guid("user", user), name=user)
    if codes:
        _add_codes(parts["CodeBook"], codes)
    for name, kind in shared.items():
        if name != "person":
            SubElement(
                parts["Variables"], "Variable", guid=_guid("variable", name), name=name, typeOfVariable=kind
            )
    cases: dict[str, Element] = {}
    with zipfile.ZipFile(path, "w") as archive, task("Writing the project", len(documents)) as advance:
        for number, (name, rows) in enumerate(documents):
            key, person = _guid("source", number, name), rows[0].get("person")
            element = SubElement(
                parts["Sources"],
                "TextSource",
                guid=key,
                name=xml_safe(name),
                plainTextPath=f"internal://{key}.txt",
            )
            text = _add_rows(element, rows, shared)
            _add_values(element, rows[0], shared)
            # A text that begins with U+FEFF needs a real byte-order mark before it.
            _store(
                archive,
                f"sources/{key}.txt",
                text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8"),
            )
            if "person" in shared and person is not None:
                if person not in cases:
                    cases[person] = SubElement(
                        parts["Cases"], "Case", guid=_guid("case", person), name=person
                    )
                SubElement(cases[person], "SourceRef", targetGUID=key)
            advance(1)
        root[:] = [part for part in root if len(part)]  # the schema allows no empty list
        _store(archive, "project.qde", tostring(root, "utf-8", xml_declaration=True))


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
    archive.writestr(
        zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED
    )  # undated, so the same rows give the same file


def _document_level(corpus: Corpus, documents: list[tuple[str, list[Row]]]) -> dict[str, str]:
    """The columns that can be variables or cases: one plain value a document. Each comes with its type."""
    found = {}
    for name in corpus.frame.columns:
        if name in ("coder", "offset") or (name in RESERVED and name != "person") or not _is_plain(name):
            continue
        values = [rows[0][name] for _, rows in documents if rows[0][name] is not None]
        kinds = {_KINDS.get(type(value), "") for value in values}
        constant = all(row[name] == rows[0][name] for _, rows in documents for row in rows)
        if (
            constant
            and len(kinds) == 1
            and "" not in kinds
            and all(_is_plain(str(value)) for value in values)
        ):
            found[name] = kinds.pop()
    return found


def _is_plain(text: str) -> bool:
    return bool(text) and text == xml_safe(text) and "\r" not in text


def _add_values(element: Element, row: Row, shared: dict[str, str]) -> None:
    for name, kind in shared.items():
        if name != "person" and (value := row[name]) is not None:
            holder = SubElement(element, "VariableValue")
            SubElement(holder, "VariableRef", targetGUID=_guid("variable", name))
            spell: Any = {
                "Boolean": json.dumps,
                "Float": lambda x: np.format_float_positional(x, trim="0"),
            }.get(kind, str)
            SubElement(holder, f"{kind}Value").text = spell(value)


def _add_rows(element: Element, rows: list[Row], shared: dict[str, str]) -> str:
    """Add a selection for each row and span, and return the text, in which coders share each sentence."""
    seen: Counter[tuple[str, str]] = Counter()
    sentences: dict[tuple[str, int], Row] = {}
    keys = []
    for row in rows:
        seen[own := (user_name(row.get("coder")), row["text"])] += 1
        keys.append((row["text"], seen[own]))
        sentences.setdefault(keys[-1], row)
    text, starts = joined(list(sentences.values()))
    places = dict(zip(sentences, starts, strict=True))

    def select(
        name: str, start: int, end: int, codings: list[tuple[str, str]], description: str = ""
    ) -> None:
        key = _guid(element.get("guid"), len(element))
        selection = SubElement(
            element, "PlainTextSelection", guid=key, name=name, startPosition=str(start), endPosition=str(end)
        )
        if description:
            SubElement(selection, "Description").text = description
        for number, (user, label) in enumerate(codings):
            coding = SubElement(
                selection, "Coding", guid=_guid(key, number), creatingUser=_guid("user", user)
            )
            SubElement(coding, "CodeRef", targetGUID=_guid("code", label))

    for row, key in zip(rows, keys, strict=True):
        start, user, spans = places[key], user_name(row.get("coder")), row.get("spans") or []
        highlighted = {span["label"] for span in spans if span["start"] < span["end"]}
        codings = [(user, label) for label in row.get("labels") or () if label not in highlighted]
        codings += [(MODEL_USER, label) for label in row.get("predicted") or ()]
        rest = {name: value for name, value in row.items() if name not in shared and name != "text"}
        rest = {"doc": None} | rest | ({"spans": []} if spans else {})
        if rest["doc"] == element.get("name"):
            del rest["doc"]
        select(ROW_NAME, start, start + len(row["text"]), codings, json.dumps(rest))
        for span in spans:
            select("", start + span["start"], start + span["end"], [(user, span["label"])])
    return text
