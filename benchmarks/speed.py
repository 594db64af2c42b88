"""Time everything and print the tables of docs/benchmarks.md. Run it on a quiet machine."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import sizes
import targets

PARTS = {
    part.__name__: part
    for part in (
        targets.solver, targets.training, targets.prediction, targets.start_up, targets.scale,
        sizes.interfaces, sizes.recipes, sizes.formats, sizes.commands, sizes.unusual,
    )
}  # fmt: skip
# These can also be run alone, with more options.
SCRIPTS = {
    "reading": [],
    "latent": ["--tables", "speed"],
    "papers": ["speed"],
    "report": [],
    "review": [],
    "study_page": [],
    "semantic_speed": [],
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--parts", nargs="+", choices=(*PARTS, *SCRIPTS), default=(*PARTS, *SCRIPTS))
    given = parser.parse_args()
    for name in given.parts:
        if name in SCRIPTS:
            script = Path(__file__).with_name(f"{name}.py")
            subprocess.run([sys.executable, script, given.corpora, *SCRIPTS[name]], check=True)
        else:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[name](given.corpora, Path(folder))
