"""Gather a study's figures for the HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output
from notelens.findings.scoring import FOLDS, Scoring, input_scores
from notelens.findings.study import Study
from notelens.models.model import Model
from notelens.report import page
from notelens.report.methods import methods
from notelens.stats import patterns
from notelens.stats.evaluation import group_name, label_scores
from notelens.stats.metrics import sum_by_group
from notelens.stats.units import Grouping
from notelens.training.card import TOO_FEW, verdict

LENGTHS = ("Under 10 words", "10 to 24 words", "25 words or more")
MOST_LABELS_CROSSED = 30


def report(
    corpus: Corpus,
    path: PathLike,
    model: Model | None = None,
    *,
    unit: str = "documents",
    by: str | Sequence[str] | None = None,
    unseen: bool = False,
    finite: bool = False,
    show_small: bool = False,
    quotes: int = 0,
    title: str = "Themes in the study",
    seed: int = 0,
) -> None:
    """Write one self-contained HTML file. It holds none of the study's text unless `quotes` is above 0."""
    check_path(path)
    study = Study.of(corpus, model, unit, show_small)
    groupings = [
        study.grouping(column) for column in dict.fromkeys([by] if isinstance(by, str) else by or ())
    ]
    scoring = _scoring(study, unseen, seed, bool(groupings))
    overall = study.table(scoring, None, finite)
    flags = study.corpus.label_matrix(study.labels)
    if scoring.guesses is not None:
        flags = np.where(study.corpus.is_read[:, None], flags, scoring.guesses.predicted)
    tables = [study.table(scoring, grouping, finite) for grouping in groupings]
    paragraph, references = methods(
        [overall, *tables][-1], study.design, scoring.card, group_name(study.corpus), FOLDS, seed
    )
    content = {
        "title": title,
        "overall": overall,
        "by": tables,
        "source": scoring.source,
        "card": scoring.card,
        "own_card": study.model is not None,
        "accuracy": _accuracy(study, scoring, seed),
        "errors": _errors(study, scoring, groupings, seed),
        "patterns": _patterns(study, flags),
        "quotes": _quotes(study, flags, quotes, seed),
        "methods": paragraph,
        "references": references,
    }
    page.write("report.html", path, content)


def check_path(path: PathLike, inputs: Sequence[PathLike] = ()) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise NotelensError(f"{path}: a report is a web page. End its name with .html.")
    check_output(path, inputs)


def _scoring(study: Study, unseen: bool, seed: int, has_groups: bool) -> Scoring:
    """Where the estimates need no model, score only if that is quick or errors by group were asked for."""
    model = study.model
    if study.design.needs_scores or (model and (unseen or model.is_starter or has_groups)):
        return study.score(unseen, seed)
    if model is None and not study.corpus.column("predicted").null_count():
        return input_scores(study.corpus, study.labels)
    return Scoring("none", card=model.card if model else None)


def _accuracy(study: Study, scoring: Scoring, seed: int) -> dict[str, Any] | None:
    """The model's own card, unless it has been tried on this study's coded rows as it is."""
    rows = _checked_rows(study)
    tried = scoring.guesses is not None and rows.any()
    has_card = study.model and any(entry["gold"] for entry in study.model.card["labels"].values())
    if study.model and has_card and not (tried and scoring.source == "model"):
        entries, origin = study.model.card["labels"], "card"
    elif tried and scoring.guesses:
        gold, groups = study.corpus.label_matrix(study.labels)[rows], study.corpus.groups[rows]
        entries = label_scores(gold, scoring.guesses.predicted[rows], groups, study.labels, seed)["labels"]
        holders = np.count_nonzero(sum_by_group(gold, groups, groups.max() + 1), axis=0)
        for entry, with_label in zip(entries.values(), holders, strict=True):
            entry["verdict"] = verdict(entry["gold"], with_label, entry["f1"])
        origin = scoring.source
    else:
        return None
    shown = {
        label: {"verdict": TOO_FEW} if entry["verdict"] == TOO_FEW and not study.show_small else entry
        for label, entry in entries.items()
    }
    return {"origin": origin, "labels": shown}


def _checked_rows(study: Study) -> np.ndarray:
    """Rows picked for being hard would make the model look worse than it is."""
    return study.design.weights > 0


def _errors(
    study: Study, scoring: Scoring, groupings: list[Grouping], seed: int
) -> dict[str, dict[str, Any]]:
    rows = _checked_rows(study)
    if scoring.guesses is None or not rows.any():
        return {}
    words = study.corpus.frame["text"].filter(rows).str.count_matches(r"\w+").to_numpy()
    splits = [(each.column, each.names, each.rows[rows]) for each in groupings if each.names]
    splits.append(("sentence length", list(LENGTHS), np.digitize(words, [10, 25])))
    gold, predicted = study.corpus.label_matrix(study.labels)[rows], scoring.guesses.predicted[rows]
    groups = study.corpus.groups[rows]

    def rates(chosen: np.ndarray) -> dict[str, Any] | None:
        return patterns.error_rates(
            gold[chosen], predicted[chosen], groups[chosen], not study.show_small, seed
        )

    return {
        column: {name: rates(members == number) for number, name in enumerate(names)}
        for column, names, members in splits
    }


def _patterns(study: Study, flags: np.ndarray) -> dict[str, Any]:
    """From the coded sample wherever there is one: a model's confusions would pass for co-occurrence."""
    corpus, hide = study.corpus, not study.show_small
    whole = (np.bincount(corpus.documents, study.design.weights == 0) == 0)[corpus.documents]
    rows, weights = whole, study.design.weights[whole]
    if study.design.origin == "none":
        rows, weights = ~whole, np.ones(len(corpus))
    _, firsts, documents = np.unique(corpus.documents[rows], return_index=True, return_inverse=True)
    present = sum_by_group(flags[rows], documents, len(firsts)) > 0
    # Ranking by hidden counts would tell something of them, so those all rank the same.
    counts = present.sum(axis=0)
    crossed = np.sort(np.argsort(-np.maximum(counts, 9 * hide), kind="stable")[:MOST_LABELS_CROSSED])
    return {
        "by": "model" if study.design.origin == "none" else "coders",
        "labels": study.labels,
        "crossed": [study.labels[column] for column in crossed],
        "cooccurrence": patterns.cooccurrence(present[:, crossed], weights[firsts], hide),
        "positions": patterns.positions(flags[rows], documents, weights, hide),
    }


def _quotes(study: Study, flags: np.ndarray, most: int, seed: int) -> dict[str, list[tuple[str, bool]]]:
    """A random few of each label's sentences, the coded ones first, and whether a coder gave the label."""
    if most <= 0:
        return {}
    read, texts = study.corpus.is_read, study.corpus.frame["text"]
    order = np.random.default_rng(seed).permutation(len(flags))
    order = order[np.argsort(~read[order], kind="stable")]
    return {
        label: [(texts[row], bool(read[row])) for row in order[flags[order, column]][:most].tolist()]
        for column, label in enumerate(study.labels)
    }
