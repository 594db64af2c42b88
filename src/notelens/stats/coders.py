"""One set of labels from the copies of a sentence: coders' votes, corrections and settlements."""

import numpy as np
import polars as pl

from notelens.core.corpus import NAMES, SPANS, Corpus
from notelens.core.errors import unknown
from notelens.core.progress import log
from notelens.stats.matching import ORIGINS, SETTLED, moved_spans, sentence_ids

RULES = {
    "majority": "more than half of its coders gave it",
    "first": "more than half of its coders gave it, or just half with the first among them",
    "union": "any of its coders gave it",
}
CORRECTION = "correction"  # a column: True on a row that someone checked in a workbook of a model's labels
MEMOS = ("memo", "document_memo")
# For each label, only the copies of the highest standing that judged it have a say.
NO_SAY, VOTE, OVERRULES, SETTLES = range(4)


def merge_coders(corpus: Corpus, rule: str = "majority") -> Corpus:
    """One row a sentence, with the labels that `rule` keeps.

    A correction replaces what it corrects, and a settlement outranks both. A copy has no vote on a label that
    is `unknown` on it, or at all if nobody read it. Under `majority`, a tie leaves the label `unknown`.
    """
    if rule not in RULES:
        raise unknown("way to merge", rule, RULES)
    ids = sentence_ids(corpus)
    if not len(corpus) or ids.max() + 1 == len(corpus):
        return corpus
    corpus = _with_first_copys_text(corpus, ids)
    frame = corpus.frame.drop(*ORIGINS, CORRECTION, strict=False)
    # Each column takes its first value among the copies, so a sample's columns join the study's.
    copies = frame.group_by(pl.Series("\0", ids), maintain_order=True)
    merged = copies.first(ignore_nulls=True).drop("\0")
    for name in MEMOS:
        if frame.schema.get(name) == pl.String:
            memos = copies.agg(pl.col(name).drop_nulls().unique(maintain_order=True))[name]
            merged = merged.with_columns(memos.list.join("\n").replace("", None))
    if np.bincount(ids, corpus.is_read).max() > 1:
        merged = merged.drop("unknown", strict=False).with_columns(_decided(corpus, ids, rule))
    else:
        log.info(f"{len(corpus) - len(merged):,} rows repeat a sentence of another input; each counts once.")
    return corpus.with_frame(merged[_reading_order(corpus, ids)])


def independent(corpus: Corpus) -> Corpus:
    """The same rows, where only people's own readings count as read: the rows to measure agreement on.

    Settlements are unread, and so is a row that a correction replaces. A correction of several coders' rows at
    once settles between them, so there it is the correction that is unread.
    """
    if not corpus.is_read.any() or not {"coder", CORRECTION} & set(corpus.frame.columns):
        return corpus
    rows = _copies(corpus, sentence_ids(corpus))
    settles = pl.col("overruled").sum().over("id") > 1
    set_aside = (pl.col("overruled") & ~settles) | (pl.col("overrules") & settles) | pl.col("replaced")
    keep = rows.select(~(set_aside | pl.col("settled"))).to_series()
    return corpus.with_frame(corpus.frame.with_columns(pl.when(keep).then("labels").alias("labels")))


def _copies(corpus: Corpus, ids: np.ndarray) -> pl.DataFrame:
    """What each row is to its sentence.

    A named coder's correction `replaced` her own earlier row. Where either has no name, or just its file's,
    the correction `overrules` the earlier rows.
    """

    def given(name: str) -> pl.Expr:
        return pl.lit(corpus.frame[name].cast(pl.String) if name in corpus.frame.columns else None, pl.String)

    rows = pl.DataFrame({"id": ids, "read": corpus.is_read, "labels": corpus.column("labels").list.sort()})
    rows = rows.with_columns(
        coder=given("coder"),
        settled=given("coder").eq_missing(SETTLED) & pl.col("read"),
        unnamed=given("coder").is_null() | given("coder").eq_missing(given("input_file")),
        marked=given(CORRECTION).str.to_lowercase().is_in(["true", "1"]).fill_null(False),
    )
    votes, unnamed = pl.col("read") & ~pl.col("settled"), pl.col("unnamed")
    corrects, earlier = votes & pl.col("marked"), votes & ~pl.col("marked")
    rows = rows.with_columns(
        replaced=earlier & pl.col("coder").is_not_null() & corrects.any().over("id", "coder"),
        own=corrects & pl.col("coder").is_not_null() & earlier.any().over("id", "coder"),
    )
    earlier &= ~pl.col("replaced")
    any_named = (earlier & ~unnamed).any().over("id")
    rows = rows.with_columns(
        overrules=corrects & ~pl.col("own") & earlier.any().over("id") & (unnamed | ~any_named)
    )
    return rows.with_columns(overruled=earlier & pl.col("overrules").any().over("id"))


def _standing(rows: pl.DataFrame) -> np.ndarray:
    # A workbook comes with earlier coding ticked. Left as it was, that is no vote against another's change.
    stale = pl.col("overrules") & pl.col("overruled").any().over("id", "labels")
    stale &= pl.col("overruled").sum().over("id") == 1
    repeated = (
        pl.col("coder").is_not_null() & ~pl.struct("id", "coder", "labels", "marked").is_first_distinct()
    )
    standing = (
        pl.when("settled")
        .then(SETTLES)
        .when(~pl.col("read") | pl.col("replaced") | repeated)
        .then(NO_SAY)
        .when(pl.col("overrules") & ~stale)
        .then(OVERRULES)
        .otherwise(VOTE)
    )
    return rows.select(standing).to_series().to_numpy().astype(np.int8)


def _decided(corpus: Corpus, ids: np.ndarray, rule: str) -> list[pl.Series]:
    """The merged `labels` and `unknown`, and the `spans` of the labels that were kept."""
    names = sorted({*corpus.label_names(), *corpus.label_names("unknown")})
    copies = _copies(corpus, ids)
    standing, count = _standing(copies), ids.max() + 1
    order = np.argsort(ids, kind="stable")
    firsts = np.searchsorted(ids[order], np.arange(count))
    given, judged = corpus.label_matrix(names)[order], corpus.judged_matrix(names)[order]
    say = judged * standing[order, None]
    votes = (say > NO_SAY) & (say == np.maximum.reduceat(say, firsts)[ids[order]])
    voters, ayes = (np.add.reduceat(each, firsts, dtype=np.int32) for each in (votes, votes & given))
    kept, tied = 2 * ayes > voters, (2 * ayes == voters) & (voters > 0)
    if rule == "union":
        kept = ayes > 0
    for label in np.flatnonzero(tied.any(axis=0) & (rule == "first")):
        voting = np.flatnonzero(votes[:, label])
        sentences, first = np.unique(ids[order][voting], return_index=True)
        kept[sentences, label] |= tied[sentences, label] & given[voting[first], label]
    tied &= rule == "majority"
    is_read = np.bincount(ids, corpus.is_read) > 0
    undecided = (tied | (voters == 0)) & is_read[:, None]
    _tell(copies, standing, rule, int(tied.sum()))

    labels = _pairs(kept, names)
    columns = [_gather(labels, is_read).alias("labels").cast(NAMES)]
    if undecided.any():
        columns.append(_gather(_pairs(undecided, names), undecided.any(axis=1)).alias("unknown"))
    if "spans" in corpus.frame.columns:
        spans = (
            pl.DataFrame({"id": ids, "spans": corpus.frame["spans"]})
            .explode("spans")
            .with_columns(label=pl.col("spans").struct["label"])
            .join(labels, on=["id", "label"], how="semi", maintain_order="left")
            .unique(maintain_order=True)
        )
        marked = np.bincount(ids, corpus.frame["spans"].is_not_null().to_numpy()) > 0
        columns.append(_gather(spans.drop("label"), marked))
    return columns


def _tell(rows: pl.DataFrame, standing: np.ndarray, rule: str, ties: int) -> None:
    ids = rows["id"].to_numpy()
    corrected = rows.filter(pl.col("replaced") | pl.col("overruled"))["id"]
    settled = ids[standing == SETTLES]
    voted = np.bincount(ids, standing == VOTE) > 1
    voted[ids[standing > VOTE]] = False
    if len(corrected):
        log.info(f"{corrected.n_unique():,} sentences take their labels from a checked workbook.")
    if len(settled):
        log.info(f"{len(np.unique(settled)):,} sentences take their labels from a settlement.")
    if voted.any():
        log.info(
            f"Merged {voted.sum():,} sentences that were coded more than once, by "
            f"{'union' if rule == 'union' else 'majority'}: a sentence keeps a label if {RULES[rule]}."
        )
    if ties:
        log.info(f"{ties:,} ties between coders are unknown: they count neither for nor against their label.")


def _with_first_copys_text(corpus: Corpus, ids: np.ndarray) -> Corpus:
    """The merged row has its first copy's text, so the other copies' spans move to fit that."""
    texts = corpus.frame["text"]
    kept = texts.gather(np.unique(ids, return_index=True)[1][ids])
    for name in {"spans", "regions"} & set(corpus.frame.columns):
        if len(rows := ((texts != kept) & (corpus.frame[name].list.len() > 0)).arg_true()):
            spans = corpus.frame[name].to_list()
            for row in rows:
                spans[row] = moved_spans(spans[row], texts[row], kept[row])
            corpus = corpus.with_frame(corpus.frame.with_columns(pl.Series(name, spans, SPANS)))
    return corpus


def _reading_order(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    """Order each document as its fullest file has it, since a coder's file may hold only a part."""
    if "input_file" not in corpus.frame.columns:
        return np.arange(ids.max() + 1)
    rows = pl.DataFrame({"id": ids, "doc": corpus.documents, "file": corpus.frame["input_file"]})
    fullness = pl.col("id").n_unique().over("doc", "file")
    rows = rows.sort("doc", fullness, descending=[False, True], maintain_order=True)
    return rows["id"].unique(maintain_order=True).to_numpy()


def _pairs(matrix: np.ndarray, names: list[str]) -> pl.DataFrame:
    sentences, labels = np.nonzero(matrix)
    return pl.DataFrame({"id": sentences, "label": pl.Series(names, dtype=pl.String).gather(labels)})


def _gather(values: pl.DataFrame, known: np.ndarray) -> pl.Series:
    """A list of values for each `id`: empty where it has none, and null where it is not `known`."""
    name = values.columns[1]
    sentences = pl.DataFrame({"id": np.arange(len(known)), "known": known})
    lists = sentences.join(values.group_by("id").agg(name), on="id", how="left", maintain_order="left")
    return lists.select(pl.when("known").then(pl.col(name).fill_null([]))).to_series()
