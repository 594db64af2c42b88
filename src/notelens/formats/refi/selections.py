"""A document's rows as one text and the selections on it.

QualCoder takes a coding's user from its selection, so no selection holds the codings of two users.
"""

from collections.abc import Collection, Iterable
from itertools import count

import orjson

from notelens.formats.documents.folders import Row, joined
from notelens.formats.refi.markup import DATED, element, named_guid
from notelens.formats.refi.project import MODEL_USER, PREDICTED_NAME, ROW_NAME, user_name

_NUMBERED = 12  # the digits of a GUID's last group


def selections_of(
    source: str, name: str, rows: list[Row], shared: Collection[str], users: dict[str, None]
) -> tuple[str, str]:
    """Return (the text, in which coders share each sentence; its selections' XML).

    `source` is the document's GUID. The `shared` columns are written elsewhere. Each user is added to `users`.
    """
    coders = [user_name(row.get("coder")) for row in rows]
    text, starts = _laid_out(rows, coders)
    stem, numbers, parts = source[:-_NUMBERED], count(1), []

    def select(
        title: str, start: int, end: int, user: str | None, labels: Iterable[str], comment: str = ""
    ) -> None:
        by = ""
        if user:
            users[user], by = None, f'creatingUser="{named_guid("user", user)}"'
        parts.append(
            f'<PlainTextSelection guid="{stem}{next(numbers):012}" name="{title}" startPosition="{start}" '
            f'endPosition="{end}" {by} {DATED}>{element("Description", comment) if comment else ""}'
        )
        for label in labels:
            code = named_guid("code", label)
            parts.append(
                f'<Coding guid="{stem}{next(numbers):012}" {by}><CodeRef targetGUID="{code}"/></Coding>'
            )
        parts.append("</PlainTextSelection>")

    predicted_at = set()
    for row, coder, start in zip(rows, coders, starts, strict=True):
        end, spans, labels = start + len(row["text"]), row.get("spans") or (), row.get("labels")
        predicted = () if (start, end) in predicted_at else row.get("predicted") or ()
        if predicted:
            predicted_at.add((start, end))
        rest = _rest(row, name, shared)
        if labels is None:
            select(ROW_NAME, start, end, MODEL_USER if predicted else None, predicted, rest)
        else:
            highlighted = {span["label"] for span in spans if span["start"] < span["end"]}
            select(ROW_NAME, start, end, coder, [label for label in labels if label not in highlighted], rest)
            if predicted:
                select(PREDICTED_NAME, start, end, MODEL_USER, predicted)
        for span in spans:
            select("", start + span["start"], start + span["end"], coder, [span["label"]])
        if row.get("memo"):
            select("", start, end, coder, (), str(row["memo"]))
    return text, "".join(parts)


def _laid_out(rows: list[Row], coders: list[str]) -> tuple[str, list[int]]:
    if len(set(coders)) == 1:
        return joined(rows)
    seen: dict[tuple[str, str], int] = {}
    sentences: dict[tuple[str, int], Row] = {}
    keys = []
    for row, coder in zip(rows, coders, strict=True):
        seen[coder, row["text"]] = repeat = seen.get((coder, row["text"]), 0) + 1
        keys.append((row["text"], repeat))
        sentences.setdefault(keys[-1], row)
    text, starts = joined(list(sentences.values()))
    places = dict(zip(sentences, starts, strict=True))
    return text, [places[key] for key in keys]


def _rest(row: Row, document: str, shared: Collection[str]) -> str:
    """What REFI-QDA has no place for, as JSON."""
    rest = {"doc": None} | row
    for name in ("text", *shared):
        del rest[name]
    if rest["doc"] == document and document.isprintable():
        del rest["doc"]
    if row.get("spans"):
        rest["spans"] = []
    # JSON may hold these two characters bare, and XML not at all.
    return orjson.dumps(rest).decode().replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
