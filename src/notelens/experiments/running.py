"""Run experiments by name, and write each table as CSV and all of them as one page."""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from notelens.core import progress
from notelens.core.errors import NotelensError, unknown
from notelens.core.files import PathLike, check_output, replacing
from notelens.experiments import comparison, nrc, oslo
from notelens.experiments.charts import chart
from notelens.experiments.study import Study, System, described
from notelens.experiments.table import Cell, Table, kind_of
from notelens.features.binding import bind
from notelens.features.catalogue import LOG_ODDS, templates_named
from notelens.features.templates.syntax import PARSED
from notelens.recipes import recipe_named
from notelens.report import page
from notelens.text.parsing import pipeline

PAGE = "index.html"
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
EXPERIMENTS: dict[str, Callable[[Study], Iterator[Table]]] = {**_NRC, **_OSLO, **_OURS}
GROUPS = {"all": list(EXPERIMENTS), "papers": [*_NRC, *_OSLO], "nrc": list(_NRC), "oslo": list(_OSLO)}


def experiments_named(names: str) -> list[str]:
    """From names of experiments and of groups, joined by commas."""
    found = [each for name in names.lower().split(",") for each in GROUPS.get(name.strip(), [name.strip()])]
    for name in found:
        if name not in EXPERIMENTS:
            raise unknown("experiment", name, [*GROUPS, *EXPERIMENTS])
    return list(dict.fromkeys(found))


def run(
    names: Sequence[str], study: Study, folder: PathLike, inputs: Sequence[PathLike] = ()
) -> Iterator[Table]:
    """Yield each table once it is written. The page is written again after each, so a stopped run keeps its work."""
    _check_systems(names, study)
    folder = _prepared(Path(folder), inputs)
    tables: list[Table] = []
    with progress.task("Running experiments", len(names)) as advance:
        for name in names:
            for table in EXPERIMENTS[name](study):
                tables.append(table)
                check_output(folder / f"{table.name}.csv", inputs)
                _write_csv(table, folder / f"{table.name}.csv")
                _write_page(tables, study, folder / PAGE)
                yield table
            advance(1)


def _systems_of(name: str, study: Study) -> Sequence[System]:
    if name in _OURS:
        return study.systems or (comparison.COMPARED if name == "compare" else comparison.ON_THE_CURVE)
    if name == "latent":
        return [system for system, _ in nrc.LATENT.values()]
    if name == "ablation":
        return [System("nrc", {"features": ["base"]})]
    return [] if name == "distribution" else [System("nrc") if name in _NRC else oslo.OSLO]


def _check_systems(names: Sequence[str], study: Study) -> None:
    """Find a wrong setting or a missing parser now, and not minutes into the run."""
    if study.systems and not _OURS.keys() & set(names):
        raise NotelensError("--recipe names the systems for compare and learning-curve. Run one of those.")
    systems = {system.name: system for name in names for system in _systems_of(name, study)}.values()
    known = {
        setting: None for system in systems for setting in recipe_named(system.recipe).procedure.SETTINGS
    }
    for setting in study.shared:
        if systems and setting not in known:
            raise unknown("setting of these experiments' recipes", setting, known)
    for system in systems:
        settings = study.settings(system)
        features = [name for name in settings["features"] if (system.recipe, name) != ("oslo", LOG_ODDS)]
        if set(PARSED) & set(templates_named(bind(features, study.examples(settings).features).features)):
            pipeline()


def _prepared(folder: Path, inputs: Sequence[PathLike]) -> Path:
    if any(folder.resolve().is_relative_to(Path(each).resolve()) for each in inputs):
        raise NotelensError(f"{folder} is an input, or inside one. Choose another folder for the results.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NotelensError(
            f"{folder} can't be made a folder: {error.strerror}. Choose another name."
        ) from error
    return folder


def shown(cell: Cell) -> str:
    if cell is None:
        return "–"
    return f"{cell:.2f}" if isinstance(cell, float) else f"{cell:,}" if isinstance(cell, int) else cell


def _write_csv(table: Table, path: Path) -> None:
    def written(cell: Cell) -> Cell:
        if isinstance(cell, float):
            return shown(cell)
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(written, row) for row in (table.header, *table.rows))


def _write_page(tables: Sequence[Table], study: Study, path: Path) -> None:
    content = {"title": "Experiments", "study": study, "tables": tables, "shared": described(study.shared)}
    page.write("experiments.html", path, content | {"chart": chart, "kind_of": kind_of, "shown": shown})
