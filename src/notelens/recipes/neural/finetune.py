"""Fine-tune an encoder: AdamW on the logistic loss, with a warm-up and then a linear decay.

Each batch is cut into shards that depend on the batch alone. Threads compute the shards' gradients, which are
added in order, so the result is the same with any number of threads. There is no dropout.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from notelens.core.errors import NotelensError
from notelens.core.progress import Advance
from notelens.encoders.backend import device, fast_precision, on_device, one_thread, torch
from notelens.encoders.network import Checkpoint, Network
from notelens.encoders.pretrained import Pretrained
from notelens.recipes.neural.targets import Targets

_WARM_UP = 0.1
_HEAD_RATE = 2e-3
_SHARD_PIECES = 256  # with fewer, the matrix products lose speed
_MOST_SHARDS, _MOST_SHARD_PIECES = 8, 2048


def fresh(encoder: Pretrained, gold: np.ndarray) -> Checkpoint:
    """The pretrained body, with a head that gives each label its frequency."""
    share = (gold.sum(axis=0) + 0.5) / (len(gold) + 1)
    odds = np.log(share / (1 - share))
    head = np.zeros((encoder.width + 1, 2 * len(odds)), np.float32)
    head[-1] = np.r_[odds, odds - 1]
    return Checkpoint(encoder.config, encoder.body, head)


def batches_of(
    targets: Targets, rows: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """One pass over the rows, in batches of similar length that differ from pass to pass."""
    lengths = np.array([targets.rows[row].size for row in rows]) * random.lognormal(0, 0.05, len(rows))
    batches = np.array_split(rows[np.argsort(lengths)], -(-len(rows) // size)) if len(rows) else []
    return [batches[number] for number in random.permutation(len(batches))]


def fine_tune(
    start: Checkpoint,
    targets: Targets,
    batches: Sequence[np.ndarray],
    rate: float,
    advance: Advance,
    *,
    is_alone: bool,
) -> Checkpoint:
    """A run that is alone shares each batch among the threads; several runs take a thread each."""
    with one_thread():
        network = Network(start, fast_precision())
        for module in network.body.modules():
            # Frozen, so that no word's own vector shows that it was in the training text. It is faster too.
            if isinstance(module, torch.nn.Embedding):
                module.requires_grad_(False)
        names = [name for name, weight in network.body.named_parameters() if weight.requires_grad]
        working = [*map(network.body.get_parameter, names), network.head.requires_grad_()]
        # Steps are too small for bfloat16, so they add up in float32 copies.
        exact = [torch.tensor(array, dtype=torch.float32, device=device())
                 for array in (*map(start.body.get, names), start.head)]  # fmt: skip
        groups = [
            {"params": exact[:-1], "lr": rate},
            {"params": exact[-1:], "lr": _HEAD_RATE, "weight_decay": 0},
        ]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _pace(step, len(batches)))
        for weight in exact:
            weight.grad = torch.zeros_like(weight)
        for batch in batches:
            _set_gradients(network, working, exact, targets, _shards(targets, batch, is_alone))
            if not torch.nn.utils.clip_grad_norm_(exact[:-1], 1.0, foreach=True).isfinite():
                raise NotelensError("Fine-tuning diverged. Lower the rate, as with --set learning_rate=2e-5.")
            optimiser.step()
            schedule.step()
            for copy, weight in zip(working, exact, strict=True):
                copy.data.copy_(weight)
            advance(targets.size(batch))
    *body, head = (weight.cpu().numpy() for weight in exact)
    return Checkpoint(start.config, start.body | dict(zip(names, body, strict=True)), head)


def averaged(runs: Sequence[Checkpoint]) -> Checkpoint:
    """The mean of the runs' weights. Float16 halves the file, and is finer than the bfloat16 of training."""

    def mean(name: str) -> np.ndarray:
        first = runs[0].body[name]
        if first.dtype.kind != "f":
            return first
        exact = np.mean([run.body[name] for run in runs], axis=0)
        return exact.astype(np.float16) if np.all(np.abs(exact) < np.finfo(np.float16).max) else exact

    body = {name: mean(name) for name in runs[0].body}
    return Checkpoint(runs[0].config, body, np.mean([run.head for run in runs], axis=0))


def _pace(step: int, steps: int) -> float:
    rising = max(_WARM_UP * steps, 1)
    return min((step + 1) / rising, (steps - step) / max(steps - rising, 1), 1)


def _set_gradients(
    network: Network, working: list[Any], exact: list[Any], targets: Targets, shards: list[np.ndarray]
) -> None:
    rows = sum(map(len, shards))

    def gradients(shard: np.ndarray) -> tuple[Any, ...]:
        with torch.enable_grad():
            return torch.autograd.grad(_loss(network, targets, shard) / rows, working, materialize_grads=True)

    for number, found in enumerate(on_device(gradients, shards)):
        for weight, gradient in zip(exact, found, strict=True):
            (weight.grad.add_ if number else weight.grad.copy_)(gradient)


def _shards(targets: Targets, batch: np.ndarray, is_alone: bool) -> list[np.ndarray]:
    pieces = targets.size(batch)
    for_threads = (
        min(2 ** int(np.log2(max(pieces / _SHARD_PIECES, 1))), _MOST_SHARDS)
        if is_alone and device() == "cpu"
        else 1
    )
    return np.array_split(batch, min(max(for_threads, pieces // _MOST_SHARD_PIECES), len(batch)))


def _loss(network: Network, targets: Targets, rows: np.ndarray) -> Any:
    """The labels' loss and, where people marked spans, a loss that draws the attention to them."""
    logistic_loss = torch.nn.functional.binary_cross_entropy_with_logits
    reading = network.read([targets.rows[row].windows for row in rows])
    logits = reading.shares.sum(dim=1)
    gold, weights = (torch.from_numpy(each[rows]).to(logits) for each in (targets.gold, targets.weights))
    loss = logistic_loss(logits, gold, weights, reduction="sum")
    for row, attention, weight in zip(rows, reading.attention.unbind(), weights, strict=True):
        if (inside := targets.inside[row]) is not None:
            marked = torch.from_numpy(inside).to(logits)
            loss = loss + logistic_loss(attention[: len(marked)], marked, weight, reduction="sum") / len(
                marked
            )
    return loss
