"""A codebook kept as a table: a row for each label, with its definition, example phrases and parent."""

import re

import polars as pl

from notelens.core.codebook import Code, Codebook, ancestors
from notelens.core.errors import NotelensError
from notelens.formats.frames import ROW
from notelens.formats.tables import columns
from notelens.formats.tables.cells import as_text, without
from notelens.formats.tables.namecells import without_bullet
from notelens.formats.tables.table import InputTable

_PARTS = ("code", "definition", "phrases", "parent")
# What coding programs export beside a code's name: how often it was used, and how it is shown.
_OF_A_CODE = re.compile(
    r"numberof.*|files|sources|references|grounded(?:ness)?|density|frequency|count|colou?r|(?:code)?groups?\d*|"
    r"id|column\d+|(?:created|modified).*"
)
_BROADER = re.compile("theme|category")
_IN_A_PATH = re.compile(r"\\+| > |: |\.")  # between a parent's name and a child's


def columns_of(table: InputTable) -> dict[str, str]:
    """The column for each of `code`, `definition`, `phrases` and `parent` that the table has."""
    found = {part: names[0] for part in _PARTS if (names := columns.best_named(part, table.names))}
    # As in "Theme, Subtheme" or "Category, Code".
    broader = [
        name
        for tier in columns.tiers("code", table.names)[1:]
        for name in tier
        if _BROADER.fullmatch(columns.plain(name))
    ]
    return {"parent": broader[0]} | found if broader else found


def is_codebook(table: InputTable) -> bool:
    """True of a table of labels that each stand once, with no texts. It asks if it could be coded remarks too."""
    found = columns_of(table)
    others = {columns.plain(name) for name in table.names if name not in found.values()}
    roles = {columns.role_of(name) for name in others - columns.REMARKS - {"id"}}
    if (
        "code" not in found
        or not table.has_header
        or roles & {"doc", "person", "coder"}
        or others & {"text", "sentence"}
    ):
        return False
    cells = pl.DataFrame({part: without(as_text(table.sample[name])) for part, name in found.items()})
    labels = cells["code"].drop_nulls()
    is_each_once = labels.n_unique() == len(labels) and len(labels) * 2 >= cells.height
    if "definition" in found and columns.rank("definition", found["definition"]) == 0:
        # A label may take several rows, but then not with a new definition on most: those would be texts.
        defined = cells.select("code", "definition").drop_nulls().unique()
        has_texts = defined["code"].n_unique() * 2 <= defined.height and not defined.is_empty()
        return not has_texts and (is_each_once or "text" not in roles)
    if "text" in roles:
        return False
    if "phrases" in found or ("parent" in found and "definition" not in found):
        return True
    if not is_each_once or not all(map(_OF_A_CODE.fullmatch, others)):
        return False
    if "definition" not in found:
        return "references" in others or (columns.plain(found["code"]) != "name" and "id" not in others)
    if table.names.index(found["code"]) < table.names.index(found["definition"]):
        return True
    choices = {"texts": "each row is a coded text", "codebook": "each row defines a code"}
    raise table.infile.ask(
        f"{found['definition']!r} could hold texts, or the codes' definitions.", "read_as", choices
    )


def read(table: InputTable) -> Codebook:
    """Phrases are split at semicolons, bars or line breaks, or at commas where the column has none of those."""
    infile, cells, found = table.infile, table.whole(), columns_of(table)
    if "code" not in found:
        raise infile.error(
            "a codebook needs a column named 'label' or 'code'. Rename the one that holds them."
        )
    values = {
        part: as_text(cells[name]).fill_null("").str.strip_chars().to_list() for part, name in found.items()
    }
    for part in values.keys() - {"code"}:
        values[part] = ["" if cell == "NA" else cell for cell in values[part]]
    labels, definitions, phrases, parents = (values.get(part, [""] * cells.height) for part in _PARTS)
    # A theme that has no subtheme is a label itself.
    labels = [without_bullet(label or parent) for label, parent in zip(labels, parents, strict=True)]
    separator = r"[;|\r\n]" if any(re.search(r"[;|\r\n]", cell) for cell in phrases) else ","
    codes: dict[str, Code] = {}
    names = {name.casefold(): name for name in labels}
    for number, label, definition, examples, parent in zip(
        cells[ROW], labels, definitions, phrases, parents, strict=True
    ):
        if not label and (definition or examples):
            raise infile.error("this definition or phrase has no label. Give it one.", f"row {number}")
        if label:  # a label may take several rows, with a phrase on each
            earlier = codes.get(label, Code(label))
            more = (phrase.strip().strip('"“”') for phrase in re.split(separator, examples))
            meaning = " ".join(dict.fromkeys(filter(None, (earlier.definition, definition))))
            above = names.get(parent.casefold(), parent) or earlier.parent or _parent_in_name(label, names)
            cues = tuple(dict.fromkeys(filter(None, (*earlier.phrases, *more))))
            codes[label] = Code(label, meaning, cues, None if above == label else above)
    try:
        ancestors(tuple(codes.values()))
    except NotelensError as error:
        raise infile.error(str(error)) from None
    return tuple(codes.values())


def _parent_in_name(label: str, names: dict[str, str]) -> str | None:
    """Programs export a child as `Loss > grief`, `Loss\\grief` or `Loss: grief`, beside a row for `Loss`."""
    starts = [
        label[: found.start()].casefold() for found in _IN_A_PATH.finditer(label) if found.end() < len(label)
    ]
    return next((names[start] for start in reversed(starts) if start and start in names), None)
