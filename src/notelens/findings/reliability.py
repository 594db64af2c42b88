"""How well coders agree with one another and with a model, and which rows are probably miscoded."""

from itertools import combinations, compress
from typing import Any

import numpy as np
import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.findings.scoring import score_study
from notelens.models.model import Model
from notelens.stats.agreement import coder_agreement, pair_agreement, reading_pairs
from notelens.stats.coders import independent, merge_coders
from notelens.stats.columns import column_values
from notelens.stats.disclosure import SMALLEST_SHOWN, writers_with
from notelens.stats.evaluation import require_labels
from notelens.stats.matching import ORIGINS, sentence_ids
from notelens.stats.metrics import summing
from notelens.stats.miscoded import probably_miscoded
from notelens.stats.units import without_addresses
from notelens.text.units import unit_of

# With more coders than this, their pairs are not listed one by one.
MOST_CODERS_PAIRED = 8
NONE = "(none)"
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
    corpus = independent(as_corpus(corpus))
    require_labels(corpus)
    with_model = with_model or unseen or model is not None
    names, coders, sentences, read, shared = _readings(corpus)
    if not len(shared) and not with_model:
        raise NotelensError(
            "No sentence was coded by two coders. Give each coder's file, or one file with a `coder` column; "
            "rows match by document and text. To compare one coder with a model, add -m."
        )
    labels = corpus.label_names()
    if not labels:
        raise NotelensError("No row has a label, so there is nothing to agree on.")
    given, judged = corpus.label_matrix(labels), corpus.judged_matrix(labels)
    # A sentence's copies stay together when resampled, even where no document is named.
    groups = corpus.groups[np.unique(sentences, return_index=True)[1]][sentences]
    compared = shared if len(shared) else read
    result: dict[str, Any] = {
        "kind": "agreement",
        "unit": unit_of(corpus),
        "coders": [names[number] for number in np.unique(coders[read])],
        "sentences": len(np.unique(sentences[shared])),
        "notes": [],
        "writers": dict(zip(labels, writers_with(given[compared], groups[compared]).tolist(), strict=True)),
    }
    if len(shared):
        result |= coder_agreement(
            given[shared], judged[shared], sentences[shared], coders[shared], groups[shared], labels, seed
        )
        by_coder = (summing(coders[shared], len(names)) @ given[shared]).astype(int).T.tolist()
        for entry, counts in zip(result["labels"].values(), by_coder, strict=True):
            entry["counts"]["by_coder"] = {name: counts[names.index(name)] for name in result["coders"]}
        result["pairs"] = []
        first, second = (shared[each] for each in reading_pairs(sentences[shared], coders[shared]))
        for one, other in combinations(range(len(names)), 2) if len(names) <= MOST_CODERS_PAIRED else ():
            if (both := (coders[first] == one) & (coders[second] == other)).any():
                rows, others = first[both], second[both]
                figures = pair_agreement(
                    given[rows],
                    given[others],
                    judged[rows] & judged[others],
                    coders[rows],
                    groups[rows],
                    labels,
                    seed,
                )
                result["pairs"].append(
                    {"coders": [names[one], names[other]], "sentences": len(rows), **figures}
                )
    if not with_model:
        return result

    merged, place = _merged_coded(corpus, sentences)
    scoring = score_study(merged, labels, model, unseen, seed)
    result["notes"] += [scoring.note] if scoring.note else []
    if scoring.predictions is not None:
        rows = compared
        predicted = scoring.predictions.predicted[place[sentences[rows]]]
        result["model"] = pair_agreement(
            predicted, given[rows], judged[rows], coders[rows], groups[rows], labels, seed
        )
        result["miscoded"] = _suspects(merged, labels, scoring.predictions.scores)
        result["recipe"] = scoring.recipe
    return result


def without_small_counts(result: dict[str, Any]) -> dict[str, Any]:
    """An `agreement` result to publish: without the labels that under 10 writers have, or any single row.

    Such a label's coefficients go with its counts, which could be solved from them.
    """
    kept = [label for label, writers in result["writers"].items() if writers >= SMALLEST_SHOWN]
    left_out = len(result["writers"]) - len(kept)

    def cut(part: dict[str, Any]) -> dict[str, Any]:
        if "labels" not in part or not left_out:
            return part
        overall = part["overall"] | {"counts": dict.fromkeys(part["overall"]["counts"])}
        return part | {"labels": {label: part["labels"][label] for label in kept}, "overall": overall}

    shown = {key: value for key, value in cut(result).items() if key not in ("miscoded", "writers")}
    shown |= {"pairs": list(map(cut, result["pairs"]))} if "pairs" in result else {}
    shown |= {"model": cut(result["model"])} if "model" in result else {}
    note = f"Labels left out, since under {SMALLEST_SHOWN} writers have them: {left_out:,}."
    return shown | {"notes": [*result["notes"], *[note] * bool(left_out)]}


def disagreements(corpus: Corpus) -> pl.DataFrame:
    """One row for each sentence on which its coders differ: its text, the labels in dispute, and each coder's.

    A coder's cell is null where they did not read the sentence.
    """
    corpus = independent(as_corpus(corpus))
    names, coders, sentences, _, shared = _readings(corpus)
    labels = corpus.label_names()
    by_sentence = summing(sentences[shared], sentences.max(initial=-1) + 1)
    ayes, voters = (
        by_sentence @ each(labels)[shared] for each in (corpus.label_matrix, corpus.judged_matrix)
    )
    disputed = (ayes > 0) & (ayes < voters)
    listed = np.flatnonzero(disputed.any(axis=1))
    firsts = np.unique(sentences, return_index=True)[1][listed]
    columns = [corpus.column(name)[firsts] for name in ("doc", "text") if name in corpus.frame.columns]
    columns.append(
        pl.Series("in dispute", ["; ".join(compress(labels, each)) for each in disputed[listed]], pl.String)
    )
    cells = corpus.column("labels").list.sort().list.join("; ").replace("", NONE)
    for coder in np.unique(coders[shared]):
        own, row_of = shared[coders[shared] == coder], np.full(len(disputed), np.nan)
        row_of[sentences[own]] = own
        rows = pl.Series(row_of[listed], nan_to_null=True).cast(pl.Int64)
        columns.append(cells.gather(rows).alias(f"labels by {names[coder]}"))
    return pl.DataFrame(columns)


def miscoded_rows(corpus: Corpus, result: dict[str, Any]) -> Corpus:
    """Each coder's row for the sentences that `agreement` lists as probably miscoded, with what to check."""
    corpus = as_corpus(corpus)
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
    """One row a sentence, with its first row in the input, and each sentence's place among them."""
    merged = merge_coders(corpus.with_frame(corpus.frame.with_row_index(_ROW)))
    place = np.zeros(sentences.max() + 1, int)
    place[sentences[merged.frame[_ROW].to_numpy()]] = np.arange(len(merged))
    return merged, place


def _suspects(merged: Corpus, labels: list[str], scores: np.ndarray) -> list[dict[str, Any]]:
    coded = merged.take(merged.is_read)
    gold, scores = coded.label_matrix(labels), scores[merged.is_read]
    rows, columns, _ = probably_miscoded(gold, scores, coded.judged_matrix(labels))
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


def _readings(corpus: Corpus) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The coders' names; each row's coder and sentence; the read rows; and those of sentences read twice or more."""
    names, coders = _coders(corpus)
    sentences, read = sentence_ids(corpus), np.flatnonzero(corpus.is_read)
    # One coder's second copy of a sentence is not a second opinion.
    read = read[np.unique(sentences[read] * len(names) + coders[read], return_index=True)[1]]
    return names, coders, sentences, read, read[np.bincount(sentences[read])[sentences[read]] > 1]


def _coders(corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """Coders are named by the `coder` column, or else by their files."""
    found = [column_values(corpus, name) for name in ORIGINS if name in corpus.frame.columns]
    for names, numbers in found:
        if len(np.unique(numbers[corpus.is_read])) > 1:
            return without_addresses(names), numbers
    return ["coder"], np.zeros(len(corpus), int)
