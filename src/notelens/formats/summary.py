"""What a corpus holds, and what in it looks like a mistake. No text is quoted."""

from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.formats.input import WARNING, listed
from notelens.text.units import unit_of

FEWEST_EXAMPLES, FEWEST_DOCUMENTS = 10, 3
_LONG_TEXT = 2_000


def summarise(corpus: Corpus) -> dict[str, Any]:
    """Counts of rows, documents, people and labels, with the readers' notes, as `inspect --json` prints them."""
    rows = pl.DataFrame({"doc": corpus.documents, "labels": corpus.column("labels")})
    uses = rows.with_columns(pl.col("labels").list.unique()).explode("labels").drop_nulls()
    counts = uses.group_by("labels").agg(rows=pl.len(), documents=pl.col("doc").n_unique())
    labels = {
        name: {"rows": count, "documents": documents}
        for name, count, documents in counts.sort("rows", "labels", descending=[True, False]).rows()
    }
    guesses = corpus.column("predicted").explode().drop_nulls().value_counts().sort("predicted")
    read = int(corpus.is_read.sum())
    coders = corpus.frame["coder"].drop_nulls().n_unique() if "coder" in corpus.frame.columns else 0
    return {
        "rows": len(corpus),
        "documents": rows["doc"].n_unique(),
        "people": corpus.people.drop_nulls().n_unique(),
        "coders": coders,
        "unit": unit_of(corpus),
        "read": read,
        "unread": len(corpus) - read,
        "read_documents": len(np.unique(corpus.documents[corpus.is_read])),
        "read_with_no_label": int((corpus.column("labels").list.len() == 0).sum()),
        "unknown": dict(
            corpus.column("unknown").explode().drop_nulls().value_counts().sort("unknown").rows()
        ),
        "spans": int(corpus.column("spans").list.len().sum()),
        "columns": corpus.frame.columns,
        "metadata": corpus.metadata_columns,
        "labels": labels,
        "predicted": dict(guesses.rows()),
        "codebook": [code.label for code in corpus.codebook],
        "notes": [note for note in corpus.notes if not note.startswith(WARNING)],
        "assumed": [note.removeprefix(WARNING) for note in corpus.notes if note.startswith(WARNING)],
        "warnings": _label_warnings(labels, corpus) + _text_warnings(corpus),
    }


def _label_warnings(labels: dict[str, dict[str, int]], corpus: Corpus) -> list[str]:
    warnings = []
    rare = [
        name
        for name, count in labels.items()
        if count["rows"] < FEWEST_EXAMPLES or count["documents"] < FEWEST_DOCUMENTS
    ]
    if rare:
        warnings.append(
            f"Too rare to learn (under {FEWEST_EXAMPLES} rows or {FEWEST_DOCUMENTS} documents): {listed(rare)}. "
            "Code more examples, or merge labels."
        )
    known = {code.label for code in corpus.codebook}
    if known and (strangers := [name for name in labels if name not in known]):
        warnings.append(f"Not in the codebook: {listed(strangers)}.")
    return warnings


def _text_warnings(corpus: Corpus) -> list[str]:
    texts = corpus.frame["text"].str.strip_chars()
    # A number for each set of labels, in any order: sorting each list is many times slower.
    labels = corpus.column("labels").list.eval(pl.element().hash() // 2**20).list.sum()
    rows = pl.DataFrame({"text": texts, "labels": labels}).with_row_index("row", 1)
    keys = ["text"]
    if "coder" in corpus.frame.columns:  # several coders' copies of a sentence are not duplicates
        rows, keys = rows.with_columns(corpus.frame["coder"]), ["text", "coder"]
    copies = rows.filter(pl.col("text") != "").filter(pl.len().over(keys) > 1)
    warnings = []
    if copies.height:
        groups = copies.group_by(keys, maintain_order=True).agg(
            "row", kinds=pl.col("labels").drop_nulls().n_unique()
        )
        first, second = groups["row"][0][:2]
        warnings.append(
            f"Duplicate texts: {copies.height - groups.height:,} rows repeat an earlier one (row {second:,} repeats "
            f"row {first:,}), and {(groups['kinds'] > 1).sum():,} texts are labelled in more than one way. "
            "Copies in different documents can flatter a model's scores."
        )
    if empty := (texts == "").sum():
        warnings.append(f"{empty:,} rows have no text.")
    if long := (texts.str.len_chars() > _LONG_TEXT).sum():
        warnings.append(
            f"{long:,} rows are over {_LONG_TEXT:,} characters long. Training takes each row as one unit."
        )
    return warnings
