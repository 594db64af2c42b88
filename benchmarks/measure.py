"""Clocks, peak memory and tables for the speed benchmarks. Peak memory needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCH = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"


def process(*arguments: object, repeats: int = 1, **environment: str) -> Cost:
    """The quickest of some runs of a whole Python process."""
    costs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
            command = [sys.executable, "-c", _LAUNCH, sys.executable, *map(str, arguments)]
            ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, env=os.environ | environment)
            if ran.returncode:
                errors.seek(0)
                raise RuntimeError(f"{arguments} failed: {errors.read()}")
        costs.append(Cost(*map(float, ran.stdout.split())))
    return min(costs)


def command(*arguments: object, repeats: int = 1, **environment: str) -> Cost:
    return process("-m", "notelens", *arguments, repeats=repeats, **environment)


def fresh(path: Path) -> Path:
    """The path, with no file there: notelens would first read one, to see whether it holds coding."""
    path.unlink(missing_ok=True)
    return path


def quickest(work: Callable[[], object], repeats: int = 5, budget: float = 3.0) -> float:
    """Seconds for the quickest of some calls; slow work is repeated less."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
