"""How a review's decisions, codebook and memos combine with the rows that it was given."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from notelens.core.corpus import NAMES, SPANS
from notelens.stats.matching import SETTLED

# Columns of the store's own, named so as not to meet a user's.
DOCUMENT = "notelens:document"
SENTENCE = "notelens:sentence"  # coders' rows for one sentence share it
STAMP = "notelens:stamp"  # the last action at the time that the row was coded
SHARED = "notelens:shared"  # a correction of unsigned labels, which every coder sees as she saw those
WAS = "notelens:was"  # the text that the labels were given to, until the coder has checked them on this one
OWN_COLUMNS = (DOCUMENT, SENTENCE, STAMP, SHARED, WAS)
CODING: dict[str, Any] = {
    "labels": NAMES,
    "unknown": NAMES,
    "spans": SPANS,
    "coder": pl.String,
    "queue": pl.String,
    SHARED: pl.Boolean,
    WAS: pl.String,
}
IS_READ = pl.col("labels").is_not_null()
IS_SHARED = pl.col("coder").is_null() | pl.col(SHARED).fill_null(False)


def with_coding_columns(source: pl.DataFrame) -> pl.DataFrame:
    """The rows with every column of CODING, null where they lacked it."""
    return source.with_columns(
        (pl.col(name) if name in source.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in CODING.items()
    )


def without_unused(rows: pl.DataFrame, kept: list[str]) -> pl.DataFrame:
    """The rows without those columns of CODING that are empty, unless they are `kept`."""
    return rows.drop(
        name for name in CODING if name in rows.columns and name not in kept and not rows[name].count()
    )


def one_row_a_sentence(rows: pl.DataFrame) -> pl.DataFrame:
    """Each sentence's first row."""
    return rows.filter(pl.col(SENTENCE).is_first_distinct())


def apply_decisions(source: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """Each coder's last decision on a sentence replaces a row or adds one.

    It replaces that coder's own row in the input, or else a row that no named coder has read. Any further
    coder, and a settlement, gets a new row just below. A decision on shared labels corrects them for everyone.
    """
    if decisions.is_empty():
        return source
    rows = _corrected(with_coding_columns(source), decisions.filter("is_shared"))
    placed = _place(rows, _latest(decisions.filter(~pl.col("is_shared"))))
    before = rows[placed["row"]]
    changed = placed.with_columns(was_read=before["labels"].is_not_null(), earlier=before["queue"]).select(
        "labels",
        "unknown",
        "spans",
        STAMP,
        pl.when(IS_READ).then("coder"),
        pl.when(IS_READ & (pl.col("coder") != SETTLED)).then(_origin()).alias("queue"),
    )
    order = pl.concat(
        [
            pl.DataFrame({"row": pl.int_range(len(rows), dtype=pl.UInt32, eager=True)})
            .with_row_index("at")
            .filter(~pl.col("row").is_in(placed.filter(~pl.col("is_added"))["row"].implode())),
            placed.with_row_index("at", offset=len(rows)).sort("is_added", "at").select("at", "row"),
        ]
    ).sort("row", maintain_order=True)
    after = before.with_columns(*changed, *(pl.lit(None, CODING[name]).alias(name) for name in (SHARED, WAS)))
    return without_unused(
        pl.concat([rows, after])[order["at"]], [*source.columns, "labels", "coder", "queue"]
    )


def _corrected(rows: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """Shared labels as last decided on. They are signed by whoever changed them, and not by one who kept them."""
    if corrections.is_empty():
        return rows
    rows = rows.with_row_index("\0row")
    targets = one_row_a_sentence(rows.filter(IS_READ & IS_SHARED))
    names = pl.col("labels").list.sort()
    held = targets.select(SENTENCE, "\0row", held=names, signed="coder", earlier="queue")
    changes = names.ne_missing(pl.coalesce(names.shift(), "held"))
    latest = (
        corrections.join(held, SENTENCE, maintain_order="left")
        .group_by("\0row")
        .agg(
            pl.col("labels", "unknown", "spans", STAMP).last(),
            coder=pl.coalesce(pl.col("coder").filter(changes).last(), pl.col("signed").first()),
            queue=pl.coalesce(
                pl.col("earlier").first(),
                pl.col("queue").filter(changes & (pl.col("queue") == "miscoded")).first(),
            ),
        )
        .with_columns(
            pl.when(IS_READ).then(pl.col("coder", "queue")),
            IS_READ.alias(SHARED),
            pl.lit(None, pl.String).alias(WAS),
        )
    )
    return rows.update(latest, on="\0row", include_nulls=True).drop("\0row")


def _latest(decisions: pl.DataFrame) -> pl.DataFrame:
    queue = pl.col("queue")
    return decisions.group_by(SENTENCE, "coder", maintain_order=True).agg(
        pl.col("labels", "unknown", "spans", STAMP).last(),
        pl.when((queue == "sample").any()).then(pl.lit("sample")).otherwise(queue.first()).alias("queue"),
    )


def _origin() -> pl.Expr:
    """A row keeps the queue that first brought it to a coder, since that says whether it was chosen at random."""
    queue = pl.col("queue")
    rechecked = pl.col("was_read") & (queue != "sample") & ~(pl.col("is_added") & (queue == "double"))
    return (
        pl.when(rechecked)
        .then(pl.coalesce("earlier", pl.when(queue == "miscoded").then(queue)))
        .otherwise(queue)
    )


def _place(rows: pl.DataFrame, latest: pl.DataFrame) -> pl.DataFrame:
    """Give each decision the row that it replaces or, where `is_added`, the row that it follows."""
    slots = (
        rows.lazy()
        .select(SENTENCE, pl.when(IS_READ).then("coder"))
        .with_row_index("row")
        .join(latest.lazy(), SENTENCE, "semi")
    )
    own = slots.group_by(SENTENCE, "coder").agg(own=pl.col("row").min())
    others = slots.group_by(SENTENCE).agg(
        free=pl.col("row").filter(pl.col("coder").is_null()).min(), last=pl.col("row").max()
    )
    needs_row = pl.col("own").is_null() & (pl.col("coder") != SETTLED)
    takes_free = pl.when(needs_row & (needs_row.cum_sum().over(SENTENCE) == 1)).then("free")
    return (
        latest.lazy()
        .join(own, [SENTENCE, "coder"], "left", maintain_order="left")
        .join(others, SENTENCE, maintain_order="left")
        .sort(~IS_READ, maintain_order=True)
        .with_columns(replaced=pl.coalesce("own", takes_free))
        .with_columns(row=pl.coalesce("replaced", "last"), is_added=pl.col("replaced").is_null())
        .filter(IS_READ | ~pl.col("is_added"))
        .collect()
    )


def with_unknown(rows: pl.DataFrame, since: Mapping[str, int]) -> pl.DataFrame:
    """Nobody looked for a label on the rows that were coded before the action `since` which it has existed."""
    if not since or "labels" not in rows.columns:
        return rows
    later = pl.concat_list(pl.when(pl.col(STAMP) < added).then(pl.lit(key)) for key, added in since.items())
    stated = pl.col("unknown").fill_null([]) if "unknown" in rows.columns else pl.lit([], NAMES)
    unknown = later.list.drop_nulls().list.concat(stated)
    return without_unused(rows.with_columns(unknown=_undecided(unknown)), rows.columns)


def _undecided(unknown: pl.Expr) -> pl.Expr:
    left = unknown.list.unique(maintain_order=True).list.set_difference("labels")
    return pl.when(IS_READ & (left.list.len() > 0)).then(left.list.sort())


def rename_labels(
    frame: pl.DataFrame, names: Mapping[str, str | None], *, merging: bool = False
) -> pl.DataFrame:
    """Replace labels in every column that holds them. With `merging`, several may become one, and None removes."""
    changes = {old: new for old, new in names.items() if old != new}
    if not changes:
        return frame
    if merging and "unknown" in frame.columns:
        frame = frame.with_columns(pl.col("unknown").list.set_difference(pl.lit(list(changes), NAMES)))
    in_names = pl.element().replace(changes)
    in_spans = pl.element().struct.with_fields(pl.field("label").replace(changes))
    if merging:
        in_names = in_names.drop_nulls()
        in_spans = in_spans.filter(in_spans.struct.field("label").is_not_null())
    renames = dict.fromkeys(("labels", "unknown", "predicted"), in_names) | {
        "spans": in_spans,
        "regions": in_spans,
    }
    frame = frame.with_columns(
        pl.col(name).list.eval(how) for name, how in renames.items() if name in frame.columns
    )
    if merging:
        lists = pl.selectors.by_name("labels", "predicted", require_all=False)
        frame = frame.with_columns(lists.list.unique(maintain_order=True))
        if {"labels", "unknown"} <= set(frame.columns):
            frame = frame.with_columns(unknown=_undecided(pl.col("unknown")))
    elif isinstance(frame.schema.get("scores"), pl.Struct):
        fields = [changes.get(name) or name for name in frame["scores"].struct.fields]
        if len(set(fields)) == len(fields):
            frame = frame.with_columns(pl.col("scores").struct.rename_fields(fields))
    return frame


def with_memos(rows: pl.DataFrame, memos: pl.DataFrame) -> pl.DataFrame:
    """The rows with `memo` and, on a document's first sentence, `document_memo`. An input's own come first."""
    if memos.is_empty():
        return rows
    if memos["author"].n_unique() > 1:
        memos = memos.with_columns(text=pl.format("{}: {}", "author", "text"))
    firsts = rows.unique(DOCUMENT, keep="first").select(DOCUMENT, SENTENCE)
    on_documents = (
        memos.filter(pl.col(SENTENCE).is_null()).drop(SENTENCE).join(firsts, DOCUMENT, maintain_order="left")
    )
    for name, some in (("memo", memos.drop_nulls(SENTENCE)), ("document_memo", on_documents)):
        if some.is_empty():
            continue
        texts = some.group_by(SENTENCE).agg(pl.col("text").str.join("\n"))
        written = pl.col(SENTENCE).replace_strict(texts[SENTENCE], texts["text"], default=None)
        if name in rows.columns and not rows[name].dtype.is_nested():
            given = pl.col(name).cast(pl.String)
            written = pl.coalesce(pl.format("{}\n{}", given, written), given, written)
        rows = rows.with_columns(written.alias(name))
    return rows
