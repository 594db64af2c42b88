"""The report's view of an `Analysis`."""

from typing import Any

from notelens.findings.analysis import Analysis


class Study:
    def __init__(self, analysis: Analysis, show_small: bool) -> None:
        self.analysis, self.show_small = analysis, show_small
        self.corpus, self.model, self.labels = analysis.corpus, analysis.model, analysis.labels
        self.design = analysis.design

    @classmethod
    def of(cls, corpus: Any, model: Any, unit: str, show_small: bool) -> "Study":
        return cls(Analysis.of(corpus, model, unit=unit), show_small)

    def grouping(self, column: str) -> Any:
        return self.analysis.groupings(column, self.show_small)[0]

    def score(self, unseen: bool, seed: int) -> Any:
        self.analysis = Analysis.of(
            self.corpus, self.model, unit=self.analysis.unit, unseen=unseen, seed=seed
        )
        return self.analysis.scoring

    def table(self, scoring: Any, grouping: Any, finite: bool) -> dict[str, Any]:
        return self.analysis.prevalence(
            grouping and grouping.column, finite=finite, show_small=self.show_small
        )
