"""A Dask cluster as an ordered `map`, whose errors and messages come back as if the work had run here."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from notelens.core.errors import NotelensError, import_extra
from notelens.core.progress import log

distributed = import_extra("distributed", "cluster", "--scheduler")
Item = TypeVar("Item")
Result = TypeVar("Result")
_QUEUED_A_THREAD = 2  # one task running and one ready, so that no worker waits and little text is in flight


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """Yield the cluster of the scheduler at `address`, once it has a worker."""
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise NotelensError(
            f"No Dask scheduler answered at {address}: {error}. Check the address and TLS settings."
        ) from error
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join the cluster.")
            client.wait_for_workers(1)
        yield Cluster(client)


@dataclass(frozen=True)
class Cluster:
    """Runs functions of the module level, or partials of them, on the workers."""

    client: Any

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `work(item)` for each item in order. Dask runs a dead worker's items again on another."""
        waiting: deque[Any] = deque()
        for item in items:
            waiting.append(self.client.submit(_run, _Sealed(partial(work, item)), key=f"notelens-{uuid4()}"))
            while len(waiting) > _QUEUED_A_THREAD * max(1, sum(self.client.nthreads().values())):
                yield _result(waiting.popleft())
        while waiting:
            yield _result(waiting.popleft())

    def is_true_everywhere(self, check: Callable[[], bool]) -> bool:
        """Whether `check()` is true on every worker that is there now."""
        answers = self.client.run(check, on_error="return").values()
        return bool(answers) and all(answer is True for answer in answers)


@dataclass(frozen=True, repr=False)
class _Sealed:
    """Dask logs the arguments of a task that fails, and ours hold users' text."""

    call: Callable[[], Any]


def _run(sealed: _Sealed) -> Any:
    try:
        return sealed.call()
    except NotelensError as error:  # the user's to read, and no fault of the worker's
        return error


def _result(future: Any) -> Any:
    try:
        result = future.result()
    except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
        raise NotelensError(
            f"The cluster stopped before the job was done ({type(error).__name__}). Run the same command again."
        ) from error
    except ImportError as error:
        raise NotelensError(f"A worker lacks {error.name}. Install the same notelens on it.") from error
    if isinstance(result, NotelensError):
        raise NotelensError(f"On a worker: {result}") from None
    return result
