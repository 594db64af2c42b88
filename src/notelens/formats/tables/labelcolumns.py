"""Which columns hold people's labels, and in what way."""

import re
from dataclasses import dataclass

import polars as pl

from notelens.formats.frames import MIXED
from notelens.formats.input import listed
from notelens.formats.options import NO_COLUMN
from notelens.formats.tables import columns, excerpts, flagcolumns
from notelens.formats.tables.cells import as_text, examples, filled_share, without
from notelens.formats.tables.flags import Flag, flags_of, is_yes_or_no
from notelens.formats.tables.table import InputTable

_NUMBERED = re.compile(r"(label|code|theme|emotion)(no)?\d+")
_GENERIC = re.compile(r"(labels?|codes?|codings?|tags?|annotations?)(no)?\d*")  # can't be a label's own name
_ONE_NAME = ("code", "tag")  # in an export of passages, a column with a row for each code
_ALL_DIFFERENT = 20  # so many cells with none alike are ids, as in a participant's `code`


@dataclass(frozen=True)
class LabelColumns:
    """`role` is `labels` for columns of names, `flag` for yes and no, and `excerpt` for quotations."""

    names: tuple[str, ...] = ()
    role: str = "labels"
    is_guess: bool = False  # neither an option nor the headers say that these are labels


def choose(table: InputTable, names: list[str], text: str | None, docs: pl.Series | None) -> LabelColumns:
    """The label columns among `names`. `docs` holds each sample row's document."""
    infile, sample = table.infile, table.sample
    if infile.options.label_columns == NO_COLUMN:
        return LabelColumns()
    if given := columns.asked("label_columns", table.names, infile, ","):
        return _with_role(table, given, text)
    is_wide = "labels" not in names and any(name.startswith(columns.LABEL) for name in names)
    if table.native or (table.keyed and text == "text" and not is_wide):  # other keys are metadata there
        sure = [name for name in columns.best_named("labels", names) if not columns.is_weak("labels", name)]
        return LabelColumns(tuple(name for name in sure[:1] if name == "labels" or not table.native))
    to_check = [name for name in names if name.casefold() == columns.TO_CHECK]
    if chosen := to_check or [name for name in names if name == "labels"] or flagcolumns.headed(names):
        return _with_role(table, chosen, text, by_name=True)
    names = [name for name in names if name not in infile.known_metadata]
    named = _named(table, names, docs)
    is_export = bool(text and columns.holds_passages(text, table.names))
    if len(named) == 1 and (is_export or columns.rank("labels", named[0]) in (0, 1)):
        return _with_role(table, named, text, by_name=True)
    quoting = _quoting(sample, names, named, text) if text else []
    if set(quoting) & set(named) or (len(quoting) > 1 and not named):
        return _with_role(table, quoting, text, by_name=True)
    flags = flagcolumns.guess(sample, names, docs, infile)
    are_numbered = all(_NUMBERED.fullmatch(columns.plain(name)) for name in named)
    choices = [",".join(named)] if are_numbered else named
    if (flags and named) or len(choices) > 1:
        cause = f"the labels could be in {listed(named + flags)}."
        raise infile.ask(cause, "label_columns", dict.fromkeys(filter(None, [*choices, ",".join(flags)]), ""))
    if flags:
        return LabelColumns(tuple(flags), "flag", is_guess=True)
    return LabelColumns(
        tuple(named), is_guess=bool(named) and not are_numbered and columns.is_weak("labels", named[0])
    )


def _quoting(sample: pl.DataFrame, names: list[str], named: list[str], text: str) -> list[str]:
    """The columns of quotations. A title or a preview quotes the text too, but on every row."""
    return [
        name
        for name in names
        if excerpts.quotes_text(sample, name, text)
        and (name in named or filled_share(sample[name]) < filled_share(sample[text]))
    ]


def _named(table: InputTable, names: list[str], docs: pl.Series | None) -> list[str]:
    """The surest-named columns whose cells could be names of labels."""
    numbered = [name for name in names if _NUMBERED.fullmatch(columns.plain(name))]
    for tier in [*columns.tiers("labels", names), numbered]:
        if found := [name for name in tier if _could_hold_names(table.sample[name], docs)]:
            return found
    return []


def _could_hold_names(cells: pl.Series, docs: pl.Series | None) -> bool:
    rank = columns.rank("labels", cells.name)
    if rank in (0, 1):
        return True
    some = examples(cells)
    if some.is_empty() or is_yes_or_no(cells):
        return False
    if rank is None or not columns.is_weak("labels", cells.name):
        return True
    if docs is not None:
        some = examples(cells.filter(docs.is_first_distinct() | docs.is_null()))
    is_id = (
        len(some) >= _ALL_DIFFERENT
        and some.n_unique() == len(some)
        and some.str.contains(r"^\S*\d\S*$").all()
    )
    return not is_id and not (
        columns.plain(cells.name) not in _ONE_NAME and _describes_documents(cells, docs)
    )


def _describes_documents(cells: pl.Series, docs: pl.Series | None) -> bool:
    """True of a full column that never changes within documents of several rows, as a `category` of letter."""
    if docs is None or docs.has_nulls() or docs.n_unique() * 2 > len(docs):
        return False
    values = without(as_text(cells))
    return not values.has_nulls() and pl.DataFrame({"a": docs, "b": values}).n_unique() == docs.n_unique() > 2


def _with_role(table: InputTable, chosen: list[str], text: str | None, by_name: bool = False) -> LabelColumns:
    sample = table.sample
    generic = [name for name in chosen if _GENERIC.fullmatch(columns.plain(name)) or name == columns.TO_CHECK]
    if (
        any(sample[name].dtype.is_nested() or sample[name].dtype == MIXED for name in chosen[:1])
        and len(chosen) == 1
    ):
        return LabelColumns(tuple(chosen))
    if flagcolumns.headed(chosen):
        return LabelColumns(tuple(chosen), "flag")
    known = {label.casefold() for label in table.infile.known_labels}
    quoting = [name for name in chosen if text and excerpts.quotes_text(sample, name, text)]
    quoting = [name for name in quoting if known.isdisjoint(examples(sample[name]).str.to_lowercase())]
    if quoting and not set(quoting) & set(generic):
        return LabelColumns(tuple(chosen), "excerpt")
    if quoting and by_name and examples(sample[quoting[0]]).str.contains(r"\S\s+\S+\s+\S").mean() > 0.5:  # type: ignore[operator]
        choices = {
            NO_COLUMN: "they are not labels",
            ",".join(chosen): "they are labels, and may be printed and saved",
        }
        raise table.infile.ask(
            f"the cells of {quoting[0]!r} are pieces of their rows' texts.", "label_columns", choices
        )
    is_one_column = len(chosen) == 1 and (generic or columns.rank("labels", chosen[0]) in (0, 1))
    counts = (
        len(chosen) > 1
        and not generic
        and all(flags_of(sample[name]).max(initial=0) < Flag.OTHER for name in chosen)
    )
    are_flags = not is_one_column and (counts or any(is_yes_or_no(sample[name]) for name in chosen))
    return LabelColumns(tuple(chosen), "flag" if are_flags else "labels")


def holds_one_name(name: str, text: str | None, names: list[str]) -> bool:
    """True of the column in which a coding program puts one code a row, whatever commas its name has."""
    return bool(text and columns.holds_passages(text, names)) and columns.plain(name) in _ONE_NAME
