"""A study's findings as the page shows them: the commands' own results, tables and plots, with no count hidden."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from notelens import findings
from notelens.core.errors import unknown
from notelens.encoders import cache
from notelens.findings.analysis import Analysis
from notelens.models.model import load
from notelens.recipes import default_recipe
from notelens.report import figures, wording
from notelens.stats.design import NotRandom
from notelens.stats.sampling import one_row_each
from notelens.stats.verdicts import DEFINITIONS
from notelens.study import reviewdb
from notelens.study.reviewrows import SENTENCE
from notelens.study.workspace.questions import Question, Source, command

Shown = dict[str, Any]
SHOW_SMALL = "--show-small"


@lru_cache(maxsize=1)
def _scored(source: Source, assume_random: bool, recipe: str) -> Analysis:
    """Kept, since scoring is the slow part and holds for every question until the coding changes."""
    model = load(source.model) if source.model else None
    return Analysis.of(reviewdb.read(source.path), model, assume_random=assume_random, seed=source.seed)


@contextmanager
def analysed(source: Source, question: Question) -> Iterator[Analysis]:
    """The study as `prevalence` would read it, with the same cache of vectors."""
    with cache.kept_in(cache.beside(source.path)):
        yield _scored(source, question.assume_random, default_recipe()).counting(question.unit)


def _answering(show: Callable[..., Shown]) -> Callable[..., Shown]:
    """Take plain data, and turn the one refusal that she may overrule into a question for her."""

    @wraps(show)
    def answer(source: dict, question: dict, **more: Any) -> Shown:
        about, asked = Source(**source), Question(**question)
        try:
            with analysed(about, asked) as analysis:
                return show(analysis, about, asked, **more)
        except NotRandom as error:
            return {"not_random": error.cause}

    return answer


@_answering
def shares(analysis: Analysis, source: Source, question: Question) -> Shown:
    """How common each label is: in the whole study or, with `by`, in each group."""
    result = analysis.prevalence(question.by, show_small=True)
    parts = [_groups(result, table) for table in result["tables"]] or [_overall(analysis, result)]
    return {
        "method": result["method"],
        "parts": parts,
        "notes": wording.footnotes(result),
        "command": command("prevalence", source, question, SHOW_SMALL),
    }


def _overall(analysis: Analysis, result: Shown) -> Shown:
    header, rows = wording.prevalence_rows(result, result)
    verdicts = {label: each["verdict"] for label, each in (analysis.accuracy(result) or {}).items()}
    if verdicts:
        header, rows = [*header, "The model is"], [[*row, verdicts[row[0]]] for row in rows]
    return {
        "title": wording.heading(result, result),
        "plot": _plot(figures.prevalence_chart(result, tables=[])),
        "tables": [_table("Each label", header, rows, is_open=True)],
        "key": [
            f"“{verdict}”: {meaning}"
            for verdict, meaning in DEFINITIONS.items()
            if verdict in verdicts.values()
        ],
    }


def _groups(result: Shown, table: Shown) -> Shown:
    tables = [
        _table(
            f"{name}: {wording.heading(result, entry)}", *wording.prevalence_rows(result, entry), group=name
        )
        for name, entry in table["groups"].items()
    ]
    if table["differences"]:
        tables.append(_table("Differences between the groups", *wording.difference_rows(table)))
    clear = [
        f"{gap['label']}: {gap['first']} minus {gap['second']} is {wording.with_interval(gap, 'difference')} points."
        for gap in table["differences"]
        if gap["clear"]
    ]
    return {
        "title": f"By {table['by']}",
        "by": table["by"],
        "clear": clear if table["differences"] else None,
        "plot": _plot(figures.prevalence_chart(result, tables=[table])),
        "tables": tables,
    }


@_answering
def odds(analysis: Analysis, source: Source, question: Question) -> Shown:
    """Each label's odds ratios for the columns `on`."""
    result = analysis.regress(question.formula, show_small=True)
    part = {
        "title": f"Odds ratios for {', '.join(question.on)}",
        "plot": _plot(figures.chart_of(result)) if any(result["labels"].values()) else None,
        "tables": [_table("Each label and term", *wording.regression_rows(result))],
    }
    return {
        "parts": [part],
        "notes": wording.footnotes(result),
        "command": command("regress", source, question, SHOW_SMALL),
    }


def agreement(source: dict, question: dict) -> Shown:
    """How well the coders agree."""
    about = Source(**source)
    result = findings.agreement(reviewdb.read(about.path), seed=about.seed)
    header, rows = wording.agreement_rows(result)
    part = {
        "title": f"{result['sentences']:,} {result['unit']} read by two or more of: {', '.join(result['coders'])}",
        "plot": _plot(figures.chart_of(result)),
        "tables": [_table("Each label", header, rows, is_open=True)],
    }
    return {
        "parts": [part],
        "notes": result["notes"],
        "command": command("agreement", about, Question(**question)),
    }


@_answering
def more_to_code(analysis: Analysis, source: Source, question: Question, width: float) -> Shown:
    """For each label, how many more to code for an interval `width` wide; None if coding all won't do."""
    return {"more": analysis.more_to_code(width, show_small=True)}


@_answering
def behind(
    analysis: Analysis,
    source: Source,
    question: Question,
    label: str,
    by: str | None,
    group: str | None,
    limit: int,
) -> Shown:
    """The sentences that a figure rests on: those that people gave the label, and others that the model did.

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
        is_waiting = analysis.corpus.frame.get_column("sample_chance", default=None)
        is_free = True if is_waiting is None else is_waiting.is_null().to_numpy()
        kinds["predicted"] = predictions.predicted[:, column] & within & ~analysis.judged[:, column] & is_free
    numbers = _sentence_numbers(source)
    return {
        kind: {"count": int(rows.sum()), "sentences": numbers[rows][:limit].tolist()}
        for kind, rows in kinds.items()
    }


@lru_cache(maxsize=1)
def _sentence_numbers(source: Source) -> np.ndarray:
    """Read apart, so that the store's own columns never pass for metadata in the analysis."""
    return one_row_each(reviewdb.read(source.path, numbered=True)).frame[SENTENCE].to_numpy()


def _table(
    title: str, header: list[str], rows: list[list[str]], group: str | None = None, is_open: bool = False
) -> Shown:
    return {"title": title, "header": header, "rows": rows, "group": group, "is_open": is_open}


def _plot(chart: figures.Chart) -> Shown:
    picture = base64.b64encode(figures.render(chart, "svg")).decode()
    return {
        "picture": f"data:image/svg+xml;base64,{picture}",
        "description": chart.description,
        "marks": [box._asdict() for box in figures.boxes(chart)],
    }
