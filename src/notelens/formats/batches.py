"""Frames of any sizes as batches of about one size, with each document's neighbouring rows kept together."""

from collections.abc import Iterable, Iterator

import polars as pl

from notelens.formats.frames import stack

LONGEST_DOCUMENT = 200_000  # rows; a longer one is cut between batches, to bound memory


def rebatched(frames: Iterable[pl.DataFrame], rows: int) -> Iterator[pl.DataFrame]:
    """Batches of `rows` rows, or a few more to finish a document. There is at least one."""
    rows = max(rows, 1)
    waiting: list[pl.DataFrame] = []
    count, any_given = 0, False
    for frame in frames:
        waiting.append(frame)
        count += frame.height
        if count <= rows:
            continue
        rest = stack(waiting)
        while rest.height > rows and (cut := _cut(rest, rows)):
            yield rest.head(cut)
            rest, any_given = rest.slice(cut), True
        waiting, count = [rest], rest.height
    if count or not any_given:
        yield stack(waiting)


def _cut(frame: pl.DataFrame, rows: int) -> int:
    """The first row from `rows` on that begins a document, or 0 if more rows are needed to tell."""
    if "doc" not in frame.columns or (last := frame["doc"][rows - 1]) is None:
        return rows
    for reach in (1_000, LONGEST_DOCUMENT):
        others = frame["doc"].slice(rows, reach).ne_missing(last).arg_true()
        if len(others):
            return rows + others[0]
    return rows + LONGEST_DOCUMENT if frame.height > rows + LONGEST_DOCUMENT else 0
