"""Where the pretrained models' work runs: here, unless a cluster has taken it over."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.encoders.catalogue import Kit, Part
from notelens.encoders.downloads import folder_of

if TYPE_CHECKING:
    from notelens.encoders.transformer import Transformer
    from notelens.encoders.word_pieces import Tokenizer

# It is given a function of the module level, with plain arguments bound, and a list of texts for each call.
Runner = Callable[[Callable[[list[str]], list[bytes]], list[list[str]]], Iterable[list[bytes]]]
# A lot is some seconds' work: it is then cached and counted as progress.
_LOT_CHARACTERS = 40_000
_WINDOW = 256  # word pieces; attention's cost grows with its square
_runners: list[Runner] = [map]
_opening = Lock()


class Opened(NamedTuple):
    tokenizer: "Tokenizer"
    transformer: "Transformer"


@contextmanager
def run_by(runner: Runner) -> Iterator[None]:
    """Within the block, encoding and judging go through `runner(work, lots)`, which yields results in order."""
    _runners.append(runner)
    try:
        yield
    finally:
        _runners.remove(runner)


def in_lots(
    work: Callable[[list[str]], list[bytes]], description: str, texts: Sequence[str]
) -> Iterator[dict[str, bytes]]:
    """Yield `work`'s answer for each text, a lot at a time. Texts of like length go together."""
    ordered = sorted(texts, key=len)
    numbers = np.cumsum([len(text) + 16 for text in ordered]) // _LOT_CHARACTERS
    lots = [lot.tolist() for lot in np.split(np.array(ordered, object), np.flatnonzero(np.diff(numbers)) + 1)]
    with progress.task(description, len(texts)) as advance:
        for lot, answers in zip(lots, _runners[-1](work, lots), strict=True):
            yield dict(zip(lot, answers, strict=True))
            advance(len(lot))


def opened(part: Part, kit: Kit) -> Opened:
    """A downloaded model, ready to run. It is read once in a process."""
    with _opening:
        return _open(folder_of(part.model, kit), part)


@cache
def _open(folder: Any, part: Part) -> Opened:
    from notelens.encoders.transformer import Transformer
    from notelens.encoders.word_pieces import Tokenizer

    adapter = {}
    if part.adapter:
        with (files("notelens") / "starter" / part.adapter).open("rb") as file, np.load(file) as saved:
            names = {name.rpartition(".")[0] for name in saved}
            adapter = {name: (saved[f"{name}.left"], saved[f"{name}.right"]) for name in names}
    try:
        tokenizer = Tokenizer((folder / "tokenizer.json").read_text("utf-8"), _WINDOW)
        return Opened(tokenizer, Transformer(folder, adapter, max(part.depths, default=None)))
    except MemoryError:
        raise
    except Exception as error:  # the errors of tokenizers and safetensors share no base
        raise NotelensError(
            f"The model in {folder} is damaged ({type(error).__name__}). Delete that folder and download it again."
        ) from error
