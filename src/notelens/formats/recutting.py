"""The same writing in two inputs, cut in different ways: whole documents, sentences or highlighted passages.

Left alone, each document would count twice. The coded input decides the unit, and the other is made to fit.
"""

import numpy as np
import polars as pl

from notelens.core.corpus import NAMES
from notelens.formats import passages, wholes
from notelens.formats.frames import stack
from notelens.formats.settling import Settled
from notelens.formats.tables import blanks, columns
from notelens.stats.matching import comparable

Held = dict[Settled, pl.DataFrame]
# This share of an input's rows may differ from the study's because a coder cut or joined sentences.
_MENDED = 0.2


def recut(held: Held, sure: bool) -> None:
    """Make every input's rows agree with the study's texts: any folders, and the largest other input."""
    uncoded = [each for each in held if not _is_coded(held[each])]
    largest = max(uncoded or held, key=lambda each: held[each].height)
    for base in dict.fromkeys([*(each for each in uncoded if each.infile.documents), largest]):
        for other in held:
            was_base = not base.infile.documents and other.infile.documents and other in uncoded
            if other is not base and not was_base and "doc" in held[base].columns and held[other].height:
                _fit(held, base, other, sure)


def _is_coded(frame: pl.DataFrame) -> bool:
    return "labels" in frame.columns and bool(frame["labels"].count())


def _texts(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select("doc", comparable(pl.col("text")))


def _documents(frame: pl.DataFrame) -> pl.DataFrame:
    """For each document, its `whole` text to compare and how many `rows` its first coder has of it."""
    rows = _texts(frame).with_columns(coder=frame.get_column("coder", default=None)).drop_nulls("doc")
    readings = rows.group_by("doc", "coder", maintain_order=True).agg(
        whole=pl.col("text").str.join(""), rows=pl.len()
    )
    return readings.unique("doc", keep="first", maintain_order=True).drop("coder")


def _pairs(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """Our documents that have a `match` among theirs, by id or else, if most do, by text; and both sides' facts."""
    by_id = wholes.matches(ours["doc"], theirs["doc"])
    by_text = theirs.filter(pl.col("whole").is_unique(), pl.col("whole") != "").select("whole", same="doc")
    pairs = ours.with_columns(match=ours["doc"].replace_strict(by_id, default=None, return_dtype=pl.String))
    pairs = pairs.join(by_text, on="whole", how="left", maintain_order="left")
    agreeing = (pairs["match"] == pairs["same"]).sum()
    if pairs["same"].count() * 2 > max(min(ours.height, theirs.height), 2 * agreeing):
        pairs = pairs.with_columns(match="same")
    return pairs.join(
        theirs, left_on="match", right_on="doc", suffix="_base", coalesce=False, maintain_order="left"
    )


def _fit(held: Held, base: Settled, other: Settled, sure: bool) -> None:
    own = held[other]
    has_ids = "doc" in own.columns and bool(own["doc"].count())
    own = own if has_ids else own.with_columns(doc=pl.format("\0{}", pl.col("text").hash()))
    theirs, ours = _documents(held[base]), _documents(own)
    pairs = _pairs(ours, theirs)
    if pairs.is_empty():
        return
    names = dict(pairs.select("doc", "match").rows())
    renamed = own.with_columns(own["doc"].replace_strict(names, default=own["doc"] if has_ids else None))
    parts = _texts(renamed.filter(own["doc"].is_in(list(names))))
    texts = dict(pairs.select("match", "whole_base").rows())
    if sum(text not in texts[doc] for doc, text in _strays(held[base], parts).rows()) * 2 >= parts.height:
        _refuse_strangers(base, other, pairs, ours.height)
        return
    held[other] = renamed
    same = pairs.filter(pl.col("whole") == pl.col("whole_base"))
    are_ours_whole, are_theirs_whole = pairs["rows"].max() == 1, theirs["rows"].max() == 1
    if are_ours_whole and same.height * 2 > pairs.height and (same["rows_base"] > 1).any():
        _as_documents(held, cut=base, whole=other)
    elif _is_coded(held[base]):
        if are_theirs_whole and (same["rows"] > 1).any():
            _as_documents(held, cut=other, whole=base)
    else:
        is_export = other.layout.unit == "passages" and _is_coded(renamed)
        if are_theirs_whole and (is_export or not are_ours_whole):
            held[base], base.infile.unit = _sentences(held[base]), "sentences"
        partial = parts.filter(~pl.col("doc").is_in(same["match"].implode()))
        if is_export or (
            _is_coded(renamed) and _strays(held[base], partial).height > _MENDED * partial.height
        ):
            _as_highlights(held, base, other, list(texts), sure)
        elif _strays(held[base], parts).height:
            held[base] = _with_rows_of(held[base], renamed, same["match"])


def _strays(base: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """The parts that are no row of the base."""
    rows = _texts(base.filter(pl.col("doc").is_in(parts["doc"].implode())))
    return parts.join(rows, on=["doc", "text"], how="anti")


def _refuse_strangers(base: Settled, other: Settled, pairs: pl.DataFrame, documents: int) -> None:
    """A sheet about the documents may have a column of summaries, which would double them."""
    is_doubtful = base.infile.documents or any(
        columns.is_weak("text", name) for name in other.layout.columns("text")
    )
    is_sheet = other.table and pairs["rows"].max() == 1 and pairs.height * 2 > documents
    if is_sheet and is_doubtful and not other.infile.options.read_as:
        choices = {"cases": "its rows are about those documents", "texts": "they are other documents"}
        raise other.infile.ask(f"it has the ids of {base.infile.path}, but other texts.", "read_as", choices)


def _as_documents(held: Held, cut: Settled, whole: Settled) -> None:
    if _is_coded(held[cut]):
        cause = f"it codes whole documents that {cut.infile.path} codes in parts. One study has one unit."
        if _is_coded(held[whole]):
            raise whole.infile.ask(cause, "label_columns", {"none": "leave its codes out"})
        held[whole] = _with_rows_of(_sentences(held[whole]), held[cut], held[cut]["doc"])
        return
    given = held[whole].select("doc", given="text").drop_nulls().unique("doc", keep="first")
    frame = wholes.joined(held[cut]).join(given, on="doc", how="left", maintain_order="left")
    held[cut] = frame.with_columns(text=pl.coalesce("given", "text")).drop("given")
    cut.infile.unit = whole.infile.unit = "documents"
    cut.infile.note(f"its documents are kept whole, as in {whole.infile.path}.")


def _sentences(frame: pl.DataFrame) -> pl.DataFrame:
    from notelens.formats.documents.plaintext import sentences

    rows = sentences([str(number) for number in range(frame.height)], frame["text"].to_list())
    return frame[rows["doc"].cast(pl.UInt32)].with_columns(rows["text"], rows["offset"])


def _with_rows_of(base: pl.DataFrame, other: pl.DataFrame, documents: pl.Series) -> pl.DataFrame:
    """The base, with these documents cut as the other input's first coder has them."""
    rows = other.filter(pl.col("doc").is_in(documents.implode()))
    if "coder" in rows.columns:
        rows = rows.filter(pl.col("coder").eq_missing(pl.col("coder").first().over("doc")))
    base = base.with_row_index("\0")
    is_recut = base["doc"].is_in(rows["doc"].implode()).fill_null(False)
    facts = base.filter(is_recut).unique("doc", keep="first").drop("text", "offset", strict=False)
    rows = rows.select("doc", "text").join(facts, on="doc", maintain_order="left")
    return stack([base.filter(~is_recut), rows]).sort("\0", maintain_order=True).drop("\0")


def _as_highlights(held: Held, base: Settled, other: Settled, documents: list[str], sure: bool) -> None:
    """Passages label the sentences that they touch. A document with none may or may not have been read."""
    infile, frame = other.infile, held[base]
    held[other] = passages.onto_sentences(held[other], frame.filter(pl.col("doc").is_in(documents)))
    infile.unit = base.infile.unit
    infile.note(f"its passages label the sentences of {base.infile.path} that they touch.")
    is_coded = frame["doc"].is_in(documents).fill_null(False)
    marks = np.where(is_coded, blanks.Filling.LABELS, blanks.Filling.BLANK)
    read, doubt = blanks.settle(marks, blanks.readers_of(frame.select("doc")), infile)
    if sure and infile.doubt and doubt.any():
        raise infile.doubt
    if (empty := pl.Series(read) & ~is_coded).any():
        held[other] = stack(
            [held[other], frame.filter(empty).select("doc", "text", labels=pl.lit([], NAMES))]
        )
    if doubt.any():
        held[base] = frame.with_columns(pl.when(pl.Series(doubt)).then(True).alias(blanks.IN_DOUBT))
