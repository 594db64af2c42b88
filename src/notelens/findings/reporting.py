"""Gather a study's figures for the HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output
from notelens.findings.analysis import Analysis, By
from notelens.findings.report_tables import Tables
from notelens.findings.scoring import FOLDS, Scoring
from notelens.models.model import Model
from notelens.report import document, page
from notelens.report.content import Findings
from notelens.stats.verdicts import TOO_FEW


def report(
    corpus: Corpus,
    path: PathLike,
    model: Model | None = None,
    *,
    unit: str = "documents",
    by: By = None,
    on: str | None = None,
    unseen: bool = False,
    assume_random: bool = False,
    finite: bool = False,
    show_small: bool = False,
    quotes: int = 0,
    title: str = "Themes in the study",
    figures: PathLike | None = None,
    seed: int = 0,
) -> None:
    """Write a study's findings as one self-contained HTML file.

    `on` adds the regression of `regress`, and `figures` names a folder to save every figure in. The file holds
    none of the study's text unless `quotes` is above 0. The other options are those of `prevalence`.
    """
    check_path(path, figures=figures)
    analysis = Analysis.of(corpus, model, unit=unit, unseen=unseen, assume_random=assume_random, seed=seed)
    findings = gather(analysis, by, on, finite=finite, show_small=show_small, quotes=quotes)
    document.write(findings, path, title, figures)


def check_path(path: PathLike, inputs: Sequence[PathLike] = (), figures: PathLike | None = None) -> None:
    """Refuse a report, or a folder for its figures, that can't be written. Call it before the long work."""
    if Path(path).suffix.lower() not in page.ENDINGS:
        raise NotelensError(f"{path}: a report is a web page. End its name with .html.")
    check_output(path, inputs)
    if figures is not None and not Path(figures).is_dir():
        if Path(figures).exists() or Path(figures).resolve() == Path(path).resolve():
            raise NotelensError(f"{figures} is a file. Name a folder for the figures.")
        check_output(figures)


def gather(
    analysis: Analysis,
    by: By = None,
    on: str | None = None,
    *,
    finite: bool = False,
    show_small: bool = False,
    quotes: int = 0,
) -> Findings:
    """Every figure of a report, for `report.document.write`. The options are those of `report`."""
    groupings = analysis.groupings(by, show_small)
    regression = analysis.regress(on, show_small=show_small, beside=by) if on else None
    result = analysis.prevalence(by, finite=finite, show_small=show_small)
    # Where everything is coded the shares need no model, so one is scored only if the user brought it.
    is_scored = analysis.design.needs_scores or analysis.model or "predicted" in analysis.corpus.frame.columns
    scoring = analysis.scoring if is_scored else Scoring("none")
    tables = Tables(analysis, result, groupings)
    accuracy = analysis.accuracy(result) if scoring.predictions else None
    return Findings(
        prevalence=result,
        regression=regression,
        design=analysis.design,
        folds=FOLDS,
        seed=analysis.seed,
        source=scoring.source,
        card=scoring.card,
        has_pilot=scoring.source == "cross-fitted" and analysis.model is not None,
        accuracy=_with_model_counts_safe(accuracy, result) if accuracy else _from_card(scoring.card, result),
        is_tried=accuracy is not None,
        errors=tables.errors(scoring.predictions.predicted) if accuracy and scoring.predictions else {},
        together=tables.together(),
        positions=tables.positions(),
        quotes=_quotes(analysis, scoring, list(result["labels"]), quotes),
    )


def _with_model_counts_safe(accuracy: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """Precision and recall together give the model's count, so they go where that is hidden."""
    return {
        label: entry
        if result["labels"][label].get("model_count", 0) is not None
        else {"verdict": entry["verdict"]}
        for label, entry in accuracy.items()
    }


def _from_card(card: dict[str, Any] | None, result: dict[str, Any]) -> dict[str, Any] | None:
    """The scores from the model's own training. The starter's are of model-written text, and say nothing here."""
    if card is None or card.get("starter") or not any(entry["gold"] for entry in card["labels"].values()):
        return None
    return {
        label: {"verdict": entry["verdict"]}
        if result["small_counts_hidden"] and entry["verdict"] == TOO_FEW
        else entry
        for label, entry in card["labels"].items()
        if label in result["labels"]
    }


def _quotes(
    analysis: Analysis, scoring: Scoring, labels: list[str], most: int
) -> dict[str, list[tuple[str, bool]]]:
    """A random few of each label's rows, the coded ones first, and whether a coder gave the label."""
    if most <= 0:
        return {}
    judged, texts = analysis.judged, analysis.corpus.frame["text"]
    flags = np.where(judged, analysis.gold, scoring.predictions.predicted if scoring.predictions else False)
    order = np.random.default_rng(analysis.seed).permutation(len(flags))
    quotes = {}
    for label in labels:
        column = analysis.labels.index(label)
        rows = sorted(order[flags[order, column]].tolist(), key=lambda row: not judged[row, column])
        quotes[label] = [(texts[row], bool(judged[row, column])) for row in rows[:most]]
    return quotes
