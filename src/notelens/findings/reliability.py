"""How well coders agree with one another and with a model, and which rows are probably miscoded."""

from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, Corpus
from notelens.core.errors import NotelensError
from notelens.findings.scoring import score_study
from notelens.models.model import Model
from notelens.stats.agreement import coder_agreement, pair_agreement, reading_pairs
from notelens.stats.coders import ORIGINS, merge_coders, sentence_ids
from notelens.stats.evaluation import require_labels
from notelens.stats.miscoded import probably_miscoded
from notelens.stats.units import column_values, without_addresses

# With more coders than this, their pairs are not listed one by one.
MOST_CODERS_PAIRED = 8
_ROW = "\0row"


def agreement(
    corpus: Corpus,
    model: Model | None = None,
    *,
    with_model: bool = False,
    unseen: bool = False,
    seed: int = 0,
) -> dict[str, Any]:
    """Agreement on the sentences that several coders read, as `notelens agreement --json` prints it.

    With `model`, `unseen` (for the input's own `predicted`) or `with_model` (for the default recipe), the
    result also has the model's agreement with the coders, and the rows that it suggests are miscoded.
    """
    require_labels(corpus)
    with_model = with_model or unseen or model is not None
    names, coders = _coders(corpus)
    sentences = sentence_ids(corpus)
    read = np.flatnonzero(corpus.is_read)
    # One coder's second copy of a sentence is not a second opinion.
    read = read[np.unique(sentences[read] * len(names) + coders[read], return_index=True)[1]]
    shared = read[np.bincount(sentences[read])[sentences[read]] > 1]
    if not len(shared) and not with_model:
        raise NotelensError(
            "No sentence was coded by two coders. Give each coder's file, or one file with a `coder` column; "
            "sentences match by document and text. To compare one coder with a model, add -m."
        )
    labels = corpus.label_names()
    if not labels:
        raise NotelensError("No row has a label, so there is nothing to agree on.")
    given = corpus.label_matrix(labels)
    # A sentence's copies stay together when resampled, even where no document is named.
    groups = corpus.groups[np.unique(sentences, return_index=True)[1]][sentences]
    result: dict[str, Any] = {
        "coders": [names[number] for number in np.unique(coders[read])],
        "sentences": len(np.unique(sentences[shared])),
        "notes": [],
    }
    if len(shared):
        result |= coder_agreement(
            given[shared], sentences[shared], coders[shared], groups[shared], labels, seed
        )
        result["pairs"] = []
        first, second = (shared[each] for each in reading_pairs(sentences[shared], coders[shared]))
        for one, other in combinations(range(len(names)), 2) if len(names) <= MOST_CODERS_PAIRED else ():
            if (both := (coders[first] == one) & (coders[second] == other)).any():
                rows = first[both]
                figures = pair_agreement(
                    given[rows], given[second[both]], coders[rows], groups[rows], labels, seed
                )
                result["pairs"].append(
                    {"coders": [names[one], names[other]], "sentences": len(rows), **figures}
                )
    if not with_model:
        return result

    merged, place = _merged_coded(corpus, sentences)
    scoring = score_study(merged, labels, model, unseen, seed)
    result["notes"] += [scoring.note] if scoring.note else []
    if scoring.guesses is not None:
        rows = shared if len(shared) else read
        guessed = scoring.guesses.predicted[place[sentences[rows]]]
        result["model"] = pair_agreement(guessed, given[rows], coders[rows], groups[rows], labels, seed)
        result["miscoded"] = _suspects(merged, labels, scoring.guesses.scores)
    return result


def miscoded_rows(corpus: Corpus, result: dict[str, Any]) -> Corpus:
    """Each coder's row for the sentences that `agreement` lists as probably miscoded, with what to check."""
    checks: dict[int, list[str]] = {}
    for suspect in result.get("miscoded", ()):
        action = "remove" if suspect["coded"] else "add"
        checks.setdefault(suspect["row"] - 1, []).append(f"{action} {suspect['label']}?")
    sentences = sentence_ids(corpus)
    rank = np.full(len(corpus), -1)
    rank[sentences[list(checks)]] = np.arange(len(checks))
    rows = np.flatnonzero((rank[sentences] >= 0) & corpus.is_read)
    rows = rows[np.argsort(rank[sentences[rows]], kind="stable")]
    advice = pl.Series("suggestion", ["; ".join(each) for each in checks.values()], pl.String)
    frame = corpus.frame.drop(*MODEL_COLUMNS, strict=False)[rows]
    return corpus.with_frame(frame.with_columns(advice[rank[sentences[rows]]]))


def _merged_coded(corpus: Corpus, sentences: np.ndarray) -> tuple[Corpus, np.ndarray]:
    """The coded documents, one row a sentence with its first row in the input, and each sentence's place."""
    merged = merge_coders(corpus.with_frame(corpus.frame.with_row_index(_ROW)))
    merged = merged.take((np.bincount(merged.documents, merged.is_read) > 0)[merged.documents])
    place = np.zeros(sentences.max() + 1, int)
    place[sentences[merged.frame[_ROW].to_numpy()]] = np.arange(len(merged))
    return merged, place


def _suspects(merged: Corpus, labels: list[str], scores: np.ndarray) -> list[dict[str, Any]]:
    coded = merged.take(merged.is_read)
    gold, scores = coded.label_matrix(labels), scores[merged.is_read]
    rows, columns, _ = probably_miscoded(gold, scores)
    places, documents = coded.frame[_ROW], coded.column("doc")
    return [
        {
            "row": places[row] + 1,
            "doc": documents[row],
            "label": labels[column],
            "coded": bool(gold[row, column]),
            "score": round(float(scores[row, column]), 4),
        }
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]


def _coders(corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """Coders are named by the `coder` column, or else by their files."""
    found = [column_values(corpus, name) for name in ORIGINS if name in corpus.frame.columns]
    for names, numbers in found:
        if len(np.unique(numbers[corpus.is_read])) > 1:
            return without_addresses(names), numbers
    return ["coder"], np.zeros(len(corpus), int)
