"""Figures, drawn once with Matplotlib for saved files, the report, the experiment page and the browser.

>>> save(prevalence_chart(notelens.findings.prevalence(corpus)), "themes.pdf")  # doctest: +SKIP
"""

from notelens.report.figures.chart import Box, Chart
from notelens.report.figures.files import FORMATS, boxes, inline_pages, render, save
from notelens.report.figures.findings import difference_chart, prevalence_chart, regression_chart

__all__ = [
    "FORMATS",
    "Box",
    "Chart",
    "boxes",
    "difference_chart",
    "inline_pages",
    "prevalence_chart",
    "regression_chart",
    "render",
    "save",
]
