"""Files made from the page. They go beside the store, under a name that no file has."""

from itertools import count
from pathlib import Path

from notelens import api
from notelens.core.corpus import MODEL_COLUMNS
from notelens.core.errors import NotelensError, unknown
from notelens.study import reviewdb
from notelens.study.documents import Documents
from notelens.study.learner import Learner
from notelens.study.reviewrows import DOCUMENT, apply_decisions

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


def export(documents: Documents, learner: Learner, suffix: str, only_coded: bool) -> Path:
    if suffix not in FORMATS:
        raise unknown("format", suffix, FORMATS)
    store = documents.store
    if suffix == ".notelens":
        model = learner.fresh_model()
        model.save(path := _unused(store.path, "model", suffix))
        return path
    rows = apply_decisions(documents.source, store.decisions()).drop(MODEL_COLUMNS, strict=False)
    if only_coded:
        rows = rows.join(rows.filter(api.Corpus(rows).is_read), DOCUMENT, "semi", maintain_order="left")
        if rows.is_empty():
            raise NotelensError("No document has been coded yet.")
    api.write(reviewdb.as_corpus(rows, store.labels()), path := _unused(store.path, "coded", suffix))
    return path


def _unused(store: Path, kind: str, suffix: str) -> Path:
    names = (f"{store.stem}-{kind}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in map(store.absolute().with_name, names) if not path.exists())
