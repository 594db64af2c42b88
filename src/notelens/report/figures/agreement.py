"""The chart of coders' agreement."""

from typing import Any

from notelens.report import wording
from notelens.report.figures.chart import Forest, Mark, Panel, Row, Series

_BETWEEN_CODERS = Series.numbered("Between coders", 0)
_WITH_MODEL = Series.numbered("Between the model and the coders", 1, is_hollow=True)


def agreement_chart(result: dict[str, Any]) -> Forest:
    """Each label's kappa from a result of `agreement`, between the coders and with any model."""
    parts = {_BETWEEN_CODERS: result, _WITH_MODEL: result.get("model", {})}
    parts = {series: part for series, part in parts.items() if "labels" in part}
    labels = list(next(iter(parts.values()))["labels"])
    marks = [
        [_kappa(part["labels"][label], series, label) for series, part in parts.items()] for label in labels
    ]
    marks.append([_kappa(part["overall"], series, None) for series, part in parts.items()])
    return Forest(
        description="Plot of each label's kappa",
        axis="Cohen's kappa",
        key=list(parts),
        note="0 is the agreement that chance would give, and 1 is perfect. Lines are 95% confidence intervals (CI).",
        rows=[Row(label) for label in [*labels, "(all labels)"]],
        panels=[Panel("", marks)],
        column="Kappa (95% CI)",
    )


def _kappa(entry: dict[str, Any], series: Series, label: str | None) -> Mark:
    if entry["kappa"] is None:
        return Mark(series, None, text="undefined")
    low, high = entry.get("intervals", {}).get("kappa") or (None, None)
    subject = (label, None) if label is not None and series == _BETWEEN_CODERS else None
    return Mark(
        series, entry["kappa"], low, high, wording.coefficient(entry, "kappa").replace("-", "−"), subject
    )
