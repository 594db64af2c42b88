"""Run the tests with the lowest version of each declared requirement.

    python scripts/lowest_versions.py FOLDER [--extra NAME]... [PYTEST ARGUMENTS]

FOLDER gets a virtual environment. Use Python 3.11, the lowest that notelens declares.
"""

import argparse
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

from requirements import ROOT, declared


def lowest(requirement: str) -> str:
    """`numba>=0.61,<0.69` gives `numba==0.61`. A requirement with no lower bound stays as it is."""
    return re.sub(r">=([^,;]+)[^;]*", r"==\1", requirement)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--extra", action="append", default=[])
    given, for_pytest = parser.parse_known_args()
    folder = given.folder.resolve()
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    wanted = [*map(lowest, declared("test", *given.extra)), "--editable", str(ROOT)]
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *wanted], check=True)
    # Kernels that this Numba compiles must not replace those of the usual one.
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    sys.exit(subprocess.run([python, "-m", "pytest", *for_pytest], cwd=ROOT, env=environment).returncode)
