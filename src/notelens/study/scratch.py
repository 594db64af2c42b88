"""A private folder for uploads and downloads, which is removed even if the server is killed."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# A pipe closes however its writer ends, so this outlives the server by a moment and no longer.
_SWEEP = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="notelens-")).resolve()
        self._sweeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SWEEP, str(self.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # closing the terminal's window must not end it first
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )

    def folder(self) -> Path:
        """A new, empty folder inside it."""
        return Path(tempfile.mkdtemp(dir=self.path))

    def close(self) -> None:
        """Remove it, with all that it holds."""
        self._sweeper.communicate()
        shutil.rmtree(self.path, ignore_errors=True)
