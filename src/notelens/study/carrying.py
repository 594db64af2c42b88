"""Carrying a document's coding and memos over to new sentences."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import polars as pl

from notelens.stats.sample_record import AIDED_QUEUES
from notelens.study import contents
from notelens.study.alignment import Letters, align, forebears, squeezed
from notelens.study.reviewrows import (
    CODING,
    DOCUMENT,
    SENTENCE,
    SHARED,
    STAMP,
    WAS,
    with_coding_columns,
    without_unused,
)
from notelens.study.store import Store

Reading = dict[str, Any]  # one coder's values for the columns of CODING


@dataclass
class Sentence:
    text: str
    row: int  # of the frame that its metadata comes from
    readings: list[Reading] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)  # its own in the store, or those of its forebears


def as_sentences(rows: pl.DataFrame) -> dict[int, list[Sentence]]:
    """Each document's sentences, from one row a sentence and coder."""
    documents: dict[int, dict[int, Sentence]] = defaultdict(dict)
    columns = with_coding_columns(rows).select(DOCUMENT, SENTENCE, "text", pl.struct(*CODING))
    for row, (document, number, text, reading) in enumerate(columns.iter_rows()):
        sentence = documents[document].setdefault(number, Sentence(text, row, [], [number]))
        if reading["labels"] is not None:
            sentence.readings.append(reading)
    return {document: list(sentences.values()) for document, sentences in documents.items()}


def carry(old: Sequence[Sentence], texts: Sequence[str], labels: Collection[str]) -> list[Sentence]:
    """The sentences `texts`, each with the coding of the old ones that its words come from.

    A label with marked words goes where they go, and one without goes to every part. Where a coder read only a
    part of a new sentence, the rest of `labels` are unknown on it. WAS asks her to check whatever is not certain.
    """
    if [each.text for each in old] == list(texts):
        return [Sentence(each.text, each.row, list(each.readings), each.numbers) for each in old]
    before, after = Letters([each.text for each in old]), Letters(texts)
    moved = align(before, after)
    sentences = []
    for place, sources in enumerate(forebears(before, after, moved)):
        parts: dict[str | None, list[Reading]] = defaultdict(list)
        was = " ".join(old[at].text for at in sources)
        for at in sources:
            for reading in old[at].readings:
                owner = None if reading[SHARED] else reading["coder"]
                parts[owner].append(_followed(reading, at, place, before, after, moved))
        is_reworded = squeezed(texts[place]) not in squeezed(was)
        readings = [_joined(each, len(each) == len(sources), labels) for each in parts.values()]
        for reading in readings:
            reading[WAS] = reading[WAS] or (was if is_reworded else None)
        sentences.append(
            Sentence(
                texts[place],
                old[sources[0] if sources else 0].row,
                [each for each in readings if each["labels"] is not None],
                [number for at in sources for number in old[at].numbers],
            )
        )
    return sentences


def _followed(
    reading: Reading, at: int, place: int, before: Letters, after: Letters, moved: dict[int, int]
) -> Reading:
    """What a reading of the old sentence `at` says of the new sentence `place`."""
    here, spans, elsewhere = after.within(place), [], set()
    for span in reading["spans"] or ():
        letters = [moved[each] for each in before.within(at, span["start"], span["end"]) if each in moved]
        if inside := [letter for letter in letters if letter in here]:
            spans.append(span | {"start": after.place(min(inside)), "end": after.place(max(inside)) + 1})
        elif letters:
            elsewhere.add(span["label"])
    marked = {span["label"] for span in spans}
    kept = [label for label in reading["labels"] if label in marked or label not in elsewhere]
    is_part = before.sentences[at] not in after.sentences[place]
    is_doubtful = is_part and not marked.issuperset(kept)
    return reading | {
        "labels": kept,
        "spans": spans,
        WAS: reading[WAS] or (before.texts[at] if is_doubtful else None),
    }


def _joined(parts: list[Reading], is_whole: bool, labels: Collection[str]) -> Reading:
    given = list(dict.fromkeys(label for part in parts for label in part["labels"]))
    unknown = {label for part in parts for label in part["unknown"] or ()} if is_whole else set(labels)
    # A sentence was coded blind only if all its parts were.
    queue = next((part["queue"] for part in parts if part["queue"] in AIDED_QUEUES), parts[0]["queue"])
    return parts[0] | {
        "labels": given if given or is_whole else None,
        "unknown": sorted(unknown.difference(given)) or None,
        "spans": [span for part in parts for span in part["spans"]] or None,
        "queue": queue,
        WAS: next((part[WAS] for part in parts if part[WAS]), None),
    }


def unused_numbers(store: Store) -> tuple[int, int]:
    """The first DOCUMENT and the first SENTENCE that the store has never had."""
    with store.transaction() as database:
        parts = [
            part.select(DOCUMENT, SENTENCE) for part in contents.read_parts(database, "input", "revised")
        ]
    document, sentence = pl.concat(parts).max().row(0)
    return document + 1, sentence + 1


def as_rows(
    documents: dict[int, list[Sentence]], metadata: pl.DataFrame, unused: int
) -> tuple[pl.DataFrame, dict[int, int]]:
    """One row a sentence and coder, and for each old sentence's number that of the first that comes from it.

    `metadata` has a row for each sentence, and new sentences are numbered from `unused`.
    """
    fresh, rows = count(unused), []
    heirs: dict[int, int] = {}
    sentences = ((document, each) for document, some in documents.items() for each in some)
    for place, (document, sentence) in enumerate(sentences):
        number = sentence.numbers[0] if sentence.numbers and sentence.numbers[0] not in heirs else next(fresh)
        heirs |= {old: number for old in sentence.numbers if old not in heirs}
        own = {"at": place, DOCUMENT: document, SENTENCE: number, "text": sentence.text}
        rows += [own | reading for reading in sentence.readings or [{}]]
    columns: dict[str, Any] = {
        "at": pl.Int64,
        DOCUMENT: pl.Int64,
        SENTENCE: pl.Int64,
        "text": pl.String,
        **CODING,
    }
    coding = pl.DataFrame(rows, columns)
    return without_unused(metadata[coding["at"]].with_columns(*coding.drop("at")), []), heirs


def revise(
    store: Store,
    rows: pl.DataFrame,
    heirs: dict[int, int],
    coder: str | None = None,
    queue: str | None = None,
) -> int:
    """Put the rows in their documents' place, and return the last action.

    A memo stays on its sentence, or goes to that sentence's heir, or else to the document.
    """
    with store.transaction(writing=True) as database:
        heir = pl.col(SENTENCE).replace(heirs)
        memos = (
            contents.read_memos(database)
            .with_columns(pl.when(heir.is_in(rows[SENTENCE].implode())).then(heir))
            .group_by(DOCUMENT, SENTENCE, "author", maintain_order=True)
            .agg(pl.col("text").str.join("\n"))
        )
        documents = rows[DOCUMENT].unique(maintain_order=True)
        actions = {each: store.record("revise", each, coder, queue, is_public=True) for each in documents}
        for document, *memo in memos.filter(pl.col(DOCUMENT).is_in(actions)).iter_rows():
            store.add_memo(actions[document], *memo)
        stamps = pl.col(DOCUMENT).replace_strict(actions, return_dtype=pl.Int64).alias(STAMP)
        store.append("revised", rows.drop(contents.SAMPLE).with_columns(stamps))
        return store.revision()
