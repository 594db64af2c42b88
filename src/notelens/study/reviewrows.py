"""How a review's decisions combine with the rows that it was given."""

from collections.abc import Mapping

import polars as pl

from notelens.core.corpus import COLUMN_TYPES

# Columns of the store's own, named so as not to meet a user's. Coders' rows for one sentence share a SENTENCE.
DOCUMENT = "notelens:document"
SENTENCE = "notelens:sentence"
_DECIDED = {
    "labels": COLUMN_TYPES["labels"],
    "spans": COLUMN_TYPES["spans"],
    "coder": pl.String,
    "queue": pl.String,
}


def with_coding_columns(source: pl.DataFrame) -> pl.DataFrame:
    return source.with_columns(
        (pl.col(name) if name in source.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in _DECIDED.items()
    )


def apply_decisions(source: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """Each coder's last decision on a sentence replaces a row or adds one.

    It replaces that coder's own row in the input, or else a row that no named coder has read. Any further
    coder gets a new row, just below.
    """
    if decisions.is_empty():
        return source
    rows = with_coding_columns(source)
    placed = _place(rows, _latest(decisions))
    before = rows[placed["row"]]
    changed = placed.with_columns(was_read=before["labels"].is_not_null(), earlier=before["queue"]).select(
        "labels",
        "spans",
        pl.when(pl.col("labels").is_not_null()).then("coder"),
        pl.when(pl.col("labels").is_not_null()).then(_origin()).alias("queue"),
    )
    order = pl.concat(
        [
            pl.DataFrame({"row": pl.int_range(len(rows), dtype=pl.UInt32, eager=True)})
            .with_row_index("at")
            .filter(~pl.col("row").is_in(placed.filter(~pl.col("is_added"))["row"].implode())),
            placed.with_row_index("at", offset=len(rows)).sort("is_added", "at").select("at", "row"),
        ]
    ).sort("row", maintain_order=True)
    result = pl.concat([rows, before.with_columns(changed)])[order["at"]]
    return result if "spans" in source.columns or result["spans"].count() else result.drop("spans")


def _latest(decisions: pl.DataFrame) -> pl.DataFrame:
    queue = pl.col("queue")
    return decisions.group_by(SENTENCE, "coder", maintain_order=True).agg(
        pl.col("labels", "spans").last(),
        pl.when((queue == "sample").any()).then(pl.lit("sample")).otherwise(queue.first()).alias("queue"),
    )


def _origin() -> pl.Expr:
    """A row keeps the queue that first brought it to a coder, since that says whether it was chosen at random."""
    queue = pl.col("queue")
    rechecked = pl.col("was_read") & (queue != "sample")
    return (
        pl.when(rechecked)
        .then(pl.coalesce("earlier", pl.when(queue == "miscoded").then(queue)))
        .otherwise(queue)
    )


def _place(rows: pl.DataFrame, latest: pl.DataFrame) -> pl.DataFrame:
    """Give each decision the row that it replaces or, where `is_added`, the row that it follows."""
    slots = (
        rows.lazy()
        .select(SENTENCE, pl.when(pl.col("labels").is_not_null()).then("coder"))
        .with_row_index("row")
        .join(latest.lazy(), SENTENCE, "semi")
    )
    own = slots.group_by(SENTENCE, "coder").agg(own=pl.col("row").min())
    others = slots.group_by(SENTENCE).agg(
        free=pl.col("row").filter(pl.col("coder").is_null()).min(), last=pl.col("row").max()
    )
    needs_row = pl.col("own").is_null()
    takes_free = pl.when(needs_row & (needs_row.cum_sum().over(SENTENCE) == 1)).then("free")
    return (
        latest.lazy()
        .join(own, [SENTENCE, "coder"], "left", maintain_order="left")
        .join(others, SENTENCE, maintain_order="left")
        .sort(pl.col("labels").is_null(), maintain_order=True)
        .with_columns(replaced=pl.coalesce("own", takes_free))
        .with_columns(row=pl.coalesce("replaced", "last"), is_added=pl.col("replaced").is_null())
        .filter(~(pl.col("is_added") & pl.col("labels").is_null()))
        .collect()
    )


def rename_labels(frame: pl.DataFrame, names: Mapping[str, str]) -> pl.DataFrame:
    changes = {old: new for old, new in names.items() if old != new}
    if not changes:
        return frame
    in_names = pl.element().replace(changes)
    in_spans = pl.element().struct.with_fields(pl.field("label").replace(changes))
    renames = {"labels": in_names, "predicted": in_names, "spans": in_spans, "regions": in_spans}
    frame = frame.with_columns(
        pl.col(name).list.eval(how) for name, how in renames.items() if name in frame.columns
    )
    if isinstance(frame.schema.get("scores"), pl.Struct):
        fields = [changes.get(name, name) for name in frame["scores"].struct.fields]
        if len(set(fields)) == len(fields):
            frame = frame.with_columns(pl.col("scores").struct.rename_fields(fields))
    return frame
