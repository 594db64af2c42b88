"""Reading REFI-QDA projects and codebooks."""

from collections.abc import Iterator
from itertools import pairwise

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
from notelens.formats.tables import jsonl

MAX_MARKS = 5_000_000  # pairs of a sentence and a highlight or coder, beyond one for each
# A coder may have stopped part-way where a source ends in more uncoded sentences than this, and in this many
# times the longest run that she left between or before her codes anywhere.
LONG_TAIL, TIMES_LONGEST_GAP = 50, 3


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
    _settle_unfinished(every, infile)
    rule = infile.options.empty_labels
    last_coded = max((number for number, coded in enumerate(every) if coded.marks), default=0)
    rows: list[Row] = []
    blank = 0
    for number, coded in enumerate(every):
        metadata = cases.metadata(coded.document, coded.ranges, coded.units, bool(coded.own))
        found = rows_of(coded, metadata, rule == "none" or (rule == "until-last" and number < last_coded))
        add_memos(found, coded, notes, codings)
        rows += [row for _, _, row in found]
        blank += len(found) * (not coded.own and not coded.marks)
    if rule != "until-last":
        infile.empty_documents(blank * (blank < len(rows)), "documents that no person coded")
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


def _settle_unfinished(every: list[Coded], infile: Input) -> None:
    """Where coding stops long before a source ends, only the user knows whether the rest was read."""
    if infile.options.empty_labels == "none":
        return
    longest: dict[str, int] = {}
    lasts = []
    for coded in every:
        for user, marks in coded.marks.items() if not (coded.own or coded.is_labelled) else ():
            # A code on the whole source says nothing of how far its coder read.
            places = [
                at for at, unit in enumerate(coded.units) if any(each.is_span for each in marks.get(unit, ()))
            ]
            if places:
                gaps = (after - before - 1 for before, after in pairwise([-1, *places]))
                longest[user] = max(longest.get(user, 0), *gaps)
                lasts.append((coded, user, places[-1] + 1))
    for coded, user, reached in lasts:
        if len(coded.units) - reached <= max(LONG_TAIL, TIMES_LONGEST_GAP * longest[user]):
            continue
        cause = f"its coding stops at sentence {reached:,} of {len(coded.units):,}"
        if infile.options.empty_labels is None and not infile.streaming:
            choices = {
                "unread": "the rest was not read, nor was any source without codes",
                "none": "everything was read, sources without codes too",
            }
            cause += ", and nothing says whether the rest was read."
            raise infile.ask(cause, "empty_labels", choices, f"source {coded.document.name!r}")
        infile.note(f"source {coded.document.name!r}: {cause}, and the rest counts as not read.")
        coded.read_until[user] = reached
