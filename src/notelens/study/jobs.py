"""Background work: queued in lanes, watched by any tab, and cancelled by ending its process."""

import json
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from notelens.core.errors import NotelensError
from notelens.study.failures import without_text
from notelens.study.worker import Steps, Worker

KEPT = 60  # finished jobs, so that going back to a screen costs nothing
UNFINISHED = "unfinished"  # a result of {UNFINISHED: steps} asks to be called again, after those waiting


@dataclass(eq=False)
class Job:
    """`function` ("module:name") is called with `arguments`, in the process that its lane keeps.

    Asking again for the same call on the same `basis` finds this job instead of starting another. A newer job
    in the same `slot` replaces one that still waits. `then` runs in the server, and makes the final result.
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

    def summary(self) -> dict[str, Any]:
        """What the page shows of it, without its result."""
        return {name: getattr(self, name) for name in ("number", "title", "state", "steps", "error")}

    def end(self, state: str) -> None:
        self.state = state
        self.ended.set()


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lanes: dict[str, tuple[Worker, deque[Job]]] = {}
        self._numbers = count(1)
        self._changed = threading.Condition()
        self._is_closed = False

    def start(self, job: Job) -> Job:
        """Queue the job, or return its like if that is under way or done."""
        key = json.dumps([job.function, job.arguments, job.basis], default=str)
        with self._changed:
            earlier = self._jobs.pop(key, None)
            if earlier and earlier.state not in ("failed", "cancelled"):
                self._jobs[key] = earlier
                return earlier
            if job.lane not in self._lanes:
                self._lanes[job.lane] = (Worker(), deque())
                threading.Thread(target=self._work, args=self._lanes[job.lane], daemon=True).start()
            waiting = self._lanes[job.lane][1]
            for other in waiting:
                if job.slot and other.slot == job.slot:
                    other.end("cancelled")
            job.number = next(self._numbers)
            self._jobs[key] = job
            waiting.append(job)
            for old in [name for name, each in self._jobs.items() if each.ended.is_set()][:-KEPT]:
                del self._jobs[old]
            self._changed.notify_all()
        return job

    def all(self) -> list[Job]:
        """The jobs under way and the latest that ended."""
        with self._changed:
            return sorted(self._jobs.values(), key=lambda job: job.number)

    def numbered(self, number: int) -> Job:
        for job in self.all():
            if job.number == number:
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

        result = worker.call(job.function, job.arguments, watch)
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
