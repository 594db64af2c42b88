"""Background work: progress, Cancel, and finding it again."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from notelens.study.jobs import Job, Jobs

CHORES = """
import os, time
from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.study.jobs import UNFINISHED

calls = []

def note(word):
    calls.append(word)
    return {"calls": calls, "process": os.getpid()}

def spin():
    with progress.task("Spinning", 4) as advance:
        time.sleep(0.3)
        advance(1)
        while True:  # it never looks for a request to stop
            pass

def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.01)

def in_slices():
    calls.append("slice")
    return {UNFINISHED: []} if calls.count("slice") < 3 else calls

def fail(kind):
    raise {"ours": NotelensError("Choose another."), "other": KeyError("private words")}[kind]
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "errands").mkdir()
    (tmp_path / "errands" / "chores.py").write_text(CHORES, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with closing(Jobs("errands")) as jobs:
        yield jobs


def chore(name, lane="one", basis=None, slot=None, **arguments):
    return Job(lane, name, f"chores:{name}", arguments, basis, slot)


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_cancel_ends_the_process_and_the_lane_goes_on(jobs):
    process = jobs.start(chore("note", word="a")).report(60)["result"]["process"]
    spinning, waiting = jobs.start(chore("spin")), jobs.start(chore("note", word="b"))
    until(lambda: spinning.steps == [{"description": "Spinning", "done": 1, "total": 4}])
    assert jobs.start(chore("note", lane="other", word="c")).report(60)["state"] == "done"
    jobs.cancel(spinning.number)
    assert spinning.state == "cancelled" and not psutil.pid_exists(process)
    assert waiting.report(60)["result"]["calls"] == ["b"]


def test_the_same_call_is_found_again_only_while_it_holds(jobs, tmp_path):
    gate = str(tmp_path / "gate")
    under_way = jobs.start(chore("wait_for", path=gate))
    assert jobs.start(chore("wait_for", path=gate)) is under_way
    Path(gate).touch()
    for basis, word in ((1, "a"), (1, "a"), (2, "a"), (None, "b"), (None, "b")):
        calls = jobs.start(chore("note", basis=basis, word=word)).report(60)["result"]["calls"]
    assert calls == ["a", "a", "b", "b"]


def test_long_work_gives_way_between_slices_and_only_the_newest_search_runs(jobs, tmp_path):
    jobs.start(chore("wait_for", path=str(tmp_path / "gate")))
    sliced = jobs.start(chore("in_slices"))
    searches = [jobs.start(chore("note", slot="search", word=word)) for word in ("l", "lo", "love")]
    (tmp_path / "gate").touch()
    assert sliced.report(60)["result"] == ["slice", "love", "slice", "slice"]
    assert [each.state for each in searches] == ["cancelled", "cancelled", "done"]


def test_a_failure_is_told_without_anyones_words(jobs):
    assert jobs.start(chore("fail", kind="ours")).report(60)["error"] == "Choose another."
    error = jobs.start(chore("fail", kind="other")).report(60)["error"]
    assert "KeyError" in error and "private" not in error


def test_the_private_folder_goes_when_its_server_is_killed():
    script = (
        "from notelens.study.scratch import Scratch; s = Scratch(); print(s.folder(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], encoding="utf-8", **pipes) as server:
        folder = Path(server.stdout.readline().strip())
        (folder / "letter.txt").write_text("Dear Nora,", encoding="utf-8")
        assert os.name != "posix" or folder.parent.stat().st_mode & 0o077 == 0
        server.kill()
    until(lambda: not folder.parent.exists())
