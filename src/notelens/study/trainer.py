"""The process that retrains, so that training can't slow a save. It speaks JSON, a line each way.

It ends when its input closes, which happens however the server ends.
"""

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from notelens.core.errors import NotelensError
from notelens.study.failures import without_text

if TYPE_CHECKING:  # the process starts listening, and lowers its priority, before any slow import
    from notelens.models.model import Model


class Trainer:
    """The server's end. The process starts with the first job, and again if it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, job: dict[str, Any]) -> dict[str, Any]:
        process = self._started()
        assert process.stdin and process.stdout
        try:
            print(json.dumps(job), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
        except (OSError, ValueError):
            self._stop()
            answer = {"failure": "its process ended, perhaps for lack of memory."}
        if "failure" in answer:
            raise NotelensError(answer["failure"])
        return answer

    def _started(self) -> "subprocess.Popen[str]":
        with self._lock:
            if self._is_closed:
                raise NotelensError("the review is closing")
            if self._process is None:
                threads = str(max(1, (os.cpu_count() or 1) - 1))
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

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            with suppress(OSError):
                process.stdin.close()
            try:
                process.wait(2)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            process.stdout.close()

    def close(self) -> None:
        self._is_closed = True
        self._stop()


@cache
def _given(path: str) -> "Model":
    from notelens.models.model import load

    return load(path)


def _work(job: dict[str, Any], folder: Path) -> dict[str, Any]:
    from notelens.study.retraining import Teacher

    if job["kind"] == "doubts":
        return {"doubts": Teacher(Path(job["store"]), None, job["training"]).doubts()}
    given = _given(job["given"]) if job["given"] else None
    model, lesson = Teacher(Path(job["store"]), given, job["training"]).teach()
    if model:
        model.save(folder / "latest.notelens")
    return {"lesson": asdict(lesson), "model": model and str(folder / "latest.notelens")}


def _take_over(stream: int, mode: str) -> IO[str]:
    """Keep a standard stream from libraries: they may print, and on Windows their loading waits on a read."""
    own = os.fdopen(os.dup(stream), mode, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return own


def main() -> None:
    if sys.platform != "win32":
        os.nice(10)
        os.setpgid(0, 0)  # Ctrl-C is the server's to handle
    requests, answers = _take_over(0, "r"), _take_over(1, "w")
    folder = Path(tempfile.mkdtemp(prefix="notelens-"))
    jobs: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in requests:
            jobs.put(line)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    threading.Thread(target=listen).start()
    while True:
        job = json.loads(jobs.get())
        try:
            answer = _work(job, folder)
        except Exception as error:
            answer = {"failure": without_text(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
