"""Try notelens on Windows' Python, from Debian, under Wine.

    apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64
    python scripts/windows.py FOLDER install     conda-forge's Python, by micromamba, and PyPI's Windows wheels
    python scripts/windows.py FOLDER job         the main job, every writer and reader, and `review`
    python scripts/windows.py FOLDER test [PYTEST ARGUMENTS]

Wine has Windows' paths, code pages, file locking and way of starting processes. It says nothing of speed, of
permissions on files, or of the console, the browser and PyTorch, none of which is tried here.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

from requirements import ROOT, declared

PYTHON = "3.11"  # later ones call a part of Windows that Wine 8 lacks
# pip judges markers by the machine that it runs on, so it misses what only Windows needs.
_ONLY_ON_WINDOWS = ("colorama", "tzdata")
# Rust programs (Polars, orjson) ask this library for random bytes, and Wine 8 lacks it. An older call does the same.
_FORWARDER = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
_FORMATS = ("jsonl", "csv", "tsv", "xlsx", "parquet", "qdpx", "json", "doccano.jsonl")


class Windows:
    """A Wine prefix and a Windows Python, both in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.home = folder, folder / "python"
        passed_on = {name: value for name, value in os.environ.items() if name != "PYTHONUTF8"}
        self.environment = passed_on | {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEPATH": _as_seen(self.home / "Library/bin"),
            # Microsoft's C library, which conda-forge ships: Wine's own lacks functions that NumPy calls.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedbg.exe=",
            "PYTHONPATH": _as_seen(ROOT / "src"),
            "PYTHONPYCACHEPREFIX": _as_seen(folder / "bytecode"),
            "NUMBA_CACHE_DIR": _as_seen(folder / "kernels"),
            "NOTELENS_MODELS": _as_seen(folder / "no models"),
        }

    def install(self) -> None:
        if not self.home.exists():
            mamba = (
                "micromamba",
                "create",
                "-qy",
                "-p",
                self.home,
                "--platform",
                "win-64",
                "-c",
                "conda-forge",
            )
            subprocess.run([*mamba, f"python={PYTHON}"], check=True)
        wanted = [*declared("test", "cluster"), *_ONLY_ON_WINDOWS]
        target = (
            "--platform",
            "win_amd64",
            "--python-version",
            PYTHON,
            "--target",
            self.home / "Lib/site-packages",
        )
        pip = (
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--upgrade",
            "--no-compile",
            "--only-binary=:all:",
        )
        subprocess.run([*pip, *target, *wanted], check=True)
        (definition := self.folder / "forwarder.def").write_text(_FORWARDER, "ascii")
        linker = (
            "x86_64-w64-mingw32-ld",
            "--shared",
            "--entry",
            "0",
            "-o",
            self.home / "bcryptprimitives.dll",
        )
        subprocess.run([*linker, definition], check=True)
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=self.environment, check=True)

    def python(self, *arguments: str, cwd: Path) -> subprocess.Popen[str]:
        """Start it with its output in one pipe: Python under Wine can't use a Linux terminal or file for it."""
        return subprocess.Popen(
            ["wine", self.home / "python.exe", *arguments], cwd=cwd, env=self.environment, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="cp1252", errors="replace",
        )  # fmt: skip

    def job(self) -> bool:
        """Whether every step worked, in a folder whose name has a space and letters outside the code page."""
        study = self.folder / "prefix/drive_c/Étude 研究"
        shutil.rmtree(study, ignore_errors=True)
        shutil.copytree(ROOT / "examples", study)
        steps = [
            "label letters",
            "train coded.csv -o study.notelens",
            "inspect study.notelens",
            "evaluate coded.csv -m study.notelens",
            "crossval coded.csv --folds 2",
            "sample letters -n 2 -o sample.xlsx",
            "prevalence coded.csv -o shares.png",
            "report coded.csv -m study.notelens -o report.html",
            *(f"label letters -m study.notelens -o out.{each}" for each in _FORMATS),
            *(f"inspect out.{each}" for each in _FORMATS),
            "label letters -m study.notelens -o out.xlsx",  # over an earlier file
        ]
        return all([*(self._step(step, study) for step in steps), self._review(study)])

    def test(self, arguments: list[str]) -> bool:
        with self.python("-m", "pytest", "-p", "no:cacheprovider", *arguments, cwd=ROOT) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
        return process.returncode == 0

    def _step(self, step: str, study: Path) -> bool:
        process = self.python("-m", "notelens", *step.split(), cwd=study)
        output, _ = process.communicate()
        return _reported(step, process.returncode == 0, output)

    def _review(self, study: Path) -> bool:
        with self.python(
            "-m", "notelens", "review", "letters", "coded.csv", "--no-browser", cwd=study
        ) as process:
            output, page = "", ""
            try:
                for line in process.stdout:
                    output += line
                    if address := re.search(r"http://127\.0\.0\.1:\S+/", line):
                        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                        page = direct.open(address[0], timeout=120).read().decode()
                        break
            finally:  # this prefix's programs, and no others
                subprocess.run(["wineserver", "--kill"], env=self.environment)
        return _reported("review", "</html>" in page, output)


def _as_seen(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _reported(step: str, worked: bool, output: str) -> bool:
    print(f"ok      {step}" if worked else f"FAILED  {step}\n{output}", flush=True)
    return worked


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("what", choices=("install", "job", "test"))
    parser.add_argument("for_pytest", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    windows = Windows(given.folder.resolve())
    if given.what == "install":
        windows.install()
    else:
        sys.exit(not (windows.job() if given.what == "job" else windows.test(given.for_pytest)))
