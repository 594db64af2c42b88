"""Agreement between coders, and between a model and the coders, label by label.

Every figure is a function of sums over sentences, so one resampling of those sums gives all the intervals.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from notelens.stats.bootstrap import f1_floor, percentiles, resample_sums
from notelens.stats.evaluation import FEWEST_GROUPS
from notelens.stats.metrics import ratio, summing


def coder_agreement(
    given: np.ndarray,
    judged: np.ndarray,
    sentences: np.ndarray,
    coders: np.ndarray,
    groups: np.ndarray,
    labels: Sequence[str],
    seed: int = 0,
) -> dict[str, Any]:
    """Counts, kappa, alpha and positive agreement. Each row of the arrays is one coder's reading of a sentence.

    Two readings are compared on a label only if both `judged` it.
    """
    first, second = reading_pairs(sentences, coders)
    member = np.unique(groups, return_inverse=True)[1]
    size, both = member.max() + 1, judged[first] & judged[second]
    readers = (summing(sentences, sentences.max() + 1) @ judged)[sentences]
    pair_ids = coders[first] * (coders.max() + 1) + coders[second]
    tables = _pair_sums(given[first], given[second], both, pair_ids, summing(member[first], size))
    # Alpha gives each reading the same weight, however many others share its sentence.
    clashes = ratio((given[first] != given[second]) & both, readers[first] - 1)
    paired = judged & (readers > 1)
    tables += [summing(member[first], size) @ clashes]
    tables += [summing(member, size) @ each for each in (paired, paired & given)]
    return _summarise(tables, both.sum(axis=0), labels, seed)


def pair_agreement(
    first: np.ndarray,
    second: np.ndarray,
    judged: np.ndarray,
    pair_ids: np.ndarray,
    groups: np.ndarray,
    labels: Sequence[str],
    seed: int = 0,
) -> dict[str, Any]:
    """Counts, kappa and positive agreement of two aligned matrices, on the pairs that both `judged`.

    `pair_ids` says which two readers a row compares.
    """
    member = np.unique(groups, return_inverse=True)[1]
    tables = _pair_sums(first, second, judged, pair_ids, summing(member, member.max() + 1))
    return _summarise(tables, judged.sum(axis=0), labels, seed)


def reading_pairs(sentences: np.ndarray, coders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of every two coders of one sentence, the lower-numbered coder first."""
    rows = pl.DataFrame({"sentence": sentences, "coder": coders}).with_row_index("row")
    pairs = rows.join(rows, on="sentence", maintain_order="left_right").filter(
        pl.col("coder") < pl.col("coder_right")
    )
    return pairs["row"].to_numpy(), pairs["row_right"].to_numpy()


def _pair_sums(
    first: np.ndarray, second: np.ndarray, judged: np.ndarray, pair_ids: np.ndarray, by_group: csr_array
) -> list[np.ndarray]:
    """For each group: marks that both made, marks in all, and disagreements expected by chance."""
    first, second = first & judged, second & judged
    pairs, pair = np.unique(pair_ids, return_inverse=True)
    by_pair = summing(pair, len(pairs))
    one, other = (ratio(by_pair @ each, by_pair @ judged)[pair] for each in (first, second))
    # These sum to Cohen's expected disagreement for each pair of coders, and follow it when resampled.
    expected = (first * (1 - 2 * other) + second * (1 - 2 * one) + 2 * one * other) * judged
    return [by_group @ each for each in (first & second, first.astype(np.int8) + second, expected)]


def _with_total(sums: np.ndarray) -> np.ndarray:
    return np.concatenate([sums, sums.sum(axis=-1, keepdims=True)], axis=-1)


def _figures(sums: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """Each figure for each label, then for all labels together. NaN where nobody, or everybody, gave it."""
    both, marks, expected = map(_with_total, sums[:3])
    figures = {
        "kappa": 1 - ratio(marks - 2 * both, np.where(expected > 1e-9, expected, 0), np.nan),
        "positive_agreement": ratio(2 * both, marks, np.nan),
    }
    if len(sums) > 3:
        clashes, readings, positives = sums[3:]
        by_chance = ratio(positives * (readings - positives), readings - 1)
        figures["alpha"] = 1 - ratio(_with_total(clashes), _with_total(by_chance), np.nan)
    return figures


def _summarise(
    tables: list[np.ndarray], compared: np.ndarray, labels: Sequence[str], seed: int
) -> dict[str, Any]:
    sums = [table.sum(axis=0) for table in tables]
    figures = _figures(sums)
    entries: list[dict[str, Any]] = [
        {name: None if np.isnan(values[label]) else float(values[label]) for name, values in figures.items()}
        for label in range(len(labels) + 1)
    ]
    both, marks, expected = map(_with_total, sums[:3])
    counts = np.array([both, marks - 2 * both, _with_total(compared) - marks + both], int).T.tolist()
    for entry, each in zip(entries, counts, strict=True):
        entry["counts"] = dict(zip(("both", "one", "neither"), each, strict=True))
    if len(tables[0]) >= FEWEST_GROUPS:
        # Resampling sees no uncertainty in three agreements out of three; Wilson's interval sets a floor.
        slack = f1_floor(both, marks) - figures["positive_agreement"]
        for name, resampled in _figures(resample_sums(tables, seed)).items():
            floor = figures[name] + slack * (1 if name == "positive_agreement" else ratio(marks, expected))
            low, high = percentiles(resampled)
            bounds = np.clip([np.fmin(low, floor[0]), np.fmax(high, floor[1])], -1, 1).T.tolist()
            for entry, interval in zip(entries, bounds, strict=True):
                entry.setdefault("intervals", {})[name] = None if entry[name] is None else interval
    return {"labels": dict(zip(labels, entries[:-1], strict=True)), "overall": entries[-1]}
