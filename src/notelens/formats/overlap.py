"""Several inputs that use the same document ids: the same documents, or different ones?

An id names one document in two inputs if over half of the shorter version's texts are in the other.
Only hashes are held, and for rows only where ids collide.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import polars as pl

from notelens.formats.input import Input
from notelens.stats.matching import comparable

ROWS_AT_ONCE = 500_000
Passes = dict[Input, Callable[[], Iterator[pl.DataFrame]]]  # each call goes over an input's rows again


def combine(passes: Passes) -> Iterator[pl.DataFrame]:
    """Every input's frames, with clashing ids told apart, and each row's `input_file` named."""
    if len(passes) <= 1:
        yield from chain.from_iterable(frames() for frames in passes.values())
        return
    infiles = list(passes)
    names = short_names(infiles)
    owners, coders = _compare(passes)
    for number, infile in enumerate(infiles):
        renamed = owners.filter(pl.col("file") == number).sort("doc")
        if renamed.height:
            infile.warn(
                f"{renamed.height:,} document ids are also in an earlier input, with other text. "
                f"They are kept apart, as '{names[renamed['owner'][0]]}/ID'."
            )
        prefixes = pl.Series([f"{name}/" for name in names])
        for frame in passes[infile]():
            if renamed.height and "doc" in frame.columns:
                found, places = _look_up(frame["doc"].hash(), renamed["doc"])
                prefix = prefixes.gather(renamed["owner"].gather(places)).set(~found, "")
                frame = frame.with_columns(doc=prefix + frame["doc"])
            if number in coders and "labels" in frame.columns and _lacks_coder(frame):
                infile.note(
                    f"another input codes the same rows, so this one's coder is named {names[number]!r}."
                )
                frame = frame.with_columns(coder=pl.lit(names[number]))
            yield frame.with_columns(input_file=pl.lit(names[number]))


def _look_up(keys: pl.Series, ordered: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Whether each key is in a sorted series, and where. `is_in` would hash all of it again for each block."""
    places = ordered.search_sorted(keys).clip(upper_bound=len(ordered) - 1)
    return ordered.gather(places) == keys, places


def _lacks_coder(frame: pl.DataFrame) -> bool:
    return "coder" not in frame.columns or frame["coder"].null_count() == frame.height


def short_names(infiles: list[Input]) -> list[str]:
    """For `input_file`: the shortest kind of name that tells these inputs apart."""
    paths = [infile.path.absolute() for infile in infiles]
    for names in (
        [p.stem for p in paths],
        [p.name for p in paths],
        [f"{p.parent.name}-{p.stem}" for p in paths],
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem}-{number}" for number, path in enumerate(paths, 1)]


def _hashes(frame: pl.DataFrame, number: int) -> pl.DataFrame:
    """Rows with no id count as document 0, and only if coded: they matter only for finding coders."""
    has_id = pl.col("doc").is_not_null() if "doc" in frame.columns else pl.lit(False)
    coded = pl.col("labels").is_not_null() if "labels" in frame.columns else pl.lit(False)
    doc = pl.when(has_id).then(pl.col("doc").hash()).otherwise(0) if "doc" in frame.columns else pl.lit(0)
    return frame.select(
        text=comparable(pl.col("text")).hash(),
        doc=doc.cast(pl.UInt64),
        file=pl.lit(number, pl.UInt32),
        coded=coded,
    ).filter((pl.col("doc") != 0) | pl.col("coded"))


def _compare(passes: Passes) -> tuple[pl.DataFrame, set[int]]:
    """Return (doc, file, owner) for ids that take their owner's name as a prefix, and the coders' files."""

    def hashes(number: int, frames: Callable[[], Iterator[pl.DataFrame]]) -> Iterator[pl.DataFrame]:
        return (_hashes(frame, number) for frame in frames())

    each_file = [
        _distinct([rows["doc"].unique().to_numpy() for rows in hashes(number, frames)])
        for number, frames in enumerate(passes.values())
    ]
    ids = np.concatenate(each_file)
    ids.sort()
    clashing = pl.Series(_distinct([ids[1:][ids[1:] == ids[:-1]]]))
    del each_file, ids
    if clashing.is_empty():
        return pl.DataFrame(schema={"doc": pl.UInt64, "file": pl.UInt32, "owner": pl.UInt32}), set()
    blocks = [
        rows.filter(_look_up(rows["doc"], clashing)[0])
        for number, frames in enumerate(passes.values())
        for rows in hashes(number, frames)
    ]
    rows = pl.concat(blocks, rechunk=False)
    parts = rows.height // ROWS_AT_ONCE + 1
    owners, coders = zip(
        *(_settle(rows.filter(pl.col("doc") % parts == part)) for part in range(parts)), strict=True
    )
    return pl.concat(owners), set().union(*coders)


def _distinct(pieces: list[np.ndarray]) -> np.ndarray:
    """Sorted, in a fraction of the memory that a hash table would take."""
    keys = np.concatenate([np.empty(0, np.uint64), *pieces])
    keys.sort()
    return np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))


def _settle(rows: pl.DataFrame) -> tuple[pl.DataFrame, set[int]]:
    rows = rows.group_by("doc", "file", "text").agg(pl.col("coded").any())
    rows = rows.with_columns(size=pl.len().over("doc", "file"))
    # Each row is compared with the first input that has it, so that the work stays linear in the inputs.
    firsts = rows.sort("file").unique(["doc", "text"], keep="first")
    same = (
        rows.join(firsts, on=["doc", "text"], suffix="_first")
        .group_by("doc", "file", "file_first")
        .agg(shared=pl.len(), shorter=pl.min_horizontal("size", "size_first").first())
        .filter(pl.col("shared") * 2 > pl.col("shorter"))
        .group_by("doc", "file")
        .agg(owner=pl.col("file_first").min())
    )
    versions = (
        rows.group_by("doc", "file").agg(pl.col("coded").any()).join(same, on=["doc", "file"], how="left")
    )
    versions = versions.with_columns(pl.col("owner").fill_null(pl.col("file")))
    coders = versions.filter("coded").filter(pl.len().over("doc", "owner") > 1)["file"]
    owners = versions.filter(pl.col("doc") != 0, pl.col("owner") != pl.col("file").min().over("doc"))
    return owners.select("doc", "file", "owner"), set(coders)
