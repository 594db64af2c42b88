"""Reading REFI-QDA projects and codebooks."""

from collections.abc import Iterator

import polars as pl

from notelens.core.codebook import Codebook
from notelens.core.progress import task
from notelens.formats import archives, offsets
from notelens.formats.documents.folders import ORDER
from notelens.formats.input import Input
from notelens.formats.refi import project
from notelens.formats.refi.cases import Cases, case_codes
from notelens.formats.refi.highlights import Codings, highlights_of, marks_of, ranges_of, touched
from notelens.formats.refi.rows import Coded, Row, add_memos, own_rows, rows_of
from notelens.formats.refi.sources import Bounds, Document, Sources
from notelens.formats.refi.unread import settle_unread
from notelens.formats.tables import jsonl

MAX_MARKS = 5_000_000  # pairs of a sentence and a highlight or coder, beyond one for each


def read_codes(infile: Input) -> Codebook:
    """The codebook of a .qdc or .qdpx file."""
    if infile.path.suffix.lower() == ".qdpx":
        with archives.opened(infile.path, "a REFI-QDA project") as archive:
            root = project.project_root(archive, infile)
    elif infile.path.stat().st_size > archives.SMALL:
        raise infile.error(f"a codebook may hold {archives.SMALL >> 20} MB. Export only the codes.")
    else:
        root = archives.parse_xml(infile.path.read_bytes(), infile.path)
    return project.codes(root, infile, case_codes(root))[0]


def read(infile: Input) -> Iterator[pl.DataFrame]:
    """A row for each sentence and each person who coded its source; or the rows that we wrote."""
    with archives.opened(infile.path, "a REFI-QDA project") as archive:
        root = project.project_root(archive, infile)
        sources = Sources(root, archive, infile)
        documents, notes = sources.documents(), sources.notes()
    cases = Cases(root, infile)
    infile.codebook, labels = project.codes(root, infile, cases.codes)
    codings = Codings(labels, project.users(root), cases.codes, infile)
    convention = offsets.choose([each.selected for each in documents], root.get("origin", ""), infile)
    every = list(_coded(documents, convention, codings))
    if not any(coded.own for coded in every):
        infile.unit = "sentences"
    settle_unread(every, infile)
    rows: list[Row] = []
    for coded in every:
        found = rows_of(coded, cases.metadata(coded.document, coded.ranges, coded.units, bool(coded.own)))
        add_memos(found, coded, notes, codings)
        rows += [row for _, _, row in found]
    rows.sort(
        key=lambda row: order if isinstance(order := row.pop(ORDER, None), int) else len(documents) << 32
    )
    yield from jsonl.from_records(rows, infile, "sentence")


def _coded(documents: list[Document], convention: str, codings: Codings) -> Iterator[Coded]:
    count = 0
    with task("Reading the project", len(documents)) as advance:
        for document in documents:
            ranges = ranges_of(document, convention, codings.infile)
            highlights, unplaced = highlights_of(document, ranges, codings)
            own = own_rows(document, ranges)
            units = sorted({bounds for bounds, _ in own}) or _sentences(document.selected.text)
            count += sum(max(len(touched(units, each)) - 1, 0) for each in highlights)
            count += len(units) * max(len({each.user for each in highlights}) - 1, 0)
            if count > MAX_MARKS:
                raise codings.infile.error(
                    f"its highlights cover over {MAX_MARKS:,} sentences. Export it in parts."
                )
            marks = marks_of(document.selected.text, units, highlights)
            by_model = marks.pop(project.MODEL_USER, {})
            yield Coded(document, ranges, units, own, marks, by_model, unplaced)
            advance(1)


def _sentences(text: str) -> list[Bounds]:
    from notelens.text.sentences import split

    return split(text) or [(0, 0)]
