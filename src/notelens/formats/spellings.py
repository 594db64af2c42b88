"""One spelling for each label, however it was typed."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import polars as pl

from notelens.core.corpus import COLUMN_TYPES, NAMES, SPANS


def label_key(name: str) -> str:
    """The same for `Self-blame`, `self blame` and `self_blame`, and for composed and decomposed accents."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", normalize("NFKC", name).casefold().strip())


class Spellings:
    """A label is spelt as in the codebook, or else as it most often is among the first rows that have it."""

    def __init__(self, known: Iterable[str]) -> None:
        self._known = set(known := list(known))  # a codebook may tell `SI` from `si`
        self._by_key = {label_key(name): name for name in reversed(known)}
        self.changed: dict[str, str] = {}

    def applied(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with each label respelt, in people's columns and in a model's."""
        lists, spans = (
            [name for name in frame.columns if COLUMN_TYPES.get(name) == kind] for kind in (NAMES, SPANS)
        )
        used = [frame[name].explode() for name in lists] + [
            frame[name].explode().struct["label"] for name in spans
        ]
        scored = frame["scores"].struct.fields if isinstance(frame.schema.get("scores"), pl.Struct) else []
        self._known.update(scored)
        counts = pl.concat([pl.Series(dtype=pl.String), *used]).alias("name").drop_nulls().value_counts()
        names = counts.sort("count", "name", descending=True)["name"].to_list()
        for name in (*scored, *names):
            self._by_key.setdefault(label_key(name), name if name in self._known else normalize("NFC", name))
        changes = {name: self._by_key[label_key(name)] for name in names if name not in self._known}
        changes = {name: spelt for name, spelt in changes.items() if name != spelt}
        if not changes:
            return frame
        self.changed |= changes
        in_span = pl.element().struct.with_fields(pl.field("label").replace(changes))
        return frame.with_columns(
            *(
                pl.col(name).list.eval(pl.element().replace(changes)).list.unique(maintain_order=True)
                for name in lists
            ),
            *(pl.col(name).list.eval(in_span) for name in spans),
        )
