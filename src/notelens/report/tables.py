"""The report's tables as text, one value a cell, so that each pastes into a paper or a spreadsheet."""

from typing import NamedTuple

from notelens.report import wording
from notelens.report.content import Findings, Result
from notelens.report.figures.findings import MOST_GROUPS_IN_A_ROW
from notelens.report.tree import in_tree_order

_SCORES = ["Precision, %", "Recall, %", "F1, % (95% CI)"]


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    classes: dict[int, str]  # the style of each column that has one


def depths(result: Result) -> dict[str, int]:
    """The labels in the order shown, with how far each is indented."""
    return in_tree_order(list(result["labels"]), result.get("parents", {}))


def overall(findings: Findings) -> Table:
    """The whole study's figures, with the verdict on the model beside each estimate."""
    header, rows = wording.prevalence_rows(findings.prevalence, findings.prevalence)
    if not findings.accuracy:
        return Table(header, rows, {})
    for row in rows:
        row.insert(2, findings.accuracy.get(row[0], {}).get("verdict", "not in the model"))
    return Table([*header[:2], "Verdict on the model", *header[2:]], rows, {2: "left"})


def side_by_side(findings: Findings, table: Result) -> Table | None:
    """A column for each group, as a paper prints it; None if there are too many groups for a page."""
    if len(table["groups"]) > MOST_GROUPS_IN_A_ROW:
        return None
    what = "Model count, %" if findings.is_counted else "Estimate, % (95% CI)"
    columns = []
    for entry in table["groups"].values():
        header, rows = wording.prevalence_rows(findings.prevalence, entry)
        columns.append([row[header.index(what)] for row in rows])
    header = ["Label", *(f"{name}, {what.partition(', ')[2]}" for name in table["groups"])]
    return Table(header, [list(row) for row in zip(depths(findings.prevalence), *columns, strict=True)], {})


def by_group(findings: Findings, table: Result) -> Table:
    """Every figure of each label in each group."""
    parts = {
        name: wording.prevalence_rows(findings.prevalence, entry) for name, entry in table["groups"].items()
    }
    header = max((own for own, _ in parts.values()), key=len)
    rows = [
        [label, name, *(dict(zip(own, rows[place], strict=True)).get(column, "") for column in header[1:])]
        for place, label in enumerate(depths(findings.prevalence))
        for name, (own, rows) in parts.items()
    ]
    return Table([header[0], table["by"], *header[1:]], rows, {1: "left"})


def differences(table: Result) -> Table:
    """Each comparison that was made, with the clear ones marked."""
    header, rows = wording.difference_rows(table)
    for row in rows:
        # A spreadsheet would take a pasted cell that begins with a hyphen for a formula.
        row[3] = row[3].replace("-", "−")
    return Table(header, rows, {1: "left", 2: "left", len(header) - 1: "finding"})


def odds_ratios(regression: Result) -> Table:
    """Each label's odds ratio for each term, with the clear ones marked."""
    header, rows = wording.regression_rows(regression)
    return Table(header, rows, {1: "left", len(header) - 1: "finding"})


def accuracy(findings: Findings) -> Table:
    """The model's scores and verdict on each label. A version 1 card has no interval and no baseline."""
    result, entries = findings.prevalence, findings.accuracy or {}
    counted = wording.band if result["small_counts_hidden"] else wording.number
    rows = [
        [label, entry["verdict"]]
        + (
            [
                counted(entry["gold"]),
                *_scores(entry),
                _whole(entry["baseline"]) if "baseline" in entry else "–",
            ]
            if "f1" in entry
            else [wording.HIDDEN] * 5
        )
        for label in depths(result)
        if (entry := entries.get(label))
    ]
    return Table(["Label", "Verdict", "Coded examples", *_SCORES, "Baseline F1, %"], rows, {1: "left"})


def errors(column: str, groups: dict[str, Result | None]) -> Table:
    """The model's scores in each group of one column."""
    rows = [
        [
            name,
            *(
                [str(entry["labels"]), *_scores(entry), _whole(entry["overall"])]
                if entry
                else [wording.HIDDEN] * 5
            ),
        ]
        for name, entry in groups.items()
    ]
    return Table([column, "Labels counted", *_SCORES, "F1 in the whole sample, %"], rows, {})


def _scores(entry: Result) -> list[str]:
    interval = f" ({_whole(entry['low'])} to {_whole(entry['high'])})" if "low" in entry else ""
    return [_whole(entry["precision"]), _whole(entry["recall"]), _whole(entry["f1"]) + interval]


def _whole(share: float) -> str:
    return wording.percent(share, 0)
