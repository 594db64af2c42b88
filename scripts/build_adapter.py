"""Tune a kit's DeBERTa to the starter's sentences: python scripts/build_adapter.py english|multilingual

It learns a low-rank addition to the weights of the upper layers that the kit runs (Hu et al.,
"LoRA", 2021), under a linear head on the mean state. Only the addition is kept. A tenth of the sentences is held
out, for `benchmarks/starter_settings.py`. A released adapter never changes, since saved models rely on it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from notelens import Corpus
from notelens.encoders.backend import on_device, torch
from notelens.encoders.catalogue import KITS
from notelens.encoders.downloads import folder_of
from notelens.encoders.transformer import Transformer
from notelens.encoders.word_pieces import Tokenizer
from notelens.training.codebook_rows import starter_sentences

FOLDER = Path(__file__).parent.parent / "src/notelens/starter"
FROZEN_LAYERS, RANK, BATCH, SHARDS = 4, 8, 32, 2
EPOCHS = {"english": 3, "multilingual": 2}
RATE, HEAD_RATE, DROPOUT = 2e-3, 3e-3, 0.1
HELD_OUT_EVERY = 10


def is_held_out(count):
    """Runs of five, so that most contrasting pairs stay on one side."""
    return np.arange(count) // 5 % HELD_OUT_EVERY == 0


def with_addition(step, factors, name, inputs, outputs, padding=0):
    """The step plus its own thin factors. `padding` leaves the first outputs (queries and keys) as they are."""
    left, right = torch.zeros(outputs, RANK), torch.randn(RANK, inputs) / inputs**0.5
    factors[f"{name}.left"], factors[f"{name}.right"] = left.requires_grad_(), right.requires_grad_()

    def run(states):
        frozen = step(states)
        added = states.to(frozen.dtype) @ right.T.to(frozen.dtype) @ left.T.to(frozen.dtype)
        return frozen + torch.nn.functional.pad(added, (padding, 0))

    return run


def adapted_layers(model, first, factors):
    width, inner = model.config["hidden_size"], model.config["intermediate_size"]
    for number, layer in list(enumerate(model.layers))[first:]:
        at = f"encoder.layer.{number}."
        yield replace(
            layer,
            project=with_addition(
                layer.project, factors, at + model.family.projections[2], width, width, 2 * width
            ),
            output=with_addition(layer.output, factors, at + model.family.attention_output, width, width),
            up=with_addition(layer.up, factors, at + "intermediate.dense", width, inner),
            down=with_addition(layer.down, factors, at + "output.dense", inner, width),
        )


def build(kit):
    torch.manual_seed(0)
    random, part, corpus = np.random.default_rng(0), kit.parts[-1], Corpus(starter_sentences())
    folder = folder_of(part.model, kit)
    model = Transformer(folder, depth=part.depths[-1], precision=torch.bfloat16)
    windows = [
        row.windows[0]
        for row in Tokenizer((folder / "tokenizer.json").read_text("utf-8"), 256).split(corpus.texts)
    ]
    gold, sizes = corpus.label_matrix(corpus.label_names()), np.array([len(each) for each in windows])
    train = np.flatnonzero(~is_held_out(len(corpus)))

    def batches():
        order = train[np.argsort(sizes[train] + random.normal(0, 1.5, len(train)))]
        parts = [
            each[np.argsort(sizes[each], kind="stable")]
            for each in np.array_split(order, len(order) // BATCH)
        ]
        return [parts[number] for number in random.permutation(len(parts))]

    def frozen_states(rows):
        states = model.embedded([windows[row] for row in rows])
        states = model.through(model.layers[:FROZEN_LAYERS], states, sizes[rows].tolist())
        return zip(rows, states.split(sizes[rows].tolist()), strict=True)

    below = {row: states for found in on_device(frozen_states, batches()) for row, states in found}
    factors = {}
    layers = list(adapted_layers(model, FROZEN_LAYERS, factors))
    head = torch.zeros(model.config["hidden_size"], gold.shape[1], requires_grad=True)
    bias = torch.logit(torch.tensor(gold.mean(axis=0), dtype=torch.float32)).requires_grad_()
    weights = [*factors.values(), head, bias]
    schedule = [batch for _ in range(EPOCHS[kit.name]) for batch in batches()]
    optimiser = torch.optim.AdamW([{"params": weights[:-2]}, {"params": weights[-2:]}], weight_decay=0.05)
    pace = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [RATE, HEAD_RATE],
        len(schedule),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )

    def gradients(job):
        rows, kept = job
        states = model.through(layers, torch.cat([below[row] for row in rows]), sizes[rows].tolist())
        means = torch.stack([each.mean(dim=0) for each in states.split(sizes[rows].tolist())])
        logits = means * torch.from_numpy(kept) / (1 - DROPOUT) @ head + bias
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(gold[rows]).float()
        )
        return loss.item(), torch.autograd.grad(loss, weights)

    recent = []
    for step, batch in enumerate(schedule):
        jobs = [
            (rows, random.random((len(rows), len(head))) > DROPOUT) for rows in np.array_split(batch, SHARDS)
        ]
        losses, found = zip(*on_device(gradients, jobs), strict=True)
        for weight, parts in zip(weights, zip(*found, strict=True), strict=True):
            weight.grad = sum(parts)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        pace.step()
        recent += losses
        if step % 50 == 49:
            print(f"step {step + 1} of {len(schedule)}: loss {np.mean(recent[-100:]):.4f}", flush=True)
    return {name: factor.detach().half().numpy() for name, factor in factors.items()}


if __name__ == "__main__":
    chosen = KITS[sys.argv[1]]
    np.savez(FOLDER / chosen.parts[-1].adapter, **build(chosen))
