"""Which of a store's documents each document of an input is."""

from difflib import SequenceMatcher

import polars as pl

from notelens.core.corpus import Corpus
from notelens.study.alignment import squeezed
from notelens.study.reviewrows import DOCUMENT, one_row_a_sentence

LEAST_LIKENESS = 0.85  # a corrected word or two passes; another letter by the same writer does not
MOST_PAIRS = 250_000  # of unmatched documents, beyond which they are not compared
SHORT = 200  # characters: one word is much of such a text, so it is compared by its letters
RUN = 8  # letters: about two words, which unrelated texts seldom share
KNOWN = "known"


def match(incoming: pl.DataFrame, held: pl.DataFrame, is_whole: bool) -> tuple[dict[int, int], set[int]]:
    """For each incoming document that the store has, its number there; and those that share only their name.

    A document goes by its name, or by its text where it has none. If the input `is_whole`, one that has gone
    from it is taken to be a new one with the same text, or, in an input that is otherwise the same, nearly so.
    """
    new, old = _identities(incoming), _identities(held).rename({DOCUMENT: KNOWN})
    found: dict[int, int] = {}
    namesakes = set()
    for keys in (["name"], ["letters", "person"])[: 1 + is_whole]:
        if "letters" in keys:
            new, old = (each.with_columns(letters=_letters(pl.col("text"))) for each in (new, old))
        turn = pl.int_range(pl.len()).over(keys).alias("turn")
        pairs = new.with_columns(turn).join(old.with_columns(turn), [*keys, "turn"], nulls_equal=True)
        found |= dict(pairs.select(DOCUMENT, KNOWN).iter_rows())
        edited = pairs.filter(pl.col("text") != pl.col("text_right")).select(DOCUMENT, "text", "text_right")
        namesakes |= {number for number, *texts in edited.iter_rows() if _have_little_in_common(*texts)}
        new = new.join(pairs, DOCUMENT, "anti", maintain_order="left")
        old = old.join(pairs, KNOWN, "anti", maintain_order="left")
    if is_whole and len(found) >= len(old) and len(new) * len(old) <= MOST_PAIRS:
        found |= _nearly_the_same(new, old)
    return found, namesakes


def _have_little_in_common(first: str, second: str) -> bool:
    """Whether under half of the shorter text's runs of letters occur in the other."""
    one, other = sorted((squeezed(each) for each in (first, second)), key=len)
    if len(other) < SHORT and SequenceMatcher(None, one, other).ratio() >= LEAST_LIKENESS:
        return False
    runs, others = ({text[at : at + RUN] for at in range(len(text) - RUN + 1)} for text in (one, other))
    return one not in other and 2 * len(runs & others) <= len(runs)


def _letters(texts: pl.Expr) -> pl.Expr:
    return texts.str.replace_all(r"\s+", "")


def _identities(rows: pl.DataFrame) -> pl.DataFrame:
    rows = one_row_a_sentence(rows)
    named = rows.select(DOCUMENT, "text", Corpus(rows).column("doc"), Corpus(rows).column("person"))
    return (
        named.group_by(DOCUMENT, maintain_order=True)
        .agg(pl.col("doc", "person").first(), pl.col("text").str.join(" "))
        .with_columns(
            name=pl.coalesce(
                "doc", pl.format("\0{}", _letters(pl.when(pl.col("doc").is_null()).then("text")))
            )
        )
    )


def _nearly_the_same(new: pl.DataFrame, old: pl.DataFrame) -> dict[int, int]:
    left = {
        number: (person, text, set(text.split()))
        for number, person, text in old.select(KNOWN, "person", "text").iter_rows()
    }
    found = {}
    for number, person, text in new.select(DOCUMENT, "person", "text").iter_rows():
        words = set(text.split())
        overlaps = {
            known: len(words & theirs) / (len(words | theirs) or 1)
            for known, (whose, _, theirs) in left.items()
            if whose == person
        }
        if not overlaps:
            continue
        nearest = max(overlaps, key=overlaps.__getitem__)
        is_short = len(text) < SHORT
        likeness = SequenceMatcher(None, left[nearest][1], text).ratio() if is_short else overlaps[nearest]
        if likeness >= LEAST_LIKENESS:
            found[number] = nearest
            del left[nearest]
    return found
