"""Parquet, which holds every column with its type."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from notelens.core.corpus import Corpus
from notelens.formats import native
from notelens.formats.frames import ROW, common_schema, conform
from notelens.formats.input import Input
from notelens.formats.tables import columns, native_rows
from notelens.formats.tables.flagcolumns import PREFIX

BLOCK_ROWS = 250_000
_MARK = {"notelens": "native"}  # in our own files, only the reserved names have a meaning


def read(source: Input) -> Iterator[pl.DataFrame]:
    path = source.path.absolute()
    try:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        names, height = table.collect_schema().names(), table.select(pl.len()).collect().item()

        def blocks() -> Iterator[pl.DataFrame]:
            step = BLOCK_ROWS if source.streaming else max(height, 1)
            for start in range(0, max(height, 1), step):
                yield table.slice(start, step).collect().with_row_index(ROW, start + 1)

        with path.open("rb") as file:
            is_ours = "notelens" in pl.read_parquet_metadata(file)
        if is_ours and not any(name.startswith(PREFIX) for name in names):
            roles = columns.find_keys(names, source)
            yield from (native.finish(columns.rename(block, roles), source, "row") for block in blocks())
        else:
            yield from native_rows.interpret(blocks, source, typed=True)
    except (pl.exceptions.ComputeError, pl.exceptions.PanicException):
        raise source.error("this is not a Parquet file, or it is damaged. Export it again.") from None


def write(batches: Iterable[Corpus], path: Path) -> None:
    """The schema is known only after the last batch, so batches wait on disk until then."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".notelens-") as folder:
        parts: list[Path] = []
        schemas = []
        for batch in batches:
            parts.append(Path(folder, f"{len(parts)}.parquet").absolute())
            schemas.append(batch.frame.schema)
            batch.frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        schema = common_schema(schemas) or {"text": pl.String}

        def frames(*_: object) -> Iterator[pl.DataFrame]:
            for part in parts:
                yield conform(pl.read_parquet(part.read_bytes()), schema)
                part.unlink()

        with path.open("wb") as file:
            rows = register_io_source(frames, schema=schema)
            rows.sink_parquet(file, metadata=_MARK, row_group_size=50_000)
