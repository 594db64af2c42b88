"""SetFit on goemotions `train-small`, given the CPU time that `neural` takes. Needs `pip install setfit`.

It gets the same encoder and the same speed-ups (bfloat16 where the CPU has it, eager attention). Its contrastive
stage has the whole budget, and its head is fitted on top of that. The tuned row chooses the head's C and one
threshold on `dev`, which `neural` never sees.
"""

import argparse
import os
import tempfile
import time
from itertools import product
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import numpy as np
import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.base import clone
from transformers import TrainerCallback

import notelens
from notelens.encoders.backend import fast_precision
from notelens.recipes.neural.recipe import SETTINGS
from notelens.stats.metrics import macro_f1, micro_f1


class Budget(TrainerCallback):
    """Runs SetFit's own warm-up and linear decay by the clock, so that it ends as the time does."""

    def __init__(self, seconds: float, rate: float) -> None:
        self.seconds, self.rate, self.began, self.steps = seconds, rate, 0.0, 0

    def on_train_begin(self, args, state, control, **_) -> None:
        self.began = time.process_time()

    def on_step_begin(self, args, state, control, optimizer, **_) -> None:
        used = (time.process_time() - self.began) / self.seconds
        for group in optimizer.param_groups:
            group["lr"] = self.rate * max(min(used / 0.1, (1 - used) / 0.9), 0)

    def on_step_end(self, args, state, control, **_) -> None:
        self.steps += 1
        control.should_training_stop = time.process_time() - self.began > self.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--cpu-seconds", type=float, required=True)
    parser.add_argument("--rate", type=float, default=TrainingArguments.body_learning_rate[0])
    arguments = parser.parse_args()
    folder = arguments.corpora / "goemotions"
    train, dev, test = (notelens.read(folder / f"{name}.jsonl") for name in ("train-small", "dev", "test"))
    labels = train.label_names()
    gold, dev_gold, test_gold = (each.label_matrix(labels) for each in (train, dev, test))

    torch.set_num_threads(1)  # no CPU time is lost to waiting threads
    model = SetFitModel.from_pretrained(
        SETTINGS["encoder"].default,
        multi_target_strategy="one-vs-rest",
        model_kwargs={"attn_implementation": "eager"},
    )
    budget = Budget(arguments.cpu_seconds, arguments.rate)
    with tempfile.TemporaryDirectory() as scratch:
        # More steps than the time allows; the number only bounds how many pairs are drawn.
        settings = TrainingArguments(scratch, max_steps=int(20 * arguments.cpu_seconds), save_strategy="no",
                                     report_to="none", show_progress_bar=False, logging_strategy="no")  # fmt: skip
        rows = Dataset.from_dict({"text": train.texts, "label": gold.astype(int).tolist()})
        trainer = Trainer(model, settings, rows, callbacks=[budget])
        with torch.autocast("cpu", enabled=fast_precision() == torch.bfloat16, cache_enabled=False):
            trainer.train_embeddings(train.texts, gold.astype(int).tolist())
            vectors, dev_vectors, test_vectors = (model.encode(each.texts) for each in (train, dev, test))

    heads = {c: clone(model.model_head).set_params(estimator__C=c).fit(vectors, gold) for c in (1, 3, 10, 30)}
    on_dev = {c: head.predict_proba(dev_vectors) for c, head in heads.items()}
    grid = product(heads, np.arange(0.1, 0.55, 0.025))
    best = max(grid, key=lambda point: micro_f1(dev_gold, on_dev[point[0]] > point[1]))
    print(
        f"{budget.steps} steps in {arguments.cpu_seconds:.0f} CPU seconds, at a rate of {arguments.rate:g}.\n"
    )
    print("| | C | Threshold | Micro-F1 | Macro-F1 |\n|---|---|---|---|---|")
    for name, (c, threshold) in {"SetFit, default head": (1, 0.5), "SetFit, head tuned on dev": best}.items():
        predicted = heads[c].predict_proba(test_vectors) > threshold
        scores = (f"{100 * measure(test_gold, predicted):.1f}" for measure in (micro_f1, macro_f1))
        print(f"| {name} | {c} | {threshold:.3f} |", " | ".join(scores), "|")


if __name__ == "__main__":
    main()
