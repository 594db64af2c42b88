"""People's labels in a table: which columns hold them, and which rows count as read."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl

from notelens.formats.input import Input, listed
from notelens.formats.tables import columns, flagcolumns
from notelens.formats.tables.namecells import BLANK, NONE, NOT_READ, NOTHING, ZEROS, NameCells, look_alikes
from notelens.formats.tables.survey import MISSING, NO, Column, is_among

# A workbook for correction. Its labels begin as the model's, so they are never under the name `labels`.
TO_CHECK, CHECKED = "labels to check", "checked"
_NUMBERED = re.compile(r"(label|code|theme|emotion)(no)?\d+")
Blocks = Callable[[], Iterable[pl.DataFrame]]


def candidates(names: list[str], source: Input) -> list[str]:
    """The columns that hold labels, going by the header and the options alone."""
    wanted = source.options.label_columns
    if wanted == columns.NO_COLUMN:
        return []
    if wanted:
        parts = [wanted] if wanted in names else [part.strip() for part in wanted.split(",") if part.strip()]
        return list(dict.fromkeys(columns.named(part, names, "--label-columns", source) for part in parts))
    return (
        [name for name in names if name.casefold() == TO_CHECK]
        or [name for name in names if name == "labels"]
        or [name for name in names if name.lower().startswith(flagcolumns.PREFIX)]
        or columns.best_named("labels", names)
        or [name for name in names if _NUMBERED.fullmatch(columns.plain(name))]
    )


class TableLabels:
    """Chooses the label columns, then turns them into `labels`, block by block."""

    def __init__(self, chosen: list[str], surveyed: dict[str, Column], blocks: Blocks, source: Input) -> None:
        self.source, self.blocks, self.surveyed = source, blocks, surveyed
        self.names, self.cells = self._choose(chosen)
        self.to_check = [name.casefold() for name in self.names] == [TO_CHECK]

    def _choose(self, chosen: list[str]) -> tuple[list[str], NameCells | None]:
        source, surveyed = self.source, self.surveyed
        asked = source.options.label_columns
        if chosen and all(name.lower().startswith(flagcolumns.PREFIX) for name in chosen):
            return chosen, None
        sure = len(chosen) == 1 and columns.plain(chosen[0]) in ("labels", "label", columns.plain(TO_CHECK))
        if not sure and any(surveyed[name].is_flag for name in chosen):
            if asked:
                return chosen, None
            chosen = []
        if not asked and not sure:
            chosen = [name for name in chosen if not surveyed[name].is_empty]
            flags = flagcolumns.guess(surveyed, self.blocks(), source)
            numbered = all(_NUMBERED.fullmatch(columns.plain(name)) for name in chosen)
            if (flags and chosen) or (len(chosen) > 1 and not numbered):
                raise source.error(
                    f"the labels could be in {listed(chosen + flags)}. Choose with --label-columns."
                )
            if flags or chosen:
                source.warn(
                    f"took the labels from {listed(flags or chosen)}. To choose, pass --label-columns."
                )
            if flags or not chosen:
                return flags, None
        cells = (cell for name in chosen for cell in surveyed[name].counts or ())
        reader = NameCells(cells, source.options.label_separator, (code.label for code in source.codebook))
        if chosen and reader.names:
            source.note(f"labels from {listed(chosen)}, split at {reader.separator!r} (--label-separator).")
        for group in look_alikes(reader.names)[:10]:
            source.warn(f"the labels {listed(group)} differ only by case or spacing, and are kept apart.")
        return chosen, reader

    def _states(self, block: pl.DataFrame) -> tuple[pl.Series, np.ndarray]:
        if self.cells is None:
            for name in self.names:
                if self.surveyed[name].counts is None or self.surveyed[name].other_cells:
                    flagcolumns.check(block, name, self.source)
            return flagcolumns.read(block, self.names)
        each = [self.cells.states(block[name]) for name in self.names]
        if len(each) == 1:
            return self.cells.choices, each[0]
        lists = [pl.lit(self.cells.choices.gather(states)).fill_null([]) for states in each]
        joined = pl.select(pl.concat_list(lists).list.unique(maintain_order=True)).to_series()
        highest = np.max(each, axis=0)
        own = np.arange(len(block)) + NOTHING + 1
        return pl.concat([self.cells.choices[: NOTHING + 1], joined]), np.where(
            highest > NOTHING, own, highest
        )

    def apply(self, blocks: Iterable[pl.DataFrame], by_model: bool) -> Iterator[pl.DataFrame]:
        """`by_model`: the table is a model's output, in which a person may have filled in only some rows."""
        if not self.names:
            return iter(blocks)
        if self.to_check:
            return self._checked_rows(blocks)
        by_row = by_model or all(name.lower().startswith(flagcolumns.PREFIX) for name in self.names)
        return self._by_document(blocks, by_row)

    def _by_document(self, blocks: Iterable[pl.DataFrame], by_row: bool) -> Iterator[pl.DataFrame]:
        source, rule = self.source, self.source.options.empty_labels
        has_labels = self.cells is None or not all(self.surveyed[name].is_missing for name in self.names)
        coded, held = None, []
        if not source.streaming:
            held = [self._states(block) for block in self.blocks()]
        within = blank = zeros = 0
        sampled = False
        for number, block in enumerate(blocks):
            choices, states = held[number] if held else self._states(block)
            empty = states <= ZEROS
            if has_labels and "doc" in block.columns and not by_row and empty.any():
                coded = self._coded_documents(held) if coded is None else coded
                keys, runs = _document_runs(block)
                inside = empty & (coded[np.searchsorted(coded, keys) % len(coded)] == keys)[runs]
                inside &= block["doc"].is_not_null().to_numpy()
                within += int((inside & (states == BLANK)).sum())
                states = np.where(inside, NOTHING, states)
            blank += int((states == BLANK).sum())
            zeros += 0 if by_row else int((states == ZEROS).sum())
            sampled = sampled or "sample_chance" in block.columns
            if rule:
                states = np.where(states <= ZEROS, NOTHING if rule == "none" else NOT_READ, states)
            yield block.drop(self.names).with_columns(labels=choices.gather(states))
        if within:
            source.note(
                f"{within:,} blank rows in documents that have a label count as read: nothing applies."
            )
        if has_labels or rule == "none":
            source.empty_documents(
                blank, "this table with a blank label" if by_row else "documents with no label"
            )
        if blank and has_labels and sampled and not rule:
            source.warn(
                f"in a sample, type {NONE} in one row of each document that was read and has no label."
            )
        if zeros and rule == "unread":
            source.note(f"{zeros:,} rows in documents with only zeros count as not read, as you asked.")
        elif zeros and not rule:
            source.warn(
                f"{zeros:,} rows in documents with only zeros count as read, with nothing applying. "
                "If nobody has read them, pass --empty-labels unread."
            )

    def _coded_documents(self, held: list[tuple[pl.Series, np.ndarray]]) -> np.ndarray:
        """The sorted keys of the documents in which someone marked something. Never empty."""
        found = [np.zeros(1, np.uint64)]
        for number, block in enumerate(self.blocks()):
            keys, runs = _document_runs(block)
            marked = np.zeros(len(keys), bool)
            marked[runs[(held[number] if held else self._states(block))[1] >= NOTHING]] = True
            found.append(keys[marked])
        return np.sort(np.concatenate(found))

    def _checked_rows(self, blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        read = total = 0
        for block in blocks:
            choices, states = self._states(block)
            labels = choices.gather(np.where(states == BLANK, NOTHING, states))
            accepted = pl.repeat(False, len(block), eager=True)
            if "predicted" in block.columns:
                accepted = (labels.list.sort() != block["predicted"].list.sort()).fill_null(
                    labels.list.len() > 0
                )
            ticks = [name for name in block.columns if name.casefold() == CHECKED][:1]
            for name in ticks:
                refused = is_among(block[name], NO)
                accepted = (
                    accepted | (block[name].is_not_null() & ~is_among(block[name], MISSING))
                ) & ~refused
            labels = choices.gather(
                np.where(accepted.fill_null(False), np.where(states == BLANK, NOTHING, states), BLANK)
            )
            read, total = read + labels.count(), total + len(block)
            yield block.drop(*self.names, *ticks).with_columns(labels=labels)
        message = (
            f"{read:,} rows were checked or corrected, and count as read; the other {total - read:,} don't."
        )
        (self.source.warn if 0 < read < total else self.source.note)(message)


def _document_runs(block: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A key for each run of rows from one document and coder, and each row's run."""
    keys = block.select("doc", *{"coder"} & set(block.columns)).hash_rows().to_numpy()
    begins = np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)]
    return keys[begins], np.cumsum(begins) - 1
