"""A row for each code of a passage, as Taguette, MAXQDA and NVivo export."""

import polars as pl

from notelens.formats.frames import ROW
from notelens.formats.input import Input
from notelens.formats.tables.blanks import Filling
from notelens.formats.tables.cells import as_text
from notelens.formats.tables.namecells import NameCells

_CLEAR_MAJORITY = 3  # times as many texts repeated with another code as with the same one
_MANY = 0.1  # of the coded rows


def are_one_passage(
    rows: pl.DataFrame, cells: NameCells, infile: Input, is_export: bool, is_plural: bool
) -> bool:
    """Whether rows that repeat a text are one passage. `rows` has `text`, `cell`, and any `doc` and `coder`.

    A sentence may also recur by chance, or once for each of several coders. It asks where it can't tell.
    """
    if infile.options.repeated_rows:
        return infile.options.repeated_rows == "merge"
    if any(len(names) > 1 for names in cells.lists.values()):
        return False
    named = [cell for cell, mark in cells.marks.items() if mark == Filling.LABELS]
    keys = [name for name in rows.columns if name != "cell"]
    coded = rows.with_row_index("row").filter(pl.col("cell").is_in(named), pl.col("text").is_not_null())
    groups = (
        coded.filter(coded.select(keys).hash_rows().is_duplicated())
        .group_by(keys)
        .agg(
            size=pl.len(),
            kinds=pl.col("cell").n_unique(),
            reach=pl.col("row").max() - pl.col("row").min() + 1,
        )
    )
    varied = groups.filter(pl.col("kinds") > 1)
    if varied.height < (3 if is_plural else 1):  # a column named `labels` promises a list in each cell
        return False
    are_neighbours = (varied["reach"] == varied["size"]).sum() * 2 > varied.height
    are_many = varied["size"].sum() >= _MANY * coded.height
    if is_export or varied.height >= _CLEAR_MAJORITY * (groups["kinds"] < groups["size"]).sum():
        return is_export or are_neighbours or are_many
    if are_neighbours and are_many:
        raise infile.ask(
            f"{groups.height:,} texts are in several rows, some with one label and some with different ones. "
            "If each row is a coder's, name the column that says whose.",
            "repeated_rows",
            {
                "merge": "each text is one passage, with all those labels",
                "keep": "each row is a passage of its own",
            },
        )
    return False


def merged(block: pl.DataFrame, name: str) -> pl.DataFrame:
    """One row a passage, with the cells of the column `name` on separate lines.

    A text that has the same code twice in a document was highlighted in two places, and stays two rows.
    """
    keys = [key for key in ("doc", "coder", "text") if key in block.columns]
    block = block.with_columns(as_text(block[name]).str.strip_chars())
    place = pl.int_range(pl.len()).over(*keys, pl.col(name))
    passage = block.with_columns(place.alias("\0place")).select(pl.col(ROW).min().over(*keys, "\0place"))
    others = [pl.col(each).drop_nulls().first() for each in block.columns if each != name]
    rows = block.group_by(passage.to_series().alias("\0"), maintain_order=True)
    return rows.agg(*others, pl.col(name).str.join("\n")).select(block.columns)
