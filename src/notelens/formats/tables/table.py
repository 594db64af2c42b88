"""Cells under named columns, from any format, before anything is made of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import polars as pl

from notelens.formats.frames import ROW, guarded, stack
from notelens.formats.input import Input
from notelens.formats.tables import columns

# When streaming, a layout is settled on this much of a table, and only a larger one is parsed more than once.
HELD_BYTES = 32 << 20
_TOTAL = r"^(?i:(?:grand )?totals?|sum):?[\d\s.,%]*\d[\s%]*$"
_FOOTNOTE = r"^(?:```|(?i:source|notes?):\s)"


@dataclass(eq=False)
class InputTable:
    """`parse` gives at least one block of rows, numbered in `ROW`, each time that it is called."""

    infile: Input
    parse: Callable[[], Iterator[pl.DataFrame]]
    typed: bool = False  # else every cell is text
    keyed: bool = False  # JSON objects: null means "not read"
    keeps_keys: bool = False  # the native format alters no metadata, so a key that gets a role stays as well
    native: bool = False  # built by us, so that only the reserved names have a meaning
    has_header: bool = True  # else the names are a guess, and may be someone's writing
    place: str = "row"  # what `ROW` counts
    header_row: int | None = None
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    # A format's own last word on a block whose columns have their roles' names, given the text's old name.
    adapt: Callable[[pl.DataFrame, str], pl.DataFrame] = lambda block, text: block

    def __post_init__(self) -> None:
        self._held_blocks = 0
        self._rest: Iterator[pl.DataFrame] | None = None
        self._is_whole = False

    @cached_property
    def sample(self) -> pl.DataFrame:
        """All the rows, or the first ones when streaming."""
        held, size, self._rest = [], 0.0, self._cleaned()
        for block in self._rest:
            held.append(block)
            size += block.estimated_size()
            if self.infile.streaming and size > HELD_BYTES:
                break
        else:
            self._is_whole = True
        self._held_blocks = len(held)
        return stack(held, native=False)

    @cached_property
    def names(self) -> list[str]:
        """The columns, in order."""
        return [name for name in self.sample.columns if name != ROW]

    @property
    def is_whole(self) -> bool:
        """True if the sample holds every row."""
        return self.sample is not None and self._is_whole

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Every row once, from the start."""
        yield self.sample
        if not self._is_whole:
            rest, self._rest = self._rest, None
            yield from rest or islice(self._cleaned(), self._held_blocks, None)

    def whole(self) -> pl.DataFrame:
        """Every row at once, for a layout in which a row can't be read without the others."""
        return stack(list(self.blocks()), native=False)

    def release(self) -> None:
        """Let go of the sample, so that many large inputs can wait their turn."""
        self.__dict__.pop("sample", None)
        self._rest, self._is_whole = None, False

    def _cleaned(self) -> Iterator[pl.DataFrame]:
        blocks = (block.rename(guarded) for block in self.parse())
        return blocks if self.typed else map(self._without_furniture, blocks)

    def _without_furniture(self, block: pl.DataFrame) -> pl.DataFrame:
        """Drop empty rows, the header where it is repeated, a row of totals and a footnote."""
        cells = [each for each in block if each.name != ROW]
        if not cells or block.is_empty():
            return block.clear()
        widest = max(cells, key=lambda each: each.head(1_000).str.len_bytes().sum())
        is_blank = widest.str.strip_chars().fill_null("") == ""
        doubtful = block.filter(is_blank | widest.eq_missing(widest.name) | (block[ROW] == block[ROW].last()))
        line = pl.concat_str(pl.exclude(ROW), separator=" ", ignore_nulls=True).str.strip_chars()
        same = [pl.col(each.name).str.strip_chars() == each.name for each in cells]
        is_header = pl.all_horizontal(same).fill_null(False) & (len(cells) > 1)
        is_alone = (pl.sum_horizontal(pl.exclude(ROW).is_not_null()) == 1) & (len(cells) > 2)
        is_alone &= pl.col(cells[0].name).is_not_null() & (columns.rank("text", cells[0].name) is None)
        is_footnote = is_alone & line.str.contains(_FOOTNOTE) & (pl.col(ROW) == block[ROW][-1])
        if len(
            totals := doubtful.filter(
                line.str.contains(_TOTAL), pl.col(widest.name).str.strip_chars().fill_null("") == ""
            )[ROW]
        ):
            self.infile.note(f"row {totals[0]} is a row of totals, and was left out.")
        unwanted = pl.concat([totals, doubtful.filter((line == "") | is_header | is_footnote)[ROW]])
        return block.filter(~pl.col(ROW).is_in(unwanted.implode()))
