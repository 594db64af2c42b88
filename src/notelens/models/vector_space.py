"""From a kit's vectors to the dense rows that a probe sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from notelens.core.errors import NotelensError
from notelens.encoders.catalogue import KITS, Kit
from notelens.encoders.meaning import unit_length, vectors

_STEADYING_ROWS = 30  # a spread from fewer rows than this is mostly the mean spread


def raw_vectors(texts: Sequence[str], kit: Kit) -> np.ndarray:
    """Float16 [texts, blocks, width]: a block for each depth of each of the kit's encoders."""
    return np.concatenate([vectors(texts, part, kit) for part in kit.parts], axis=1)


@dataclass(frozen=True, eq=False)
class VectorSpace:
    """Each block is centred, scaled and brought to a fixed length. A last feature is always 1.

    It holds two statistics of all a study's rows together, and no vector of any one.
    """

    kit: Kit
    centre: np.ndarray  # float32 [blocks, width]
    scale: np.ndarray

    @classmethod
    def around(cls, raw: np.ndarray, kit: Kit) -> Self:
        """The space of these raw vectors. A sentence encoder's own geometry is kept; other blocks are standardised."""
        variance = np.array([raw[:, block].var(axis=0, dtype=np.float32) for block in range(raw.shape[1])])
        steadied = len(raw) * variance + _STEADYING_ROWS * variance.mean(axis=1, keepdims=True) + 1e-9
        scale = steadied**-0.5
        scale[0] = 1
        return cls(kit, raw.mean(axis=0, dtype=np.float32), scale.astype(np.float32))

    @property
    def width(self) -> int:
        return self.centre.size + 1

    @property
    def lengths(self) -> np.ndarray:
        """Each block's. Every encoder gets the same share of a row's squared length of 1."""
        parts = self.kit.parts
        shares = [1 / len(parts) / len(part.depths) for part in parts for _ in part.depths]
        return np.sqrt(shares, dtype=np.float32)

    def rows(self, texts: Sequence[str]) -> np.ndarray:
        """Float32 [texts, width]."""
        rows = np.ones((len(texts), self.width), np.float32)
        if len(texts):
            raw = raw_vectors(texts, self.kit)
            for block, columns in enumerate(np.split(rows[:, :-1], len(self.centre), axis=1)):
                columns[:] = self.lengths[block] * unit_length(
                    (raw[:, block] - self.centre[block]) * self.scale[block]
                )
        return rows

    def state(self) -> dict[str, Any]:
        return {"kit": self.kit.name, "centre": self.centre, "scale": self.scale}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if state["kit"] not in KITS:
            raise NotelensError("This model uses encoders that this notelens doesn't know. Upgrade notelens.")
        kit = KITS[state["kit"]]
        shape = sum(len(part.depths) for part in kit.parts), -1
        centre = state["centre"].astype(np.float32).reshape(shape)
        return cls(kit, centre, state["scale"].astype(np.float32).reshape(centre.shape))
