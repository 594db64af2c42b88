"""The result of `prevalence`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from notelens.core.errors import NotelensError
from notelens.findings.prepared import Prepared
from notelens.stats.planning import units_needed, width_unaided
from notelens.stats.prevalence import prevalence_tables
from notelens.stats.tally import tally
from notelens.stats.units import Grouping


def prevalence(
    study: Prepared, groupings: Sequence[Grouping], finite: bool, width: float | None
) -> dict[str, Any]:
    """The tables, with the study's heading and, given a `width`, how many more to code."""
    result = {"kind": "prevalence", **study.heading, "finite": finite}
    result |= prevalence_tables(study.rows, study.labels, groupings, study.below, finite, not study.hides)
    result["notes"] = [*result["notes"], *(note for grouping in groupings for note in grouping.notes)]
    result["unsampled"] = bool(study.rows.unreached.any(axis=0).all())
    if len(groupings) == 1:
        result |= result["tables"][0]
    if width is not None:
        result |= {"width": width, "more_to_code": _more_to_code(study, result, finite, width)}
    return result


def _more_to_code(
    study: Prepared, result: dict[str, Any], finite: bool, width: float
) -> dict[str, int | None]:
    if not 0 < width < 1:
        raise NotelensError("The wanted width of an interval must be above 0 and under 100 points.")
    rows, listed = np.arange(len(study.rows.units)), np.ones(len(study.labels), bool)
    wider, own = (tally(study.rows, rows, each) for each in (False, True))
    total = float(wider.total)
    if result["method"] == "model counts":
        # With nothing coded, plan for the worst: a share of a half, and a model that is no help.
        coded, lasting = np.ones(len(listed)), width_unaided(total)
        sampling = np.full(len(listed), width_unaided(1) * np.sqrt(1 - 1 / total))
    else:
        listed = np.array([cell.get("estimate") is not None for cell in result["labels"].values()])
        coded, sampling = wider.by_people.of.astype(float), own.best.high - own.best.low
        lasting = np.sqrt(np.maximum((wider.best.high - wider.best.low) ** 2 - sampling**2, 0))
        # Given only its sample, a study is as large as the weights say.
        total = max(total, study.rows.gather(rows)[0].weights.sum(axis=0).max() * (wider.coded == total))
    more = units_needed(sampling, np.asarray(lasting) * (not finite), coded, round(total), width)
    return {
        label: None if np.isnan(each) else int(each)
        for label, each, is_listed in zip(study.labels, more, listed, strict=True)
        if is_listed
    }
