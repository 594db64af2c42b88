"""Which of an input's labels replace those that a store has for the same sentences."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from notelens.study.alignment import squeezed
from notelens.study.carrying import Reading, Sentence
from notelens.study.reviewrows import DOCUMENT, SHARED, WAS, with_coding_columns

Past = Collection[tuple[str, frozenset[str]]]


class Versions(NamedTuple):
    """One sentence's coding: as it stands here, as the input last gave it, and as the input gives it now."""

    held: Sentence
    earlier: Sentence
    incoming: Sentence


def labels_ever(*frames: pl.DataFrame) -> dict[int, Past]:
    """For each document, each of its texts with each set of labels that these rows give it."""
    past = defaultdict(set)
    for frame in frames:
        read = with_coding_columns(frame).drop_nulls("labels")
        for document, text, labels in read.select(DOCUMENT, "text", "labels").iter_rows():
            past[document].add((squeezed(text), frozenset(labels)))
    return defaultdict(set, past)


def recognise_coders(sentences: Sequence[Versions], is_whole: bool) -> None:
    """Let coding that comes again under another name, or under none, meet its first copy.

    It would otherwise pass for a second coder in perfect agreement. It must be the same on every sentence.
    """
    is_same: dict[tuple[str | None, str | None], bool] = {}
    for held, earlier, incoming in sentences:
        named = {each["coder"] for each in incoming.readings}
        for reading in incoming.readings:
            if _by(held, reading["coder"]):
                continue
            # Between two names, only one that the input itself no longer gives has been replaced.
            for other in held.readings if reading["coder"] is None else earlier.readings if is_whole else ():
                if other["coder"] not in named:
                    pair = reading["coder"], other["coder"]
                    is_same[pair] = is_same.get(pair, True) and set(reading["labels"]) == set(other["labels"])
    for (new, old), is_one in is_same.items():
        for held, earlier, incoming in sentences if is_one else ():
            if not _by(incoming, new) or _by(held, new) or not _by(held, old):
                continue
            for sentence, was, now in (
                [(incoming, new, old)] if new is None else [(held, old, new), (earlier, old, new)]
            ):
                if found := _by(sentence, was):
                    sentence.readings[sentence.readings.index(found)] = found | {
                        "coder": now,
                        SHARED: None,
                    }


def take_coding(versions: Versions, past: Past) -> bool:
    """Give the held sentence the labels that are new in the input. Returns False if some were out of date.

    Where both have changed, the input wins unless the sentence had its labels in the `past`, as an old export has.
    """
    sentence, is_current = versions.held, True
    for reading in versions.incoming.readings:
        held, earlier = (_by(each, reading["coder"]) for each in (sentence, versions.earlier))
        if _is_alike(earlier, reading):
            continue
        if held is None:
            sentence.readings.append(reading)
            continue
        if not _is_alike(earlier, held):
            if set(reading["labels"]) == set(held["labels"]):
                continue
            if (squeezed(sentence.text), frozenset(reading["labels"])) in past:
                is_current = False
                continue
        taken = {name: reading[name] for name in ("labels", "unknown", "spans", WAS)}
        sentence.readings[sentence.readings.index(held)] = held | taken
    return is_current


def _by(sentence: Sentence, coder: str | None) -> Reading | None:
    return next(
        (each for each in sentence.readings if each["coder"] == coder or (coder is None and each[SHARED])),
        None,
    )


def _is_alike(one: Reading | None, other: Reading) -> bool:
    return (
        one is not None
        and set(one["labels"]) == set(other["labels"])
        and (one["spans"] or []) == (other["spans"] or [])
    )
