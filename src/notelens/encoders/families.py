"""Where BERT, XLM-RoBERTa, MPNet and DeBERTa differ: their weights' names, and how they tell positions apart.

Each bias function takes one layer's queries and keys [texts, heads, length, head width], and gives what to add to
the attention scores. The tests hold every family to transformers' own output.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from notelens.encoders.backend import device, torch

Tensor = Any
Bias = Callable[[Tensor, Tensor], Tensor]


class Family(NamedTuple):
    projections: tuple[str, str, str]  # of the queries, keys and values
    attention_output: str = "attention.output.dense"
    attention_norm: str = "attention.output.LayerNorm"
    first_position: int | None = 0  # its row in the table of positions; None where there is no table
    score_parts: int = 1  # how many products add up to an attention score, which is scaled by their root


_BERT = ("attention.self.query", "attention.self.key", "attention.self.value")
FAMILIES = {
    "bert": Family(_BERT),
    "xlm-roberta": Family(_BERT, first_position=2),
    "mpnet": Family(
        ("attention.attn.q", "attention.attn.k", "attention.attn.v"),
        "attention.attn.o",
        "attention.LayerNorm",
        2,
    ),
    "deberta-v2": Family(tuple(f"{name}_proj" for name in _BERT), first_position=None, score_parts=3),  # type: ignore[arg-type]
}
_MPNET_EXACT, _MPNET_BUCKETS, _MPNET_FURTHEST = 8, 16, 128  # of distances in one direction


def _distances(length: int) -> Tensor:
    """[query, key]: how far the query lies after the key."""
    places = torch.arange(length, device=device())
    return places[:, None] - places


def mpnet_bias(table: Tensor) -> Bias:
    """A learned number for each head and bucket of distance: exact when near, logarithmic when far."""

    @lru_cache(maxsize=8)
    def of_length(length: int) -> Tensor:
        signed = _distances(length)
        size = signed.abs()
        growth = torch.log(size / _MPNET_EXACT) / math.log(_MPNET_FURTHEST / _MPNET_EXACT)
        far = (_MPNET_EXACT + (growth * (_MPNET_BUCKETS - _MPNET_EXACT)).long()).clamp(max=_MPNET_BUCKETS - 1)
        return table[torch.where(size < _MPNET_EXACT, size, far) + _MPNET_BUCKETS * (signed < 0)].permute(
            2, 0, 1
        )

    return lambda queries, _: of_length(queries.shape[2])


def deberta_bias(distance_queries: Tensor, distance_keys: Tensor, config: Mapping[str, Any]) -> Bias:
    """query(i) . key(distance i - j) + key(j) . query(distance i - j). Both tables are [heads, head width, buckets]."""

    def bias(queries: Tensor, keys: Tensor) -> Tensor:
        texts, heads, length, width = queries.shape
        used, buckets = _deberta_buckets(
            length, config["position_buckets"], config["max_position_embeddings"]
        )

        def against(vectors: Tensor, table: Tensor, places: Tensor) -> Tensor:
            products = vectors.transpose(0, 1).reshape(heads, -1, width) @ table[:, :, used]
            products = products.view(heads, texts, length, -1).transpose(0, 1)
            return products.gather(3, places.expand(texts, heads, length, length))

        return against(queries, distance_keys, buckets) + against(keys, distance_queries, buckets.T).mT

    return bias


@lru_cache(maxsize=8)
def _deberta_buckets(length: int, count: int, furthest: int) -> tuple[slice, Tensor]:
    """The buckets that this length uses, and each [query, key]'s place among them."""
    signed, exact = _distances(length), count // 2
    growth = torch.log(signed.abs().clamp(min=1) / exact) / math.log((furthest - 1) / exact)
    far = (torch.ceil(growth * (exact - 1)) + exact).long() * signed.sign()
    buckets = (torch.where(signed.abs() <= exact, signed, far) + count).clamp(0, 2 * count - 1)
    first = int(buckets.min())
    return slice(first, int(buckets.max()) + 1), buckets - first
