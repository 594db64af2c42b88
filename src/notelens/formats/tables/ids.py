"""Which columns name the document, the person and the coder, judged by their cells as well as their names."""

import re
from dataclasses import dataclass
from zlib import crc32

import polars as pl

from notelens.core.corpus import RESERVED, Corpus
from notelens.core.values import id_keys
from notelens.formats.input import listed
from notelens.formats.options import NO_COLUMN
from notelens.formats.tables import columns
from notelens.formats.tables.cells import MISSING, as_text, examples, is_prose, without
from notelens.formats.tables.namecells import NONE
from notelens.formats.tables.table import InputTable

_NO_ID = MISSING | {NONE, "none", "-", "?", "."}
_NO_PERSON = _NO_ID | {"unknown", "not known", "missing", "anonymous", "anon", "[deleted]", "[removed]"}
_CREATORS = ("createdby", "excerptcreator")  # in an export of passages; MAXQDA once called this `Author`
# Columns that put documents together, and are none themselves.
_GROUPINGS = re.compile(
    r".*(?:site|year|month|week|day|date|time|wave|age|group|cohort|batch|page|paragraph|section|chapter|split|fold)"
    r"(?:id|no|number)?"
)
_OURS = (*RESERVED, *columns.SAMPLE_COLUMNS, "input_file", "offset")
_CASE = columns.rank("doc", "case")
_FEWEST_DOCUMENTS = 10  # with fewer values, a column that nobody named is more likely a category
_SHARED_ROWS = 0.2  # of the rows; fewer may be letters with a postscript by someone else, or slips


@dataclass(frozen=True)
class Ids:
    doc: tuple[str, ...] = ()  # the columns that together name a document
    person: str | None = None
    coder: str | None = None
    fills_down: bool = False  # a blank document id continues the one above


def cleaned(cells: pl.Series, role: str, trims: bool = True) -> pl.Series:
    """Ids as text, null where the cell says that there is none. A coder's e-mail address becomes a number."""
    ids = without(as_text(cells), _NO_PERSON if role == "person" else _NO_ID)
    if role == "coder" and len(addresses := ids.filter(ids.str.contains(r"\S@\S+\.\w")).unique()):
        numbers = [f"annotator {crc32(each.strip().lower().encode()) % 10_000}" for each in addresses]
        ids = ids.replace(addresses, numbers)
    return ids.str.strip_chars() if trims else ids


def joined(parts: list[pl.Series]) -> pl.Series:
    """One id from several columns, as `person/entry`. It is null where the last is."""
    if len(parts) == 1:
        return parts[0]
    return pl.select(
        pl.concat_str(*(part.fill_null("") for part in parts[:-1]), parts[-1], separator="/")
    ).to_series()


def choose(table: InputTable, names: list[str], text: str | None) -> Ids:
    """The id columns among `names`. It asks where two choices would group the rows differently."""
    is_export = bool(text and columns.holds_passages(text, table.names))
    creators = _CREATORS + ("author",) * ("weightscore" in map(columns.plain, names))
    creators = tuple(name for name in names if is_export and columns.plain(name) in creators)
    given = {
        role: [] if getattr(table.infile.options, f"{role}_column") == NO_COLUMN
        else columns.asked(f"{role}_column", table.names, table.infile, "+" if role == "doc" else "\0")
        for role in ("doc", "person", "coder")
    }  # fmt: skip
    taken = [each[-1] for each in given.values() if each]
    free = [name for name in names if name not in (*taken, *creators)]
    doc, person, coder = (_named(table, role, free) if each is None else each for role, each in given.items())
    if given["coder"] is None and not coder and "documentgroups" not in map(columns.plain, names):
        coder = [name for name in creators if examples(table.sample[name]).n_unique() > 1][:1]
    if table.native:
        return Ids(tuple(doc), next(iter(person), None), next(iter(coder), None))
    others = [name for name in free if name not in (*doc, *person, *coder, *_OURS)]
    if text and given["doc"] is None and doc != ["doc"]:
        doc = _instead_of_row_number(table, doc, others, coder, text)
    if given["person"] is None and not person and doc and columns.rank("doc", doc[-1]) != _CASE:
        # Beside an id for each document, a case is the person who wrote them.
        cases = [name for name in others if columns.rank("doc", name) == _CASE and name not in doc]
        person = [name for name in cases if examples(table.sample[name]).n_unique() > 2][:1]
    fills_down = bool(text and doc) and _fills_down(table, doc[-1], text or "")
    if given["doc"] is None and doc and not fills_down:
        doc = _scoped(table, doc[0], person, coder, [] if is_export or not text else others)
    return Ids(tuple(doc), next(iter(person), None), next(iter(coder), None), fills_down)


def _named(table: InputTable, role: str, names: list[str]) -> list[str]:
    if role in names or table.native:
        return [role] * (role in names)
    for tier in columns.tiers(role, names):
        found = {name: cleaned(table.sample[name], role) for name in tier if _could_be_id(table, role, name)}
        if not found:
            continue
        pairs = pl.DataFrame(list(found.values()))
        if any(ids.n_unique() != pairs.n_unique() for ids in found.values()):
            cause = f"{listed(list(found))} could each name the {'document' if role == 'doc' else role}."
            raise table.infile.ask(cause, f"{role}_column", dict.fromkeys(found, ""))
        return list(found)[:1]
    return []


def _could_be_id(table: InputTable, role: str, name: str) -> bool:
    cells = table.sample[name]
    if cells.dtype.is_nested() or cells.dtype == pl.Boolean:
        return False
    some = examples(cells)
    if (
        some.is_empty()
        or some.str.to_lowercase().is_in(["yes", "no", "true", "false", "case", "control"]).all()
    ):
        return table.sample.is_empty()
    return columns.rank("text", name) is None or role != "doc" or not is_prose(cells)


def _instead_of_row_number(
    table: InputTable, doc: list[str], others: list[str], coder: list[str], text: str
) -> list[str]:
    """An id that differs on every row may only number them, while another column names the documents."""
    sample = table.sample
    if doc:
        ids = cleaned(sample[doc[0]], "doc")
        if not columns.is_weak("doc", doc[0]) or not _is_one_text_each(ids, sample[text]):
            return doc
    for name in others:
        if not _could_be_id(table, "doc", name) or columns.role_of(name) not in (None, "doc"):
            continue
        if columns.rank("doc", name) is not None or _looks_like_documents(
            sample[name], sample[coder[0]] if coder else None
        ):
            if _is_one_text_each(cleaned(sample[name], "doc"), sample[text]):
                continue
            choices = {
                name: "rows that share it are one document",
                (*doc, NO_COLUMN)[0]: "each row is a document",
            }
            raise table.infile.ask(f"{name!r} looks as if it names the documents.", "doc_column", choices)
    # In the native format, a key such as `id` that groups nothing stays metadata.
    return [] if table.keyed and text == "text" and doc and columns.plain(doc[0]) == "id" else doc


def _is_one_text_each(ids: pl.Series, texts: pl.Series) -> bool:
    return not ids.has_nulls() and (
        ids.n_unique() == len(ids) or ids.n_unique() == pl.DataFrame({"id": ids, "text": texts}).n_unique()
    )


def _looks_like_documents(cells: pl.Series, coders: pl.Series | None) -> bool:
    """Names of files; or many short codes, each in one stretch of rows."""
    if examples(cells).str.contains(r"(?i)\.(?:txt|docx?|pdf|rtf|odt)$").all():
        return True
    if _GROUPINGS.fullmatch(columns.plain(cells.name)) or cells.dtype.is_temporal() or cells.dtype.is_float():
        return False
    ids = as_text(cells if coders is None else cells.filter(coders.eq_missing(coders.first())))
    stretches = ids.rle().len()
    if ids.has_nulls() or not _FEWEST_DOCUMENTS <= stretches <= len(ids) / 2 or stretches != ids.n_unique():
        return False
    some = examples(ids)
    return (
        bool(some.str.contains(r"^\S*(?:\pL+ )?\d\S*$").all()) and not some.str.contains(r"^\d+[-/.]\d").all()
    )


def _fills_down(table: InputTable, doc: str, text: str) -> bool:
    """Ids typed only on each document's first row, as merged cells are when saved as CSV."""
    is_native = table.keyed or table.sample.schema.get("labels") == pl.List
    if table.infile.options.blank_ids or is_native:
        return table.infile.options.blank_ids == "above"
    cells = as_text(table.sample[doc])
    ids = cleaned(cells, "doc")
    if not ids.has_nulls() or ids[0] is None or (cells == NONE).any() or (ids == ids.shift()).any():
        return False
    if (ids.is_not_null() & ids.is_null().shift(-1)).sum() * 2 < ids.count():
        return False
    from notelens.text.units import unit_of

    if unit_of(Corpus(as_text(table.sample[text]).to_frame("text"))) == "sentences":
        return True
    choices = {"above": "they continue the document above", "none": "each is a document of its own"}
    raise table.infile.ask(f"{ids.null_count():,} rows have a blank {doc!r}.", "blank_ids", choices)


def _scoped(table: InputTable, doc: str, person: list[str], coder: list[str], others: list[str]) -> list[str]:
    """The columns that name a document, where ids may start again for each person or site."""
    if not person and not others:
        return [doc]
    sample = table.sample
    ids = cleaned(sample[doc], "doc")
    keep = ids.is_not_null()
    if coder:
        keep &= sample[coder[0]].eq_missing(sample[coder[0]].first())

    def stretches(*keys: pl.Series) -> int:
        return pl.DataFrame([key.alias(str(at)) for at, key in enumerate(keys)]).hash_rows().rle().len()

    ids = ids.filter(keep)
    recurs = stretches(ids) >= (1 + _SHARED_ROWS) * ids.n_unique() and len(ids) > 0
    for name in person + others * (recurs and not table.keyed):
        scope = cleaned(sample[name].filter(keep), "person")
        pairs = pl.DataFrame({"doc": ids, "scope": id_keys(scope) if name in person else scope}).drop_nulls()
        is_shared = pairs.select(pl.col("scope").n_unique().over("doc") > 1).to_series()
        if not is_shared.any() or is_shared.sum() < _SHARED_ROWS * len(ids):
            continue
        in_one_stretch = stretches(pairs["doc"], pairs["scope"]) == pairs.n_unique()
        if name in person:
            if stretches(ids) > ids.n_unique():
                return [name, doc]
            # People who take turns, or who each write in one document only, do share it.
            may_restart = in_one_stretch and pairs["scope"].n_unique() < pairs.n_unique()
        else:
            may_restart = in_one_stretch and stretches(scope) == scope.n_unique() < len(scope)
        if may_restart:
            choices = {
                f"{name}+{doc}": f"the ids start again for each {name!r}",
                doc: "one id is one document",
            }
            raise table.infile.ask(f"the same {doc!r} recurs with another {name!r}.", "doc_column", choices)
    return [doc]
