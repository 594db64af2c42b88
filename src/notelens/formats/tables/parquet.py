"""Parquet, which holds every column with its type."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from notelens.core.corpus import Corpus
from notelens.core.drafts import draft_in
from notelens.formats.frames import ROW, common_schema, conform
from notelens.formats.input import Input
from notelens.formats.tables.columns import LABEL
from notelens.formats.tables.table import InputTable

BLOCK_ROWS = 250_000
_MARK = {"notelens": "native"}


def open_tables(infile: Input) -> list[InputTable]:
    """The file's one table. In our own files, only the reserved names have a meaning."""
    path = infile.path.absolute()
    with _explained(infile), path.open("rb") as file:
        rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        names, height = rows.collect_schema().names(), rows.select(pl.len()).collect().item()
        is_ours = "notelens" in pl.read_parquet_metadata(file) and not any(
            name.startswith(LABEL) for name in names
        )

    def parse() -> Iterator[pl.DataFrame]:
        step = BLOCK_ROWS if infile.streaming else max(height, 1)
        for start in range(0, max(height, 1), step):
            with _explained(infile):
                block = rows.slice(start, step).collect()
            yield block.with_row_index(ROW, start + 1)

    return [InputTable(infile, parse, typed=True, keyed=is_ours, native=is_ours)]


@contextmanager
def _explained(infile: Input) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.ComputeError, pl.exceptions.PanicException):
        raise infile.error("this is not a Parquet file, or it is damaged. Export it again.") from None


def write(batches: Iterable[Corpus], path: Path) -> None:
    """The schema is known only after the last batch, so batches wait on disk until then."""
    with draft_in(path.parent, is_folder=True) as folder:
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
