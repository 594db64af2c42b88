"""The `neural` recipe: `standard`, blended with a fine-tuned encoder on rows that neither was trained on.

A small corpus gets one fine-tuning run for each of four folds, so that every row is held out once. The runs'
weights are then averaged, which scores as well as keeping all four (a "model soup").
A large corpus gets one run, with one fold held out.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.core.errors import NotelensError
from notelens.encoders.backend import device, fast_precision
from notelens.encoders.network import Checkpoint, Network
from notelens.encoders.pretrained import Pretrained, open_encoder
from notelens.models.finetuned import Encoder, logits_of, read_rows
from notelens.models.stack import Stack
from notelens.models.stage_inputs import as_margins
from notelens.recipes import standard
from notelens.recipes.neural.finetune import averaged, batches_of, fine_tune, fresh
from notelens.recipes.neural.targets import Targets, targets_of
from notelens.training import thresholds
from notelens.training.examples import Examples, Fitted, Folds
from notelens.training.second_stage import fit_second_stage
from notelens.training.settings import Setting, Settings

# For the numbers, 0 means: from the size of the corpus and of the encoder.
SETTINGS = standard.SETTINGS | {
    "encoder": Setting("sentence-transformers/all-MiniLM-L6-v2"),
    "epochs": Setting(0, most=100),
    "learning_rate": Setting(0.0, most=0.01),
    "runs": Setting(0, most=20),
}
_USUAL_WIDTH, _USUAL_LAYERS, _USUAL_RATE = 384, 6, 1.5e-4
_MOST_PIECES_FOR_FOUR_RUNS = 250_000  # with an encoder of the usual size
_SHRINKAGE = 300.0  # each source has its own fit for each label already, so the blend is nearly shared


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


def fit(examples: Examples, settings: Settings, seed: int) -> Fitted:
    if len(np.unique(examples.groups)) < 2:
        raise NotelensError(f"The neural recipe needs at least 2 coded {examples.unit}, to hold some out.")
    pretrained = open_encoder(settings["encoder"])
    stack, _, staged_rows, staged_logits = standard.fit_stages(examples, settings, seed)
    targets = targets_of(examples, pretrained.tokenizer)
    pieces = sum(row.size for row in targets.rows)
    plan = plan_for(len(examples), pieces, pretrained.width, pretrained.layers, settings)
    folds = examples.folds(plan.folds, seed, among=staged_rows)
    checkpoint, rows, encoder_logits = _fine_tune_runs(pretrained, targets, folds, plan, seed)

    stack_logits = np.zeros_like(encoder_logits)
    stack_logits[staged_rows] = staged_logits
    sources, folds = (
        [as_margins(stack_logits), as_margins(encoder_logits)],
        examples.folds(3, seed, among=rows),
    )
    stage, logits = fit_second_stage(sources, examples, folds, rows, _SHRINKAGE)
    chosen = thresholds.choose_thresholds(
        thresholds.judged_only(logits, examples.judged[rows]), examples.gold[rows], settings
    )

    fitted = standard.fitted(examples, standard.Staged(stack, folds, rows, logits), settings)
    partial = f"The held-out scores come from the {len(rows):,} rows that the encoder did not train on."
    return replace(
        fitted,
        predictor=Stack([stack, Encoder.of(checkpoint, pretrained.tokenizer)], stage, chosen),
        chosen=fitted.chosen | plan._asdict() | {"device": device(), "precision": str(fast_precision())[6:]},
        notes=fitted.notes + ((partial,) if len(rows) < len(staged_rows) else ()),
        privacy=(
            "Fine-tuned weights can't keep the privacy floor's promise: they may carry traces of a single "
            "document. Protect this file as you would the training text."
        ),
        settings={"encoder": pretrained.name},
    )


def _fine_tune_runs(
    pretrained: Pretrained, targets: Targets, folds: Folds, plan: Plan, seed: int
) -> tuple[Checkpoint, np.ndarray, np.ndarray]:
    """The runs' average, the rows that were held out, and logits for all rows: zero for the others."""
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
        checkpoint = averaged(list((in_threads if device() == "cpu" else map)(run, range(len(splits)))))
    return checkpoint, np.sort(np.concatenate([held_out for _, held_out in splits])), logits
