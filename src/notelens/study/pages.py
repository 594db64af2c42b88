"""One document as the coding screen shows it."""

from typing import Any

import polars as pl

from notelens.core.corpus import Corpus
from notelens.stats.coders import CORRECTION, MEMOS
from notelens.stats.sample_record import SAMPLE_COLUMNS
from notelens.study import contents, disputes
from notelens.study.documents import Documents
from notelens.study.reviewrows import DOCUMENT, OWN_COLUMNS, SENTENCE

_UNSHOWN = {*OWN_COLUMNS, *SAMPLE_COLUMNS, *MEMOS, CORRECTION, "offset", "input_file", "coder", "queue"}
MOST_FACTS, LONGEST_FACT = 6, 60


def page(documents: Documents, document: int, coder: str, queue: str) -> dict[str, Any]:
    """The document with the coder's own labels or, in the queue "settle", with every coder's.

    Call it inside a transaction of the store, with documents that are up to date, so that `version` fits them.
    """
    store, corpus = documents.store, documents.corpus(document)
    rows = documents.seen_by(coder, [document])
    with store.transaction() as database:
        memos = contents.read_memos(database, [document])
    # Another's memo may give her labels away, so it waits until this coder has finished the document.
    if queue != "settle" and rows["labels"].has_nulls() and rows["by_others"].any():
        memos = memos.filter(author=coder)
    written: dict[int | None, list[dict[str, str]]] = {}
    for _, number, author, text in memos.iter_rows():
        written.setdefault(number, []).append({"author": author, "text": text})
    sentences: list[dict[str, Any]] = [
        each | {"memos": written.get(each["sentence"], [])} for each in as_shown(documents, rows, coder)
    ]
    if queue == "settle":
        unsettled = disputes.to_settle(documents.read.filter(pl.col(DOCUMENT) == document))
        sentences = [
            each | {"rejected": []} | unsettled.get(each["sentence"], {"is_locked": True})
            for each in sentences
        ]
    return {
        "number": document,
        "name": documents.name(document),
        "facts": _facts(corpus),
        "version": store.version(document, coder),
        "layout": store.layout(),
        "blind": "settle" if queue == "settle" else documents.blindness(document, coder),
        "is_absent": document in store.setting("absent", []),
        "memos": written.get(None, []),
        "sentences": sentences,
    }


def as_shown(documents: Documents, rows: pl.DataFrame, coder: str) -> list[dict[str, Any]]:
    """Rows of `Documents.seen_by`, with all that a decision on them has to say again."""
    with documents.store.transaction() as database:
        own = contents.read_decisions(database, rows[DOCUMENT].unique().to_list()).filter(coder=coder)
    rejected = dict(own.select(SENTENCE, "rejected").iter_rows())
    shown = rows.select("text", "labels", pl.col("unknown", "spans").fill_null([]), "was", sentence=SENTENCE)
    return [row | {"rejected": rejected.get(row["sentence"], [])} for row in shown.iter_rows(named=True)]


def _facts(corpus: Corpus) -> list[str]:
    """The metadata that holds for the whole document."""
    names = [name for name in ("person", *corpus.metadata_columns) if name in corpus.frame.columns]
    columns = (corpus.frame[name].drop_nulls() for name in names if name not in _UNSHOWN)
    facts = [
        f"{each.name}: {each[0]}" for each in columns if not each.dtype.is_nested() and each.n_unique() == 1
    ]
    return [fact for fact in facts if len(fact) <= LONGEST_FACT][:MOST_FACTS]
