"""The sentences that a figure rests on, by their numbers and in kinds."""

from functools import lru_cache

import numpy as np
import polars as pl

from notelens.core.errors import unknown
from notelens.findings.analysis import Analysis
from notelens.stats.coders import independent
from notelens.stats.sampling import one_row_each
from notelens.study import reviewdb
from notelens.study.reviewrows import SENTENCE
from notelens.study.workspace.questions import Question, StudyFile
from notelens.study.workspace.results import Shown, answering


@answering
def share(
    analysis: Analysis,
    source: StudyFile,
    question: Question,
    label: str,
    by: str | None,
    group: str | None,
    limit: int,
) -> Shown:
    """The sentences that people gave the label, and others that the model did.

    They come in the study's order. By score, the list would flatter the model and rank the writers.
    """
    if label not in analysis.labels:
        raise unknown("label", label, analysis.labels)
    column, within = analysis.labels.index(label), np.ones(len(analysis.corpus), bool)
    if by:
        (grouping,) = analysis.groupings(by, show_small=True)
        within = np.array([name == group for name in grouping.names])[grouping.rows]
    gold, counts = analysis.gold[:, column] & within, analysis.design.weights > 0
    kinds = {"counted": gold & counts, "taught": gold & ~counts}
    if analysis.design.needs_scores and (predictions := analysis.scoring.predictions) is not None:
        # Not the sample's uncoded part: seeing the model's labels there would sway its coding.
        chances = analysis.corpus.frame.get_column("sample_chance", default=None)
        is_free = True if chances is None else chances.is_null().to_numpy()
        kinds["predicted"] = predictions.predicted[:, column] & within & ~analysis.judged[:, column] & is_free
    numbers = _sentence_numbers(source)
    return {
        "kinds": {kind: _some(pl.DataFrame({SENTENCE: numbers[rows]}), limit) for kind, rows in kinds.items()}
    }


def kappa(source: dict, question: dict, label: str, by: None, group: None, limit: int) -> Shown:
    """The sentences to which some of their coders gave the label, and those to which all did."""
    corpus = independent(reviewdb.read(source["path"], numbered=True))
    readings = corpus.frame.select(SENTENCE, coder=corpus.frame.get_column("coder", default=None))
    readings = readings.with_columns(gave=corpus.label_matrix([label])[:, 0]).filter(
        corpus.judged_matrix([label])[:, 0]
    )
    gave = pl.col("gave")
    shared = (
        readings.group_by(SENTENCE, maintain_order=True)
        .agg(
            coders=pl.len(),
            ayes=gave.sum(),
            note="Given by " + pl.col("coder").filter(gave).cast(pl.String).str.join(", "),
        )
        .filter(pl.col("coders") > 1, pl.col("ayes") > 0)
    )
    is_agreed = pl.col("ayes") == pl.col("coders")
    kinds = {
        "disputed": shared.filter(~is_agreed).select(SENTENCE, "note"),
        "agreed": shared.filter(is_agreed).select(SENTENCE),
    }
    return {"kinds": {kind: _some(rows, limit) for kind, rows in kinds.items()}}


def _some(rows: pl.DataFrame, limit: int) -> Shown:
    return {"count": len(rows), "hits": rows.head(limit).rename({SENTENCE: "sentence"}).to_dicts()}


@lru_cache(maxsize=1)
def _sentence_numbers(source: StudyFile) -> np.ndarray:
    """Read apart, so that the store's own columns never pass for metadata in the analysis."""
    return one_row_each(reviewdb.read(source.path, numbered=True)).frame[SENTENCE].to_numpy()
