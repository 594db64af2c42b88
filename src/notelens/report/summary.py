"""A report's findings in plain words, for its first screen."""

from collections.abc import Sequence

from notelens.report import wording
from notelens.report.content import Findings, Result
from notelens.report.figures.findings import fitted_terms
from notelens.report.names import grouped_by
from notelens.stats.verdicts import USABLE

MOST_NAMED = 3


def summary(findings: Findings) -> list[str]:
    """A short paragraph for each finding: the commonest labels, each comparison, and how far to trust them."""
    result = findings.prevalence
    said = [_commonest(findings)]
    said += [_differences(findings, table) for table in result["tables"]]
    said += [_associations(findings.regression)] if findings.regression else []
    return [*said, _trust(findings)]


def compared(table: Result) -> str:
    """Which of a table's comparisons were made, and which were left out."""
    pairs = "Every pair of groups was" if table["compared"] == "every pair" else "Each group was"
    against = "" if table["compared"] == "every pair" else " with the largest only"
    said = f"{pairs} compared{against}, for each label: {_some(len(table['differences']), 'comparison')} made"
    left_out = f", and {table['left_out']:,} left out because a figure is hidden or missing"
    return f"{said}{left_out if table['left_out'] else ''}."


def _commonest(findings: Findings) -> str:
    result, key = findings.prevalence, "model_share" if findings.is_counted else "estimate"
    cells = {label: cell for label, cell in result["labels"].items() if cell.get(key)}
    named = [
        f"“{label}” ({_share(cells[label]) if key == 'estimate' else wording.percent(cells[label][key]) + '%'})"
        for label in sorted(cells, key=lambda label: -cells[label][key])[:MOST_NAMED]
    ]
    hidden = sum(cell["hidden"] for cell in result["labels"].values())
    # A hidden label may be one that nearly everyone has.
    among = "Of the labels that can be shown, the" if hidden else "The"
    if result.get("unsampled"):
        said = "There is no estimate for the whole study, because part of it had no chance to be coded."
    elif not named:
        said = "No label has a share above zero that can be shown."
    else:
        verb = "that the model gave most often" if findings.is_counted else "found most often"
        noun = "labels" if named[1:] else "label"
        subject = f"{among} {'ones' if named[1:] else 'one'}" if hidden else f"The {noun}"
        said = f"{subject} {verb} in these {result['unit']} {'are' if named[1:] else 'is'} {_listed(named)}."
    if hidden:
        said += f" The figures of {_some(hidden, 'label')} are hidden, so that no writer can be picked out."
        said += "" if named else " For your own eyes only, --show-small shows them."
    return said


def _differences(findings: Findings, table: Result) -> str:
    start, gaps = f"By {grouped_by(table['by'])}:", table["differences"]
    if findings.is_counted:
        return f"{start} no groups were compared, since a model's errors may differ between them."
    if not gaps:
        return f"{start} no comparison could be made, as there are too few figures that can be shown."
    clear = sorted((gap for gap in gaps if gap["clear"]), key=lambda gap: -abs(gap["difference"]))
    if not clear:
        return f"{start} no difference is clear, which does not show that the groups are alike. {compared(table)}"
    told = []
    for gap in clear[:MOST_NAMED]:
        pair = (gap["first"], gap["second"])
        more, less = (
            f"{name} ({wording.percent(table['groups'][name]['labels'][gap['label']]['estimate'])}%)"
            for name in (pair if gap["difference"] > 0 else pair[::-1])
        )
        told.append(f"“{gap['label']}” is clearly more common in the group {more} than in {less}.")
    return " ".join([start, *told, *_more(clear), compared(table)])


def _associations(regression: Result) -> str:
    terms = fitted_terms(regression)
    start = f"A regression on {regression['formula']}" + (
        " was fitted, in which each term allows for the others." if len(terms) > 1 else " was fitted."
    )
    cells = [
        (label, terms[term], cell)
        for label, fitted in regression["labels"].items()
        for term, cell in fitted.items()
        if term in terms
    ]
    if not cells:
        return f"{start} No label has odds ratios that can be given; the section says why."
    clear = sorted((each for each in cells if each[2]["clear"]), key=lambda each: each[2]["p_adjusted"])
    told = [
        f"The odds of “{label}” are clearly {'higher' if cell['estimate'] > 0 else 'lower'} "
        f"for “{term}”, with an odds ratio of {wording.odds_ratio(cell).replace('(', '(95% CI ')}."
        for label, term, cell in clear[:MOST_NAMED]
    ]
    none = f"No association is clear, of {len(cells):,} tested."
    unfitted = sum(not fitted for fitted in regression["labels"].values())
    left_out = [f"No regression is given for {_some(unfitted, 'label')}."] if unfitted else []
    return " ".join([start, *(told or [none]), *_more(clear), *left_out])


def _trust(findings: Findings) -> str:
    result = findings.prevalence
    coded = f"{wording.size(result['coded'])} {result['unit']} that people coded"
    if findings.is_counted:
        return (
            "These are a model's counts, not estimates. They can be wrong by a large factor, and only a random "
            "sample that people code can correct them."
        )
    if result["sample"] == "census":
        said = "The figures count people's coding of everything."
    elif result["method"] == "prediction-powered":
        said = f"The figures are a model's scores, corrected for its errors by the {coded}."
    else:
        said = f"The figures come from the {coded}."
    if result["sample"] == "unknown":
        said += " They hold only if those were picked at random, which the input does not record."
    if findings.accuracy:
        usable = sum(entry["verdict"] == USABLE for entry in findings.accuracy.values())
        said += f" On its own, the model is usable for {usable} of {_some(len(findings.accuracy), 'label')}."
        if result["method"] == "prediction-powered":
            said += " A weak label has a wider interval, but its estimate is still corrected."
    return said


def _share(cell: Result) -> str:
    estimate, low, high = (wording.percent(cell[key]) for key in ("estimate", "low", "high"))
    return f"{estimate}%, 95% CI {low} to {high}"


def _more(clear: Sequence[object]) -> list[str]:
    return [f"The table marks {len(clear) - MOST_NAMED:,} more."] if len(clear) > MOST_NAMED else []


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
