"""Figures, drawn once with Matplotlib for saved files, the report, the experiment page and the browser.

For example: `save(chart_of(notelens.findings.prevalence(corpus)), "themes.pdf")`.
"""

from notelens.report.figures.chart import Box, Chart
from notelens.report.figures.files import FORMATS, Embedded, boxes, embedded, render, save
from notelens.report.figures.findings import chart_of, difference_chart, prevalence_chart, regression_chart

__all__ = [
    "FORMATS",
    "Box",
    "Chart",
    "Embedded",
    "boxes",
    "chart_of",
    "difference_chart",
    "embedded",
    "prevalence_chart",
    "regression_chart",
    "render",
    "save",
]
