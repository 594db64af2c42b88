"""Documents as wholes: their texts from their rows, and their ids across inputs."""

import polars as pl

from notelens.core.corpus import MODEL_COLUMNS, PEOPLE_COLUMNS
from notelens.core.values import id_keys
from notelens.formats.frames import column
from notelens.formats.registry import DOCUMENTS

_ENDING = (
    "(?i)(?:"
    + "|".join(ending.replace(".", r"\.") for ending in (*DOCUMENTS, ".doc", ".rtf", ".odt", ".0"))
    + ")$"
)


def joined(frame: pl.DataFrame) -> pl.DataFrame:
    """One row a document, with its rows' texts joined and each other column's first value. Labels are dropped."""
    if "doc" not in frame.columns or not frame["doc"].drop_nulls().is_duplicated().any():
        return frame.drop("offset", strict=False)
    gap = pl.lit(1)
    if frame.schema.get("offset", pl.Null).is_integer():
        gap = (pl.col("offset").shift(-1) - pl.col("offset") - pl.col("text").str.len_chars()).fill_null(1)
    between = pl.when(gap == 0).then(pl.lit("")).when(gap > 1).then(pl.lit("\n\n")).otherwise(pl.lit(" "))
    frame = frame.with_columns(pl.col("text") + between).drop(
        "offset", *PEOPLE_COLUMNS, *MODEL_COLUMNS, strict=False
    )
    alone = frame.select(
        pl.when(pl.col("doc").is_null()).then(pl.int_range(pl.len())).alias("\0")
    ).to_series()
    firsts = [column(name).drop_nulls().first() for name in frame.columns if name not in ("doc", "text")]
    wholes = frame.group_by("doc", alone, maintain_order=True).agg(
        pl.col("text").str.join("").str.strip_chars_end(), *firsts
    )
    return wholes.select(map(column, frame.columns))


def matches(ours: pl.Series, theirs: pl.Series) -> dict[str, str]:
    """For each of our ids, the one of theirs that it stands for.

    An id that has no exact match may have one, and only one, that differs as ids do between a spreadsheet and
    a folder: in case, spacing, leading zeros, a file's extension or the folders above it.
    """
    own, other = (ids.drop_nulls().unique(maintain_order=True) for ids in (ours, theirs))
    found = {name: name for name in own.filter(own.is_in(other.implode()))}
    for loosen in (_key, lambda ids: _key(ids.str.replace(r"^.*[/\\]", ""))):
        sides = [
            pl.DataFrame({side: ids, "key": loosen(ids)}).filter(pl.col("key").is_unique())
            for side, ids in (
                ("ours", own.filter(~own.is_in(list(found)))),
                ("theirs", other.filter(~other.is_in(list(found.values())))),
            )
        ]
        pairs = sides[0].join(sides[1], on="key")
        if loosen is not _key:  # two ids that name different folders are different
            pairs = pairs.filter(
                ~pl.all_horizontal(pl.col("ours", "theirs").str.contains(r"[/\\]"))
                | pl.col("ours").str.contains(r"(?i)\.(txt|docx|pdf)$")
            )
        found |= dict(pairs.select("ours", "theirs").rows())
    return found


def _key(ids: pl.Series) -> pl.Series:
    return id_keys(ids.str.replace(_ENDING, "").str.replace_all("\\", "/", literal=True))
