"""Compiled kernels and the threads that run them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import local
from typing import Any, TypeVar

import numba
from numba.core import event

from notelens.core.progress import log

Job = TypeVar("Job")
Result = TypeVar("Result")
_thread = local()


class _FirstCompile(event.Listener):
    has_told = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_told and started.data["dispatcher"].__module__.startswith("notelens."):
            self.has_told = True
            log.info("Compiling for this machine. It takes some seconds, and later runs reuse the result.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompile())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, release the GIL, and cache wherever Numba finds a writable folder."""
    # No kernel is passed around as a value, so none needs a C wrapper, which is a fifth of the time to compile.
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def thread_count() -> int:
    """`NOTELENS_THREADS`, or else the number of cores that this process may use."""
    setting = os.environ.get("NOTELENS_THREADS", "")
    return max(1, int(setting)) if setting.isdecimal() else numba.config.NUMBA_NUM_THREADS


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Run independent jobs and yield their results in order, so that no result depends on the threads."""
    jobs = list(jobs)
    if len(jobs) < 2 or thread_count() == 1 or getattr(_thread, "is_worker", False):
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(
        thread_count(), initializer=setattr, initargs=(_thread, "is_worker", True)
    ) as pool:
        yield from pool.map(work, jobs)
