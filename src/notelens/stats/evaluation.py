"""Score a corpus's `predicted` against its `labels`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.stats.bootstrap import percentiles, resample_counts, score_intervals
from notelens.stats.coders import merge_coders
from notelens.stats.confusions import confusions
from notelens.stats.disclosure import writers_with
from notelens.stats.metrics import Counts, Scores, count
from notelens.stats.nesting import judged_throughout
from notelens.stats.tokens import token_counts
from notelens.stats.verdicts import baseline, verdict
from notelens.text.units import unit_of

# With fewer documents or people than this, resampling them says little.
FEWEST_GROUPS = 5


def evaluate(corpus: Corpus, labels: Sequence[str] | None = None, seed: int = 0) -> dict[str, Any]:
    """Scores on the read rows, as `notelens evaluate --json` prints them.

    `labels` are listed first. Every other coded or predicted label follows, and counts; a pair of a row and
    a label that is `unknown` does not.
    """
    merged = merge_coders(corpus)
    as_coded = merged.take(merged.is_read)
    read = as_coded.with_parents()
    require_labels(read)
    if unlabelled := read.column("predicted").null_count():
        raise NotelensError(
            f"{unlabelled:,} of the {len(read):,} coded rows have no `predicted`. Name a model with -m, "
            "or give every coded row its predicted labels (an empty list where there are none)."
        )
    names = list(
        dict.fromkeys([*(labels or ()), *sorted({*read.label_names(), *read.label_names("predicted")})])
    )
    judged = judged_throughout(as_coded, names)
    gold, predicted = (read.label_matrix(names, column) & judged for column in ("labels", "predicted"))
    result: dict[str, Any] = {
        "kind": "evaluate",
        "unit": unit_of(read),
        "recipe": None,
        "out_of_fold": False,
        "notes": [],
        "unknown_pairs": int((~judged).sum()),
        "rows": len(read),
        "unread_rows": len(merged) - len(read),
        "groups": len(np.unique(read.groups)),
        "resampled": read.group_name,
        **label_scores(gold, predicted, read.groups, names, seed),
        "confusions": confusions(gold, predicted, names),
    }
    baselines = baseline(gold.sum(axis=0), judged.sum(axis=0)).tolist()
    writers = writers_with(gold, read.groups)
    for entry, always_yes, holders in zip(result["labels"].values(), baselines, writers, strict=True):
        entry["baseline"] = always_yes
        entry["verdict"] = verdict(entry | {"low": entry.get("intervals", {"f1": [0]})["f1"][0]}, holders)
    if read.column("spans").list.len().sum() and "regions" in read.frame.columns:
        # A row with labels but no spans was not marked up, which is not the same as marking no word.
        marked = read.take(read.column("spans").is_not_null().to_numpy() | ~gold.any(axis=1))
        result["tokens"] = _figures(_pooled(token_counts(marked, names)))[0]
    return result


def label_scores(
    gold: np.ndarray, predicted: np.ndarray, groups: np.ndarray, labels: Sequence[str], seed: int
) -> dict[str, Any]:
    """Micro, macro and per-label scores, with intervals that resample `groups`."""
    counts = count(gold, predicted)
    result: dict[str, Any] = {
        "micro": _figures(_pooled(counts))[0],
        "macro": dict(zip(Scores._fields, map(float, counts.macro()), strict=True)),
        "labels": dict(zip(labels, _figures(counts), strict=True)),
    }
    if len(np.unique(groups)) >= FEWEST_GROUPS:
        (resampled,) = resample_counts(gold, [predicted], groups, seed)
        entries = [result["micro"], *result["labels"].values(), result["macro"]]
        bounds = [
            score_intervals(_pooled(counts), _pooled(resampled)),
            score_intervals(counts, resampled),
            np.array([percentiles(each) for each in resampled.macro()])[..., None],
        ]
        for entry, intervals in zip(entries, np.dstack(bounds).transpose(2, 0, 1).tolist(), strict=True):
            entry["intervals"] = dict(zip(Scores._fields, intervals, strict=True))
    return result


def require_labels(corpus: Corpus) -> None:
    """Refuse a corpus in which nobody has read any row."""
    if not corpus.is_read.any():
        raise NotelensError(
            "No row of the input has been coded, so there is nothing to compare with. Give an input with "
            "`labels`; `notelens inspect` shows what was read."
        )


def _pooled(counts: Counts) -> Counts:
    return Counts(*(each.sum(axis=-1, keepdims=True) for each in counts))


def _figures(counts: Counts) -> list[dict[str, Any]]:
    columns = [each.tolist() for each in (*counts, *counts.per_label())]
    return [
        dict(zip(Counts._fields + Scores._fields, row, strict=True)) for row in zip(*columns, strict=True)
    ]
