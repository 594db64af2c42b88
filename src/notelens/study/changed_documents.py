"""Documents that an input has changed: their new text, coding and metadata, joined with the work done here."""

from collections import defaultdict
from collections.abc import Collection

import polars as pl

from notelens.core.corpus import MODEL_COLUMNS
from notelens.formats.frames import column, stack, to_json
from notelens.stats.coders import CORRECTION, MEMOS
from notelens.study import contents
from notelens.study.alignment import Letters, squeezed, with_breaks_of
from notelens.study.carrying import Reading, Sentence, as_rows, as_sentences, carry, revise, unused_numbers
from notelens.study.reviewrows import (
    CODING,
    DOCUMENT,
    OWN_COLUMNS,
    SENTENCE,
    SHARED,
    WAS,
    one_row_a_sentence,
    rename_labels,
    with_coding_columns,
)
from notelens.study.store import Store

# A difference in one of these alone is no change to a document.
_INCIDENTAL = {*OWN_COLUMNS, *CODING, *MODEL_COLUMNS, *MEMOS, CORRECTION, "text", "offset", "input_file"}


def take_changes(
    store: Store,
    incoming: pl.DataFrame,
    source: pl.DataFrame,
    given: pl.DataFrame,
    ever_given: pl.DataFrame,
    is_whole: bool,
) -> tuple[list[int], list[int]]:
    """Revise the documents whose `incoming` rows differ from those last `given`.

    Returns the documents that changed, and those whose incoming labels were passed over as out of date.
    """
    facts = [name for name in incoming.drop(contents.SAMPLE).columns if name not in _INCIDENTAL]
    numbers = _differing(incoming, given, facts)
    if not numbers:
        return [], []
    chosen = pl.col(DOCUMENT).is_in(numbers)
    incoming = incoming.filter(chosen)
    with store.transaction(writing=True) as database:
        heirs, labels = contents.read_heirs(database), [label.key for label in store.labels()]
        current = contents.read_rows(database, source, numbers)
        decided = contents.read_decisions(database, numbers, ever=True).drop(SHARED, strict=False)
        decided = decided.join(one_row_a_sentence(current).select(DOCUMENT, SENTENCE, "text"), SENTENCE)
        past = _labels_ever(
            *(rename_labels(each, heirs, merging=True) for each in (ever_given.filter(chosen), decided))
        )
        now = as_sentences(current)
        before, after = (
            as_sentences(rename_labels(each, heirs, merging=True))
            for each in (given.filter(chosen), incoming)
        )
        documents, origins, stale, excerpts = {}, [], [], []
        for number in numbers:
            if not is_whole and _is_excerpt(after[number], now[number]):
                excerpts.append(number)
                placed = [(None, each.text) for each in now[number]]
            else:
                placed = _sentences(now[number], before[number], after[number])
            texts = [text for _, text in placed]
            documents[number], old, new = (
                carry(each[number], texts, labels) for each in (now, before, after)
            )
            outcomes = [
                _take_coding(*each, past[number]) for each in zip(documents[number], old, new, strict=True)
            ]
            stale += [number] * (not all(outcomes))
            origins += [row for row, _ in placed]

        kept = [each.row for some in documents.values() for each in some]
        rows = as_rows(documents, _metadata(incoming, origins, current, kept), unused_numbers(store)[1])
        if changed := _differing(rows, current, facts):
            revise(
                store,
                {each: documents[each] for each in changed},
                rows.filter(pl.col(DOCUMENT).is_in(changed)),
            )
        store.record("add")
        store.append("given", incoming.filter(~pl.col(DOCUMENT).is_in(excerpts)))
    return changed, stale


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


def _labels_ever(*frames: pl.DataFrame) -> dict[int, set[tuple[str, frozenset[str]]]]:
    """For each document, each text with each set of labels that it ever had."""
    past = defaultdict(set)
    for frame in frames:
        read = with_coding_columns(frame).drop_nulls("labels")
        for document, text, labels in read.select(DOCUMENT, "text", "labels").iter_rows():
            past[document].add((squeezed(text), frozenset(labels)))
    return past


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


def _take_coding(
    sentence: Sentence, before: Sentence, incoming: Sentence, past: Collection[tuple[str, frozenset[str]]]
) -> bool:
    """Give a sentence the labels that are new in the input. Returns False if some were older than its own."""
    is_current = True
    for reading in incoming.readings:
        labels = frozenset(reading["labels"])
        held, earlier = (_by_the_same_coder(each.readings, reading) for each in (sentence, before))
        if held is None:
            # An unsigned copy of someone's labels is not a second opinion.
            is_copy = reading["coder"] is None and any(
                labels == set(each["labels"]) for each in sentence.readings
            )
            if not is_copy and not (earlier and labels == set(earlier["labels"])):
                sentence.readings.append(reading)
            continue
        is_untouched = earlier is not None and all(
            held[name] == earlier[name] for name in ("labels", "spans")
        )
        if earlier and all(reading[name] == earlier[name] for name in ("labels", "spans")):
            continue
        if not is_untouched and labels == set(held["labels"]):
            continue
        if not is_untouched and (squeezed(sentence.text), labels) in past:
            is_current = False
            continue
        taken = {name: reading[name] for name in ("labels", "unknown", "spans")}
        sentence.readings[sentence.readings.index(held)] = held | taken | {WAS: reading[WAS]}
    return is_current


def _by_the_same_coder(readings: list[Reading], reading: Reading) -> Reading | None:
    coder = reading["coder"]
    return next(
        (each for each in readings if each["coder"] == coder or (coder is None and each[SHARED])), None
    )


def _metadata(
    incoming: pl.DataFrame, origins: list[int | None], current: pl.DataFrame, kept: list[int]
) -> pl.DataFrame:
    """For each sentence, the values of its incoming row, and of its current one where that has none."""
    # An export of this study brings back the memos that the study already has.
    both = stack([incoming.drop(MEMOS, strict=False), current]).drop(*OWN_COLUMNS, *CODING, strict=False)
    new, old = both[pl.Series(origins, dtype=pl.UInt32)], both[[len(incoming) + row for row in kept]]
    return pl.DataFrame([new[name].zip_with(new[name].is_not_null(), old[name]) for name in both.columns])
