"""Texts as vectors, from frozen encoders. Each distinct text is encoded once."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from notelens.core.errors import NotelensError
from notelens.encoders.cache import remembered
from notelens.encoders.catalogue import Kit, Part
from notelens.encoders.downloads import downloaded_kits
from notelens.encoders.running import in_lots, opened
from notelens.text.language import ENGLISH_ONLY, is_mostly_foreign

if TYPE_CHECKING:
    from notelens.encoders.word_pieces import Pieces


def readers_of(texts: Sequence[str]) -> list[Kit]:
    """The downloaded kits that can read these texts, the preferred one first."""
    return [kit for kit in downloaded_kits() if not (kit.is_english_only and is_mostly_foreign(texts))]


def kit_for(texts: Sequence[str]) -> Kit:
    """The preferred one of `readers_of`, or an error that says what to download."""
    if readers := readers_of(texts):
        return readers[0]
    if downloaded_kits():
        raise NotelensError(ENGLISH_ONLY.format(what="the downloaded encoder"))
    raise NotelensError("This needs pretrained models. Run `notelens download` once to fetch them.")


def vectors(texts: Sequence[str], part: Part, kit: Kit) -> np.ndarray:
    """Float16 [texts, depths, width]: each text's mean state at each of the part's depths. Give one text or more."""
    found = remembered(
        f"mean states of {_identity(part)}",
        list(map(plain, texts)),
        partial(in_lots, partial(_encode, part, kit), "Encoding"),
    )
    return np.frombuffer(b"".join(found), np.float16).reshape(len(texts), len(part.depths), -1)


def embed(texts: Sequence[str], kit: Kit | None = None) -> np.ndarray:
    """Float32 unit vectors [texts, width], close together for texts that mean much the same."""
    if not len(texts):
        return np.zeros((0, 0), np.float32)
    kit = kit or kit_for(texts)
    return unit_length(vectors(texts, kit.parts[0], kit)[:, -1].astype(np.float32))


def likeness(texts: Sequence[str], queries: Sequence[str], kit: Kit | None = None) -> np.ndarray:
    """Cosines [texts, queries]: how close each text's meaning is to each query's."""
    if not len(texts) or not len(queries):
        return np.zeros((len(texts), len(queries)), np.float32)
    kit = kit or kit_for(texts)
    return embed(texts, kit) @ embed(queries, kit).T


def plain(text: str) -> str:
    """What an encoder is given: spacing says nothing of meaning."""
    return " ".join(text.split())


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Each vector along the last axis, scaled to a length of 1."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def read_pieces(
    texts: Sequence[str], part: Part, kit: Kit, reduce: Callable[["Pieces", Any], bytes]
) -> list[bytes]:
    """`reduce(a text's word pieces, their states [depths, pieces, width])` for each text."""
    from notelens.encoders.backend import torch
    from notelens.encoders.word_pieces import each_by_length

    tokenizer, transformer = opened(part, kit)
    rows = tokenizer.split(texts)

    def read(group: list["Pieces"]) -> list[bytes]:
        windows = [window for row in group for window in row.windows]
        states, lengths = [transformer.embedded(windows)], list(map(len, windows))
        for first, last in pairwise((0, *part.depths)):
            states.append(transformer.through(transformer.layers[first:last], states[-1], lengths))
        return list(
            map(reduce, group, torch.stack(states[1:]).cpu().split([row.size for row in group], dim=1))
        )

    return each_by_length(rows, read)


def _identity(part: Part) -> str:
    return f"{part.model.revision} {part.depths} {part.adapter}"


def _encode(part: Part, kit: Kit, texts: list[str]) -> list[bytes]:
    return read_pieces(texts, part, kit, lambda _, states: states.mean(dim=1).half().numpy().tobytes())
