"""A process for long work, so that the work can't slow a save and can be stopped at once.

It speaks JSON, a line at a time, and keeps what it has loaded between calls. It ends when its input closes,
which happens however the server ends.
"""

import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from time import monotonic
from typing import IO, Any

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.study.failures import without_text

Steps = list[dict[str, Any]]  # the tasks under way, the outermost first: description, done and total
REPORT_EVERY = 0.2  # seconds; the page looks about twice a second
ENDED = "The work ended early, perhaps for lack of memory. Close other programs and try again."


class Worker:
    """The server's end. The process starts with the first call, and again after it has been stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    def start(self) -> "subprocess.Popen[str]":
        """The running process, started if need be."""
        with self._lock:
            if self._is_closed:
                raise NotelensError("notelens is closing.")
            if self._process is None:
                threads = str(max(1, (os.cpu_count() or 1) - 1))  # one core stays free for the page
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    encoding="utf-8",
                    env={"NOTELENS_THREADS": threads, "POLARS_MAX_THREADS": threads, **os.environ},
                    creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
                )
            return self._process

    def call(
        self, function: str, arguments: dict[str, Any], watch: Callable[[Steps], None] = lambda steps: None
    ) -> Any:
        """Run `function`, named as "module:name", and return its result. Both ways, values are plain data.

        `watch` is told of its progress. A failure raises NotelensError, which quotes no text.
        """
        process = self.start()
        assert process.stdin and process.stdout
        try:
            print(json.dumps([function, arguments]), file=process.stdin, flush=True)
            while "steps" in (answer := json.loads(process.stdout.readline())):
                watch(answer["steps"])
        except (OSError, ValueError):
            self.stop()
            answer = {"failure": ENDED}
        if "failure" in answer:
            raise NotelensError(answer["failure"])
        return answer["result"]

    def stop(self) -> None:
        """End the process, and with it any call under way."""
        with self._lock:
            process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()
            process.stdout.close()

    def close(self) -> None:
        """Stop for good."""
        self._is_closed = True
        self.stop()


def _reporting(send: Callable[[dict], None]) -> progress.Display:
    under_way: dict[object, dict[str, Any]] = {}
    reported = 0.0

    def report() -> None:
        nonlocal reported
        reported = monotonic()
        send({"steps": list(under_way.values())})

    @contextmanager
    def display(description: str, total: float | None) -> Iterator[progress.Advance]:
        step: dict[str, Any] = {"description": description, "done": 0.0, "total": total and float(total)}

        def advance(amount: float) -> None:
            step["done"] += float(amount)
            if monotonic() - reported > REPORT_EVERY:
                report()

        under_way[advance] = step
        report()
        try:
            yield advance
        finally:
            del under_way[advance]

    return display


def _take_over(stream: int, mode: str) -> IO[str]:
    """Keep a standard stream from libraries: they may print, and on Windows their loading waits on a read."""
    own = os.fdopen(os.dup(stream), mode, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return own


def _serve() -> None:
    if sys.platform != "win32":
        os.nice(5)  # behind a save, yet not starved by other programs
        os.setpgid(0, 0)  # Ctrl-C is the server's to handle
    requests, answers = _take_over(0, "r"), _take_over(1, "w")
    calls: queue.SimpleQueue[str] = queue.SimpleQueue()
    writing = threading.Lock()

    def listen() -> None:
        for line in requests:
            calls.put(line)
        os._exit(0)

    def send(message: dict) -> None:
        with writing:
            print(json.dumps(message), file=answers, flush=True)

    threading.Thread(target=listen).start()
    while True:
        function, arguments = json.loads(calls.get())
        module, _, name = function.partition(":")
        send({"steps": []})
        try:
            with progress.shown_by(_reporting(send)):
                send({"result": getattr(import_module(module), name)(**arguments)})
        except Exception as error:
            send({"failure": without_text(error)})


if __name__ == "__main__":
    _serve()
