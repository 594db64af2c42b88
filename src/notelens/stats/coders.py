"""Find the same sentence in several coders' rows or several files, and merge its copies."""

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import unknown
from notelens.core.progress import log

RULES = {
    "majority": "more than half of its coders gave it",
    "first": "more than half of its coders gave it, or just half with the first among them",
    "union": "any of its coders gave it",
}
# Rows that differ in one of these columns may be copies of one sentence.
ORIGINS = ("coder", "input_file")
# Where no document is named and fewer texts than this recur, they are a coincidence, such as "Thank you."
LEAST_OVERLAP = 0.1


def sentence_ids(corpus: Corpus) -> np.ndarray:
    """Number the sentences from 0, so that copies share a number.

    Copies have the same document and text. A text that one coder has twice in a document is two sentences,
    matched in order. Where no document is named, the person stands in for it.
    """
    origins = _origins(corpus)
    if not origins:
        return np.arange(len(corpus))
    keys = corpus.frame.select(
        *origins,
        # Spreadsheets trim cells and change line ends.
        pl.col("text").str.replace_all(r"\s+", " ").str.strip_chars(),
        doc=corpus.column("doc").fill_null(corpus.column("person")),
    ).with_row_index("row")
    if keys["doc"].null_count() and _overlap(keys, origins) < LEAST_OVERLAP:
        keys = keys.with_columns(pl.col("doc").fill_null(pl.format("\0{}", "row")))
    repeat = pl.int_range(pl.len()).over("doc", "text", *origins)
    if "coder" in origins:
        # A row that waits for a coder follows the coded rows of its own file; it is not a copy of one.
        waiting = pl.lit(pl.Series(~corpus.is_read)) & pl.col("coder").is_null()
        keys = keys.with_columns(waiting=waiting, repeat=repeat)
        taken = (pl.col("repeat") + 1).filter(~pl.col("waiting")).max().over("doc", "text", *origins[1:])
        repeat = pl.col("repeat") + pl.col("waiting") * taken.fill_null(0)
    first = keys.with_columns(repeat=repeat).select(pl.col("row").min().over("doc", "text", "repeat"))
    return np.unique(first.to_series().to_numpy(), return_inverse=True)[1]


def merge_coders(corpus: Corpus, rule: str = "majority") -> Corpus:
    """One row a sentence, with the labels that `rule` keeps. A copy that nobody read has no vote."""
    if rule not in RULES:
        raise unknown("way to merge", rule, RULES)
    ids = sentence_ids(corpus)
    if not len(corpus) or ids.max() + 1 == len(corpus):
        return corpus
    frame = corpus.frame.drop(ORIGINS, strict=False)
    # Each column takes its first value among the copies, so a sample's columns join the study's.
    merged = frame.group_by(pl.Series("\0", ids), maintain_order=True).first(ignore_nulls=True).drop("\0")
    readers = np.bincount(ids, corpus.is_read)
    if readers.max() > 1:
        merged = merged.with_columns(_votes(corpus, ids, readers, rule))
    else:
        log.info(f"{len(corpus) - len(merged):,} rows repeat a sentence of another input; each counts once.")
    return corpus.with_frame(merged[_reading_order(corpus, ids)])


def _origins(corpus: Corpus) -> list[str]:
    return [name for name in ORIGINS if name in corpus.frame.columns and corpus.frame[name].n_unique() > 1]


def _overlap(keys: pl.DataFrame, origins: list[str]) -> float:
    """The largest share of one coder's or file's distinct texts that another has too."""
    distinct = keys.select(*origins, "text").unique().with_columns(shared=pl.len().over("text") > 1)
    return float(distinct.group_by(origins).agg(pl.col("shared").mean())["shared"].to_numpy().max())


def _reading_order(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    """Order each document as its fullest file has it, since a coder's file may hold only a part."""
    if "input_file" not in corpus.frame.columns:
        return np.arange(ids.max() + 1)
    rows = pl.DataFrame({"id": ids, "doc": corpus.documents, "file": corpus.frame["input_file"]})
    fullness = pl.col("id").n_unique().over("doc", "file")
    rows = rows.sort("doc", fullness, descending=[False, True], maintain_order=True)
    return rows["id"].unique(maintain_order=True).to_numpy()


def _votes(corpus: Corpus, ids: np.ndarray, readers: np.ndarray, rule: str) -> list[pl.Series]:
    """The merged `labels`, and the `spans` of the labels that were kept."""
    read = np.flatnonzero(corpus.is_read)
    is_first = np.zeros(len(ids), bool)
    is_first[read[np.unique(ids[read], return_index=True)[1]]] = True
    votes = (
        pl.DataFrame(
            {
                "id": ids,
                "label": corpus.column("labels").list.unique(),
                "readers": readers[ids],
                "first": is_first,
            }
        )
        .explode("label")
        .drop_nulls()
        .group_by("id", "label")
        .agg(lead=2 * pl.len() - pl.col("readers").first(), first=pl.col("first").any())
    )
    kept = (
        votes
        if rule == "union"
        else votes.filter(pl.col("lead") + pl.col("first").cast(int) * int(rule == "first") > 0)
    )
    ties = int((votes["lead"] == 0).sum()) if rule == "majority" else 0
    name = "union" if rule == "union" else "majority"
    log.info(
        f"Merged {int((readers > 1).sum()):,} sentences that were coded more than once, by {name}: "
        f"a sentence keeps a label if {RULES[rule]}."
        + (f" Ties dropped {ties:,} labels; `notelens agreement --merge union` keeps them." if ties else "")
    )
    columns = [_gather(kept.sort("label").select("id", labels="label"), readers > 0)]
    if "spans" in corpus.frame.columns:
        spans = (
            pl.DataFrame({"id": ids, "spans": corpus.frame["spans"]})
            .explode("spans")
            .with_columns(label=pl.col("spans").struct["label"])
            .join(kept, on=["id", "label"], how="semi", maintain_order="left")
            .unique(maintain_order=True)
        )
        marked = np.bincount(ids, corpus.frame["spans"].is_not_null().to_numpy()) > 0
        columns.append(_gather(spans.drop("label"), marked))
    return columns


def _gather(values: pl.DataFrame, known: np.ndarray) -> pl.Series:
    """A list of values for each `id`: empty where it has none, and null where it is not `known`."""
    name = values.columns[1]
    sentences = pl.DataFrame({"id": np.arange(len(known)), "known": known})
    lists = sentences.join(values.group_by("id").agg(name), on="id", how="left", maintain_order="left")
    return lists.select(pl.when("known").then(pl.col(name).fill_null([]))).to_series()
