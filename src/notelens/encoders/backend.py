"""PyTorch and transformers, and the hardware that they run on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from notelens.core.errors import import_extra

# huggingface_hub reads the variable when it is first imported, which a caller may already have done.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# PyTorch keeps 1,024 compiled bfloat16 products. Ours differ in shape at each step, and would hold gigabytes.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")
_NEED = ("neural", "The neural recipe, like any model trained with it,")
torch: Any = import_extra("torch", *_NEED)
hub: Any = import_extra("huggingface_hub", *_NEED)
tokenizers: Any = import_extra("tokenizers", *_NEED)
transformers: Any = import_extra("transformers", *_NEED)
hub.constants.HF_HUB_DISABLE_TELEMETRY = True


def device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def training_precision() -> Any:
    """Bfloat16 where the hardware multiplies it: emulated, it is several times slower than float32."""
    if device() == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device() == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def quiet() -> Iterator[None]:
    """Keep transformers' own bars and reports off the terminal."""
    logging = transformers.logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def one_thread() -> Iterator[None]:
    """PyTorch's sums round differently with each number of threads, so we share the work out ourselves."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        # A thread that began inside another's turn finds 1, and must not make that the lasting setting.
        if before > 1:
            torch.set_num_threads(before)
