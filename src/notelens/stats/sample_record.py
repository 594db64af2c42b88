"""What a sample says of itself in its `sample_` columns, and which coding counts as its own."""

from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode

import numpy as np
import polars as pl

from notelens.core.corpus import PEOPLE_COLUMNS, Corpus
from notelens.core.errors import NotelensError
from notelens.stats.columns import column_values
from notelens.stats.matching import sentence_ids

SAMPLE_COLUMNS = ("sample_chance", "sample_unit", "sample_stratum", "sample_record")
# Review's queues that pick rows for what they say, and all those that show a model's suggestions.
PICKING_QUEUES = ("informative", "search")
AIDED_QUEUES = (*PICKING_QUEUES, "order", "miscoded", "changed", "catch-up")


@dataclass(frozen=True)
class Record:
    """One drawn document's `sample_record`. A wave is a draw that changed what the sample stands for."""

    key: str = ""  # with a unit's id, it gives the unit's lasting random number
    sizes: tuple[int, ...] = ()  # the study's units at each wave
    earlier: tuple[float, ...] = ()  # the chance after each wave but the last, and 0 before it was drawn
    focus: tuple[str, ...] = ()
    was_coded: bool = False  # before it was drawn

    def __str__(self) -> str:
        fields = {"key": [self.key], "of": self.sizes, "earlier": self.earlier, "focus": self.focus}
        return urlencode(fields | {"coded": [1] * self.was_coded}, doseq=True)

    @classmethod
    def parse(cls, text: str) -> "Record":
        fields = parse_qs(text)
        try:
            sizes = tuple(map(int, fields.get("of", ())))
            earlier = tuple(map(float, fields.get("earlier", ())))
            if text and (len(sizes) != len(earlier) + 1 or not all(0 <= each <= 1 for each in earlier)):
                raise ValueError
        except ValueError:
            raise NotelensError(
                "A sample_record has been changed. Restore the value that `notelens sample` wrote."
            ) from None
        return cls(
            fields.get("key", [""])[0], sizes, earlier, tuple(fields.get("focus", ())), "coded" in fields
        )


@dataclass(frozen=True)
class Sample:
    """The recorded sample in a corpus. The arrays have one row a row of the corpus."""

    unit: str
    chances: np.ndarray  # rows x waves: the chance of being in the sample by then, and 0 if it was not
    strata: np.ndarray
    stratum_names: list[str]
    was_coded: np.ndarray
    keys: set[str]
    sizes: tuple[int, ...]  # as in `Record`; empty for a sample that another tool drew
    focus: tuple[str, ...]

    @property
    def drawn(self) -> np.ndarray:
        return self.chances[:, -1] > 0


def recorded_sample(corpus: Corpus) -> Sample | None:
    """The sample that a corpus with one row a sentence records, if any."""
    chance = _chances(corpus)
    if not chance.any():
        return None
    texts = pl.DataFrame({"text": text_of(corpus, "sample_record"), "doc": corpus.documents})
    names, member = np.unique(texts.select(pl.col("text").max().over("doc"))["text"], return_inverse=True)
    records = [Record.parse(name) for name in names]
    sizes = max((record.sizes for record in records), key=lambda each: (len(each), each))
    waves = max(len(sizes), 1)
    # A row from before the last wave keeps the chance that it had then.
    earlier = np.array([(*each.earlier, *[np.nan] * waves)[:waves] for each in records])[member]
    has_strata = text_of(corpus, "sample_stratum").str.len_bytes().sum()
    strata = column_values(corpus, "sample_stratum") if has_strata else ([""], np.zeros(len(corpus), int))
    by_person = text_of(corpus, "sample_unit").str.to_lowercase().is_in(["people", "person"]).any()
    was_coded = np.array([record.was_coded for record in records])[member]
    return Sample(
        "people" if by_person else "documents",
        np.where(np.isnan(earlier), chance[:, None], earlier),
        strata[1],
        strata[0],
        # Where all of it was coded before, no part of the sample is unlike the rest.
        was_coded & ~was_coded[chance > 0].all(),
        {record.key for record in records if record.sizes},
        sizes,
        tuple(sorted({label for record in records for label in record.focus})),
    )


def settle_sample(corpus: Corpus) -> Corpus:
    """The same rows, ready for their copies to be merged.

    Every copy of a drawn document gets the `sample_` columns of its latest draw. What was coded there with a
    model's suggestions in sight becomes unread, unless the whole study is coded and so needs no sample.
    """
    chance = _chances(corpus, by_document=False)
    if not chance.any():
        return corpus
    sentences = sentence_ids(corpus)
    documents = corpus.documents[np.unique(sentences, return_index=True)[1]][sentences]
    waves = text_of(corpus, "sample_record").str.count_matches("&of=").to_numpy()
    order = np.lexsort((chance, waves, documents))
    latest = order[np.searchsorted(documents[order], documents, side="right") - 1]
    frame = corpus.frame.with_columns(
        corpus.frame[name].gather(latest) for name in SAMPLE_COLUMNS if name in corpus.frame.columns
    )
    aided = in_queue(corpus, AIDED_QUEUES) & (np.bincount(documents, chance) > 0)[documents]
    if aided.any() and not np.bincount(sentences, corpus.is_read).all():
        recoded = (np.bincount(sentences, corpus.is_read & ~aided) > 0)[sentences]
        frame = frame.with_columns(
            *(pl.when(pl.Series(~aided)).then(name) for name in PEOPLE_COLUMNS if name in frame.columns),
            pl.when(pl.Series(~(aided & recoded))).then("queue"),
        )
    return corpus.with_frame(frame)


def in_queue(corpus: Corpus, queues: tuple[str, ...]) -> np.ndarray:
    """Whether each row came to its coder through one of review's `queues`."""
    return text_of(corpus, "queue").str.to_lowercase().is_in(queues).to_numpy()


def text_of(corpus: Corpus, column: str) -> pl.Series:
    """A column as trimmed text, which is empty wherever it is missing."""
    if column not in corpus.frame.columns or corpus.frame[column].dtype.is_nested():
        return pl.repeat("", len(corpus), eager=True)
    return corpus.frame[column].cast(pl.String).str.strip_chars().fill_null("")


def _chances(corpus: Corpus, by_document: bool = True) -> np.ndarray:
    """Each row's chance of selection, and 0 where it was not drawn."""
    given = text_of(corpus, "sample_chance")
    chance = given.str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    if (wrong := np.flatnonzero(~given.is_in(["", "NA"]).to_numpy() & ~((chance > 0) & (chance <= 1)))).size:
        raise NotelensError(
            f"Row {wrong[0] + 1:,} of the input has a sample_chance that is not a number above 0 and at most 1. "
            "Restore the value that `notelens sample` wrote."
        )
    if not by_document:
        return chance
    highest = np.zeros(len(corpus))
    np.maximum.at(highest, corpus.documents, chance)
    return highest[corpus.documents]
