"""A methods paragraph that says what was really done, and the works that it cites."""

from notelens import __version__
from notelens.report import model_words, wording
from notelens.report.content import Findings
from notelens.report.references import WORKS
from notelens.stats.disclosure import SMALLEST_SHOWN
from notelens.stats.shares import FEWEST_POSITIVES


def methods(findings: Findings) -> tuple[str, list[str]]:
    """The paragraph, and its references in the order of their numbers."""
    writer = _Writer(findings)
    said = [*writer.study(), *writer.model(), *writer.estimates(), *writer.comparisons()]
    if findings.prevalence["small_counts_hidden"]:
        said.append(
            f"Figures that rest on 1 to {SMALLEST_SHOWN - 1} writers, and any from which those could be worked "
            "out, were suppressed."
        )
    return " ".join(said), [WORKS[work] for work in writer.cited]


class _Writer:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result = findings, findings.prevalence
        self.unit, self.rows = self.result["unit"], self.result["row_unit"]
        self.cited: list[str] = []

    def cite(self, *works: str) -> str:
        self.cited += [work for work in works if work not in self.cited]
        return f"[{', '.join(str(self.cited.index(work) + 1) for work in works)}]"

    def study(self) -> list[str]:
        design, coded = self.findings.design, f"{wording.size(self.result['coded'])} {self.unit}"
        how = f" in {design.strata} strata" if design.strata > 1 else ""
        how += f" in {design.waves} waves" if design.waves > 1 else ""
        how += ", with higher chances where a model was in doubt" if design.focus else ""
        sample = {
            "recorded": f"People coded {coded} from a sample of {design.drawn_unit} drawn at random{how}. Each was "
            "weighted by the inverse of its chance of selection.",
            "census": "People coded all of them.",
            "unknown": f"People coded {coded}, which we assumed to be a simple random sample.",
            "none": "No random sample of them was coded.",
        }
        said = [
            f"We analysed {wording.size(self.result['total'])} {self.unit} with notelens {__version__} "
            f"(seed {self.findings.seed}).",
            sample[design.origin],
        ]
        if self.unit not in ("sentences", self.rows):
            said.append(f"A {_one(self.unit)} had a label if any of the {self.rows} had it.")
        if self.result.get("parents"):
            said.append("A broader code included the codes under it.")
        cells = self.result["labels"].values()
        if any(cell.get("coded_only", {}).get("of") not in (None, self.result["coded"]) for cell in cells):
            said.append(
                f"Each label was counted only among the {self.unit} in which coders had looked for it."
            )
        return said

    def model(self) -> list[str]:
        card, source = self.findings.card, self.findings.source
        if source == "input":
            return ["The model's labels were supplied with the input."]
        if card is None:
            return []
        what, works = model_words.RECIPES[card["recipe"]]
        which = f"the recipe “{card['recipe']}”"
        which = (
            f"the starter model, which learned from model-written sentences by {which}"
            if card.get("starter")
            else f"{which}, with {model_words.settings(card)}"
        )
        said = [
            f"The {self.rows} were scored by {which}. It uses {what}, building on {self.cite(*works)}.",
            *model_words.sources(card),
        ]
        if source == "cross-fitted":
            said.append(
                f"The {self.result['writers']} were dealt at random into {self.findings.folds} folds, and each fold "
                "was scored by a model trained on the coded rows of the others."
            )
        elif self.findings.is_tried and not card.get("starter"):
            said.append("The model was taken not to have trained on the coded rows.")
        return said

    def estimates(self) -> list[str]:
        if self.findings.is_counted:
            return ["The figures are counts of the model's labels, not corrected for its errors."]
        writers = self.result["writers"]
        how = (
            f"Prevalence was estimated by prediction-powered inference {self.cite('ppi')}, which uses the coded "
            f"sample to correct the mean score; labels found in, or absent from, fewer than {FEWEST_POSITIVES} coded "
            f"{writers} were estimated from the coded sample alone."
            if self.result["method"] == "prediction-powered"
            else "Prevalence was estimated from people's coding alone."
        )
        scope = (
            f"these {self.unit} alone"
            if self.result["finite"]
            else "the wider population that they come from"
        )
        return [
            how,
            f"The 95% intervals refer to {scope}. They are Wilson's intervals at an effective sample size, adapted "
            f"from {self.cite('interval')}, with the variance clustered by {_one(writers)}; for the rarest labels "
            "they are Clopper and Pearson's.",
        ]

    def comparisons(self) -> list[str]:
        said, regression = [], self.findings.regression
        if any(table["differences"] for table in self.result["tables"]):
            said.append(
                f"Intervals for differences between groups were adapted from Newcombe's {self.cite('difference')}. "
                "A difference was called clear where its p-value stayed under 0.05 after Holm's correction "
                f"{self.cite('holm')} for the comparisons of its table; the intervals are not corrected."
            )
        if regression:
            weights = "sampling weights and " if regression["sample"] == "recorded" else ""
            is_corrected = regression["method"] == "prediction-powered"
            corrected = f", corrected for the model's errors {self.cite('ppi')}," if is_corrected else ""
            said.append(
                f"Odds ratios came from a logistic regression of each label on {regression['formula']}{corrected} "
                f"with {weights}errors clustered by {_one(self.result['writers'])}. Each term's p-values "
                f"were corrected for the number of labels by Holm's method {self.cite('holm')}."
            )
        return said


def _one(units: str) -> str:
    return "person" if units == "people" else "document"
