"""The data model: one row a coded unit, held in columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from notelens.core.codebook import Codebook, ancestors
from notelens.core.errors import NotelensError, import_extra
from notelens.core.grouping import joined
from notelens.core.values import id_keys, python_values

if TYPE_CHECKING:
    import pandas

NAMES = pl.List(pl.String)
SPANS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "label": pl.String}))
# `scores` is reserved too: a struct with one float field a label.
COLUMN_TYPES: dict[str, Any] = {
    "doc": pl.String,
    "person": pl.String,
    "text": pl.String,
    "labels": NAMES,
    "unknown": NAMES,
    "spans": SPANS,
    "predicted": NAMES,
    "regions": SPANS,
}
PEOPLE_COLUMNS = ("labels", "unknown", "spans")
MODEL_COLUMNS = ("predicted", "scores", "regions")
RESERVED = ("text", "doc", "person", *PEOPLE_COLUMNS, *MODEL_COLUMNS)
# What a row is. A passage holds several sentences and is still only a part of its document.
Unit = Literal["sentences", "passages", "documents"]


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows in the native format. Only `text` is required; unreserved columns are metadata.

    A null in `labels` means that nobody read the row; `unknown` lists the labels that nobody looked for on a
    read one. `notes` says what the reader understood. `unit` is given where the reader or the user knows it;
    `text.units.unit_of` otherwise finds it from the rows.
    """

    frame: pl.DataFrame
    codebook: Codebook = ()
    notes: tuple[str, ...] = field(default=(), repr=False)
    unit: Unit | None = None

    def __post_init__(self) -> None:
        schema = self.frame.schema
        if "text" not in schema:
            raise NotelensError("A corpus needs a column named 'text'.")
        casts = {name: kind for name, kind in COLUMN_TYPES.items() if schema.get(name, kind) != kind}
        frame = self.frame.cast(casts) if casts else self.frame  # type: ignore[arg-type]
        if frame["text"].null_count():
            frame = frame.with_columns(pl.col("text").fill_null(""))
        object.__setattr__(self, "frame", frame)

    @classmethod
    def from_texts(cls, texts: Iterable[str], **columns: Iterable[Any] | None) -> "Corpus":
        """Build a corpus in memory from texts and, for each other column, one value a text.

        A row's labels are a list of names, one name as a plain string, or None where nobody read the row:
        `Corpus.from_texts(texts, labels=[["love", "guilt"], "love", [], None], doc=["a", "a", "b", "c"])`.
        """
        given = {"text": texts} | {name: values for name, values in columns.items() if values is not None}
        series = [_series(name, values) for name, values in given.items()]
        for each in series:
            if len(each) != len(series[0]):
                raise NotelensError(
                    f"There are {len(series[0]):,} texts but {len(each):,} values of {each.name!r}."
                )
        return cls(pl.DataFrame(series))

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a pandas frame, with lists and dictionaries in the cells of nested columns."""
        pandas = import_extra("pandas", "pandas", "Making a pandas frame")
        return pandas.DataFrame({each.name: each.to_list() for each in self.frame})

    def __len__(self) -> int:
        return self.frame.height

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.frame.iter_rows(named=True)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} rows: {', '.join(self.frame.columns)}>"

    def column(self, name: str) -> pl.Series:
        """A reserved column, all null where the input lacks it."""
        if name in self.frame.columns:
            return self.frame[name]
        return pl.Series(name, [], dtype=COLUMN_TYPES[name]).extend_constant(None, len(self))

    @property
    def texts(self) -> list[str]:
        """Each row's text."""
        return self.frame["text"].to_list()

    @property
    def metadata_columns(self) -> list[str]:
        """The columns that are not reserved."""
        return [name for name in self.frame.columns if name not in RESERVED]

    @cached_property
    def is_read(self) -> np.ndarray:
        """For each row, whether a person read it."""
        return self.column("labels").is_not_null().to_numpy()

    @cached_property
    def documents(self) -> np.ndarray:
        """Each row's document, numbered from 0 in order of first appearance."""
        return _renumber(_first_rows(self.column("doc")))

    @cached_property
    def people(self) -> pl.Series:
        """Each row's `person` as a key that is the same for all spellings of one id, and null where not given."""
        return id_keys(self.column("person"))

    @cached_property
    def writers(self) -> np.ndarray:
        """`groups` for the privacy floor. Where some rows name a person, all the rest may be one person's."""
        named = np.bincount(self.groups, self.people.is_not_null().to_numpy()) > 0
        if named.all() or not named.any():
            return self.groups
        return np.where(named, np.cumsum(named), 0)[self.groups]

    @cached_property
    def groups(self) -> np.ndarray:
        """Each row's person where known, else its document: the unit of folds, intervals and privacy."""
        person = self.people
        if person.null_count() == len(self):
            return self.documents
        # Rows that share a document or a person belong together, also when a document names two people.
        return joined(self.documents, _first_rows(person))

    @property
    def group_name(self) -> str:
        """What `groups` holds: "people" or "documents"."""
        return "people" if self.column("person").null_count() < len(self) else "documents"

    def label_names(self, column: str = "labels") -> list[str]:
        """The names that occur in a column of lists, sorted."""
        return self.column(column).list.explode().drop_nulls().unique().sort().to_list()

    def label_matrix(self, labels: Sequence[str], column: str = "labels") -> np.ndarray:
        """Booleans, rows x labels. Unread rows are all False, so select by `is_read` first."""
        pairs = (
            pl.DataFrame({"name": self.column(column)})
            .with_row_index("row")
            .explode("name")
            .select("row", pl.col("name").cast(pl.Enum(labels), strict=False).to_physical())
            .drop_nulls()
        )
        matrix = np.zeros((len(self), len(labels)), bool)
        matrix[pairs["row"].to_numpy(), pairs["name"].to_numpy()] = True
        return matrix

    def judged_matrix(self, labels: Sequence[str]) -> np.ndarray:
        """Booleans, rows x labels: someone read the row and looked for the label. Only these pairs count."""
        judged = np.repeat(self.is_read[:, None], len(labels), axis=1)
        if "unknown" in self.frame.columns:
            judged &= ~self.label_matrix(labels, "unknown") | self.label_matrix(labels)
        return judged

    def with_parents(self) -> "Corpus":
        """The same rows, where each label in `labels` and `predicted` brings the codes above it.

        A parent is unknown on a row where it was not given and a code under it is unknown.
        """
        above = ancestors(self.codebook)
        if not above:
            return self
        inherited = pl.element().replace_strict(above, default=pl.lit([], NAMES), return_dtype=NAMES)
        frame = self.frame.with_columns(
            pl.col(name)
            .list.concat(pl.col(name).list.eval(inherited.explode().drop_nulls()))
            .list.unique(maintain_order=True)
            for name in ("labels", "unknown", "predicted")
            if self.column(name).count()  # Polars can't join lists that are all null
        )
        if self.column("labels").count() and self.column("unknown").count():
            frame = frame.with_columns(pl.col("unknown").list.set_difference("labels"))
        return self.with_frame(frame)

    def take(self, rows: np.ndarray) -> "Corpus":
        """The rows chosen by a boolean mask or by their numbers."""
        return self.with_frame(self.frame.filter(rows) if rows.dtype == bool else self.frame[rows])

    def with_frame(self, frame: pl.DataFrame) -> "Corpus":
        """Other rows, with this corpus's codebook, notes and unit."""
        return replace(self, frame=frame)


def as_corpus(value: Any, *, to_label: bool = False) -> Corpus:
    """A Corpus as it is, or a pandas or Polars frame read by the same rules as a table in a file.

    A frame that is only there `to_label` keeps one row for each of its own, and no blank label in it stops the work.
    """
    if isinstance(value, Corpus):
        return value
    if not is_frame(value):
        raise NotelensError(
            f"Expected a corpus, or a pandas or Polars frame, but got a {type(value).__name__}. "
            "Use notelens.read for a file, or Corpus.from_texts for a list of texts."
        )
    # The one call upwards: what a table's columns mean is settled in one place, among the formats.
    reading = import_module("notelens.formats.reading")
    options = reading.DEFAULTS.updated(repeated_rows="keep" if to_label else None)
    return reading.read([value], options, sure=not to_label)


def is_frame(value: Any) -> bool:
    """True of pandas and Polars frames. It does not import pandas."""
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or (hasattr(value, "iloc") and value.ndim == 2)


def _series(name: str, values: Iterable[Any]) -> pl.Series:
    if isinstance(values, str) or is_frame(values):
        raise NotelensError(f"{name!r} takes a list with one value a row, not a {type(values).__name__}.")
    kind = COLUMN_TYPES.get(name)
    cells = python_values(values)
    if kind == NAMES:
        cells = [[cell] * bool(cell) if isinstance(cell, str) else cell for cell in cells]
    try:
        return pl.Series(name, cells, dtype=None if name in ("doc", "person") else kind)
    except (TypeError, pl.exceptions.PolarsError):
        raise NotelensError(f"The values of {name!r} are not all of the kind that it takes.") from None


def _first_rows(keys: pl.Series) -> np.ndarray:
    """For each row, the first row with the same key; a null matches nothing."""
    if keys.null_count() == len(keys):
        return np.arange(len(keys))
    row, key = pl.col("row"), pl.col("key")
    first = pl.when(key.is_null()).then(row).otherwise(row.min().over(key))
    return pl.DataFrame({"key": keys}).with_row_index("row").select(first).to_series().to_numpy()


def _renumber(first_rows: np.ndarray) -> np.ndarray:
    return (np.cumsum(first_rows == np.arange(len(first_rows))) - 1)[first_rows]
