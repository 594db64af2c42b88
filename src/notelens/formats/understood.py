"""Saying what was understood: one line for a whole reading, and a note for each table's columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats.decoding import UTF8
from notelens.formats.input import Input, listed
from notelens.formats.tables.blanks import IN_DOUBT
from notelens.formats.tables.layout import LABEL_ROLES, Layout

_MOST_NAMED = 3  # inputs whose label columns or encodings the line names


class ReadCounts:
    """Counts over the batches of one reading."""

    def __init__(self) -> None:
        self.rows = self.documents = self.coded_rows = self.coded_documents = self.doubtful = self.codes = 0
        self.unit = "rows"
        self._people = np.empty(0, np.uint64)
        self._labels: set[str] = set()
        self._coders: set[str] = set()

    def add(self, batch: Corpus) -> "ReadCounts":
        """Count a batch, and return the counts."""
        docs = batch.column("doc").hash().set(batch.column("doc").is_null(), None)
        is_read = pl.Series(batch.is_read)
        self.rows += len(batch)
        self.coded_rows += int(is_read.sum())
        self.documents += _documents(docs)
        self.coded_documents += _documents(docs.filter(is_read))
        self.doubtful += batch.frame[IN_DOUBT].count() if IN_DOUBT in batch.frame.columns else 0
        self._people = np.union1d(self._people, batch.people.drop_nulls().unique().hash().to_numpy())
        self._labels.update(batch.label_names())
        if batch.frame.schema.get("coder") == pl.String:
            self._coders.update(batch.frame["coder"].drop_nulls().unique())
        self.codes = len(batch.codebook)
        self.unit = "rows" if batch.unit in (None, "documents") or len(self._coders) > 1 else str(batch.unit)
        return self

    def line(self, infiles: Sequence[Input]) -> str:
        """Such as "Read 399 rows in 70 documents by 35 people; 70 documents (399 rows) coded, with 15 labels"."""
        line = f"Read {_many(self.rows, self.unit)} in {_many(self.documents, 'documents')}"
        if len(self._people):
            line += f" by {len(self._people):,} {'person' if len(self._people) == 1 else 'people'}"
        if self.coded_rows:
            coders = f" by {len(self._coders):,} coders" * (len(self._coders) > 1)
            line += f"; {_many(self.coded_documents, 'documents')} ({_many(self.coded_rows, self.unit)}) coded{coders}"
            line += f", with {_many(len(self._labels), 'labels')}"
        else:
            line += "; none coded"
        if self.doubtful:
            line += f"; {_many(self.doubtful, 'rows')} with no label may or may not have been read (--empty-labels)"
        for infile in [infile for infile in infiles if infile.guessed][:_MOST_NAMED]:
            line += f"; labels in {infile.path.name} from {listed(list(infile.guessed), 20)}"
        if self.codes:
            line += f"; a codebook of {_many(self.codes, 'labels')}"
        encodings = [
            (_many(count, "files") + " of ") * bool(infile.documents) + f"{infile.path.name} as {name}"
            for infile in infiles
            for name, count in infile.encodings.items()
            if name.lower().replace("_", "-") not in (UTF8, "utf8", "utf-8-sig")
        ]
        more = f" and {len(encodings) - _MOST_NAMED:,} more" * (len(encodings) > _MOST_NAMED)
        return line + (f"; decoded {', '.join(encodings[:_MOST_NAMED])}{more}." if encodings else ".")


def understood(corpus: Corpus) -> str:
    """One line on a corpus: its rows, documents and people, how much is coded, and with how many labels."""
    return ReadCounts().add(corpus).line([])


def _documents(keys: pl.Series) -> int:
    return keys.drop_nulls().n_unique() + keys.null_count()


def _many(count: int, things: str) -> str:
    return f"{count:,} {things.removesuffix('s') if count == 1 else things}"


def describe(layout: Layout, infile: Input) -> None:
    """Note each column whose name does not already say its role."""
    roles = {
        "text": layout.columns("text"),
        "doc": list(layout.doc_parts),
        "person": [layout.person_column] if layout.person_column else [],
        "coder": layout.columns("coder"),
        "labels": layout.columns(*LABEL_ROLES),
        "predicted": layout.columns("predicted"),
    }
    if parts := [
        f"{role} from {listed(names)}" for role, names in roles.items() if names and names != [role]
    ]:
        infile.note("a case sheet; " * (layout.kind == "cases") + "; ".join(parts) + ".")
    infile.guessed = tuple(roles["labels"]) * layout.labels_guessed
    if layout.merges_repeats:
        infile.note("rows that repeat a text with another code are one passage (--repeated-rows).")
    if layout.fills_ids_down:
        infile.note("a blank document id continues the one above (--blank-ids).")
