"""Bringing a store up to date with its inputs: new, changed, renamed and missing documents."""

from dataclasses import dataclass, field

import polars as pl

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.formats.frames import stack
from notelens.study import contents, given_labels
from notelens.study.carrying import unused_numbers
from notelens.study.changed_documents import take_changes
from notelens.study.documents import names_of
from notelens.study.imported_rows import names_in, numbered
from notelens.study.matching import match
from notelens.study.reviewrows import DOCUMENT, SENTENCE, STAMP
from notelens.study.store import Store

MOST_NAMED = 5


@dataclass
class Changes:
    """What an update did, by the documents' names."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        """In sentences, none where nothing changed."""
        kinds = (
            (self.added, "Added {}."),
            (self.renamed, "Renamed {}. The coding is kept."),
            (
                self.changed,
                "Updated {}. The coding is carried over, and “Changed” shows any that needs a look.",
            ),
            (
                self.absent,
                "The input no longer has {}. They stay in the study unless you remove them under “Changed”.",
            ),
        )
        return [form.format(listed(names)) for names, form in kinds if names] + self.notes


def listed(names: list[str]) -> str:
    """How many documents there are, and the first few by name."""
    more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
    return f"{len(names):,} document{'s' * (len(names) != 1)} ({', '.join(names[:MOST_NAMED])}{more})"


def update(store: Store, corpus: Corpus, is_whole: bool) -> Changes:
    """Take all that is new in the corpus, and lose no coding. It `is_whole` if it should hold every document."""
    with store.transaction(writing=True) as database:
        is_complete = is_whole or not len(corpus)
        changes = Changes(
            notes=given_labels.follow_codebook(store, corpus.codebook, names_in(corpus), is_complete)
        )
        if not len(corpus):
            return changes
        rows, source = numbered(store, corpus), contents.read_source(database)
        ever_given = stack(contents.read_parts(database, "input", "given"))
        given = ever_given.filter(pl.col(STAMP) == pl.col(STAMP).max().over(DOCUMENT))
        known = match(rows, given, is_whole)
        # A document split in the page has gained a name, which its export carries.
        unmatched = source.filter(~pl.col(DOCUMENT).is_in(known.values()))
        known |= match(rows.filter(~pl.col(DOCUMENT).is_in(known)), unmatched, is_whole=False)
        is_new = ~pl.col(DOCUMENT).is_in(known)
        new = _renumbered(store, rows.filter(is_new))
        again = rows.filter(~is_new).with_columns(
            pl.col(DOCUMENT).replace_strict(known, return_dtype=pl.Int64)
        )
        _follow_sample(store, stack([again, new]), source)
        if len(new):
            store.record("add")
            store.append("input", new)
        names = names_of(source)
        present = again.filter(pl.col(DOCUMENT).is_in(names))
        changed, stale = take_changes(store, present, source, given, ever_given, is_whole)

        now = names_of(contents.read_source(database)) if changed else names
        changes.added = list(names_of(new).values())
        changes.renamed = [f"{names[each]} to {now[each]}" for each in changed if names[each] != now[each]]
        changes.changed = [names[each] for each in changed if names[each] == now[each]]
        if stale:
            changes.notes.append(
                f"The input has older labels for {listed([now[each] for each in stale])}. The newer ones are kept."
            )
        if removed := names_of(again.filter(~pl.col(DOCUMENT).is_in(names))):
            changes.notes.append(f"Left out {listed(list(removed.values()))}, removed in the page.")
        if is_whole:
            absent = sorted(set(names) - set(known.values()) - set(store.setting("kept", [])))
            store.set_setting("absent", absent)
            changes.absent = [names[each] for each in absent]
        if len(new) and contents.sample_of(source) is not None and contents.sample_of(new) is None:
            changes.notes.append(
                "The new documents had no chance to be in the random sample. Extend it to cover them."
            )
    return changes


def _renumbered(store: Store, rows: pl.DataFrame) -> pl.DataFrame:
    if rows.is_empty():
        return rows
    firsts = zip((DOCUMENT, SENTENCE), unused_numbers(store), strict=True)
    return rows.with_columns(pl.col(name).rank("dense").cast(pl.Int64) + first - 1 for name, first in firsts)


def _follow_sample(store: Store, rows: pl.DataFrame, source: pl.DataFrame) -> None:
    """Take the chances from a file of `notelens sample`: a first sample, or an extension of the store's."""
    given, held = contents.sample_of(rows), contents.sample_of(source)
    if given is None:
        return
    drawn, earlier = set(given[DOCUMENT]), set() if held is None else set(held[DOCUMENT])
    removed = set(range(unused_numbers(store)[0])) - set(source[DOCUMENT])
    if drawn - removed <= earlier:
        return
    if not earlier <= drawn:
        raise NotelensError(
            f"{store.path} already has another random sample. Extend that one in the page, or with "
            f"`notelens sample {store.path.name}`. To start a new review, name it with --store."
        )
    store.set_sample(given)
