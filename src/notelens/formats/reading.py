"""Any mix of files, folders and frames as one corpus, whole or in batches."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import polars as pl

from notelens.core.codebook import Code, ancestors
from notelens.core.corpus import NAMES, RESERVED, Corpus
from notelens.core.progress import log
from notelens.formats import cases, overlap, recutting
from notelens.formats.batches import rebatched
from notelens.formats.frames import stack
from notelens.formats.input import listed
from notelens.formats.locating import find_inputs
from notelens.formats.options import ReadOptions
from notelens.formats.registry import READERS
from notelens.formats.settling import Settled, explained, settle
from notelens.formats.spellings import Spellings, label_key
from notelens.formats.tables import blanks, columns, native_rows
from notelens.formats.understood import ReadCounts, describe

DEFAULTS = ReadOptions()
COMPARED_BYTES = 256 << 20  # several inputs that are no larger are held whole, even when read in batches


def read(inputs: Sequence[Any], options: ReadOptions = DEFAULTS, *, sure: bool = True) -> Corpus:
    """One corpus from paths and frames. One line of what was understood is logged.

    An input with two readings raises an `Ambiguity`. Work that gives no figure may pass `sure=False`: rows that
    may or may not have been read are then marked in `labels_in_doubt`, and the question comes up later.
    """
    return _read(_settled(inputs, options, streaming=False), sure)


def read_batches(
    inputs: Sequence[Any], options: ReadOptions = DEFAULTS, rows: int = 50_000
) -> Iterator[Corpus]:
    """The rows of `read` with `sure=False`, about `rows` at a time, never cut between neighbours in a document.

    Batches may differ in their columns. An input with no rows gives one empty batch.
    """
    found = _settled(inputs, options, streaming=True)
    texts = [each for each in found if each.layout.kind == "texts"]
    has_cases = any(each.layout.kind == "cases" for each in found)
    if has_cases or (len(texts) > 1 and sum(map(_size, texts)) <= COMPARED_BYTES):
        corpus = _read(found, sure=False)
        return map(corpus.with_frame, rebatched([corpus.frame], rows))
    return _streamed(found, texts, rows)


def _settled(inputs: Sequence[Any], options: ReadOptions, streaming: bool) -> list[Settled]:
    found = settle(find_inputs(inputs, options, streaming))
    for each in found:
        if each.error:
            raise each.error
    return found


def _size(each: Settled) -> int:
    infile = each.infile
    if infile.documents:  # a guess that spares a look at each file
        return 2_000 * len(infile.documents)
    return 0 if infile.frame is not None else infile.path.stat().st_size


def _read(found: list[Settled], sure: bool) -> Corpus:
    corpus = combined({each: stack(list(frames_of(each, sure))) for each in found}, sure)
    log.info(ReadCounts().add(corpus).line([each.infile for each in found]))
    return corpus


def _streamed(found: list[Settled], texts: list[Settled], rows: int) -> Iterator[Corpus]:
    spellings, tally = Spellings(code.label for code in _codebook(found)), ReadCounts()
    frames = overlap.combine({each.infile: partial(_streamed_frames, each, found) for each in texts})
    for frame in rebatched(frames, rows):
        batch = _corpus(frame, found, spellings)
        tally.add(batch)
        yield batch
    log.info(tally.line([each.infile for each in found]))


def _streamed_frames(each: Settled, found: list[Settled]) -> Iterator[pl.DataFrame]:
    yield from (_with_absent_labels(frame, each, found) for frame in frames_of(each, sure=False))
    if each.table and len(found) > 1:
        each.table.release()


def frames_of(each: Settled, sure: bool) -> Iterator[pl.DataFrame]:
    """One input's native rows. A codebook has none."""
    infile = each.infile
    with explained(infile):
        if each.layout.kind == "codebook":
            return
        module = (
            "formats.documents.plaintext" if infile.documents else READERS.get(infile.path.suffix.lower())
        )
        if each.table:
            describe(each.layout, infile)
            frames = native_rows.read(each.table, each.layout)
        elif module == "study.reviewdb":
            corpus = import_module(f"notelens.{module}").read(infile.path, infile.options)
            infile.codebook, infile.notes, infile.unit = corpus.codebook, list(corpus.notes), corpus.unit
            frames = iter([corpus.frame])
        else:
            frames = import_module(f"notelens.{module}").read(infile)
        yield from (blanks.without_doubt(frame, infile, sure) for frame in frames)


def combined(held: Mapping[Settled, pl.DataFrame], sure: bool = True) -> Corpus:
    """One corpus from each input's rows: cut alike, told apart where ids clash, and joined to the case sheets."""
    found = list(held)
    rows = {each: _with_absent_labels(frame, each, found) for each, frame in held.items()}
    texts = {each: frame for each, frame in rows.items() if each.layout.kind == "texts"}
    sheets = {each: frame for each, frame in rows.items() if each.layout.kind == "cases"}
    for each in sheets if not texts else ():
        cause = "it has ids but no text. If it is a case sheet, name the documents beside it."
        raise each.infile.ask(f"{cause} The columns: {listed(list(each.layout.roles))}.", "text_column", {})
    if len(texts) > 1:
        recutting.recut(texts, sure)
    frame = stack(list(overlap.combine({each.infile: partial(iter, [rows]) for each, rows in texts.items()})))
    frame, are_documents = cases.join(frame, sheets)
    for each in texts if are_documents else ():
        each.infile.unit = "documents"
    unused = [name for name in (*RESERVED[1:], "coder") if name in frame.columns and not frame[name].count()]
    return _corpus(frame.drop(unused), found, Spellings(code.label for code in _codebook(found)))


def _with_absent_labels(frame: pl.DataFrame, each: Settled, found: list[Settled]) -> pl.DataFrame:
    """Where a table has a column for each label, nobody looked for those that only other inputs have."""
    names = each.layout.columns("flag", "excerpt")
    if not names or names[0].lower().startswith(columns.LABEL):  # ours has columns only for the labels in use
        return frame
    codebook = _codebook(found)
    own = {label_key(label) for label in each.layout.labels}
    own |= {
        label_key(parent)
        for label, above in ancestors(codebook).items()
        if label_key(label) in own
        for parent in above
    }
    others = [*(code.label for code in codebook), *(label for one in found for label in one.layout.labels)]
    absent = [label for label in dict.fromkeys(others) if label_key(label) not in own]
    if not absent:
        return frame
    earlier = pl.col("unknown").fill_null([]) if "unknown" in frame.columns else pl.lit([], NAMES)
    return frame.with_columns(
        unknown=pl.when(pl.col("labels").is_not_null()).then(pl.concat_list(earlier, pl.lit(absent)))
    )


def _codebook(found: Sequence[Settled]) -> tuple[Code, ...]:
    codes: dict[str, Code] = {}
    for code in (code for each in found for code in each.infile.codebook):
        codes.setdefault(code.label, code)
    return tuple(codes.values())


def _corpus(frame: pl.DataFrame, found: Sequence[Settled], spellings: Spellings) -> Corpus:
    if "scores" in frame.columns and frame.schema["scores"] == pl.Null:
        frame = frame.drop("scores")
    frame = spellings.applied(frame)
    notes = [note for each in found for note in each.infile.notes]
    notes += [f"The label {typed!r} is read as {name!r}." for typed, name in spellings.changed.items()]
    units = {each.infile.known_unit for each in found if each.layout.kind == "texts"}
    return Corpus(frame, _codebook(found), tuple(notes), units.pop() if len(units) == 1 else None)
