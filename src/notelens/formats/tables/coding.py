"""People's labels in a table, from the cells of its label columns to `labels` and `unknown`."""

import numpy as np
import polars as pl

from notelens.core.corpus import NAMES
from notelens.formats.frames import ROW
from notelens.formats.tables import blanks, columns
from notelens.formats.tables.blanks import IN_DOUBT, Filling
from notelens.formats.tables.cells import as_text, stripped
from notelens.formats.tables.flags import Flag, flags_of, unknown_cells
from notelens.formats.tables.layout import LABEL_ROLES, Layout
from notelens.formats.tables.namecells import NONE, UNREAD, NameCells
from notelens.formats.tables.table import InputTable
from notelens.stats.coders import CORRECTION


class Coding:
    """Takes a table's blocks, and then gives the columns for all its rows: a blank's meaning rests on the rest."""

    def __init__(self, table: InputTable, layout: Layout) -> None:
        self.table, self.layout, self.infile = table, layout, table.infile
        self.names = layout.columns(*LABEL_ROLES)
        self.by_name = bool(layout.columns("labels"))
        self._blocks: list[pl.DataFrame] = []

    def add(self, block: pl.DataFrame, cells: list[pl.Series], ticks: list[pl.Series]) -> None:
        """Keep what is needed of a block whose ids have their roles' names. `cells` are its label columns."""
        kept = [self._names(each) if self.by_name else self._flags(each, block) for each in cells]
        extra = [pl.Series("tick", flags_of(each)) for each in ticks[:1]]
        extra += [
            as_text(each).alias("size") for each in block if columns.plain(each.name) == "numberofcodes"
        ][:1]
        if self._is_correction and "predicted" in block.columns:
            extra.append(stripped(as_text(block["predicted"])))
        held = [each.alias(str(at)) for at, each in enumerate(kept)]
        self._blocks.append(blanks.readers_of(block).with_columns(block[ROW], *held, *extra))

    @property
    def _is_correction(self) -> bool:
        return [name.casefold() for name in self.names] == [columns.TO_CHECK]

    def _names(self, cells: pl.Series) -> pl.Series:
        text = as_text(cells).str.strip_chars()
        if not self.table.keyed:
            return text.fill_null("")
        # JSON can say "not read" with null. doccano's `label` is empty on rows that nobody confirmed.
        return (text.replace("", NONE) if cells.name == "labels" else text).fill_null(UNREAD)

    def _flags(self, cells: pl.Series, block: pl.DataFrame) -> pl.Series:
        flags = flags_of(cells)
        if len(wrong := np.flatnonzero(flags == Flag.OTHER)):
            raise self.infile.error(
                f"the label column {cells.name!r} holds something other than 1/0, x/blank, yes/no or a count up to 8. "
                "Correct the cell, or list the label columns with --label-columns.",
                f"{self.table.place} {block[ROW][int(wrong[0])]}",
            )
        return pl.Series(flags)

    def columns(self) -> pl.DataFrame:
        """`labels` for every row that was added, and any of `unknown`, `correction` and `labels_in_doubt`."""
        rows = pl.concat(self._blocks, how="diagonal")
        cells = [rows[str(at)] for at in range(len(self.names))]
        by_row = all(name.lower().startswith(columns.LABEL) for name in self.names) or bool(
            self.layout.columns("predicted")
            and self.layout.columns("scores")  # a person may have filled in only some
        )
        found, marks, says_no = (
            self._from_names(cells, rows) if self.by_name else self._from_flags(cells, by_row)
        )
        if self._is_correction:
            read = self._checked(rows, found["labels"], marks)
            found = (
                found.with_columns(pl.when(pl.Series(read)).then(True).alias(CORRECTION))
                if read.any()
                else found
            )
        else:
            read, doubt = blanks.settle(
                marks, rows.select("doc", "coder"), self.infile, by_row=by_row, says_no=says_no
            )
            if doubt.any():
                found = found.with_columns(pl.when(pl.Series(doubt)).then(True).alias(IN_DOUBT))
        lists = [name for name in ("labels", "unknown") if name in found.columns]
        return found.with_columns(
            pl.when(pl.Series(read, dtype=pl.Boolean)).then(name).alias(name) for name in lists
        )

    def _from_names(
        self, cells: list[pl.Series], rows: pl.DataFrame
    ) -> tuple[pl.DataFrame, np.ndarray, bool]:
        sizes = {}
        if "size" in rows.columns and len(cells) == 1:
            sizes = dict(zip(cells[0], rows["size"].cast(pl.UInt8, strict=False), strict=True))
        reader = NameCells(
            pl.concat(cells).unique(), self.layout.label_separator, self.infile.known_labels, sizes
        )
        if reader.unclear:
            raise self.infile.error(
                "some codes have commas in their names, and it is not clear where each ends. "
                "Name the codebook among the inputs.",
                f"{self.table.place} {rows[ROW].filter(cells[0] == reader.unclear[0])[0]}",
            )
        if reader.names and reader.separator != "none":
            self.infile.note(f"label names are split at {reader.separator!r} (--label-separator).")
        each = [read_names(column, reader) for column in cells]
        labels = each[0][0]
        if len(each) > 1:
            labels = pl.select(
                pl.concat_list(lists for lists, _ in each).list.unique(maintain_order=True)
            ).to_series()
        return labels.to_frame("labels"), np.max([marks for _, marks in each], axis=0), False

    def _from_flags(self, cells: list[pl.Series], by_row: bool) -> tuple[pl.DataFrame, np.ndarray, bool]:
        flags = np.column_stack([each.to_numpy() for each in cells])
        yes, no = (flags == Flag.YES) | (flags == Flag.COUNT), flags == Flag.NO
        marks = np.select(
            [yes.any(1), no.any(1), (flags == Flag.UNREAD).any(1)],
            [Filling.LABELS, Filling.ZEROS, Filling.UNREAD],
            Filling.BLANK,
        )
        labels = self.layout.labels
        found = _lists(yes, labels).to_frame("labels")
        is_ours = all(name.lower().startswith(columns.LABEL) for name in self.names)
        if (
            self.layout.columns("flag")
            and (unknown := unknown_cells(flags, labels, self.infile, is_ours)).any()
        ):
            found = found.with_columns(unknown=_lists(unknown, labels))
            found = found.with_columns(pl.when(pl.col("unknown").list.len() > 0).then("unknown"))
        return found, marks, bool(no.any())

    def _checked(self, rows: pl.DataFrame, labels: pl.Series, marks: np.ndarray) -> np.ndarray:
        """In a workbook of a model's labels, only the rows that were ticked or changed are a person's."""
        read = np.zeros(rows.height, bool)
        if "predicted" in rows.columns:
            cells = rows["predicted"].fill_null("")
            predicted, _ = read_names(cells, NameCells(cells.unique(), self.layout.label_separator))
            read = (labels.list.sort() != predicted.list.sort()).to_numpy()
        if "tick" in rows.columns:
            ticks = rows["tick"].to_numpy()
            read = (read | (ticks > Flag.UNSURE)) & (ticks != Flag.NO)
        read = read & (marks != Filling.UNREAD)
        self.infile.note(
            f"{read.sum():,} rows were checked or corrected, and count as read; {(~read).sum():,} don't."
        )
        return read


def read_names(cells: pl.Series, reader: NameCells) -> tuple[pl.Series, np.ndarray]:
    """Each cell's list of names, and its `Filling`. The cells are stripped, not null, and among the reader's."""
    places = cells.cast(pl.Enum(list(reader.marks))).to_physical().to_numpy()
    choices = pl.Series([reader.lists.get(cell, []) for cell in reader.marks], dtype=NAMES)
    return choices.gather(places), np.array(list(reader.marks.values()), np.int8)[places]


def _lists(chosen: np.ndarray, labels: tuple[str, ...]) -> pl.Series:
    """The labels of each row of a rows x labels matrix. A list is built for each distinct row only."""
    packed = np.ascontiguousarray(np.packbits(chosen, axis=1))
    _, firsts, places = np.unique(
        packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True
    )
    names = np.array(labels, object)
    return pl.Series([list(dict.fromkeys(names[chosen[row]])) for row in firsts], dtype=NAMES).gather(places)
