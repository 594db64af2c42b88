"""The layout of every input, settled together: a codebook or a coded sample tells how to read the rest."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module

from notelens.core.errors import NotelensError
from notelens.formats.frames import stack
from notelens.formats.input import Input, listed
from notelens.formats.registry import FRAMES, TABLES
from notelens.formats.tables import codetables, columns, flags, layout, table, textcolumn
from notelens.formats.tables.header import UNNAMED
from notelens.formats.tables.layout import LABEL_ROLES, Layout
from notelens.formats.tables.table import InputTable


@dataclass(eq=False)
class Settled:
    """An input with its layout, and its table if it is one. `error` is what stops it from being read."""

    infile: Input
    layout: Layout = field(default_factory=Layout)
    table: InputTable | None = None
    error: NotelensError | None = None


def settle(infiles: Sequence[Input]) -> list[Settled]:
    """Every input's layout. Errors are kept and not raised, so that a page can show each beside its input."""
    found = [Settled(infile) for infile in infiles]
    for each in found:
        with _kept(each, len(found)):
            _open(each, is_alone=len(found) == 1)
    known = tuple(code.label for infile in infiles for code in infile.codebook)
    tables = [each for each in found if each.table and not each.error]
    for each in found:
        each.infile.known_labels = known
    for each in tables:
        with _kept(each, len(found)):
            _settle(each)
    tables = [each for each in tables if not each.error and each.layout.kind != "codebook"]
    for each in tables:
        if each.layout.labels_guessed and len(found) > 1:
            with _kept(each, len(found)):
                _check_guess(each, [other for other in tables if other is not each])
    if all(each in tables or each.infile.documents or each.layout.kind == "codebook" for each in found):
        for each in tables[:1]:
            missing = [
                name for name in each.infile.unmatched if all(name in one.infile.unmatched for one in tables)
            ]
            each.error = each.infile.unmatched[missing[0]] if missing else each.error
    return found


@contextmanager
def explained(infile: Input) -> Iterator[None]:
    """Turn the system's errors in reading into ours."""
    try:
        yield
    except OSError as error:
        raise NotelensError(
            f"{error.filename or infile.path} could not be read: {error.strerror or 'it is damaged'}. "
            "Check your permissions, and close it in other programs."
        ) from error


@contextmanager
def _kept(each: Settled, inputs: int) -> Iterator[None]:
    """Keep a step's error, and no more of a streamed table than its share of the memory."""
    try:
        with explained(each.infile):
            yield
    except NotelensError as error:
        each.error = error
    else:
        is_held = each.table and each.infile.streaming and inputs > 1 and "sample" in vars(each.table)
        if each.table and is_held and each.table.sample.estimated_size() * inputs > 4 * table.HELD_BYTES:
            each.table.release()


def tables_in(infile: Input) -> list[InputTable]:
    """A table for each sheet of an input, or none if it is not in a format of tables."""
    module = FRAMES if infile.frame is not None else TABLES.get(infile.path.suffix.lower())
    if infile.documents or module is None:
        return []
    found = import_module(f"notelens.{module}").open_tables(infile)
    if not found:
        raise infile.error("all its sheets are hidden. Show one, or name it with --sheet.")
    return found


def _open(each: Settled, is_alone: bool) -> None:
    infile = each.infile
    tables = tables_in(infile)
    if not tables:
        if not infile.documents and infile.path.suffix.lower() == ".qdc":
            from notelens.formats.refi.reader import read_codes

            infile.codebook, each.layout = read_codes(infile), Layout("codebook")
        return
    each.table, each.layout = tables[0], layout.described(tables[0])
    books = [one for one in tables if len(tables) > 1 and not _is_named(one) and codetables.is_codebook(one)]
    each.table = _sheet([one for one in tables if one not in books], infile, bool(books)) or books[0]
    each.layout = layout.described(each.table)
    each.layout = layout.described(each.table, layout.kind_of(each.table, is_alone))
    for book in dict.fromkeys(books + [each.table] * (each.layout.kind == "codebook")):
        codes = codetables.read(book)
        # Beside its texts, a workbook of ours lists the labels in use even where there is no codebook.
        if book is each.table or any(code.definition or code.phrases or code.parent for code in codes):
            infile.codebook += codes
            infile.note(
                f"{f'the sheet {book.sheet!r} is ' * bool(books)}a codebook of {len(codes):,} labels."
            )


def _is_named(one: InputTable) -> bool:
    """True of the sheet that the options point to."""
    options = one.infile.options
    if options.sheet:
        return options.sheet.casefold() == (one.sheet or "").casefold()
    return bool(options.text_column) and columns.plain(options.text_column or "") in map(
        columns.plain, one.names
    )


def _sheet(tables: list[InputTable], infile: Input, has_codebook: bool) -> InputTable | None:
    """The one sheet of data. A sheet with only "Notes" at its top is about the data."""
    if len(tables) == 1 and not has_codebook:
        return tables[0]
    named = [one for one in tables if _is_named(one)]
    headed = [one for one in tables if one.has_header and not _is_memo(one)]
    options = infile.options
    texts = named or [
        one
        for one in headed
        if (options.text_column is None or "text_column" in infile.shared) and _holds_texts(one)
    ]
    found = (
        [one for one in texts if one.sample.height] or texts[:1] or [one for one in headed if _has_ids(one)]
    )
    if len(found) > 1 and (whole := _quotations_by_code(found)):
        return whole
    if len(found) > 1:
        names = [one.sheet or "" for one in found]
        raise infile.ask(f"the sheets {listed(names)} each hold data.", "sheet", dict.fromkeys(names, ""))
    if found and len(found[0].sheets) > 1:
        infile.note(f"read the sheet {found[0].sheet!r}.")
    return next(iter(found or (() if has_codebook else headed or tables)), None)


def _quotations_by_code(sheets: list[InputTable]) -> InputTable | None:
    """ATLAS.ti can give each code a sheet, and repeats a quotation's row on the sheets of all its codes."""
    names = sheets[0].names
    if not {"ID", "Quotation Content", "Codes"} <= set(names) or any(one.names != names for one in sheets):
        return None
    rows = stack([one.whole() for one in sheets], native=False).unique(
        names, keep="first", maintain_order=True
    )
    return (
        replace(sheets[0], parse=lambda: iter([rows]), sheet=None) if rows["ID"].is_unique().all() else None
    )


def _is_memo(one: InputTable) -> bool:
    return {columns.plain(name) for name in one.names if not name.startswith(UNNAMED)} <= columns.REMARKS


def _has_ids(one: InputTable) -> bool:
    return bool(columns.tiers("doc", one.names) or columns.tiers("person", one.names))


def _holds_texts(one: InputTable) -> bool:
    found = textcolumn.candidates(one)
    is_named = any(not columns.is_weak("text", name) for name in found)
    return is_named or (bool(found) and (_has_ids(one) or bool(columns.tiers("labels", one.names))))


def _settle(each: Settled) -> None:
    assert each.table is not None
    each.layout = layout.settle(each.table, each.layout.kind)
    each.infile.unit = each.layout.unit


def _check_guess(each: Settled, others: list[Settled]) -> None:
    """Columns that only look like labels must square with what the other inputs say."""
    infile, chosen = each.infile, each.layout.columns(*LABEL_ROLES)
    # A sample holds the same facts about its documents as the study that it was drawn from.
    facts = frozenset(
        name for other in others for name in other.layout.columns("metadata")
        if name in chosen and other.table and other.table.sample[name].count()
        and (other.layout.columns(*LABEL_ROLES) or set(chosen) - set(other.layout.roles))
    )  # fmt: skip
    if facts:
        infile.known_metadata = facts
        _settle(each)
        chosen = each.layout.columns(*LABEL_ROLES)
    ours = {label.casefold() for label in each.layout.labels}
    if not chosen or ours & {label.casefold() for label in infile.known_labels}:
        return
    coded = [other for other in others if other.layout.labels]
    theirs = {label.casefold() for other in coded for label in other.layout.labels}
    size = each.table.sample.height if each.table else 0
    is_largest = all(other.table and other.table.sample.height <= size for other in coded)
    is_apart = bool(theirs or infile.known_labels) and not ours & theirs
    if is_apart and not is_largest and all(other.layout.labels_guessed for other in coded):
        return  # the larger table is asked first
    beside_facts = (
        each.layout.kind == "cases"
        and not ours & theirs
        and any(
            each.table and not flags.is_yes_or_no(each.table.sample[name])
            for name in each.layout.columns("metadata")
        )
    )
    is_part = (
        each.layout.columns("flag")
        and ours < theirs
        and all(
            other.layout.labels_guessed and other.table and other.table.sample.height < size
            for other in coded
        )
    )
    if is_apart or beside_facts or is_part:
        choices = {"none": "they are metadata", ",".join(chosen): "they are labels"}
        raise infile.ask(
            f"{listed(chosen)} could be labels, or facts about the documents.", "label_columns", choices
        )
