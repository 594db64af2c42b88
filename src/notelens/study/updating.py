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
from notelens.study.reviewrows import DOCUMENT, IS_READ, SENTENCE, STAMP, with_coding_columns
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
                "The input no longer has {}. Nothing is removed until you say so, under “Changed”.",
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
        notes = given_labels.follow_codebook(
            store, corpus.codebook, names_in(corpus), is_whole or not len(corpus)
        )
        if not len(corpus):
            return Changes(notes=notes)
        rows, source = numbered(store, corpus), contents.read_source(database)
        given = stack(contents.read_parts(database, "input", "given"))
        given = given.filter(pl.col(STAMP) == pl.col(STAMP).max().over(DOCUMENT))
        known, names = _known(store, rows, source, given, is_whole), names_of(source)
        new = _renumbered(store, rows.filter(~pl.col(DOCUMENT).is_in(known)))
        again = rows.filter(pl.col(DOCUMENT).is_in(known))
        again = again.with_columns(pl.col(DOCUMENT).replace_strict(known, return_dtype=pl.Int64))
        _follow_sample(store, stack([again, new]), source)
        if len(new):
            store.record("add")
            store.append("input", new)
        is_present = pl.col(DOCUMENT).is_in(names)
        outcome = take_changes(store, again.filter(is_present), source, given, is_whole)
        now = names_of(contents.read_source(database)) if outcome.changed else names
        absent = sorted(set(names) - set(known.values()) - set(store.setting("kept", []))) if is_whole else []
        if is_whole:
            store.set_setting("absent", absent)

    remarks = {
        "Coded sentences are gone from the text of {}, and their coding with them.": [
            now[each] for each in outcome.cut
        ],
        "The input has older labels for {}. The newer ones are kept.": [now[each] for each in outcome.stale],
        "Left out {}, removed in the page.": list(names_of(again.filter(~is_present)).values()),
    }
    notes += [form.format(listed(some)) for form, some in remarks.items() if some]
    if len(new) and contents.sample_of(source) is not None and contents.sample_of(new) is None:
        notes.append("The new documents had no chance to be in the random sample. Draw more to cover them.")
    return Changes(
        added=list(names_of(new).values()),
        changed=[names[each] for each in outcome.changed if names[each] == now[each]],
        renamed=[f"{names[each]} to {now[each]}" for each in outcome.changed if names[each] != now[each]],
        absent=[names[each] for each in absent],
        notes=notes,
    )


def _known(
    store: Store, rows: pl.DataFrame, source: pl.DataFrame, given: pl.DataFrame, is_whole: bool
) -> dict[int, int]:
    """Each incoming document's number in the store. Another text under a known name never takes coded work's place."""
    known: dict[int, int] = {}
    namesakes: set[int] = set()
    present = pl.col(DOCUMENT).is_in(source[DOCUMENT].implode())
    # Then by today's names, since a document split in the page has gained one; last, those that were removed.
    for held, by_text in (
        (given.filter(present), is_whole),
        (source, False),
        (given.filter(~present), False),
    ):
        left = rows.filter(~pl.col(DOCUMENT).is_in(known))
        if len(left) and len(held := held.filter(~pl.col(DOCUMENT).is_in(known.values()))):
            found, others = match(left, held, by_text)
            known, namesakes = known | found, namesakes | others
    if not namesakes:
        return known
    names = names_of(source)
    with store.transaction() as database:
        current = contents.read_rows(database, source, [known[each] for each in namesakes])
    guarded = with_coding_columns(current).filter(IS_READ | (not is_whole))[DOCUMENT].unique().sort()
    if len(guarded):
        raise NotelensError(
            f"The input has quite another text under the name of {listed([names[each] for each in guarded])} in "
            f"{store.path.name}. If they are new documents, give them other names. To replace the old ones, open "
            f"{store.path.name} alone and remove them under “More”."
        )
    return {number: held for number, held in known.items() if number not in namesakes or held in names}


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
