"""Finding columns by the names that people give them."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from notelens.core.errors import NotelensError
from notelens.formats.input import Input, listed

HeaderFit = Callable[[Sequence[str | None]], int]  # 0 for a row that is not the header
HEADER_ROWS = 30  # how far down a header is looked for
# For each role, tiers of names from the surest down. Two columns in one tier are ambiguous.
_TIERS = {
    "text": (
        "text",
        "sentence sentences sentencetext textofsentence segment excerpt utterance passage quote quotation",
        "notetext documenttext doctext lettertext messagetext posttext fulltext rawtext freetext texts "
        "content body message response transcript statement",
        "note post comment letter entry narrative answer tweet",
        "notes comments",
    ),
    "doc": (
        "doc",
        "docid document documentid documentname docname docno documentno documentnumber noteid noteno "
        "notenumber letterid letterno entryid postid",
        "file filename fileid textid messageid recordid sourceid note letter",
        "caseid case caseno casenumber",
        "id",
    ),
    "person": (
        "person",
        "personid participant participantid patient patientid author authorid writer writerid subjectid "
        "respondent respondentid decedent decedentid",
    ),
    "labels": (
        "labels",
        "label goldlabels goldlabel truelabels truelabel humanlabels gold",
        "codes code coding codings themes theme emotions emotion annotations annotation",
        "categories category tags tag topics topic classes class",
    ),
    "predicted": ("predicted", "prediction predictions predictedlabels predictedlabel"),
    "coder": ("coder", "annotator rater codedby coderid annotatorid raterid codername"),
}
_RANKS = {
    role: {name: rank for rank, tier in enumerate(tiers) for name in tier.split()}
    for role, tiers in _TIERS.items()
}
REMARKS = frozenset(["note", "notes", "comment", "comments"])  # the text only for want of a better column
NO_COLUMN = "none"  # as an option's value: don't look for this column


class NoSuchColumn(NotelensError):
    """An input lacks a column that `option` names."""

    def __init__(self, error: NotelensError, option: str = "") -> None:
        super().__init__(str(error))
        self.option = option


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold().replace("#", "no"))


def role_of(name: str) -> str | None:
    key = plain(name) if len(name) < 40 else ""
    return next((role for role, ranks in _RANKS.items() if key in ranks), None)


def best_named(role: str, names: Sequence[str]) -> list[str]:
    """The column with the role's own name, or else all those in the surest tier that has any."""
    ranks = {name: _RANKS[role][plain(name)] for name in names if plain(name) in _RANKS[role]}
    return [role] if role in ranks else [name for name, rank in ranks.items() if rank == min(ranks.values())]


def named(wanted: str, names: Sequence[str], option: str, source: Input) -> str:
    matches = [wanted] if wanted in names else [name for name in names if plain(name) == plain(wanted)]
    if len(matches) != 1:
        message = f"{option}: no one column is named {wanted!r}. The columns: {listed(list(names))}."
        raise NoSuchColumn(source.error(message), option)
    return matches[0]


def find(names: Sequence[str], source: Input, roles: Sequence[str] = tuple(_TIERS)) -> dict[str, str]:
    """Map each role to its column. Those that the user named come first, whatever `roles` holds."""
    found = {}
    asked = {role: getattr(source.options, f"{role}_column") for role in ("text", "doc", "person")}
    for role, wanted in asked.items():
        if wanted and (wanted != NO_COLUMN or role == "text"):
            found[role] = named(wanted, names, f"--{role}-column", source)
        elif wanted:
            found[f"{role} (metadata)"] = role
    for role in roles:
        if asked.get(role):
            continue
        matches = best_named(role, [name for name in names if name not in found.values()])
        if len(matches) > 1 and role in (*asked, "labels"):
            option = "--label-columns" if role == "labels" else f"--{role}-column"
            raise source.error(f"{listed(matches)} could each be the {role} column. Choose with {option}.")
        if len(matches) == 1:
            found[role] = matches[0]
    if "text" not in found:
        raise no_text_column(source, [names])
    return found


def no_text_column(source: Input, rows: Sequence[Sequence[str | None]]) -> Exception:
    # A row is shown only if it is surely a header: any other is someone's writing, which no error may quote.
    headers = [
        [cell for cell in row if cell] for row in rows if sum(bool(role_of(cell or "")) for cell in row) > 1
    ]
    seen = f" The columns: {listed(headers[0])}." if headers else ""
    wanted = source.options.text_column
    looked_for = repr(wanted) if wanted else "'text', 'sentence' or the like"
    error = source.error(
        f"no column is named {looked_for}.{seen} Give the table a header row, or pass --text-column with "
        "the header of the column that holds the text."
    )
    return NoSuchColumn(error, "--text-column") if wanted else error


def find_keys(names: Sequence[str], source: Input, aliases: bool = False) -> dict[str, str]:
    """For JSON. Beside a `text` key only reserved keys have a meaning, as the native format promises."""
    is_native = ("text" in names or source.options.text_column) and not aliases
    found = find(names, source, ("text",) if is_native else tuple(_TIERS))
    if (wanted := source.options.label_columns) == NO_COLUMN:
        found.pop("labels", None)
        found["labels (metadata)"], found["label (metadata)"] = "labels", "label"
    elif wanted:
        found["labels"] = named(wanted, names, "--label-columns", source)
    for role in ("doc", "person"):
        likely = [name for name in names if role_of(name) == role and plain(name) != "id"]
        if likely and role not in found and role not in names:
            source.note(f"{likely[0]!r} is metadata. If it names the {role}, pass --{role}-column.")
    describe({role: name for role, name in found.items() if role != name}, source)
    return found


def describe(found: dict[str, str], source: Input) -> None:
    if parts := [f"{role} from {name!r}" for role, name in found.items() if role in _TIERS]:
        source.note(", ".join(parts) + ".")


def rename(frame: pl.DataFrame, found: dict[str, str]) -> pl.DataFrame:
    """Give columns their roles' names. A column that had such a name without the role becomes metadata."""
    names = {name: role for role, name in found.items() if name in frame.columns}
    displaced = {role: f"{role} (metadata)" for role in names.values() if role in frame.columns}
    return frame.rename(displaced | names)


def text_header(source: Input) -> HeaderFit:
    """Rates a row as the header of a table of texts. A title such as "Notes" rates below a real header."""
    wanted = source.options.text_column

    def fit(row: Sequence[str | None]) -> int:
        cells = [cell for cell in row if cell and cell.strip()]
        if not any(plain(cell) == plain(wanted) if wanted else role_of(cell) == "text" for cell in cells):
            return 0
        return min(len(cells), 2) + 2 * len({role_of(cell) for cell in cells} - {None, "text"})

    return fit


def header_names(row: Sequence[str | None], source: Input) -> list[str]:
    names = [(cell or "").strip() or unnamed(number) for number, cell in enumerate(row)]
    if len(set(names)) < len(names):
        twice = next(name for number, name in enumerate(names) if name in names[:number])
        raise source.error(f"two columns are named {twice!r}. Rename one.")
    return names


def unnamed(number: int) -> str:
    return f"(column {number + 1})"
