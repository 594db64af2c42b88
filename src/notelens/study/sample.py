"""A study's random sample: drawing it, extending it, and taking a draw back."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from notelens import findings
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.models.model import Model
from notelens.study import contents, queues
from notelens.study.documents import Documents
from notelens.study.reviewrows import DOCUMENT
from notelens.study.schema import unpacked


def draw(
    documents: Documents,
    size: int,
    seed: int,
    by: str | None = None,
    focus: Sequence[str] = (),
    model: Model | None = None,
) -> pl.DataFrame:
    """The whole sample after `size` more are drawn: within strata `by`, or by the model's doubt of `focus`."""
    left = int(((documents.lengths > 0) & ~documents.is_sampled).sum())
    if not 1 <= size <= left:
        raise NotelensError(
            f"Choose a size from 1 to {left:,}, the number of documents that are not in the sample."
        )
    with documents.store.transaction() as database:
        corpus = contents.read_corpus(database, documents.source, numbered=True)
    sample = contents.sample_of(
        findings.sample(corpus, size, by=by, seed=seed, focus=focus, model=model).frame
    )
    assert sample is not None
    return sample


def take_back(documents: Documents) -> None:
    """Forget the latest draw. Once any of it is coded it stays, since a sample that can be redrawn is not random."""
    store = documents.store
    with store.transaction(writing=True) as database:
        if reason := why_it_stays(documents):
            raise NotelensError(reason)
        database.execute("DELETE FROM samples WHERE draw = (SELECT max(draw) FROM samples)")
        store.record("sample")


def why_it_stays(documents: Documents) -> str:
    """Why the latest draw can't be taken back, or "" if it can."""
    draws = documents.store.query("SELECT checksum, parquet FROM samples ORDER BY draw DESC LIMIT 2")
    if not draws:
        return "No draw was made in this page."
    latest, *earlier = (set(unpacked(*each)[DOCUMENT]) for each in draws)
    if len(documents.read.filter(pl.col(DOCUMENT).is_in(latest.difference(*earlier)), queue="sample")):
        return "Some of this draw has been coded, so it stays. You can draw more."
    return ""


def order(documents: Documents, seed: int) -> np.ndarray:
    """The sampled documents in a random order, so that any first part is random too."""
    rows = documents.sentences.filter(documents.is_sampled[documents.of_sentence])
    numbers, first = np.unique(rows[DOCUMENT].to_numpy(), return_index=True)
    units = Corpus(rows).groups[first] if _unit(documents) == "people" else numbers
    return numbers[queues.shuffled(units, seed)]


def _unit(documents: Documents) -> str:
    rows = documents.sentences
    return (
        "people"
        if "sample_unit" in rows.columns and "people" in rows["sample_unit"].cast(pl.String)
        else "documents"
    )
