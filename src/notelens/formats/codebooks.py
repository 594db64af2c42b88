"""Codebooks: a table of labels, definitions, example phrases and parents, or a REFI-QDA file."""

from pathlib import Path

from notelens.core.codebook import Codebook
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike
from notelens.formats.input import Input
from notelens.formats.settling import explained, settle, tables_in
from notelens.formats.tables import codetables


def read_codebook(path: PathLike) -> Codebook:
    """The codes in a .qdc or .qdpx file, in a table, or in the first sheet of a workbook that holds some."""
    infile = Input(Path(path))
    if not infile.path.is_file():
        raise NotelensError(f"{path} does not exist. Check the name and the folder.")
    with explained(infile):
        if infile.path.suffix.lower() in (".qdc", ".qdpx"):
            from notelens.formats.refi.reader import read_codes

            codebook = read_codes(infile)
        else:
            codebook = next(map(codetables.read, filter(codetables.is_codebook, tables_in(infile))), ())
    if not codebook:
        raise infile.error(
            "this is not a codebook. Give a .qdc file, or a CSV or Excel table with a 'label' column, "
            "a 'definition' or 'phrases' column, and a row for each label."
        )
    return codebook


def is_codebook(path: PathLike) -> bool:
    """True of a file that holds a codebook and no texts."""
    return Path(path).is_file() and settle([Input(Path(path), streaming=True)])[0].layout.kind == "codebook"
