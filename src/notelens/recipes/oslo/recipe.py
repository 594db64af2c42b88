"""The Oslo system: templates and a cost factor j for each label, and unreliable labels dropped."""

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.core.errors import NotelensError
from notelens.features.catalogue import public_name
from notelens.recipes.nrc import SEARCH_TOLERANCE
from notelens.recipes.oslo.fold import Choice, Fold
from notelens.recipes.oslo.search import PARTS, NestedTallies, combinations_of, search
from notelens.training.examples import Examples, Fitted
from notelens.training.settings import Setting, Settings, common_settings

TEMPLATES = (
    "stems", "stem-bigrams", "stem-pos", "dependency-patterns",
    "dependency-triples", "synsets", "affect", "log-odds",
)  # fmt: skip
SETTINGS = common_settings(TEMPLATES, folds=10) | {
    "combinations": Setting("some", choices=("some", "all", "one")),
    "j": Setting(0.0, most=1e4),  # 0: by cross-validation
    "c": Setting(0.0, most=1e6),  # 0: SVMlight's default
    "presence": Setting(False),
    # What chooses a label's classifier: its own F1, micro-F1, or micro-F1 with one setting for all labels.
    "objective": Setting("label", choices=("label", "overall", "shared")),
    "drop_labels": Setting(True),
}
FINAL_TOLERANCE = 1e-3  # of the objective, for the model that is saved


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    """Search the combinations of templates and j, and train each label's best on all the examples."""
    names = list(dict.fromkeys(settings["features"]))
    if not names:
        raise NotelensError("The recipe oslo needs a template, as in --set features=stems.")
    candidates = combinations_of(names, settings["combinations"])
    return fit_from(search(examples, candidates, settings, seed), examples, settings, seed)


def fit_from(found: NestedTallies, examples: Examples, settings: Settings, seed: int) -> Fitted:
    """Choose among the candidates of a search that ran on these examples."""
    folds = list(found.folds)

    def predict(fold: int) -> np.ndarray:
        choices, _ = found.without_part[fold % PARTS].choose(settings)
        return Fold(examples, *folds[fold], settings, seed).predict(choices, SEARCH_TOLERANCE)

    held_out = np.zeros_like(examples.gold)
    with progress.task("Scoring held-out rows", len(folds)) as advance:
        for (_, test), predicted in zip(folds, in_threads(predict, range(len(folds))), strict=True):
            held_out[test] = predicted
            advance(1)
    choices, _ = found.whole.choose(settings)
    whole = Fold(examples, np.arange(len(examples)), np.arange(0), settings, seed)
    by_label = dict(zip(examples.labels, choices, strict=True))
    chosen = {"labels": {label: _described(choice) for label, choice in by_label.items()}}
    return Fitted(whole.model(choices, FINAL_TOLERANCE), held_out, chosen, _notes(by_label), search=found)


def _described(choice: Choice) -> dict[str, object]:
    features = list(map(public_name, choice.features))
    return {"features": features, "j": choice.j, "threshold": choice.threshold, "kept": choice.is_kept}


def _notes(choices: dict[str, Choice]) -> tuple[str, ...]:
    dropped = ", ".join(label for label, choice in choices.items() if not choice.is_kept)
    if not dropped:
        return ()
    return (
        f"These labels are never given, as they did not raise micro-F1 in cross-validation: {dropped}. "
        "They still count against recall. Keep them with --set drop_labels=false.",
    )
