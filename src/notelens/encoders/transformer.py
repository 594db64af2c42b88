"""A frozen transformer, run for speed: the word pieces of many texts lie end to end, with no padding.

A layer is  x = norm(x + output(attention(x)));  x = norm(x + down(gelu(up(x)))).  Only the matrix products use
the reduced precision. Running it here, and not through transformers, also saves seconds of start-up.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from notelens.encoders.backend import device, fast_precision, torch
from notelens.encoders.families import FAMILIES, Bias, Tensor, deberta_bias, mpnet_bias

Step = Callable[[Tensor], Tensor]
# What an adapter adds to a weight matrix, as two thin factors, by the matrix's name.
Adapter = Mapping[str, tuple[np.ndarray, np.ndarray]]
# Products come in few shapes, so that the library's compiled ones are reused.
_ROW_MULTIPLE = 32
functional = torch.nn.functional


@dataclass
class Layer:
    project: Step  # to queries, keys and values, side by side
    bias: Bias | None
    output: Step
    first_norm: Step
    up: Step
    down: Step
    second_norm: Step


def _mapped(folder: Path) -> dict[str, Tensor]:
    """The saved weights, mapped and not read: of the table of word pieces, only the rows in use reach memory."""
    from safetensors.torch import load_file

    return {
        name.removeprefix("deberta."): each for name, each in load_file(folder / "model.safetensors").items()
    }


class Transformer:
    """The model in `folder`, up to `depth` layers, with an adapter merged into its weights."""

    def __init__(
        self, folder: Path, adapter: Adapter | None = None, depth: int | None = None, precision: Any = None
    ) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self.family = FAMILIES[self.config["model_type"]]
        self.precision, self.heads = precision or fast_precision(), self.config["num_attention_heads"]
        self._adapter, self.layers = adapter or {}, []
        self._weights = _mapped(folder)
        for number in range(depth or self.config["num_hidden_layers"]):
            self.layers.append(self._layer(f"encoder.layer.{number}."))
            self._weights = _mapped(folder)  # afresh, to let go of the pages that the layer has copied

    def embedded(self, windows: Sequence[np.ndarray]) -> Tensor:
        """Float32 [word pieces of all the windows, width]: what the first layer is given."""
        pieces = torch.from_numpy(np.concatenate(windows)).long()
        summed = self._weights["embeddings.word_embeddings.weight"][pieces].float()
        if self.family.first_position is not None:
            places = (
                np.concatenate([np.arange(len(window)) for window in windows]) + self.family.first_position
            )
            summed += self._weights["embeddings.position_embeddings.weight"][places]
        if (types := self._weights.get("embeddings.token_type_embeddings.weight")) is not None:
            summed += types[0]
        return self._norm("embeddings.LayerNorm")(summed.to(device()))

    def through(self, layers: Sequence[Layer], states: Tensor, lengths: Sequence[int]) -> Tensor:
        """The states after these layers, for windows of these lengths. Equal lengths are best side by side."""
        size = len(states)
        states = functional.pad(states, (0, 0, 0, -size % _ROW_MULTIPLE))
        for layer in layers:
            projected = layer.project(states)
            attended = [*self._attend(projected, lengths, layer.bias), states[size:]]
            states = layer.first_norm(states + layer.output(torch.cat(attended)))
            states = layer.second_norm(states + layer.down(functional.gelu(layer.up(states))))
        return states[:size]

    def classify(self, windows: Sequence[np.ndarray]) -> Tensor:
        """A classifier's logits [windows, classes], which come from each window's first piece."""
        lengths = [len(window) for window in windows]
        firsts = self.through(self.layers, self.embedded(windows), lengths)[np.cumsum([0, *lengths[:-1]])]
        # Sums, not matrix products, whose rounding would depend on how many windows come together.
        (pooling, pooling_bias), (voting, voting_bias) = self._classifier
        pooled = functional.gelu(
            torch.stack([(first * pooling).sum(dim=1) for first in firsts]) + pooling_bias
        )
        return (pooled[:, None] * voting).sum(dim=2) + voting_bias

    @cached_property
    def _classifier(self) -> list[tuple[Tensor, Tensor]]:
        return [self._matrix("pooler.dense"), self._matrix("classifier")]

    def _attend(self, projected: Tensor, lengths: Sequence[int], bias: Bias | None) -> Iterator[Tensor]:
        start = 0
        for length, equals in groupby(lengths):
            count = len(list(equals))
            run = projected[start : start + count * length].view(count, length, 3, self.heads, -1)
            queries, keys, values = run.permute(2, 0, 3, 1, 4).to(
                torch.float32, memory_format=torch.contiguous_format
            )
            scores = queries @ keys.mT
            if bias is not None:
                scores = scores + bias(queries, keys)
            yield (scores.softmax(dim=3) @ values).transpose(1, 2).reshape(count * length, -1)
            start += count * length

    def _layer(self, prefix: str) -> Layer:
        queries, keys, values = (self._matrix(prefix + name) for name in self.family.projections)
        # The scores' scale goes into the queries' weights, once.
        scale = (self.family.score_parts * len(queries[0]) / self.heads) ** -0.5
        queries = queries[0] * scale, queries[1] * scale
        project = self._product(*map(torch.cat, zip(queries, keys, values, strict=True)))
        return Layer(
            project,
            self._bias(project),
            self._product(*self._matrix(prefix + self.family.attention_output)),
            self._norm(prefix + self.family.attention_norm),
            self._product(*self._matrix(prefix + "intermediate.dense")),
            self._product(*self._matrix(prefix + "output.dense")),
            self._norm(prefix + "output.LayerNorm"),
        )

    def _bias(self, project: Step) -> Bias | None:
        if (table := self._weights.get("encoder.relative_attention_bias.weight")) is not None:
            return mpnet_bias(table.to(device(), copy=True))
        if (table := self._weights.get("encoder.rel_embeddings.weight")) is not None:
            projected = project(self._norm("encoder.LayerNorm")(table.to(device(), torch.float32))).float()
            queries, keys, _ = projected.view(len(table), 3, self.heads, -1).permute(1, 2, 3, 0)
            return deberta_bias(queries.contiguous(), keys.contiguous(), self.config)
        return None

    def _matrix(self, name: str) -> tuple[Tensor, Tensor]:
        weight, bias = (
            self._weights[f"{name}.{part}"].to(device(), torch.float32) for part in ("weight", "bias")
        )
        if name in self._adapter:
            left, right = (torch.tensor(factor).to(weight) for factor in self._adapter[name])
            weight = torch.addmm(weight, left, right)
        return weight, bias

    def _product(self, weight: Tensor, bias: Tensor) -> Step:
        weight, bias = weight.to(self.precision), bias.to(self.precision)
        if device() == "cpu" and self.precision == torch.float32 and torch.backends.mkldnn.is_available():
            # PyTorch's default float32 product runs at half the speed or less on processors that are not Intel's.
            weight, bias = weight.to_mkldnn(), bias.to_mkldnn()
            return lambda states: functional.linear(states.to_mkldnn(), weight, bias).to_dense()
        return lambda states: functional.linear(states.to(weight.dtype), weight, bias)

    def _norm(self, name: str) -> Step:
        weight, bias = map(torch.clone, self._matrix(name))  # a view would keep the whole file mapped
        return lambda states: functional.layer_norm(
            states, weight.shape, weight, bias, self.config["layer_norm_eps"]
        )
