"""CPU seconds to write 100,000 labelled rows as .xlsx and .qdpx.

    python benchmarks/writing.py CORPUS.jsonl

To compare with a release, run it again with that release's `src` first on PYTHONPATH.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import notelens

ROWS = 100_000
given = notelens.read(sys.argv[1])
labelled = notelens.load("starter").label(given).frame
frame = labelled[np.arange(ROWS) % len(given)].drop("doc", "person", strict=False)
shapes = {"10 rows a document": frame.with_columns(doc=pl.int_range(ROWS) // 10), "1 row a document": frame}
with tempfile.TemporaryDirectory() as folder:
    for number, (shape, rows) in enumerate(shapes.items()):
        for ending in sys.argv[2:] or (".xlsx", ".qdpx"):
            path, began = Path(folder, f"{number}{ending}"), time.process_time()
            notelens.write(notelens.Corpus(rows), path)
            print(
                f"{ending}, {shape}: {time.process_time() - began:.1f} s, {path.stat().st_size / 1e6:.0f} MB"
            )
