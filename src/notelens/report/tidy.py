"""Results as tidy frames: one row an estimate, and one number a cell. Shares run from 0 to 1."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from notelens.core.errors import NotelensError

Row = dict[str, Any]
_BOUNDS = ("low", "high")


def frame(result: dict[str, Any]) -> pl.DataFrame:
    """The result of `prevalence`, `regress`, `agreement` or `evaluate` as a Polars frame. Hidden figures are null."""
    makers = {"prevalence": _prevalence, "regress": _regress, "agreement": _agreement, "evaluate": _evaluate}
    if not isinstance(result, dict) or result.get("kind") not in makers:
        raise NotelensError(f"Give the result of one of: {', '.join(makers)}.")
    table = pl.DataFrame(list(makers[result["kind"]](result)), infer_schema_length=None)
    names = ("by", "group", "versus", "term", "title", "message")
    return table.cast(
        {
            each.name: pl.String if each.name in names else pl.Float64
            for each in table
            if each.dtype == pl.Null
        }
    )


def _prevalence(result: dict[str, Any]) -> Iterator[Row]:
    """A row with `versus` is a difference: its `estimate` is the group's share less that other group's."""
    groups = [
        (table["by"], name, entry) for table in result["tables"] for name, entry in table["groups"].items()
    ]
    for by, group, entry in [(None, "All", result), *groups]:
        for label, cell in entry["labels"].items():
            alone = cell.get("coded_only", {})
            yield {
                "measure": "share",
                "label": label,
                "by": by,
                "group": group,
                "versus": None,
                "unit": result["unit"],
                **{key: cell.get(key) for key in ("estimate", *_BOUNDS, "hidden")},
                "total": entry["total"],
                "coded": alone.get("of", entry["coded"]),
                **{f"coded_{key}": alone.get(key) for key in ("count", "estimate", *_BOUNDS)},
                **{key: cell.get(key) for key in ("model_count", "model_share")},
            }
    for table in result["tables"]:
        for gap in table["differences"]:
            names = {"label": gap["label"], "by": table["by"], "group": gap["first"], "versus": gap["second"]}
            figures = {key: gap[key] for key in (*_BOUNDS, "p", "p_adjusted", "clear")}
            yield {
                "measure": "difference",
                **names,
                "unit": result["unit"],
                "estimate": gap["difference"],
                **figures,
            }


def _regress(result: dict[str, Any]) -> Iterator[Row]:
    keys = ("estimate", *_BOUNDS, "odds_ratio", "odds_low", "odds_high", "p", "p_adjusted", "clear")
    for label, cells in result["labels"].items():
        for term, title in result["terms"].items():
            cell = cells.get(term, {})
            yield {
                "label": label,
                "term": term,
                "title": title,
                **{key: cell.get(key) for key in keys},
                **{f"coded_{key}": cell.get("coded_only", {}).get(key) for key in keys[:3]},
                "message": None if cell else " ".join(result["messages"].get(label, ())),
            }


def _agreement(result: dict[str, Any]) -> Iterator[Row]:
    parts = [("coders", result)] if "labels" in result else []
    parts += [
        (" and ".join(pair["coders"]), pair) for pair in result.get("pairs", ()) if len(result["pairs"]) > 1
    ]
    parts += [("model and coders", result["model"])] if "model" in result else []
    for between, part in parts:
        for label, entry in [*part["labels"].items(), ("All labels", part["overall"])]:
            counts = {key: entry["counts"][key] for key in ("both", "one", "neither")}
            yield {
                "between": between,
                "label": label,
                **counts,
                **_with_bounds(entry, ("kappa", "alpha", "positive_agreement")),
            }


def _evaluate(result: dict[str, Any]) -> Iterator[Row]:
    for label, entry in [
        *result["labels"].items(),
        ("All (micro)", result["micro"]),
        ("Mean (macro)", result["macro"]),
    ]:
        counts = {key: entry.get(key) for key in ("right", "guessed", "gold")}
        verdict = {key: entry.get(key) for key in ("baseline", "verdict")}
        yield {"label": label, **counts, **_with_bounds(entry, ("precision", "recall", "f1")), **verdict}


def _with_bounds(entry: dict[str, Any], keys: tuple[str, ...]) -> Row:
    row: Row = {}
    for key in keys:
        bounds = entry.get("intervals", {}).get(key) or (None, None)
        row |= {key: entry.get(key), f"{key}_low": bounds[0], f"{key}_high": bounds[1]}
    return row
