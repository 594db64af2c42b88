"""One column a label, where each cell quotes the words of its row to which the label applies."""

import re
from collections.abc import Sequence

import polars as pl

from notelens.core.corpus import SPANS
from notelens.formats.tables.cells import as_text, is_varied, without

_LOOKED_AT = 100
_QUOTED = 0.6  # of a column's cells; coders retype some quotations with slips
_BETWEEN = r"\s*(?:[\r\n;|]|\.\.\.|…)\s*"  # several quotations in one cell
_NO = r"(?i)^\s*(?:0|-|no|none|\(none\))\s*$"
_EDGES = " \t\"'“”‘’.,"


def quotes_text(sample: pl.DataFrame, name: str, text: str) -> bool:
    """True if a column's cells are mostly pieces of their own rows' texts, several words long and unlike each other."""
    if sample[name].dtype != pl.String:
        return False
    pairs = pl.DataFrame({"cell": sample[name], "text": sample[text]}).drop_nulls().head(_LOOKED_AT)
    pairs = pairs.filter(without(pairs["cell"]).is_not_null() & ~pairs["cell"].str.contains(_NO))
    if not is_varied(pairs["cell"]) or pairs["cell"].str.contains(r"\S\s+\S").sum() * 2 <= pairs.height:
        return False
    found = sum(bool(_spans(str(text), cell, "")) for cell, text in pairs.rows())
    return found >= _QUOTED * pairs.height


def as_flags(block: pl.DataFrame, labels: dict[str, str]) -> pl.DataFrame:
    """A block with a mark in place of each quotation, and `spans` where they stand. `labels` is by column."""
    cells = [without(as_text(block[name])) for name in labels]
    spans = [
        [
            span
            for cell, label in zip(row, labels.values(), strict=True)
            for span in _spans(text or "", cell, label)
        ]
        for text, *row in zip(as_text(block["text"]), *cells, strict=True)
    ]
    is_marked = pl.DataFrame(cells).select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    return block.with_columns(
        *(
            each.str.replace(r"(?s)^.*$", "x").set(each.str.contains(_NO).fill_null(False), "0")
            for each in cells
        ),
        spans=pl.when(is_marked).then(pl.Series(spans, dtype=SPANS)),
    )


def _spans(text: str, cell: str | None, label: str) -> list[dict[str, object]]:
    if cell is None or re.search(_NO, cell):
        return []
    found = _places(text, [cell]) or _places(text, re.split(_BETWEEN, cell))
    return [{"start": start, "end": end, "label": label} for start, end in found]


def _places(text: str, quotations: Sequence[str]) -> list[tuple[int, int]]:
    """Where each quotation first stands, whatever its case, spacing and apostrophes."""
    words = (
        re.sub("['’]", "['’]", re.escape(each.strip(_EDGES))) for each in quotations if each.strip(_EDGES)
    )
    matches = (re.search(re.sub(r"(?:\\\s)+", r"\\s+", each), text, re.IGNORECASE) for each in words)
    return [match.span() for match in matches if match]
