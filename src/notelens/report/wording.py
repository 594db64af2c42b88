"""Figures as words, the same in the terminal, in exported tables and in the report."""

import math
from typing import Any

from notelens.stats.disclosure import SMALLEST_SHOWN
from notelens.stats.formula import INTERCEPT

Table = tuple[list[str], list[list[str]]]  # a header and its rows
HIDDEN = "*"
HIDDEN_NOTE = (
    f"{HIDDEN} Hidden: what 1 to {SMALLEST_SHOWN - 1} writers said, or a figure that would reveal it."
)
AGREEMENT_TITLES = {
    "kappa": "Cohen's kappa",
    "alpha": "Krippendorff's alpha",
    "positive_agreement": "Positive agreement",
}
_BANDS = (1000, 300, 100, 30, SMALLEST_SHOWN)


def percent(share: float | None, digits: int = 1) -> str:
    """A share from 0 to 1 in points, with no sign; a star where it is hidden."""
    if share is None:
        return HIDDEN
    if 0 < abs(share) < 0.001 and digits:  # a rare label in a large study is not 0.0%
        digits = min(-math.floor(math.log10(100 * abs(share))), 3)
    return f"{100 * share:z.{digits}f}"


def number(count: int | None) -> str:
    """A count for a table; a star where it is hidden."""
    return HIDDEN if count is None else f"{count:,}"


def size(count: int | None) -> str:
    """A number of units, for a sentence."""
    return "a hidden number of" if count is None else number(count)


def with_interval(cell: dict[str, Any], key: str = "estimate") -> str:
    """A cell's share with its `low` and `high`, in points."""
    if cell.get(key) is None:
        return HIDDEN
    return f"{percent(cell[key])} ({percent(cell['low'])} to {percent(cell['high'])})"


def band(count: int) -> str:
    """A count too rough to turn a rate back into small counts."""
    return next((f"{floor:,}+" for floor in _BANDS if count >= floor), f"under {SMALLEST_SHOWN}")


def odds_ratio(cell: dict[str, Any]) -> str:
    """A term's odds ratio and interval, with digits enough to tell the bounds apart, as a year's needs."""
    width = cell["odds_high"] - cell["odds_low"]
    digits = min(max(2, 1 - math.floor(math.log10(max(width, 1e-9)))), 6)
    ratio, low, high = (f"{cell[key]:.{digits}f}" for key in ("odds_ratio", "odds_low", "odds_high"))
    return f"{ratio} ({low} to {high})"


def p_value(p: float) -> str:
    """A p-value as journals print it."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def heading(table: dict[str, Any], entry: dict[str, Any]) -> str:
    """How many units the whole study or one group has, and how many are coded."""
    if entry["total"] is None:
        return f"the number of {table['unit']} is hidden"
    coded = f"{size(entry['coded'])} in the coded sample" if entry["coded"] != 0 else "none in a coded sample"
    coded = "a few in the coded sample" if entry["coded"] is None else coded
    return f"{size(entry['total'])} {table['unit']}, {'all coded' if table['sample'] == 'census' else coded}"


def prevalence_rows(table: dict[str, Any], entry: dict[str, Any]) -> Table:
    """The header and rows for the whole study or one group. Columns that would be empty are left out."""
    cells = entry["labels"].values()
    columns = {"Label": list(entry["labels"])}
    if table["method"] != "model counts":
        columns["Estimate, % (95% CI)"] = [_estimate(cell) for cell in cells]
        if table["method"] == "prediction-powered":
            columns["Coded rows alone"] = [_alone(cell) for cell in cells]
        columns["Coded count"] = [_coded_count(cell, entry) for cell in cells]
    else:
        columns["Model count"] = [_if_modelled(cell, number(cell.get("model_count"))) for cell in cells]
    if any("model_share" in cell for cell in cells):
        columns["Model count, %"] = [_if_modelled(cell, percent(cell.get("model_share"))) for cell in cells]
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def difference_rows(table: dict[str, Any]) -> Table:
    """The header and rows for the differences in one of a prevalence result's `tables`."""
    header = ["Label", "Group", "Less group", "Difference, points (95% CI)", "Adjusted p", "Clear"]
    return header, [
        [gap["label"], gap["first"], gap["second"], with_interval(gap, "difference"), *_evidence(gap)]
        for gap in table["differences"]
    ]


def regression_rows(result: dict[str, Any]) -> Table:
    """The header and rows for a regression's terms, but the intercept."""
    header = ["Label", "Term", "Odds ratio (95% CI)", "p", "Adjusted p", "Clear"]
    return header, [
        [label, result["terms"][term], odds_ratio(cell), p_value(cell["p"]), *_evidence(cell)]
        for label, cells in result["labels"].items()
        for term, cell in cells.items()
        if term != INTERCEPT
    ]


def agreement_rows(result: dict[str, Any]) -> Table:
    """The header and rows for each label's counts and agreement, among the coders and with any model."""
    figures = [(title, result, key) for key, title in AGREEMENT_TITLES.items() if "labels" in result]
    figures += [("Model's kappa with the coders", result["model"], "kappa")] if "model" in result else []
    counts = {"Both gave it": "both", "One gave it": "one", "Neither": "neither"}

    def entries(part: dict[str, Any]) -> list[dict[str, Any]]:
        return [*part["labels"].values(), part["overall"]]

    if not figures:
        return ["Label"], []
    columns = {"Label": [*figures[0][1]["labels"], "All labels"]}
    columns |= {
        title: [number(each["counts"][key]) for each in entries(figures[0][1])]
        for title, key in counts.items()
    }
    columns |= {title: [coefficient(each, key) for each in entries(part)] for title, part, key in figures}
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def coefficient(entry: dict[str, Any], key: str) -> str:
    """A kappa or the like, with its interval where it has one."""
    if entry[key] is None:
        return "-"
    bounds = entry.get("intervals", {}).get(key)
    return f"{entry[key]:z.2f}" + (f" ({bounds[0]:z.2f} to {bounds[1]:z.2f})" if bounds else "")


def footnotes(result: dict[str, Any]) -> list[str]:
    """What stands under a prevalence or regression table: its messages, its assumptions and its key."""
    by_message: dict[str, list[str]] = {}
    for label, messages in result.get("messages", {}).items():
        for message in messages:
            by_message.setdefault(message, []).append(label)
    notes = [f"{', '.join(labels)}: {message}" for message, labels in by_message.items()]
    if result["kind"] == "regress":
        notes.append(
            "Each term allows for the others. Clear: p is under 0.05 after Holm's correction for the labels."
        )
    for table in result.get("tables", ()):
        if table["differences"]:
            notes.append(
                f"Groups of {table['by']}: compared {table['compared']}. Clear: p is under 0.05 after Holm's "
                f"correction for the comparisons made ({len(table['differences']):,})."
            )
        if table["left_out"]:
            notes.append(
                f"Comparisons by {table['by']} left out for lack of an estimate: {table['left_out']:,}."
            )
    is_hiding = result["small_counts_hidden"] and result["kind"] == "prevalence"
    return [*notes, *result["notes"], *[HIDDEN_NOTE] * is_hiding]


def _estimate(cell: dict[str, Any]) -> str:
    if "estimate" not in cell:
        return "none coded"
    return with_interval(cell) if cell["hidden"] or cell["estimate"] is not None else "no estimate"


def _alone(cell: dict[str, Any]) -> str:
    return with_interval(cell["coded_only"]) if _estimate(cell) not in ("none coded", "no estimate") else ""


def _coded_count(cell: dict[str, Any], entry: dict[str, Any]) -> str:
    if "estimate" not in cell:
        return ""
    count, of = cell["coded_only"]["count"], cell["coded_only"]["of"]
    return number(count) if of in (None, entry["coded"]) else f"{count:,} of {of:,}"


def _evidence(cell: dict[str, Any]) -> list[str]:
    return [p_value(cell["p_adjusted"]), "yes" if cell["clear"] else ""]


def _if_modelled(cell: dict[str, Any], text: str) -> str:
    return text if "model_count" in cell else "-"
