"""A store's codebook: adding, editing, merging and removing labels. A `Code`'s parent is here a key."""

import json
from collections.abc import Sequence

import polars as pl

from notelens.core.codebook import Code, ancestors
from notelens.core.errors import NotelensError
from notelens.study import contents
from notelens.study.contents import Label
from notelens.study.reviewrows import IS_READ, SENTENCE, with_coding_columns
from notelens.study.schema import SHORTCUTS
from notelens.study.store import Store

# Values of `labels.removed`. An input that uses a spare label brings it back, but not one dropped with its coding.
SPARE, DROPPED = 1, 2


def keys_by_name(labels: Sequence[Label]) -> dict[str, str]:
    """For a model's labels, which may go by a label's present name or by its first."""
    return {label.key: label.key for label in labels} | {label.name: label.key for label in labels}


def above(labels: Sequence[Label]) -> dict[str, list[str]]:
    """For each key that has a parent, the keys above it."""
    return ancestors(tuple(Code(label.key, parent=label.parent) for label in labels))


def uses(store: Store) -> dict[str, int]:
    """How many sentences have each label that any has."""
    return dict(
        _read_rows(store).explode("labels").drop_nulls().unique()["labels"].value_counts().iter_rows()
    )


def _read_rows(store: Store) -> pl.DataFrame:
    with store.transaction() as database:
        if not store.query("SELECT 1 FROM source LIMIT 1"):
            return pl.DataFrame(schema={SENTENCE: pl.Int64, "labels": pl.List(pl.String)})
        rows = contents.read_rows(database, contents.read_source(database))
    return with_coding_columns(rows).filter(IS_READ).select(SENTENCE, "labels")


def insert(store: Store, codes: dict[str, Code]) -> None:
    """Put labels into use under these keys, anew or again. They are unknown on whatever is already coded."""
    if not codes:
        return
    with store.transaction(writing=True) as database:
        action = store.record("labels")
        since = 0 if _read_rows(store).is_empty() else action
        taken = {label.shortcut for label in store.labels()}
        free = (shortcut for shortcut in SHORTCUTS if shortcut not in taken)
        for key, code in codes.items():
            database.execute(
                "REPLACE INTO labels (key, name, definition, phrases, parent, shortcut, since) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    key,
                    code.label,
                    code.definition,
                    json.dumps(code.phrases),
                    code.parent,
                    next(free, None),
                    since,
                ),
            )


def add(store: Store, code: Code, shortcut: str | None = None) -> str:
    """Add a label, and return its key. It takes the first free shortcut unless one is chosen."""
    with store.transaction(writing=True):
        key = name = _checked_name(store, code.label)
        while store.query("SELECT 1 FROM labels WHERE key = ?", key):
            key += "'"
        insert(store, {key: Code(name)})
        edit(store, key, Code(name), Code(name, code.definition, code.phrases, code.parent), shortcut)
    return key


def edit(store: Store, key: str, before: Code, after: Code, shortcut: str | None = None) -> None:
    """Change a label that still is as the page saw it.

    A `shortcut` that another label has is swapped with this one's. "" means none, and None no change.
    """
    with store.transaction(writing=True) as database:
        label = _label(store, key)
        if before != Code(label.name, label.definition, label.phrases, label.parent):
            raise NotelensError("This label was changed in another tab. Close this box and open it again.")
        name = after.label if after.label == before.label else _checked_name(store, after.label, key)
        if after.parent and key in (
            _label(store, after.parent).key,
            *above(store.labels()).get(after.parent, ()),
        ):
            raise NotelensError("A label can't lie under itself, or under one of its own. Choose another.")
        if shortcut and shortcut not in SHORTCUTS:
            raise NotelensError("That key is used by the page. Choose another.")
        store.record("labels")
        update = "UPDATE labels SET name = ?, definition = ?, phrases = ?, parent = ? WHERE key = ?"
        database.execute(
            update, (name, after.definition, json.dumps(after.phrases), after.parent or None, key)
        )
        if shortcut is not None:
            database.execute("UPDATE labels SET shortcut = ? WHERE shortcut = ?", (label.shortcut, shortcut))
            database.execute("UPDATE labels SET shortcut = ? WHERE key = ?", (shortcut or None, key))


def remove(store: Store, key: str, confirmed: bool = False) -> None:
    """Take a label off every sentence, which must be `confirmed` if any has it. Those under it move up."""
    with store.transaction(writing=True):
        label, count = _label(store, key), uses(store).get(key, 0)
        if count and not confirmed:
            raise NotelensError(
                f"“{label.name}” is on {count:,} sentences. Confirm that they should lose it."
            )
        retire(store, key, DROPPED if count else SPARE)


def merge(store: Store, key: str, into: str) -> None:
    """Give the label `into` all that has the label `key`: its sentences, marked words, phrases and children."""
    with store.transaction(writing=True) as database:
        label, heir = _label(store, key), _label(store, into)
        if key == into:
            raise NotelensError("Choose another label to merge it into.")
        if key in above(store.labels()).get(into, ()):
            database.execute("UPDATE labels SET parent = ? WHERE key = ?", (label.parent, into))
        retire(store, key, DROPPED, into)
        # Whoever looked for either looked for both. Else the earlier coding would count only where it said yes.
        earlier = (
            "UPDATE labels SET since = (SELECT min(since) FROM labels WHERE key IN (?, ?)) WHERE key = ?"
        )
        database.execute(earlier, (key, into, into))
        phrases = json.dumps(list(dict.fromkeys(heir.phrases + label.phrases)))
        update = "UPDATE labels SET definition = ?, phrases = ? WHERE key = ?"
        database.execute(update, (heir.definition or label.definition, phrases, into))


def retire(store: Store, key: str, removed: int, heir: str | None = None) -> None:
    """Put a label out of use. The decisions that gave it stay in the log."""
    with store.transaction(writing=True) as database:
        parent = heir or _label(store, key).parent
        store.record("labels")
        database.execute("UPDATE labels SET parent = ? WHERE parent = ?", (parent, key))
        database.execute("UPDATE labels SET merged_into = ? WHERE ? IN (key, merged_into)", (heir, key))
        database.execute("UPDATE labels SET removed = ?, shortcut = NULL WHERE key = ?", (removed, key))


def _label(store: Store, key: str) -> Label:
    if found := [label for label in store.labels() if label.key == key]:
        return found[0]
    raise NotelensError("That label was removed or merged in another tab. Reload the page.")


def _checked_name(store: Store, name: str, key: str | None = None) -> str:
    name = " ".join(name.split())
    if not name:
        raise NotelensError("Give the label a name.")
    if any(label.name.casefold() == name.casefold() and label.key != key for label in store.labels()):
        raise NotelensError("Another label has that name. Choose a different one, or merge the two.")
    return name
