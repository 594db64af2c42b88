"""Where coders disagree, and what is left to settle."""

from typing import Any

import polars as pl

from notelens.stats.matching import SETTLED
from notelens.study.reviewrows import DOCUMENT, SENTENCE

_IS_VOTE = pl.col("coder").ne_missing(SETTLED)


def coded_twice(read: pl.DataFrame) -> pl.DataFrame:
    """The readings and settlements of the sentences that several coders read."""
    return read.filter(_IS_VOTE.sum().over(SENTENCE) > 1)


def open_disputes(read: pl.DataFrame) -> pl.DataFrame:
    """Each sentence and `label` that one coder gave, that another looked for and did not, and that is unsettled."""
    rows = coded_twice(read)
    given = rows.filter(_IS_VOTE).select(DOCUMENT, SENTENCE, label="labels").explode("label").drop_nulls()
    is_judged = ~pl.col("unknown").list.contains(pl.col("label")).fill_null(False)
    is_denied = is_judged & ~pl.col("labels").list.contains(pl.col("label"))
    return (
        given.unique(maintain_order=True)
        .join(rows.select(SENTENCE, "coder", "labels", "unknown"), SENTENCE, maintain_order="left")
        .group_by(DOCUMENT, SENTENCE, "label", maintain_order=True)
        .agg(is_open=(is_denied & _IS_VOTE).any() & ~(is_judged & ~_IS_VOTE).any())
        .filter("is_open")
        .drop("is_open")
    )


def to_settle(read: pl.DataFrame) -> dict[int, dict[str, Any]]:
    """For each sentence that several coders read: their `votes`, the `disputed` labels, and the coding so far.

    That coding is the settlement's where it has judged a label, and else what no coder denies.
    """
    disputes = open_disputes(read)
    sentences = {}
    for (number,), rows in coded_twice(read).partition_by(SENTENCE, as_dict=True).items():
        votes = rows.filter(_IS_VOTE).select("coder", "labels", "unknown", "spans").to_dicts()
        settlement = next(rows.filter(~_IS_VOTE).iter_rows(named=True), None)
        disputed = disputes.filter(pl.col(SENTENCE) == number)["label"].to_list()
        labels = [label for vote in votes for label in vote["labels"] if label not in disputed]
        unknown = set.intersection(*(set(vote["unknown"] or ()) for vote in votes))
        if settlement:
            left = settlement["unknown"] or ()
            labels = settlement["labels"] + [label for label in labels if label in left]
            unknown &= set(left)
        # The coders' marked words stay with their labels, unless the settlement has marked others.
        spans = (settlement and settlement["spans"]) or []
        unmarked = {*labels, *disputed} - {span["label"] for span in spans}
        for span in (span for vote in votes for span in vote["spans"] or () if span["label"] in unmarked):
            spans += [span] * (span not in spans)
        sentences[number] = {
            "votes": votes,
            "disputed": disputed,
            "is_settled": settlement is not None,
            "labels": list(dict.fromkeys(labels)),
            "unknown": sorted(unknown),
            "spans": spans,
        }
    return sentences
