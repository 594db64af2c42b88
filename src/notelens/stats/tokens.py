"""Token F1: how well a model's regions match people's spans."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.stats.metrics import Counts

WORD = re.compile(r"\w+")


def token_counts(corpus: Corpus, labels: Sequence[str]) -> Counts:
    """Count (word, label) pairs. A word has a label when it overlaps a span with that label."""
    column = {label: number for number, label in enumerate(labels)}
    totals = [[0] * len(labels) for _ in Counts._fields]
    rows = zip(corpus.texts, *(corpus.column(name).to_list() for name in ("spans", "regions")), strict=True)
    for (text, spans, regions), judged in zip(
        rows, corpus.judged_matrix(labels) | ~corpus.is_read[:, None], strict=True
    ):
        if spans or regions:
            words = list(WORD.finditer(text))
            starts, ends = [word.start() for word in words], [word.end() for word in words]
            gold, predicted = (_marked(each or (), starts, ends, column) for each in (spans, regions))
            for total, pairs in zip(totals, (gold & predicted, predicted, gold), strict=True):
                for _, label in pairs:
                    total[label] += int(judged[label])
    return Counts(*np.array(totals, int))


def _marked(
    spans: Sequence[dict[str, Any]], starts: list[int], ends: list[int], column: dict[str, int]
) -> set[tuple[int, int]]:
    return {
        (word, column[span["label"]])
        for span in spans
        if span["label"] in column and span["start"] < span["end"]
        for word in range(bisect_right(ends, span["start"]), bisect_left(starts, span["end"]))
    }
