"""Run experiments by name."""

from collections.abc import Callable, Iterator, Sequence

from notelens.core import progress
from notelens.core.errors import NotelensError, unknown
from notelens.experiments import comparison, nrc, oslo
from notelens.experiments.results import Results
from notelens.experiments.table import ResultTable
from notelens.experiments.trial import System, Trial
from notelens.features.binding import bind
from notelens.features.catalogue import LOG_ODDS, templates_named
from notelens.features.templates.syntax import PARSED
from notelens.recipes import recipe_named
from notelens.text.parsing import pipeline

_NRC = {
    "ablation": nrc.ablation,
    "per-label": nrc.per_label,
    "confusions": nrc.confusions,
    "latent": nrc.latent,
}
_OSLO = {
    "distribution": oslo.distribution,
    "templates": oslo.templates,
    "combinations": oslo.combinations,
    "settings": oslo.settings,
    "held-out": oslo.held_out,
}
_OURS = {"learning-curve": comparison.learning_curve, "compare": comparison.compare}
EXPERIMENTS: dict[str, Callable[[Trial], Iterator[ResultTable]]] = {**_NRC, **_OSLO, **_OURS}
GROUPS = {"all": list(EXPERIMENTS), "papers": [*_NRC, *_OSLO], "nrc": list(_NRC), "oslo": list(_OSLO)}


def experiments_named(names: str) -> list[str]:
    """From names of experiments and of groups, joined by commas."""
    found = [each for name in names.lower().split(",") for each in GROUPS.get(name.strip(), [name.strip()])]
    for name in found:
        if name not in EXPERIMENTS:
            raise unknown("experiment", name, [*GROUPS, *EXPERIMENTS])
    return list(dict.fromkeys(found))


def run(names: Sequence[str], trial: Trial, results: Results) -> Iterator[ResultTable]:
    """Run the experiments, and yield each table once it is among the results."""
    _check_systems(names, trial)
    results.prepare()
    with progress.task("Running experiments", len(names)) as advance:
        for name in names:
            for table in EXPERIMENTS[name](trial):
                results.add(table, trial)
                yield table
            advance(1)


def _systems_of(name: str, trial: Trial) -> Sequence[System]:
    if name in _OURS:
        return trial.systems or (comparison.COMPARED if name == "compare" else comparison.ON_THE_CURVE)
    if name == "latent":
        return [system for system, _ in nrc.LATENT.values()]
    if name == "ablation":
        return [System("nrc", {"features": ["base"]})]
    return [] if name == "distribution" else [System("nrc") if name in _NRC else oslo.OSLO]


def _check_systems(names: Sequence[str], trial: Trial) -> None:
    """Find a wrong setting or a missing parser now, and not minutes into the run."""
    if trial.systems and not _OURS.keys() & set(names):
        raise NotelensError("--recipe names the systems for compare and learning-curve. Run one of those.")
    systems = {system.name: system for name in names for system in _systems_of(name, trial)}.values()
    known = {
        setting: None for system in systems for setting in recipe_named(system.recipe).procedure.SETTINGS
    }
    for setting in trial.shared:
        if systems and setting not in known:
            raise unknown("setting of these experiments' recipes", setting, known)
    for system in systems:
        settings = trial.settings(system)
        features = [name for name in settings["features"] if (system.recipe, name) != ("oslo", LOG_ODDS)]
        if set(PARSED) & set(templates_named(bind(features, trial.examples(settings).features).features)):
            pipeline()
