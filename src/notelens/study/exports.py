"""Files made from the page. They go beside the store, under a name that no file has."""

from itertools import count
from pathlib import Path

import numpy as np

from notelens import api
from notelens.core.corpus import MODEL_COLUMNS
from notelens.core.errors import NotelensError, unknown
from notelens.study.study import Study

FORMATS = {
    ".xlsx": "Excel workbook (.xlsx)",
    ".csv": "Table (.csv)",
    ".qdpx": "NVivo, ATLAS.ti or MAXQDA project (.qdpx)",
    ".html": "Page to read or print (.html)",
    ".jsonl": "JSON Lines (.jsonl)",
    ".parquet": "Parquet (.parquet)",
    ".json": "Label Studio (.json)",
    ".doccano.jsonl": "doccano (.doccano.jsonl)",
    ".qdc": "The codebook alone (.qdc)",
    ".notelens": "The model learned from this coding (.notelens)",
}


def export(study: Study, suffix: str, only_coded: bool = False, folder: Path | None = None) -> Path:
    """Write the coding, the codebook or the model in one of the FORMATS, by default beside the store."""
    if suffix not in FORMATS:
        raise unknown("format", suffix, FORMATS)
    corpus, store = study.corpus(), study.store.path
    if (only_coded or suffix == ".notelens") and not corpus.is_read.any():
        raise NotelensError(
            "Nothing has been coded yet, so there is nothing to export. Code some documents first."
        )
    stem = (folder or store.absolute().parent) / store.stem
    if suffix == ".notelens":
        study.learner.fresh_model().save(path := _unused(f"{stem}-model", suffix))
        return path
    if only_coded:
        corpus = corpus.take((np.bincount(corpus.documents, corpus.is_read) > 0)[corpus.documents])
    corpus = corpus.with_frame(corpus.frame.drop(MODEL_COLUMNS, strict=False))
    api.write(corpus, path := _unused(f"{stem}-coded", suffix))
    return path


def _unused(stem: str, suffix: str) -> Path:
    paths = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{suffix}") for number in count(1))
    return next(path for path in paths if not path.exists())
