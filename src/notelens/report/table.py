"""The prevalence table as a CSV file, laid out to paste into a paper."""

import csv
from pathlib import Path
from typing import Any

from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, check_output, replacing
from notelens.report import wording


def check(path: PathLike, inputs: list[Path]) -> None:
    if Path(path).suffix.lower() != ".csv":
        raise NotelensError(
            f"{path}: the table is written as CSV, which Excel opens. End its name with .csv."
        )
    check_output(path, inputs)


def write(table: dict[str, Any], path: PathLike) -> None:
    rows: list[list[str]] = []
    for group, entry in [("All", table), *table.get("groups", {}).items()]:
        header, cells = wording.prevalence_rows(table, entry)
        sizes = [wording.number(entry["total"]), wording.number(entry["coded"])]
        rows += [[group, *sizes, *row] for row in cells]
    rows.insert(0, [table.get("by", "Group"), table["unit"].capitalize(), "In the coded sample", *header])
    if table.get("differences"):
        rows += [[], ["Label", "Group", "Less group", "Difference, points (95% CI)"]]
        rows += [
            [gap["label"], gap["first"], gap["second"], wording.with_interval(gap, "difference")]
            for gap in table["differences"]
        ]
    notes = table["notes"] + ([wording.HIDDEN_NOTE] if table["small_counts_hidden"] else [])
    rows += [[], *([note] for note in notes)]
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    # A true minus sign can't start a formula, and is what a paper prints.
    if cell.endswith(")") and not cell.strip("0123456789.-() to"):
        return cell.replace("-", "−")
    return "'" + cell if cell.startswith(("=", "+", "-", "@", "\t", "\r")) and cell != "-" else cell
