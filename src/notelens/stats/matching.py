"""Find the same sentence in several coders' rows or several files."""

import unicodedata

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus

SETTLED = "(settled)"  # the `coder` of a row that ends the coders' disagreement on its sentence
# Rows that differ in one of these columns may be copies of one sentence.
ORIGINS = ("coder", "input_file")
# Where no document is named and fewer texts than this recur, they are a coincidence, such as "Thank you."
LEAST_OVERLAP = 0.1
# Word curls these, and a spreadsheet adds or drops a leading apostrophe.
_QUOTES = "'‘’ʼ`´\"“”„"


def comparable(text: pl.Expr) -> pl.Expr:
    """Text without what programs change unasked: spacing, quotation marks and how accents are composed."""
    return text.str.normalize("NFC").str.replace_all(f"[\\s\u200b\ufeff{_QUOTES}]+", "").name.keep()


def sentence_ids(corpus: Corpus) -> np.ndarray:
    """Number the sentences from 0, so that copies share a number.

    Copies have the same document and `comparable` text. A text that one coder has twice in a document is two
    sentences, matched by `offset` or else in order. Where no document is named, the person stands in for it.
    """
    origins = [name for name in ORIGINS if name in corpus.frame.columns and corpus.frame[name].n_unique() > 1]
    if not origins:
        return np.arange(len(corpus))
    keys = corpus.frame.select(
        *origins,
        comparable(pl.col("text")),
        doc=corpus.column("doc").fill_null(corpus.column("person")),
    ).with_row_index("row")
    if keys["doc"].null_count() and _overlap(keys, origins) < LEAST_OVERLAP:
        keys = keys.with_columns(pl.col("doc").fill_null(pl.format("\0{}", "row")))
    keys = keys.with_columns(same=pl.col("row").min().over("doc", "text"))
    keys = keys.with_columns(repeat=pl.int_range(pl.len()).over("same", *origins))
    if keys["repeat"].max() or "coder" in origins:
        keys = _with_repeats_told_apart(corpus, keys, origins)
    first = keys.select(pl.col("row").min().over("same", "repeat"))
    return np.unique(first.to_series().to_numpy(), return_inverse=True)[1]


def _overlap(keys: pl.DataFrame, origins: list[str]) -> float:
    """The largest share of one coder's or file's distinct texts that another has too."""
    distinct = keys.select(*origins, "text").unique().with_columns(shared=pl.len().over("text") > 1)
    return float(distinct.group_by(origins).agg(pl.col("shared").mean())["shared"].to_numpy().max())


def _with_repeats_told_apart(corpus: Corpus, keys: pl.DataFrame, origins: list[str]) -> pl.DataFrame:
    """Correct `repeat`, a row's place among its document's equal texts, where a coder has only some of them."""
    repeat = pl.col("repeat")
    if "coder" in origins:
        # A row that waits for a coder follows the coded rows of its own file; it is not a copy of one.
        keys = keys.with_columns(waiting=pl.lit(pl.Series(~corpus.is_read)) & pl.col("coder").is_null())
        taken = (repeat + 1).filter(~pl.col("waiting")).max().over("same", *origins[1:])
        keys = keys.with_columns(repeat + pl.col("waiting") * taken.fill_null(0))
        # A settlement stands right after the votes that it settles.
        follows = pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in ("same", *origins[1:]))
        settles = (pl.col("coder").cast(pl.String) == SETTLED) & follows
        keys = keys.with_columns(repeat=pl.when(settles).then(repeat.shift()).otherwise(repeat))
    if corpus.frame.schema.get("offset", pl.Null()).is_integer() and keys["repeat"].max():
        offset = pl.col("offset")
        # Offsets decide only where the files count alike, which shows in their naming as many places as repeats.
        agree = (offset.is_not_null().all() & (offset.n_unique() == repeat.max() + 1)).over("same")
        by_offset = (offset.rank("dense").over("same") - 1).cast(pl.Int64)
        keys = keys.with_columns(corpus.frame["offset"])
        keys = keys.with_columns(repeat=pl.when(agree).then(by_offset).otherwise(repeat))
    return keys


def moved_spans(spans: list[dict], text: str, copy: str) -> list[dict]:
    """`spans` of `text`, as they lie in a `copy` that is equal to it when made `comparable`."""
    places, copy_places = _lasting_places(text), _lasting_places(copy)
    if len(places) != len(copy_places):
        return []
    moved = []
    for span in spans:
        first, after = np.searchsorted(places, (span["start"], span["end"]))
        if first < after:
            end = copy_places[after - 1] + 1
            while end < len(copy) and unicodedata.combining(copy[end]):
                end += 1
            moved.append(span | {"start": copy_places[first], "end": end})
    return moved


def _lasting_places(text: str) -> list[int]:
    return [
        at
        for at, character in enumerate(text)
        if not (
            character.isspace() or character in f"\u200b\ufeff{_QUOTES}" or unicodedata.combining(character)
        )
    ]
