"""A table as people keep it, in CSV, Excel or Parquet, turned into native rows."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import orjson
import polars as pl

from notelens.core.corpus import SPANS
from notelens.formats import native
from notelens.formats.frames import ROW, mixed_from_json
from notelens.formats.input import Input
from notelens.formats.tables import columns, tablelabels
from notelens.formats.tables.namecells import BLANK, NOTHING, NameCells
from notelens.formats.tables.survey import Column, stripped
from notelens.formats.tables.tablelabels import Blocks, TableLabels

SCORE = "score:"  # begins the name of a column of scores
_ROLES = ("text", "doc", "person", "predicted", "coder")
_IDS = ("doc", "person", "coder")
_SAMPLE = ("sample_chance", "sample_unit", "sample_stratum")
_TOTAL = r"^(?i:(grand )?totals?|sum):?$"
_JSON = ("spans", "regions", "scores")


def interpret(raw: Blocks, source: Input, typed: bool = False) -> Iterator[pl.DataFrame]:
    """`raw` gives at least one block, numbered in `ROW`, each time it is called. Cells are text unless `typed`."""
    held = [] if source.streaming else list(raw())
    schema = next(iter(held or raw())).schema
    names = [name for name in schema if name != ROW]
    chosen = tablelabels.candidates(names, source)
    roles = columns.find([name for name in names if name not in chosen], source, _ROLES)
    columns.describe(roles, source)
    for meant, name in product(_SAMPLE, names):
        if meant not in names and columns.plain(name) == columns.plain(meant):
            roles[meant] = name
    if "labels" in names and "labels" not in chosen:
        roles["labels (metadata)"] = "labels"
        source.warn(
            "the column 'labels' does not hold the labels here, so it is kept as 'labels (metadata)'."
        )
    if len(chosen) == 1 and schema[chosen[0]].is_nested():
        roles["labels"], chosen = chosen[0], []

    def prepared(block: pl.DataFrame) -> pl.DataFrame:
        block = _with_clean_ids(columns.rename(block, roles))
        return block if typed else _without_empty_rows(block, source)

    held = [prepared(block) for block in held]

    def blocks() -> Iterable[pl.DataFrame]:
        return held or map(prepared, raw())

    surveyed: dict[str, Column] = {}
    for block in blocks():
        for name in block.columns:
            if name not in (ROW, "text", *_IDS, *_JSON) and not name.startswith(SCORE):
                surveyed.setdefault(name, Column(keep_all=name in (*chosen, "predicted"))).add(block[name])
    guesses = surveyed.pop("predicted", Column(counts=None))
    predicted = None if guesses.counts is None else NameCells(guesses.counts, source.options.label_separator)
    labels = None if "labels" in roles else TableLabels(chosen, surveyed, blocks, source)
    metadata = {name: facts for name, facts in surveyed.items() if not labels or name not in labels.names}

    def with_predictions(block: pl.DataFrame) -> pl.DataFrame:
        if predicted is None:
            return block
        states = predicted.states(block["predicted"])
        states = states if guesses.is_empty else np.where(states == BLANK, NOTHING, states)
        return block.with_columns(predicted=predicted.choices.gather(states))

    frames: Iterable[pl.DataFrame] = map(with_predictions, blocks())
    if labels:
        frames = labels.apply(
            frames, by_model="predicted" in roles and any(name.startswith(SCORE) for name in names)
        )
    for frame in frames:
        frame = frame.drop(
            name for name, facts in metadata.items() if facts.is_empty and name.startswith("(column ")
        )
        if not typed:
            kept = [name for name in metadata if name in frame.columns and name != "sample_chance"]
            frame = frame.with_columns(metadata[name].typed(frame[name]) for name in kept)
        yield native.finish(_with_parsed_cells(frame, source), source, "row")


def _with_clean_ids(block: pl.DataFrame) -> pl.DataFrame:
    return block.with_columns(stripped(block[name]) for name in _IDS if block.schema.get(name) == pl.String)


def _without_empty_rows(block: pl.DataFrame, source: Input) -> pl.DataFrame:
    """Drop rows with nothing in any cell, and a row of totals. `""` alone on a line is an empty text."""
    text = block["text"]
    if block.width == 2:
        return block.filter(text.is_not_null()) if text.has_nulls() else block
    doubtful = text.str.len_bytes().fill_null(0) < 4
    if not doubtful.any():
        return block
    cells = pl.exclude(ROW).str.strip_chars().fill_null("")
    empty, totals = (
        block.filter(doubtful).filter(pl.col("text").str.strip_chars().fill_null("") == "", test)[ROW]
        for test in (pl.all_horizontal(cells == ""), pl.any_horizontal(cells.str.contains(_TOTAL)))
    )
    if len(totals):
        source.warn(f"row {totals[0]} has no text and looks like a row of totals, so it was left out.")
    unwanted = pl.concat([empty, totals])
    return block.filter(~pl.col(ROW).is_in(unwanted.implode())) if len(unwanted) else block


def _with_parsed_cells(frame: pl.DataFrame, source: Input) -> pl.DataFrame:
    for name in _JSON:
        if frame.schema.get(name) == pl.String:
            frame = frame.with_columns(_json_cells(frame, name, source))
    if "sample_chance" in frame.columns:
        frame = frame.with_columns(_numbers(frame, "sample_chance", source))
    scored = [name for name in frame.columns if name.startswith(SCORE)]
    if scored and "scores" not in frame.columns:
        numbers = pl.DataFrame(
            [_numbers(frame, name, source).alias(name.removeprefix(SCORE)) for name in scored]
        )
        scores = numbers.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.struct(pl.all())))
        frame = frame.drop(scored).with_columns(scores=scores.to_series())
    return frame


def _numbers(frame: pl.DataFrame, name: str, source: Input) -> pl.Series:
    cells = frame[name]
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        cells = stripped(cells.cast(pl.String))
        numbers = cells.str.replace(",", ".", literal=True).cast(
            pl.Float64, strict=False
        )  # none reaches 1,000
    if len(wrong := frame[ROW].filter(~numbers.is_finite().fill_null(False) & cells.is_not_null())):
        raise source.error(f"{name!r} must be a number, such as 0.25. Correct it.", f"row {wrong[0]}")
    return numbers


def _json_cells(frame: pl.DataFrame, name: str, source: Input) -> pl.Series:
    cells = stripped(frame[name])
    span = r'\{"start": ?[0-9]{1,9}, ?"end": ?[0-9]{1,9}, ?"label": ?"(?:[^"\\\x00-\x1f]|\\["\\nrt])*"\}'
    if name != "scores" and cells.str.contains(rf"^\[(?:{span}(?:, ?{span})*)?\]$").all():
        return cells.str.json_decode(SPANS)
    for number, cell in zip(frame[ROW], cells, strict=True):
        try:
            orjson.loads(cell or "null")
        except orjson.JSONDecodeError:
            message = f"{name!r} is reserved for JSON. Correct the cell, or rename the column if it is something else."
            raise source.error(message, f"row {number}") from None
    return cells.to_frame().select(mixed_from_json(pl.col(name)).alias(name)).to_series()
