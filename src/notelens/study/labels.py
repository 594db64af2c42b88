"""Adding, renaming and removing a store's labels."""

import json
from collections.abc import Iterable, Sequence

from notelens.core.codebook import Code
from notelens.core.errors import NotelensError
from notelens.study.reviewdb import Label
from notelens.study.store import Store


def keys_by_name(labels: Sequence[Label]) -> dict[str, str]:
    """For a model's labels, which may go by a label's present name or by its first."""
    return {label.key: label.key for label in labels} | {label.name: label.key for label in labels}


def adopt(store: Store, codes: Iterable[Code], *, revive: bool = False) -> dict[str, str]:
    """Add the labels of an input or a model that the store lacks. Returns each one's key."""
    keys = {}
    with store.transaction(writing=True) as database:
        known = {label.name: label.key for label in store.labels()}
        known |= {key: key for (key,) in database.execute("SELECT key FROM labels")}
        for code in codes:
            key = keys[code.label] = known.setdefault(code.label, code.label)
            database.execute(
                "INSERT INTO labels (key, name, definition, phrases) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (key) DO UPDATE SET removed = removed AND NOT ?, "
                "phrases = CASE WHEN definition = '' AND phrases = '[]' THEN excluded.phrases ELSE phrases END, "
                "definition = CASE WHEN definition = '' THEN excluded.definition ELSE definition END",
                (key, code.label, code.definition, json.dumps(code.phrases), revive),
            )
    return keys


def add(store: Store, code: Code) -> str:
    with store.transaction(writing=True) as database:
        key = name = _checked_name(store, code.label)
        while database.execute("SELECT 1 FROM labels WHERE key = ?", (key,)).fetchone():
            key += "'"
        insert = "INSERT INTO labels (key, name, definition, phrases) VALUES (?, ?, ?, ?)"
        database.execute(insert, (key, name, code.definition, json.dumps(code.phrases)))
    return key


def edit(store: Store, key: str, before: Code, after: Code) -> None:
    """Change a label that still is as the page saw it."""
    with store.transaction(writing=True) as database:
        if Label(key, before.label, before.definition, before.phrases) not in store.labels():
            raise NotelensError("This label was changed in another tab. Close this box and open it again.")
        name = after.label if after.label == before.label else _checked_name(store, after.label, key)
        update = "UPDATE labels SET name = ?, definition = ?, phrases = ? WHERE key = ?"
        database.execute(update, (name, after.definition, json.dumps(after.phrases), key))


def remove(store: Store, key: str, in_input: Iterable[str]) -> None:
    with store.transaction(writing=True) as database:
        if key in in_input or key in store.decisions()["labels"].explode():
            raise NotelensError("This label has been used, so it can be renamed but not removed.")
        database.execute("UPDATE labels SET removed = 1 WHERE key = ?", (key,))


def _checked_name(store: Store, name: str, key: str | None = None) -> str:
    name = " ".join(name.split())
    if not name:
        raise NotelensError("Give the label a name.")
    if any(label.name.casefold() == name.casefold() and label.key != key for label in store.labels()):
        raise NotelensError("Another label has that name. Choose a different one.")
    return name
