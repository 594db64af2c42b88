"""Making the files on offer, as their commands would."""

import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from notelens import api, findings
from notelens.core.errors import NotelensError
from notelens.encoders import cache
from notelens.findings.reliability import without_small_counts
from notelens.findings.reporting import gather
from notelens.models.model import Model
from notelens.recipes import default_recipe
from notelens.report import document, figures, table
from notelens.study import reviewdb
from notelens.study.workspace import offers
from notelens.study.workspace.changing import copy_study
from notelens.study.workspace.questions import Question, StudyFile, file_name
from notelens.study.workspace.results import analysed


def make(
    source: dict, question: dict, training: dict[str, Any], kind: str, suffix: str, folder: str
) -> dict[str, str]:
    """Write one of `offers.OFFERS` in a new folder inside `folder`, and give its "path" and "name"."""
    about, asked = StudyFile(**source), Question(**question)
    name = Path(about.path).name if kind == "study" else kind + suffix
    path = Path(tempfile.mkdtemp(dir=folder)) / name
    if kind in ("report", "prevalence", "regression"):
        _write_findings(about, asked, kind, path)
    elif kind in ("model", "labelled", "per-unit"):
        with cache.kept_in(cache.beside(about.path)):
            _write_labels(about, asked, training, kind, path)
    elif kind == "agreement":
        _save(without_small_counts(findings.agreement(reviewdb.read(about.path), seed=about.seed)), path)
    elif kind == "commands":
        path.write_text(_script(about, asked, training), encoding="utf-8")
    else:
        copy_study(about.path, path)
    return {"path": str(path), "name": name}


def _write_findings(source: StudyFile, question: Question, kind: str, path: Path) -> None:
    if kind == "regression" and not question.on:
        raise NotelensError("Choose the columns for a regression first, under Findings.")
    with analysed(source, question) as analysis:
        if kind == "report":
            document.write(
                gather(analysis, question.by, question.formula or None), path, Path(source.path).stem
            )
            return
        result = (
            analysis.regress(question.formula) if kind == "regression" else analysis.prevalence(question.by)
        )
    _save(result, path)


def _save(result: dict[str, Any], path: Path) -> None:
    if path.suffix in figures.FORMATS:
        figures.save(figures.chart_of(result), path)
    else:
        table.write(result, path)


def _write_labels(
    source: StudyFile, question: Question, training: dict[str, Any], kind: str, path: Path
) -> None:
    settings = tuple((training.get("settings") or {}).items())
    model = _trained(source, training.get("recipe") or default_recipe(), settings)
    if kind == "model":
        model.save(path)
        return
    labelled = model.label(reviewdb.read(source.path))
    if kind == "labelled":
        api.write(labelled, path)
    else:
        table.write_frame(findings.per_unit(labelled, offers.rows_of(question)), path)


@lru_cache(maxsize=1)
def _trained(source: StudyFile, recipe: str, settings: tuple[tuple[str, Any], ...]) -> Model:
    corpus = reviewdb.read(source.path)
    if not corpus.is_read.any() and recipe == "standard":
        raise NotelensError("Nothing has been coded yet, so there is no model. Code some documents first.")
    return api.train(corpus, recipe, dict(settings), source.seed)


def _script(source: StudyFile, question: Question, training: dict[str, Any]) -> str:
    lines = [
        f"# Run these in the folder that holds {file_name(source)!r}. An output's extension picks its format."
    ]
    for offer in offers.described(source, question, training):
        if new := [line for line in offer["commands"] if line not in lines]:
            lines += ["", f"# {offer['title']}", *new]
    return "\n".join(lines) + "\n"
