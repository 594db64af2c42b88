"""PyTorch, and the hardware that it runs on."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, TypeVar

from notelens.core.compute import in_threads
from notelens.core.errors import import_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

# PyTorch keeps 1,024 compiled bfloat16 products. Ours differ in shape at each step, and would hold gigabytes.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")
torch: Any = import_extra("torch", "semantic", "A pretrained model")
_gpu = RLock()


def device() -> str:
    """PyTorch's name for the best one here: cuda, mps (Apple's GPU) or cpu."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def fast_precision() -> Any:
    """Bfloat16 where the hardware multiplies it: emulated, it is several times slower than float32."""
    if device() == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = (
            device() == "cpu"
            and torch.backends.cpu.get_cpu_capability() == "AVX512"
            and torch.cpu.get_capabilities().get("avx512_bf16", False)
        )
    return torch.bfloat16 if is_native else torch.float32


def on_device(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Yield each job's result in order: a thread a job on the processor, and one job at a time on a GPU.

    Apple's GPU aborts PyTorch when two threads use it at once, so the turn is held across all callers.
    """

    def run(job: Job) -> Result:
        with one_thread() if device() == "cpu" else _gpu:
            return work(job)

    return in_threads(run, jobs) if device() == "cpu" else map(run, jobs)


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
