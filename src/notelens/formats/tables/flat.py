"""Native rows as plain cells, laid out so that `tables` reads them back the same."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.progress import log
from notelens.formats.frames import MIXED
from notelens.formats.input import listed
from notelens.formats.tables import columns
from notelens.formats.tables.cells import as_text
from notelens.formats.tables.columns import LABEL, SCORE
from notelens.formats.tables.namecells import NONE, UNREAD, to_cells

_FIRST = ("doc", "person", "text", "labels", "predicted", "unknown")


def flatten(corpus: Corpus) -> pl.DataFrame:
    """The rows as cells that hold only text, numbers and booleans."""
    frame = corpus.frame
    if "labels" in frame.columns or not any(name.startswith(LABEL) for name in frame.columns):
        frame = frame.with_columns(labels=to_cells(corpus.column("labels")))
        frame = frame.with_columns(
            pl.when(_would_be_misread(frame)).then(pl.lit(UNREAD)).otherwise("labels").alias("labels")
        )
    if "predicted" in frame.columns:
        frame = frame.with_columns(to_cells(frame["predicted"]).fill_null(UNREAD))
    if "unknown" in frame.columns:
        frame = frame.with_columns(to_cells(frame["unknown"]).replace(NONE, None))
    # A blank might continue the id above.
    if "doc" in frame.columns and 0 < frame["doc"].null_count() < frame.height:
        frame = frame.with_columns(pl.col("doc").fill_null(NONE))
    frame = shielded(frame, ("doc", "person", "predicted", "coder"))
    if isinstance(frame.schema.get("scores"), pl.Struct):
        scores = frame["scores"].struct.unnest()
        frame = frame.drop("scores").with_columns(
            each.fill_nan(None).alias(SCORE + each.name) for each in scores
        )
    order = sorted(
        frame.columns,
        key=lambda name: (
            _FIRST.index(name) if name in _FIRST else len(_FIRST) + (name in ("spans", "regions"))
        ),
    )
    cells = map(frame.get_column, order)
    return pl.DataFrame(
        [each if each.dtype.is_numeric() or each.dtype == pl.Boolean else _text(each) for each in cells]
    )


def shielded(frame: pl.DataFrame, roles: Sequence[str]) -> pl.DataFrame:
    """With an empty column for each absent role that metadata such as `author` would otherwise be read as."""
    absent = [role for role in roles if role not in frame.columns and columns.tiers(role, frame.columns)]
    return frame.with_columns(pl.lit(None, pl.String).alias(role) for role in absent)


def _would_be_misread(frame: pl.DataFrame) -> pl.Expr:
    """Unread rows that a blank would not describe: those beside read ones, and those that are wholly empty."""
    unread, blank = pl.col("labels").is_null(), pl.col("text").str.strip_chars() == ""
    # Blank documents among coded ones are in doubt, unless the table shows how it says "nothing applies".
    if frame["labels"].count() and not (frame["labels"] == NONE).any():
        return unread
    if "doc" not in frame.columns:
        return unread & blank
    coded = frame["doc"].filter(frame["labels"].is_not_null()).unique()
    return unread & pl.col("doc").is_in(coded.implode()).fill_null(blank)


def _text(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String) if cells.dtype == MIXED else as_text(cells)


def tell_of_lost_types(corpus: Corpus, told: set[str]) -> None:
    """Say once, for each column not yet in `told`, that a table will give it back as text."""
    schema = corpus.frame.schema
    lost = [name for name in corpus.metadata_columns if schema[name].is_nested() or schema[name] == MIXED]
    if lost := [name for name in lost if name not in told]:
        log.info(
            "A table can't hold lists, objects or mixed types, so %s will read back as text.", listed(lost)
        )
        told.update(lost)


def widened(corpus: Corpus) -> Corpus:
    """One 1/0 column a label in place of `labels`, blank where the row was not read or the label is unknown."""
    names = sorted({*corpus.label_names(), *corpus.label_names("unknown")})
    if not names:
        return corpus
    marks = np.where(corpus.judged_matrix(names), corpus.label_matrix(names), np.nan)
    flags = [
        pl.Series(LABEL + name, marks[:, at], nan_to_null=True).cast(pl.Int8) for at, name in enumerate(names)
    ]
    vanishing = (
        corpus.column("doc").is_null()
        & (corpus.frame["text"].str.strip_chars() == "")
        & pl.Series(~corpus.is_read)
    )
    if vanishing.any():
        flags[0] = flags[0].cast(pl.String).set(vanishing, UNREAD)
    return corpus.with_frame(corpus.frame.drop("labels", "unknown", strict=False).with_columns(flags))
