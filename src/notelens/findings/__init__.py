"""From labels to findings: the functions behind `evaluate`, `sample`, `prevalence`, `regress` and the rest."""

from notelens.findings.analysis import Analysis, prevalence, regress
from notelens.findings.evaluation import evaluate
from notelens.findings.per_unit import per_unit
from notelens.findings.reliability import agreement, disagreements, miscoded_rows
from notelens.findings.reporting import report
from notelens.findings.sampling import sample
from notelens.report.tidy import frame
from notelens.stats.coders import merge_coders

__all__ = [
    "Analysis",
    "agreement",
    "disagreements",
    "evaluate",
    "frame",
    "merge_coders",
    "miscoded_rows",
    "per_unit",
    "prevalence",
    "regress",
    "report",
    "sample",
]
