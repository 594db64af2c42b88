"""The same writing in two inputs, cut in different ways: whole documents, sentences or highlighted passages.

Left alone, each document would count twice. The coded input decides the unit, and the other is made to fit.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl

from notelens.core.corpus import NAMES, SPANS
from notelens.formats import wholes
from notelens.formats.frames import stack
from notelens.formats.settling import Settled
from notelens.formats.tables import columns
from notelens.stats.matching import comparable

Held = dict[Settled, pl.DataFrame]
Row = dict[str, Any]


def recut(held: Held) -> None:
    """Make the frames of all inputs agree with those of the study's texts: any folders, and the largest other input."""
    uncoded = [each for each in held if not _is_coded(held[each])]
    largest = max(uncoded or held, key=lambda each: held[each].height)
    for base in dict.fromkeys([*(each for each in uncoded if each.infile.documents), largest]):
        for other in held:
            is_below = not base.infile.documents and other.infile.documents and other in uncoded
            if other is not base and not is_below and "doc" in held[base].columns and held[other].height:
                _fit(held, base, other)


def _is_coded(frame: pl.DataFrame) -> bool:
    return "labels" in frame.columns and bool(frame["labels"].count())


def _documents(frame: pl.DataFrame) -> pl.DataFrame:
    """For each document, its `whole` text to compare and how many `rows` one coder has of it."""
    rows = frame.select(
        "doc", comparable(pl.col("text")), coder="coder" if "coder" in frame.columns else pl.lit(0)
    )
    readings = rows.drop_nulls("doc").group_by("doc", "coder", maintain_order=True)
    return (
        readings.agg(whole=pl.col("text").str.join(""), rows=pl.len())
        .unique("doc", keep="first", maintain_order=True)
        .drop("coder")
    )


def _fit(held: Held, base: Settled, other: Settled) -> None:
    own = held[other]
    has_ids = "doc" in own.columns and bool(own["doc"].count())
    numbered = own if has_ids else own.with_columns(doc=pl.format("\0{}", pl.col("text").hash()))
    theirs, ours = _documents(held[base]), _documents(numbered)
    by_id = ours.with_columns(
        match=ours["doc"].replace_strict(
            wholes.matches(ours["doc"], theirs["doc"]), default=None, return_dtype=pl.String
        )
    )
    by_text = theirs.filter(pl.col("whole").is_unique() & (pl.col("whole") != "")).select("whole", same="doc")
    pairs = by_id.join(by_text, on="whole", how="left", maintain_order="left")
    if pairs["same"].count() * 2 > max(
        min(ours.height, theirs.height), 2 * (pairs["match"] == pairs["same"]).sum()
    ):
        pairs = pairs.with_columns(match="same")  # other ids, or none, but the same documents
    pairs = pairs.drop_nulls("match").join(
        theirs, left_on="match", right_on="doc", suffix="_base", maintain_order="left"
    )
    if pairs.is_empty():
        return
    names = dict(pairs.select("doc", "match").rows())
    texts = dict(theirs.filter(pl.col("doc").is_in(pairs["match"].implode())).select("doc", "whole").rows())
    renamed = numbered.with_columns(
        pl.col("doc").replace(names) if has_ids else pl.col("doc").replace_strict(names, default=None)
    )
    parts = renamed.filter(numbered["doc"].is_in(list(names))).select("doc", comparable(pl.col("text")))
    if sum(text in texts[doc] for doc, text in parts.rows()) * 2 <= parts.height:
        return _refuse_strangers(base, other, pairs, ours.height)
    held[other] = renamed
    is_same = pairs["whole"] == pairs["whole_base"]
    if (
        pairs["rows"].max() == 1
        and is_same.sum() * 2 > pairs.height
        and (pairs["rows_base"].filter(is_same) > 1).any()
    ):
        return _as_documents(held, base, other)
    if not _is_coded(held[base]):
        covered = pairs["match"].filter(is_same)
        is_split = theirs["rows"].max() == 1 and bool((~is_same | (pairs["rows"] > 1)).any())
        if is_split and (other.layout.unit == "passages" or (pairs["rows"] > 1).any()):
            held[base], base.infile.unit = _sentences(held[base]), "sentences"
        if other.layout.unit == "passages" or _are_cut_otherwise(
            held[base], parts.filter(~pl.col("doc").is_in(covered.implode()))
        ):
            _onto_sentences(held, base, other, set(texts))
        elif _are_cut_otherwise(held[base], parts, most=0):
            held[base] = _with_rows_of(held[base], renamed, covered)
    elif theirs["rows"].max() == 1 and (pairs["rows"].filter(is_same) > 1).any():
        _as_documents(held, other, base)
    return None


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


def _are_cut_otherwise(base: pl.DataFrame, parts: pl.DataFrame, most: float = 0.2) -> bool:
    """True if over `most` of the parts are no row of the base. A few may be sentences that a coder mended."""
    rows = base.filter(pl.col("doc").is_in(parts["doc"].implode())).select("doc", comparable(pl.col("text")))
    return parts.join(rows, on=["doc", "text"], how="anti").height > most * parts.height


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


def _onto_sentences(held: Held, base: Settled, other: Settled, documents: set[str]) -> None:
    """Passages become labels and spans on the sentences that they touch. The rest of their documents was read."""
    frame = held[other]
    is_matched = (
        frame["doc"].is_in(list(documents)).fill_null(False) & frame["labels"].is_not_null()
        if _is_coded(frame)
        else None
    )
    if is_matched is None:
        return
    sentences = held[base].filter(pl.col("doc").is_in(list(documents))).group_by("doc").agg("text")
    by_doc, keys = (
        dict(sentences.rows()),
        [name for name in ("doc", "person", "coder") if name in frame.columns],
    )
    rows = [
        dict(zip(keys, key, strict=True)) | row
        for key, passages in frame.filter(is_matched).group_by(keys, maintain_order=True)
        for row in _coded_sentences(by_doc[key[0]], passages)
    ]
    schema = dict.fromkeys([*keys, "text"], pl.String) | {"labels": NAMES, "spans": SPANS}
    held[other] = stack([pl.DataFrame(rows, schema), frame.filter(~is_matched)])
    other.infile.unit = base.infile.unit
    other.infile.note(f"its passages label the sentences of {base.infile.path} that they touch.")


def _coded_sentences(sentences: list[str], passages: pl.DataFrame) -> Iterator[Row]:
    # Each character that takes part in comparisons, with its sentence and its place there.
    characters = (
        pl.DataFrame({"text": sentences})
        .with_row_index("sentence")
        .with_columns(pl.col("text").str.split(""))
        .explode("text")
    )
    kept = characters.with_columns(
        comparable(pl.col("text")), place=pl.int_range(pl.len()).over("sentence")
    ).filter(pl.col("text") != "")
    whole, numbers, places = "".join(kept["text"]), kept["sentence"].to_list(), kept["place"].to_list()
    spans: list[list[Row]] = [[] for _ in sentences]
    ends: dict[str, int] = {}  # a passage that is listed twice stands in two places
    for text, key, labels in passages.select(
        "text", comparable(pl.col("text")).alias("key"), "labels"
    ).rows():
        start = max(whole.find(key, ends.get(key, 0)), whole.find(key)) if key else -1
        if start < 0:
            yield {
                "text": text,
                "labels": labels,
                "spans": None,
            }  # it was retyped, and stays a row of its own
            continue
        ends[key] = end = start + len(key)
        for number in dict.fromkeys(numbers[start:end]):
            own = [
                place for at, place in zip(numbers[start:end], places[start:end], strict=True) if at == number
            ]
            spans[number] += [{"start": own[0], "end": own[-1] + 1, "label": label} for label in labels]
    for text, found in zip(sentences, spans, strict=True):
        yield {"text": text, "labels": list(dict.fromkeys(span["label"] for span in found)), "spans": found}
