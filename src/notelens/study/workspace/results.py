"""A study's findings as the page shows them: the commands' own results, tables and plots, with no count hidden."""

import base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from typing import Any

from notelens import findings
from notelens.encoders import cache
from notelens.findings.analysis import Analysis
from notelens.models.model import load
from notelens.recipes import default_recipe
from notelens.report import figures, names, wording
from notelens.stats.design import NotRandom
from notelens.stats.verdicts import DEFINITIONS
from notelens.study import reviewdb
from notelens.study.workspace.questions import Question, StudyFile, command

Shown = dict[str, Any]
SHOW_SMALL = "--show-small"


@lru_cache(maxsize=1)
def _scored(source: StudyFile, assume_random: bool, recipe: str) -> Analysis:
    """Kept, since scoring is the slow part and holds for every question until the coding changes."""
    model = load(source.model) if source.model else None
    return Analysis.of(reviewdb.read(source.path), model, assume_random=assume_random, seed=source.seed)


@contextmanager
def analysed(source: StudyFile, question: Question) -> Iterator[Analysis]:
    """The study as `prevalence` would read it, with the same cache of vectors."""
    with cache.kept_in(cache.beside(source.path)):
        yield _scored(source, question.assume_random, default_recipe()).counting(question.unit)


def answering(show: Callable[..., Shown]) -> Callable[..., Shown]:
    """Take plain data, and turn the one refusal that she may overrule into a question for her."""

    @wraps(show)
    def answer(source: dict, question: dict, **more: Any) -> Shown:
        about, asked = StudyFile(**source), Question(**question)
        try:
            with analysed(about, asked) as analysis:
                return show(analysis, about, asked, **more)
        except NotRandom as error:
            return {"not_random": error.cause}

    return answer


@answering
def shares(analysis: Analysis, source: StudyFile, question: Question) -> Shown:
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
        "title": f"By {names.grouped_by(table['by'])}",
        "by": table["by"],
        "clear": clear if table["differences"] else None,
        "plot": _plot(figures.prevalence_chart(result, tables=[table])),
        "tables": tables,
    }


@answering
def odds(analysis: Analysis, source: StudyFile, question: Question) -> Shown:
    """Each label's odds ratios for the columns `on`."""
    result = analysis.regress(question.formula, show_small=True)
    part = {
        "title": f"Odds ratios for {', '.join(question.on)}",
        "plot": _plot(figures.chart_of(result)) if any(result["labels"].values()) else None,
        "tables": [_table("Each label and term", *wording.regression_rows(result), is_open=True)],
    }
    return {
        "parts": [part],
        "notes": wording.footnotes(result),
        "command": command("regress", source, question, SHOW_SMALL),
    }


def agreement(source: dict, question: dict) -> Shown:
    """How well the coders agree."""
    about = StudyFile(**source)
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


@answering
def more_to_code(analysis: Analysis, source: StudyFile, question: Question, width: float) -> Shown:
    """For each label, how many more to code for an interval `width` wide; None if coding all won't do."""
    return {"more": analysis.more_to_code(width, show_small=True)}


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
