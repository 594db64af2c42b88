"""The `neural` recipe: the sources of `semantic`, or `standard` alone, stacked with a fine-tuned encoder.

A small corpus gets one fine-tuning run for each of four folds, so that every row is held out once. The runs'
weights are then averaged, which scores as well as keeping all four (a "model soup").
A large corpus gets one run, with one fold held out.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.encoders.backend import device, fast_precision, on_device
from notelens.encoders.downloads import is_downloaded
from notelens.encoders.meaning import readers_of
from notelens.encoders.network import Checkpoint, Network
from notelens.encoders.pretrained import Pretrained, open_encoder
from notelens.models.finetuned import Encoder, logits_of, read_rows
from notelens.recipes import standard
from notelens.recipes.neural.finetune import averaged, batches_of, fine_tune, fresh
from notelens.recipes.neural.spans import span_bar
from notelens.recipes.neural.targets import Targets, targets_of
from notelens.recipes.semantic import recipe as semantic
from notelens.recipes.semantic.grounding import GROUNDING_SETTINGS, Grounding
from notelens.training.examples import Examples, Fitted, Folds
from notelens.training.second_stage import Trust
from notelens.training.settings import Setting, Settings
from notelens.training.stacking import Source, stacked

# For the numbers, 0 means: from the size of the corpus and of the encoder.
SETTINGS = (
    standard.SETTINGS
    | GROUNDING_SETTINGS
    | {
        "encoder": Setting("sentence-transformers/all-MiniLM-L6-v2"),
        "epochs": Setting(0, most=100),
        "learning_rate": Setting(0.0, most=0.01),
        "runs": Setting(0, most=20),
    }
)
_USUAL_WIDTH, _USUAL_LAYERS, _USUAL_RATE = 384, 6, 1.5e-4
_MOST_PIECES_FOR_FOUR_RUNS = 250_000  # with an encoder of the usual size
_SHRINKAGE = 300.0  # each source has its own fit for each label already, so the stack is nearly shared


class Plan(NamedTuple):
    runs: int
    folds: int
    epochs: int
    batch_size: int
    learning_rate: float


def plan_for(rows: int, pieces: int, width: int, layers: int, settings: Settings) -> Plan:
    """The rate falls to zero at the last step, so the length of the schedule is the stopping point."""
    wider, deeper = width / _USUAL_WIDTH, layers / _USUAL_LAYERS
    runs = settings["runs"] or (4 if pieces * wider**2 * deeper <= _MOST_PIECES_FOR_FOUR_RUNS else 1)
    return Plan(
        runs=runs,
        folds=runs if runs > 1 else min(max(rows // 2000, 5), 10),
        epochs=settings["epochs"] or (2 if rows > 20_000 else min(max(round(3500 / rows), 3), 10)),
        batch_size=16 if rows < 2000 else 32,
        learning_rate=settings["learning_rate"] or float(f"{_USUAL_RATE / wider / deeper**0.5:.2g}"),
    )


def reads_definitions() -> bool:
    return is_downloaded()


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    coded = np.flatnonzero(examples.is_coded)
    if len(np.unique(examples.groups[coded])) < 2:
        raise NotelensError(f"The neural recipe needs at least 2 coded {examples.unit}, to hold some out.")
    examples.check_floor()
    pretrained = open_encoder(settings["encoder"])
    sources, grounding = _other_sources(examples, settings, seed)
    targets = targets_of(examples, pretrained.tokenizer)
    plan = plan_for(
        len(examples), targets.size(np.arange(len(examples))), pretrained.width, pretrained.layers, settings
    )
    folds = examples.folds(plan.folds, seed, among=coded)
    runs, rows, logits = _fine_tune_runs(pretrained, targets, folds, plan, seed)
    bar = span_bar(examples, Encoder.of(runs[0], pretrained.tokenizer), next(iter(folds)), settings, seed)
    sources.append(Source(replace(Encoder.of(averaged(runs), pretrained.tokenizer), span_bar=bar), logits))

    trust = Trust((1 / len(sources),) * len(sources), own=_SHRINKAGE)
    fitted = stacked(examples, sources, trust, grounding and grounding.pool, settings, seed, rows)
    fitted = semantic.described(fitted, examples, grounding) if grounding else fitted
    partial = f"The held-out scores come from the {len(rows):,} rows that the encoder did not train on."
    return replace(
        fitted,
        predictor=replace(fitted.predictor, last_marks=bar is not None),  # type: ignore[type-var]
        chosen=fitted.chosen | plan._asdict() | {"device": device(), "precision": str(fast_precision())[6:]},
        notes=fitted.notes + ((partial,) if len(rows) < len(coded) else ()),
        privacy=(
            "Fine-tuned weights can't keep the privacy floor's promise: they may carry traces of a single "
            "document. Protect this file as you would the training text."
        ),
        settings=fitted.settings | {"encoder": pretrained.name},
    )


def _other_sources(
    examples: Examples, settings: Settings, seed: int
) -> tuple[list[Source], Grounding | None]:
    """Those of `semantic` where a downloaded kit can read the text, and otherwise `standard` alone."""
    if settings["encoders"] != "auto" or readers_of(examples.batch.texts):
        return semantic.fit_sources(examples, settings, seed)
    return [standard.as_source(examples, settings, seed)], None


def _fine_tune_runs(
    pretrained: Pretrained, targets: Targets, folds: Folds, plan: Plan, seed: int
) -> tuple[list[Checkpoint], np.ndarray, np.ndarray]:
    """Each run's weights, the rows that were held out, and logits for all rows: zero for the others."""
    random, splits = np.random.default_rng(seed), list(folds)[: plan.runs]
    schedules = [
        [batch for _ in range(plan.epochs) for batch in batches_of(targets, train, plan.batch_size, random)]
        for train, _ in splits
    ]
    logits = np.zeros(targets.gold.shape, np.float32)

    def run(number: int) -> Checkpoint:
        train, held_out = splits[number]
        start = fresh(pretrained, targets.gold[train])
        tuned = fine_tune(
            start, targets, schedules[number], plan.learning_rate, advance, is_alone=len(splits) == 1
        )
        read = read_rows(Network(tuned, fast_precision()), [targets.rows[row] for row in held_out])
        logits[held_out] = logits_of(read, targets.gold.shape[1])
        return tuned

    total = sum(targets.size(batch) for schedule in schedules for batch in schedule)
    with progress.task("Fine-tuning the encoder", total) as advance:
        runs = list(on_device(run, range(len(splits))))
    return runs, np.sort(np.concatenate([held_out for _, held_out in splits])), logits
