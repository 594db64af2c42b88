"""Which column holds the writing."""

import polars as pl

from notelens.core.errors import NotelensError
from notelens.formats.input import listed
from notelens.formats.tables import columns, excerpts
from notelens.formats.tables.cells import examples, filled_share, is_prose, is_varied
from notelens.formats.tables.table import InputTable

_NEARLY_EMPTY = 0.2  # a column's filled cells, against those of another that holds writing


def candidates(table: InputTable) -> list[str]:
    """The columns that could hold the text, after its name and its cells have had their say."""
    sample, names = table.sample, table.names
    if not table.has_header:
        return []
    if given := columns.asked("text_column", names, table.infile):
        return given
    if "text" in names and (table.keyed or table.native or is_prose(sample["text"])):
        return ["text"]
    prose = {name: filled_share(sample[name]) for name in names if _is_writing(sample[name])}
    least = _NEARLY_EMPTY * max(prose.values(), default=0)
    prose = {name: share for name, share in prose.items() if share >= least}
    for tier in columns.tiers("text", names):
        is_weak = columns.is_weak("text", tier[0])
        fits = [name for name in tier if name in prose] or [
            name for name in tier if not prose or (not is_weak and _has_words(sample[name], least))
        ]
        if fits and columns.plain(fits[0]) in columns.REMARKS:  # a remark on some other column's writing?
            fits += [name for name in prose if name not in fits and prose[name] >= prose.get(fits[0], 0)]
        if fits:
            return fits
    # The whole text, beside columns that quote from it.
    return [
        name for name in prose
        if not any(prose[other] > prose[name] and excerpts.quotes_text(sample, name, other) for other in prose)
    ]  # fmt: skip


def _is_writing(cells: pl.Series) -> bool:
    role = columns.role_of(cells.name)
    if role not in (None, "text", "definition") or cells.name.lower() in (
        "definition",
        "spans",
        "unknown",
        columns.TO_CHECK,
    ):
        return False
    # Without a name that says so, a few phrases that recur are a category or the answers on a scale.
    return is_prose(cells) and (role == "text" or is_varied(cells) or _ends_sentences(cells))


def _ends_sentences(cells: pl.Series) -> bool:
    some = examples(cells)
    return some.str.contains(r"[.!?]$").sum() * 2 > len(some)


def _has_words(cells: pl.Series, least: float) -> bool:
    return filled_share(cells) >= least and bool(examples(cells).str.contains(r"\pL").any())


def choose(table: InputTable) -> str:
    """The one column of writing. It asks where there are several, or none."""
    found = candidates(table)
    if len(found) > 1:
        raise table.infile.ask(
            f"{listed(found)} could each hold the text.", "text_column", dict.fromkeys(found, "")
        )
    if not found:
        raise missing(table)
    return found[0]


def missing(table: InputTable) -> NotelensError:
    """The error for a table with no text. It names the columns only if they are surely a header."""
    wanted = table.infile.options.text_column
    looked_for = repr(wanted) if wanted else "'text', 'sentence' or the like"
    if table.has_header:
        cause = f"no column is named {looked_for}, or holds writing. The columns: {listed(table.names)}."
    else:
        cause = f"no column is named {looked_for}. The table needs a header row, with a name for its text."
    return table.infile.ask(cause, "text_column", {})
