"""Documents that an input has changed: their new text, coding and metadata, joined with the work done here."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from notelens.core.corpus import MODEL_COLUMNS
from notelens.formats.frames import column, stack, to_json
from notelens.stats.coders import CORRECTION, MEMOS
from notelens.study import contents
from notelens.study.alignment import Letters, squeezed, with_breaks_of
from notelens.study.carrying import Sentence, as_rows, as_sentences, carry, revise, unused_numbers
from notelens.study.incoming_coding import Versions, labels_ever, recognise_coders, take_coding
from notelens.study.reviewrows import (
    CODING,
    DOCUMENT,
    OWN_COLUMNS,
    SENTENCE,
    one_row_a_sentence,
    rename_labels,
    with_coding_columns,
)
from notelens.study.store import Store

# A difference in one of these alone is no change to a document.
_INCIDENTAL = {*OWN_COLUMNS, *CODING, *MODEL_COLUMNS, *MEMOS, CORRECTION, "text", "offset", "input_file"}


class Outcome(NamedTuple):
    """Documents by number."""

    changed: list[int]
    stale: list[int]  # their incoming labels were passed over as out of date
    cut: list[int]  # they lost a sentence that was coded


def take_changes(
    store: Store, incoming: pl.DataFrame, source: pl.DataFrame, given: pl.DataFrame, is_whole: bool
) -> Outcome:
    """Revise the documents whose `incoming` rows differ from those last `given`, inside a transaction."""
    facts, outcome = _facts(incoming), Outcome([], [], [])
    if not (numbers := _differing(incoming, given, facts)):
        return outcome
    incoming, given = _only(incoming, numbers), _only(given, numbers)
    with store.transaction() as database:
        current = contents.read_rows(database, source, numbers)
    # A case sheet changes every document, so those with only new metadata are not taken a sentence at a time.
    new_texts, old_texts = (one_row_a_sentence(each).select(DOCUMENT, "text") for each in (incoming, current))
    reworked = {*_differing(incoming, given, []), *_differing(new_texts, old_texts, [])}
    plain = set(numbers) - reworked
    parts = [_with_new_facts(_only(incoming, plain), _only(current, plain), is_whole)]
    heirs: dict[int, int] = {}
    excerpts: set[int] = set()
    if reworked:
        held, earlier, later = (_only(each, reworked) for each in (current, given, incoming))
        rows, heirs, excerpts = _reworked(store, held, earlier, later, is_whole, outcome)
        parts.append(rows)
    revised = stack(parts)
    outcome.changed.extend(_differing(revised, current, facts))
    if outcome.changed:
        revise(store, _only(revised, outcome.changed), heirs)
    store.record("add")
    store.append("given", _only(incoming, set(numbers) - excerpts))
    store.append("excerpt", _only(incoming, excerpts))
    return outcome


def _only(rows: pl.DataFrame, documents: Collection[int]) -> pl.DataFrame:
    return rows.filter(pl.col(DOCUMENT).is_in(list(documents)))


def _with_new_facts(incoming: pl.DataFrame, current: pl.DataFrame, is_whole: bool) -> pl.DataFrame:
    """The current rows with the metadata of the incoming ones, which have the same sentences."""
    place = pl.col(SENTENCE).is_first_distinct().cum_sum().over(DOCUMENT)
    firsts = one_row_a_sentence(incoming.with_row_index("\0row")).select(DOCUMENT, place, "\0row")
    origins = current.select(DOCUMENT, place).join(firsts, [DOCUMENT, SENTENCE], maintain_order="left")[
        "\0row"
    ]
    metadata = _metadata(incoming, origins.to_list(), current, range(len(current)), is_whole)
    return metadata.with_columns(
        *current.select(pl.selectors.by_name(DOCUMENT, SENTENCE, *CODING, require_all=False))
    )


def _reworked(
    store: Store,
    current: pl.DataFrame,
    given: pl.DataFrame,
    incoming: pl.DataFrame,
    is_whole: bool,
    outcome: Outcome,
) -> tuple[pl.DataFrame, dict[int, int], set[int]]:
    """What `as_rows` gives for documents with a new text or coding, and those that came as excerpts."""
    numbers = incoming[DOCUMENT].unique(maintain_order=True).to_list()
    labels = [each.key for each in store.labels()]
    with store.transaction() as database:
        as_today = partial(rename_labels, names=contents.read_heirs(database), merging=True)
        decided = contents.read_decisions(database, numbers, ever=True)
        decided = decided.join(one_row_a_sentence(current).select(DOCUMENT, SENTENCE, "text"), SENTENCE)
        ever_given = (
            _only(part, numbers) for part in contents.read_parts(database, "input", "given", "excerpt")
        )
        past = labels_ever(*map(as_today, (decided, *ever_given)))
    now, before, after = map(as_sentences, (current, as_today(given), as_today(incoming)))
    excerpts = {each for each in numbers if not is_whole and _is_excerpt(after[each], now[each])}
    versions: dict[int, list[Versions]] = {}
    origins: list[int | None] = []
    for number in numbers:
        states = now[number], before[number], after[number]
        placed = [(None, each.text) for each in now[number]] if number in excerpts else _sentences(*states)
        rows, texts = zip(*placed, strict=True)
        versions[number] = list(map(Versions, *(carry(each, texts, labels) for each in states)))
        origins += rows
    recognise_coders([each for some in versions.values() for each in some], is_whole)
    documents = {number: [each.held for each in some] for number, some in versions.items()}
    for number in numbers:
        are_current = [take_coding(each, past[number]) for each in versions[number]]
        if not all(are_current):
            outcome.stale.append(number)
        if _loses_coding(now[number], documents[number]):
            outcome.cut.append(number)
    kept = [each.row for some in documents.values() for each in some]
    metadata = _metadata(incoming, origins, current, kept, is_whole)
    return *as_rows(documents, metadata, unused_numbers(store)[1]), excerpts


def _facts(rows: pl.DataFrame) -> list[str]:
    return [name for name in rows.drop(contents.SAMPLE).columns if name not in _INCIDENTAL]


def _loses_coding(old: list[Sentence], new: list[Sentence]) -> bool:
    followed = {number for each in new for number in each.numbers}
    return any(each.readings and each.numbers[0] not in followed for each in old)


def _differing(rows: pl.DataFrame, others: pl.DataFrame, facts: list[str]) -> list[int]:
    """The documents of `rows` that `others` has with another text, other coding or other values of `facts`."""

    def digests(frame: pl.DataFrame) -> pl.DataFrame:
        frame = with_coding_columns(frame)
        values = [
            pl.lit(None, pl.String) if name not in frame.columns
            else (to_json(column(name)) if frame.schema[name].is_nested() else column(name).cast(pl.String))
            for name in facts
        ]  # fmt: skip
        parts = [pl.col("text"), *values, pl.col("coder"), to_json(pl.col("labels").list.sort())]
        parts.append(to_json(pl.when(pl.col("spans").list.len() > 0).then("spans")))
        row = pl.concat_str([part.fill_null("") for part in parts], separator="\0").hash().alias("digest")
        return frame.select(DOCUMENT, row).group_by(DOCUMENT, maintain_order=True).agg("digest")

    both = digests(rows).join(digests(others), DOCUMENT, maintain_order="left")
    return both.filter(pl.col("digest") != pl.col("digest_right"))[DOCUMENT].to_list()


def _is_excerpt(incoming: list[Sentence], current: list[Sentence]) -> bool:
    """A coder's file may hold only the sentences that she coded."""
    letters = [squeezed(each.text) for each in incoming]
    whole = "".join(squeezed(each.text) for each in current)
    return (
        any(each.readings for each in incoming)
        and "".join(letters) != whole
        and all(each in whole for each in letters)
    )


def _sentences(
    current: list[Sentence], before: list[Sentence], incoming: list[Sentence]
) -> list[tuple[int | None, str]]:
    """The incoming text, each sentence with its row. Breaks that were coded or set here stay where they are."""
    held, earlier, new = (Letters([each.text for each in some]) for some in (current, before, incoming))
    if held.sentences == earlier.sentences and not any(each.readings for each in current):
        return [(each.row, each.text) for each in incoming]
    return [(incoming[at].row, text) for at, text in with_breaks_of(held, new)]


def _metadata(
    incoming: pl.DataFrame,
    origins: list[int | None],
    current: pl.DataFrame,
    kept: Sequence[int],
    is_whole: bool,
) -> pl.DataFrame:
    """For each sentence, the values of its incoming row, or else of its current one. A whole input can blank one."""
    # An export of this study brings back the memos that the study already has.
    both = stack([incoming.drop(MEMOS, strict=False), current]).drop(*OWN_COLUMNS, *CODING, strict=False)
    new = both[pl.Series(origins, dtype=pl.UInt32)]
    old = both[pl.Series(kept, dtype=pl.UInt32) + len(incoming)]
    stated = set(_facts(incoming)) - {"doc"} if is_whole else set()
    return pl.DataFrame(
        [new[name].zip_with(new[name].is_not_null() | (name in stated), old[name]) for name in both.columns]
    )
