"""How far a study has come, and which documents wait in each queue."""

from typing import Any

import numpy as np
import polars as pl

from notelens.study.contents import sample_of
from notelens.study.disputes import coded_twice, open_disputes
from notelens.study.documents import Documents, visible_to
from notelens.study.reviewrows import DOCUMENT, IS_SHARED, WAS
from notelens.study.schema import unpacked


def waiting(documents: Documents, queue: str, coder: str | None) -> np.ndarray:
    """For each document, whether it waits in "double", "settle", "catch-up" or "changed": for the coder, or anyone."""
    votes = documents.votes
    own = votes if coder is None else votes.filter(visible_to(coder))
    if queue == "settle":
        return documents.count_in_each(open_disputes(documents.read)) > 0
    if queue == "catch-up":
        return documents.count_in_each(own.filter(pl.col("unknown").list.len() > 0)) > 0
    if queue == "changed":
        is_absent = np.isin(np.arange(len(documents.lengths)), documents.store.setting("absent", []))
        return (documents.count_in_each(own.drop_nulls(WAS)) > 0) | (is_absent & (documents.lengths > 0))
    once = documents.is_covered_by(votes) & ~documents.is_covered_by(coded_twice(votes))
    once &= documents.count_in_each(votes.filter(~IS_SHARED)) > 0
    return once if coder is None else once & ~documents.is_covered_by(own)


def progress(documents: Documents, coder: str | None = None) -> dict[str, Any]:
    """Counts of documents. Those that begin with `to_` wait for the coder, or with none for anyone."""
    votes, sampled = documents.votes, documents.is_sampled
    exists, done = documents.lengths > 0, documents.is_covered_by(documents.read)
    counts = {
        "documents": exists,
        "coded": done,
        "begun": ~done & (documents.count_in_each(documents.read) > 0),
        "sampled": sampled,
        "sampled_coded": done & sampled,
        "outside_sample": exists & ~sampled & (np.arange(len(exists)) >= _first_since_the_draw(documents)),
        "double_coded": documents.is_covered_by(coded_twice(votes)),
        "to_double_code": waiting(documents, "double", coder),
        "to_settle": waiting(documents, "settle", coder),
        "to_catch_up": waiting(documents, "catch-up", coder),
        "to_recheck": waiting(documents, "changed", coder),
    }
    own = votes.filter(~IS_SHARED).partition_by("coder", as_dict=True)
    coders = {name: int(documents.is_covered_by(rows).sum()) for (name,), rows in sorted(own.items())}
    return {name: int(flags.sum()) for name, flags in counts.items()} | {"coders": coders}


def _first_since_the_draw(documents: Documents) -> float:
    """The number of the first document that was added after the latest draw."""
    if not documents.is_sampled.any():
        return np.inf
    if "first_since_draw" not in documents.memory:
        query = """
            SELECT checksum, parquet FROM source
            WHERE role = 'input' AND after > (SELECT coalesce(max(draw), (SELECT min(after) FROM source)) FROM samples)
            ORDER BY part"""
        parts = (unpacked(*part) for part in documents.store.query(query))
        firsts = (part[DOCUMENT].min() for part in parts if sample_of(part) is None)
        documents.memory["first_since_draw"] = next(firsts, np.inf)
    return documents.memory["first_since_draw"]
