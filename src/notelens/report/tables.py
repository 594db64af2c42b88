"""The report's tables as text, one value a cell, so that each pastes into a paper or a spreadsheet."""

import math
from typing import NamedTuple

import numpy as np

from notelens.report import wording
from notelens.report.content import Findings, Result
from notelens.report.names import grouped_by, in_tree_order

MOST_GROUPS_ACROSS = 4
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


def side_by_side(findings: Findings, table: Result) -> list[Table]:
    """A column for each group, as a paper prints it, in as many tables as it takes to fit a page."""
    what = "Model count, %" if findings.is_counted else "Estimate, % (95% CI)"
    columns = [["Label", *findings.prevalence["labels"]]]
    for name, entry in table["groups"].items():
        header, rows = wording.prevalence_rows(findings.prevalence, entry)
        columns.append([name, *(row[header.index(what)] for row in rows)])
    parts = np.array_split(np.arange(1, len(columns)), math.ceil(len(table["groups"]) / MOST_GROUPS_ACROSS))
    grids = [list(map(list, zip(*(columns[at] for at in [0, *part]), strict=True))) for part in parts]
    return [Table(header, rows, {}) for header, *rows in grids]


def by_group(findings: Findings, table: Result) -> Table:
    """Every figure of each label in each group."""
    parts = {
        name: wording.prevalence_rows(findings.prevalence, entry) for name, entry in table["groups"].items()
    }
    header = max((own for own, _ in parts.values()), key=len)
    rows = [
        [label, name, *(dict(zip(own, rows[place], strict=True)).get(column, "") for column in header[1:])]
        for place, label in enumerate(findings.prevalence["labels"])
        for name, (own, rows) in parts.items()
    ]
    return Table([header[0], grouped_by(table["by"]), *header[1:]], rows, {1: "left"})


def differences(table: Result, labels: list[str]) -> Table:
    """Each comparison that was made, in the order of the `labels`, with the clear ones marked."""
    header, rows = wording.difference_rows(table)
    rows.sort(key=lambda row: labels.index(row[0]))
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
    return Table([grouped_by(column), "Labels counted", *_SCORES, "F1 in the whole sample, %"], rows, {})


def _scores(entry: Result) -> list[str]:
    interval = f" ({_whole(entry['low'])} to {_whole(entry['high'])})" if "low" in entry else ""
    return [_whole(entry["precision"]), _whole(entry["recall"]), _whole(entry["f1"]) + interval]


def _whole(share: float) -> str:
    return wording.percent(share, 0)
