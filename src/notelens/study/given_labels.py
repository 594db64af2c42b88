"""The labels that a store is given: by an input's coding, by a codebook, or by a model."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from notelens.core.codebook import Code, Codebook
from notelens.models.starter import starter_codebook
from notelens.study import contents, labels
from notelens.study.contents import Label
from notelens.study.schema import SHORTCUTS
from notelens.study.store import Store

_FIELDS = ("definition", "phrases", "parent")


def known_keys(store: Store) -> dict[str, str]:
    """The key for each name that a label has or had, also where it is out of use."""
    rows = store.query("SELECT name, key FROM labels ORDER BY removed DESC")
    in_use = {label.key: label.key for label in store.labels()}
    return {key: key for _, key in rows} | dict(rows) | in_use


def adopt(store: Store, codes: Iterable[Code], revive: Collection[str] = ()) -> dict[str, str]:
    """Add the labels that the store never had, and those named in `revive` that are spare. Returns their keys."""
    with store.transaction(writing=True):
        known, codes = known_keys(store), list(codes)
        keys = {code.label: known.get(code.label, code.label) for code in codes}
        spare = {key for (key,) in store.query("SELECT key FROM labels WHERE removed = ?", labels.SPARE)}
        wanted = {
            keys[code.label]: replace(code, parent=keys.get(code.parent or ""))
            for code in codes
            if code.label not in known or (code.label in revive and keys[code.label] in spare)
        }
        labels.insert(store, wanted)
    return keys


def suits_starter(in_use: Sequence[Label]) -> bool:
    """Whether most of the labels are the starter's. A codebook of one's own gets no foreign suggestions."""
    keys = {label.key for label in in_use}
    return 2 * sum(code.label in keys for code in starter_codebook()) > len(keys)


def follow_codebook(
    store: Store, codebook: Codebook, needed: Collection[str], is_complete: bool
) -> list[str]:
    """Take whatever has changed in a codebook since it was last given; edits made in the page otherwise stay.

    If it `is_complete`, labels that it no longer lists go, and the starter's, unless they are used or `needed`.
    Returns what changed, in sentences.
    """
    if not codebook:
        return []
    parents = {code.parent for code in codebook if code.parent} - {code.label for code in codebook}
    codebook = (*codebook, *map(Code, sorted(parents)))
    with store.transaction(writing=True) as database:
        before = contents.as_codebook(store.labels())
        last = {
            key: json.loads(given)
            for key, given in store.query("SELECT key, as_given FROM labels WHERE as_given NOT NULL")
        }
        starters, known = _starters(store, last), known_keys(store)
        listed = {known.get(name) for name in (*needed, *(code.label for code in codebook))}
        unlisted = (
            [each for each in store.labels() if each.key in {*last, *starters} - listed]
            if is_complete
            else []
        )
        used = labels.uses(store) if unlisted else {}
        for label in unlisted:
            database.execute("UPDATE labels SET as_given = NULL WHERE key = ?", (label.key,))
            if label.key not in used:
                labels.retire(store, label.key, labels.SPARE)
        keys = adopt(store, codebook, [code.label for code in codebook if known.get(code.label) not in last])
        _take_changes(store, codebook, keys, last, starters)
        if any(label.key in starters for label in unlisted):
            _put_first(store, list(keys.values()))
        after = contents.as_codebook(store.labels())
    kept = [label.name for label in unlisted if label.key in used and label.key in last]
    return _told(before, after, kept) if before else []


def _starters(store: Store, given: Collection[str]) -> set[str]:
    """The keys that the store has only because it began with no codebook."""
    keys = {code.label for code in starter_codebook()}
    return (
        keys.difference(given) if keys <= {key for (key,) in store.query("SELECT key FROM labels")} else set()
    )


def _take_changes(
    store: Store, codebook: Codebook, keys: dict[str, str], last: dict[str, dict], starters: set[str]
) -> None:
    # A file that has no definitions at all says nothing about them.
    stated = [name for name in _FIELDS if any(getattr(code, name) for code in codebook)]
    in_use = {label.key: label for label in store.labels()}
    with store.transaction(writing=True) as database:
        for code in codebook:
            key, code = keys[code.label], replace(code, parent=keys.get(code.parent or ""))
            earlier = last.get(key, {})
            given = earlier | json.loads(json.dumps({name: getattr(code, name) for name in stated}))
            if given != last.get(key):
                database.execute("UPDATE labels SET as_given = ? WHERE key = ?", (json.dumps(given), key))
            if label := in_use.get(key):
                blank = [name for name in stated if name not in earlier and not getattr(label, name)]
                revised = [name for name in earlier if given[name] != earlier[name]]
                taken = _FIELDS if key in starters and stated else (*blank, *revised)
                if (edited := replace(label, **{name: getattr(code, name) for name in taken})) != label:
                    _write(store, edited)


def _write(store: Store, label: Label) -> None:
    """A parent that is out of use here, or that would close a circle, is left out."""
    in_use = store.labels()
    fits = any(each.key == label.parent for each in in_use)
    fits = fits and label.key not in (label.parent, *labels.above(in_use).get(label.parent or "", ()))
    with store.transaction(writing=True) as database:
        store.record("labels")
        update = "UPDATE labels SET definition = ?, phrases = ?, parent = ? WHERE key = ?"
        database.execute(
            update, (label.definition, json.dumps(label.phrases), label.parent if fits else None, label.key)
        )


def _put_first(store: Store, first: list[str]) -> None:
    """Order the labels anew, and deal out the shortcuts again."""
    in_use = [label.key for label in store.labels()]
    shortcuts = iter(SHORTCUTS)
    with store.transaction(writing=True) as database:
        for key in dict.fromkeys([*(key for key in first if key in in_use), *in_use]):
            update = "UPDATE labels SET position = (SELECT max(position) + 1 FROM labels), shortcut = ? WHERE key = ?"
            database.execute(update, (next(shortcuts, None), key))


def _told(before: Codebook, after: Codebook, kept: list[str]) -> list[str]:
    old, new = ({code.label: code for code in each} for each in (before, after))
    kinds = {
        "Labels added": [name for name in new if name not in old],
        "Labels revised": [name for name in new if name in old and new[name] != old[name]],
        "Unused labels removed": [name for name in old if name not in new],
        "No longer in the codebook, but kept since they are used": kept,
    }
    return [f"{kind}: {', '.join(names)}." for kind, names in kinds.items() if names]
