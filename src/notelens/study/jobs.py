"""Background work: queued in lanes, watched by any tab, and cancelled by ending its process."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import Any

from notelens.core.errors import NotelensError
from notelens.study.failures import without_text
from notelens.study.worker import Steps, Worker

KEPT = 40  # jobs of each lane, so that going back to a screen costs nothing
UNFINISHED = "unfinished"  # a result of {UNFINISHED: steps} asks to be called again, after those waiting


@dataclass(eq=False)
class Job:
    """`function` is called with `arguments`, which are plain data, in the process that its lane keeps.

    It is named as "module:name", so that the server needn't import it.

    Asking again for the same call finds this job while it is under way, and afterwards too if it has a `basis`:
    the state that its result follows from. A newer job in the same `slot` replaces one that still waits.
    `then` runs in the server, and makes the final result.
    """

    lane: str
    title: str
    function: str
    arguments: dict[str, Any]
    basis: object = None
    slot: str | None = None
    then: Callable[[Any], Any] | None = None
    number: int = 0
    state: str = "waiting"  # then running, and done, failed or cancelled
    steps: Steps = field(default_factory=list)
    result: Any = None
    error: str = ""
    ended: threading.Event = field(default_factory=threading.Event)
    began: float = field(default_factory=monotonic)

    @property
    def call(self) -> tuple[object, ...]:
        return self.function, self.arguments, self.basis

    @property
    def is_file(self) -> bool:
        """Whether it has made a file to download, of which its result gives the "path" and "name"."""
        return self.state == "done" and isinstance(self.result, dict) and "path" in self.result

    def summary(self) -> dict[str, Any]:
        """What the page shows of it, without its result."""
        shown = {name: getattr(self, name) for name in ("number", "title", "state", "steps", "error")}
        return shown | {"seconds": monotonic() - self.began}

    def report(self, patience: float) -> dict[str, Any]:
        """Its summary and result, once it ends or `patience` seconds have passed."""
        self.ended.wait(patience)
        file = self.is_file and {"number": self.number, "name": self.result["name"]}
        return self.summary() | {"result": file or self.result}

    def end(self, state: str) -> None:
        """Give it its last state, and wake whoever waits for it."""
        self.state = state
        self.ended.set()


class Jobs:
    """`package` holds the jobs' functions."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._jobs: dict[int, Job] = {}
        self._lanes: dict[str, tuple[Worker, deque[Job]]] = {}
        self._numbers = count(1)
        self._changed = threading.Condition()
        self._is_closed = False

    def start(self, job: Job) -> Job:
        """Queue the job, or return its like if that is under way or done."""
        with self._changed:
            for earlier in self._jobs.values():
                is_reusable = not earlier.ended.is_set() or (
                    earlier.state == "done" and job.basis is not None
                )
                if is_reusable and earlier.call == job.call:
                    return earlier
            if job.lane not in self._lanes:
                self._lanes[job.lane] = (Worker(), deque())
                threading.Thread(target=self._work, args=self._lanes[job.lane], daemon=True).start()
            waiting = self._lanes[job.lane][1]
            for other in waiting:
                if job.slot and other.slot == job.slot:
                    other.end("cancelled")
            job.number = next(self._numbers)
            self._jobs[job.number] = job
            waiting.append(job)
            for old in [each for each in self._jobs.values() if each.lane == job.lane][:-KEPT]:
                if old.ended.is_set():
                    del self._jobs[old.number]
            self._changed.notify_all()
        return job

    def all(self) -> list[Job]:
        """The jobs under way and the latest that ended."""
        with self._changed:
            return list(self._jobs.values())

    def numbered(self, number: int) -> Job:
        """The job with that number, while it is kept."""
        if job := self._jobs.get(number):
            return job
        raise NotelensError("That work is no longer kept. Ask for it again.")

    def cancel(self, number: int) -> None:
        """Once this returns, the job uses no more of the processor."""
        with self._changed:
            job = self.numbered(number)
            if job.state == "running":
                self._lanes[job.lane][0].stop()
            if job.state in ("waiting", "running"):
                job.end("cancelled")

    def close(self) -> None:
        """End every process, and start no more."""
        with self._changed:
            self._is_closed = True
            for worker, _ in self._lanes.values():
                worker.close()
            self._changed.notify_all()

    def _work(self, worker: Worker, waiting: deque[Job]) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: waiting or self._is_closed)
                if self._is_closed:
                    return
                job = waiting.popleft()
                if job.ended.is_set():
                    continue
                job.state = "running"
            try:
                self._run(job, worker, waiting)
            except Exception as error:
                with self._changed:
                    if not job.ended.is_set():
                        job.error = without_text(error)
                        job.end("failed")

    def _run(self, job: Job, worker: Worker, waiting: deque[Job]) -> None:
        resumed = job.steps

        def watch(steps: Steps) -> None:
            job.steps = resumed or steps
            if job.ended.is_set():  # cancelled in the moment before its process started
                worker.stop()

        result = worker.call(f"{self._package}.{job.function}", job.arguments, watch)
        with self._changed:
            if job.ended.is_set():
                return
            if isinstance(result, dict) and UNFINISHED in result:
                job.steps, job.state = result[UNFINISHED], "waiting"
                waiting.append(job)
                return
            job.state = "finishing"  # too late to cancel
        job.result = job.then(result) if job.then else result
        job.end("done")
