"""Write the report: the page, and on request each figure as files of its own."""

import re
from pathlib import Path

from notelens.core import progress
from notelens.core.files import PathLike, replacing
from notelens.report import figures, model_words, page, summary, tables
from notelens.report.content import Findings
from notelens.report.figures.findings import fitted_terms
from notelens.report.methods import methods
from notelens.report.names import grouped_by
from notelens.stats import verdicts


def write(findings: Findings, path: PathLike, title: str, folder: PathLike | None = None) -> None:
    """Write one HTML file. With a `folder`, save each figure there as SVG, PNG and PDF."""
    charts, drawn = _charts(findings), {}
    with progress.task("Drawing figures", len(charts)) as advance:
        for key, (name, chart) in charts.items():
            drawn[key] = figures.embedded(chart, name)
            advance(1)
    paragraph, references = methods(findings)
    content = {
        "title": title,
        "findings": findings,
        "result": findings.prevalence,
        "depths": tables.depths(findings.prevalence),
        "drawn": drawn,
        "grouped_by": grouped_by,
        "methods": paragraph,
        "references": references,
    }
    helpers = {"tables": tables, "summary": summary, "model_words": model_words, "verdicts": verdicts}
    page.write("report.html", path, content | helpers)
    if folder is not None:
        page.make_folder(Path(folder))
        for name, file in (each for figure in drawn.values() for each in figure.files.items()):
            with replacing(Path(folder) / name) as draft:
                draft.write_bytes(file)


def _charts(findings: Findings) -> dict[tuple[str, str], tuple[str, figures.Chart]]:
    """By kind and column, the name and chart of each figure that has something to show."""
    result = findings.prevalence
    charts = {("prevalence", ""): figures.prevalence_chart(result, [])}
    for table in result["tables"]:
        if table["groups"]:
            charts["prevalence", table["by"]] = figures.prevalence_chart(result, [table])
        if table["differences"]:
            charts["differences", table["by"]] = figures.difference_chart(result, table)
    if findings.regression and fitted_terms(findings.regression):
        charts["odds-ratios", ""] = figures.regression_chart(findings.regression)
    shown = [(key, chart) for key, chart in charts.items() if not chart.is_blank]
    return {
        (kind, by): (
            f"figure-{number}-{kind}" + re.sub(r"\W+", "-", by and f" by {by}")[:40].rstrip("-"),
            chart,
        )
        for number, ((kind, by), chart) in enumerate(shown, 1)
    }
