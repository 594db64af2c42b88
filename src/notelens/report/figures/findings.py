"""The charts of a study's findings, from the results that `--json` prints. They show no hidden figure."""

from collections.abc import Container, Sequence
from typing import Any

from notelens.core.errors import NotelensError
from notelens.report import wording
from notelens.report.figures.agreement import agreement_chart
from notelens.report.figures.chart import Forest, Mark, Panel, Row, Series
from notelens.report.names import grouped_by, in_tree_order
from notelens.report.palette import MUTED, SECOND
from notelens.stats.formula import INTERCEPT

Result = dict[str, Any]
# With more groups than this, colours are hard to follow, so each label gets a panel with a row for each group.
MOST_GROUPS_IN_A_ROW = 4
HIDDEN = "hidden"
_LONGEST_LIST = 500  # letters: about four lines of a note
_CLEAR = Series("Clear, allowing for the number of comparisons")
_UNCLEAR = Series("Not clear", MUTED, is_hollow=True)
_INTERVALS = "Lines are 95% confidence intervals (CI)."


def chart_of(result: Result) -> Forest:
    """The chart for a result of `prevalence`, `regress` or `agreement`."""
    if result.get("kind") == "agreement":
        return agreement_chart(result)
    return regression_chart(result) if result.get("kind") == "regress" else prevalence_chart(result)


def prevalence_chart(result: Result, tables: Sequence[Result] | None = None) -> Forest:
    """Each label's share with its interval: in the groups of `tables`, by default all of the result's."""
    tables = [table for table in (result.get("tables", ()) if tables is None else tables) if table["groups"]]
    is_counted, rows, key = result["method"] == "model counts", _rows(result), _key(result)
    notes = ["Counts of a model's labels, not corrected for its errors." if is_counted else _INTERVALS]
    if not tables:
        panels = [Panel("", [_joined(_overall(result, row.name, key)) for row in rows])]
    elif len(tables) == 1 and len(groups := tables[0]["groups"]) <= MOST_GROUPS_IN_A_ROW:
        key = [
            Series.numbered(f"{grouped_by(tables[0]['by'])}: {_sized(name, entry)}", number, is_counted)
            for number, (name, entry) in enumerate(groups.items())
        ]
        lanes = list(zip(groups, key, strict=True))
        marks = [[_share(result, groups[name], row.name, name, each) for name, each in lanes] for row in rows]
        panels = [Panel("", list(map(_joined, marks)))]
        if result["method"] == "prediction-powered":
            notes.insert(0, "Estimates are corrected for the model's errors.")
    else:
        key = key[:1]
        rows, panels = _panel_a_label(result, tables, key[0])
        if left_out := sorted(result["labels"].keys() - {panel.title for panel in panels}):
            named = "; ".join(left_out)
            named = named if len(named) <= _LONGEST_LIST else f"{len(left_out):,} labels"
            notes.append(f"Left out, with no figure in any group: {named}.")
    grouped = "".join(f", by {grouped_by(table['by'])}" for table in tables)
    return Forest(
        description=f"Plot of the percentage of {result['unit']} with each label{grouped}",
        axis=f"{result['unit'].capitalize()} {'that the model gave' if is_counted else 'with'} the label, %",
        key=key,
        note=_note(result, panels, *notes),
        rows=rows,
        panels=panels,
        column="%" if is_counted else "% (95% CI)",
    )


def difference_chart(result: Result, table: Result) -> Forest:
    """The differences of one of a prevalence result's tables: a panel for each pair of groups."""
    pairs: dict[str, dict[str, Mark]] = {}
    for gap in table["differences"]:
        mark = _percentages(gap, _CLEAR if gap["clear"] else _UNCLEAR, "difference")
        pairs.setdefault(f"{gap['first']} minus {gap['second']}", {})[gap["label"]] = mark
    rows = _rows(result, {gap["label"] for gap in table["differences"]})
    absent = Mark(_UNCLEAR, None, text="not compared")
    panels = [Panel(pair, [[marks.get(row.name, absent)] for row in rows]) for pair, marks in pairs.items()]
    return Forest(
        description=f"Plot of the differences by {grouped_by(table['by'])}",
        axis="Difference, percentage points",
        key=[_CLEAR, _UNCLEAR],
        note=_note(result, panels, f"Groups by {grouped_by(table['by'])}.", _INTERVALS),
        rows=rows,
        panels=panels,
        column="Points (95% CI)",
    )


def regression_chart(result: Result) -> Forest:
    """The odds ratios of a result of `regress`: a panel for each term, and a row for each label."""
    terms = fitted_terms(result)
    if not terms:
        raise NotelensError("No label could be fitted, so there is no figure to draw. The table says why.")

    def mark(label: str, term: str) -> Mark:
        if not (cell := result["labels"][label].get(term)):
            return Mark(_UNCLEAR, None, text="not estimated")
        ratio, low, high = (cell[key] for key in ("odds_ratio", "odds_low", "odds_high"))
        return Mark(
            _CLEAR if cell["clear"] else _UNCLEAR, ratio, low, high, wording.odds_ratio(cell), (label, term)
        )

    rows = _rows(result)
    panels = [Panel(title, [[mark(row.name, term)] for row in rows]) for term, title in terms.items()]
    return Forest(
        description="Plot of each label's odds ratios",
        axis="Odds ratio (logarithmic scale)",
        key=[_CLEAR, _UNCLEAR],
        note=_note(result, panels, f"Logistic regression on {result['formula']}.", _INTERVALS),
        rows=rows,
        panels=panels,
        column="Odds ratio (95% CI)",
        is_ratio=True,
    )


def fitted_terms(result: Result) -> dict[str, str]:
    """The title of each term of a regression that some label has a number for, but the intercept."""
    return {
        term: title
        for term, title in result["terms"].items()
        if term != INTERCEPT and any(term in cells for cells in result["labels"].values())
    }


def _panel_a_label(result: Result, tables: Sequence[Result], series: Series) -> tuple[list[Row], list[Panel]]:
    entries: list[tuple[Row, str | None, Result | None]] = [(Row(_sized("All", result)), None, result)]
    for table in tables:
        entries.append((Row(f"By {grouped_by(table['by'])}"), None, None))
        entries += [(Row(_sized(name, entry), 1), name, entry) for name, entry in table["groups"].items()]
    panels = [
        Panel(
            label,
            [[_share(result, entry, label, name, series)] if entry else [] for _, name, entry in entries],
        )
        for label, _ in _rows(result)
    ]
    told = [
        panel for panel in panels if any(mark.value is not None for row in panel.marks[1:] for mark in row)
    ]
    return [row for row, _, _ in entries], told or panels


def _rows(result: Result, only: Container[str] | None = None) -> list[Row]:
    labels = [label for label in result["labels"] if only is None or label in only]
    return [Row(*each) for each in in_tree_order(labels, result.get("parents", {})).items()]


def _key(result: Result) -> list[Series]:
    if result["method"] == "model counts":
        return [Series("The model's count, uncorrected", SECOND, is_hollow=True)]
    if result["method"] == "prediction-powered":
        alone = Series("From the coded sample alone", MUTED, is_hollow=True)
        return [Series("Estimate, corrected for the model's errors"), alone]
    return [Series("Share by people's coding")]


def _overall(result: Result, label: str, key: Sequence[Series]) -> list[Mark]:
    alone = result["labels"][label].get("coded_only", {})
    beside = [_percentages(alone, series) for series in key[1:] if alone.get("estimate") is not None]
    return [_share(result, result, label, None, key[0]), *beside]


def _joined(marks: list[Mark]) -> list[Mark]:
    """A row with nothing to draw gives its reason once."""
    return marks[:1] if {(mark.value, mark.text) for mark in marks} == {(None, marks[0].text)} else marks


def _share(result: Result, entry: Result, label: str, group: str | None, series: Series) -> Mark:
    cell = entry["labels"][label]
    if result["method"] == "model counts":
        if (share := cell.get("model_share")) is None:
            return Mark(series, None, text=HIDDEN if "model_share" in cell else "not in the model")
        return Mark(series, 100 * share, text=wording.percent(share), subject=(label, group))
    if cell.get("estimate") is None:
        return Mark(series, None, text=HIDDEN if cell.get("hidden") else "no estimate")
    return _percentages(cell, series)._replace(subject=(label, group))


def _percentages(cell: Result, series: Series, key: str = "estimate") -> Mark:
    value, low, high = (100 * cell[each] for each in (key, "low", "high"))
    return Mark(series, value, low, high, wording.with_interval(cell, key).replace("-", "−"))


def _sized(name: str, entry: Result) -> str:
    return name if entry["total"] is None else f"{name} (n = {entry['total']:,})"


def _note(result: Result, panels: Sequence[Panel], *said: str) -> str:
    heading = wording.heading(result, result)
    notes = [f"{heading[0].upper()}{heading[1:]}.", *said]
    if result.get("parents"):
        notes.append("A broader code includes those under it.")
    if any(mark.text == HIDDEN for panel in panels for row in panel.marks for mark in row):
        notes.append("Hidden: it rests on very few writers, or would reveal a figure that does.")
    if result.get("recipe"):
        notes.append(f"Model: the notelens recipe “{result['recipe']}”.")
    return " ".join(notes)
