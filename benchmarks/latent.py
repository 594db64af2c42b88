"""The latent models: labels beside `nrc`, regions beside people's spans, and the time that they take."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from measure import duration, quickest, table

import notelens
from notelens import Corpus
from notelens.features.catalogue import templates_named
from notelens.recipes import latent, nrc_latent
from notelens.stats.metrics import count
from notelens.stats.tokens import token_counts
from notelens.training.gathering import examples_of

SENTENCE_SYSTEMS = {
    "`nrc`, base and thesaurus": ("nrc", {"features": "base,thesaurus"}),
    "`nrc-latent`": ("nrc-latent", {}),
    "`nrc-latent`, `cost=corrected`": ("nrc-latent", {"cost": "corrected"}),
    "`nrc-latent`, `system=submitted`": ("nrc-latent", {"system": "submitted"}),
    "`nrc-latent`, `system=post-evaluation`": ("nrc-latent", {"system": "post-evaluation"}),
    "`nrc`": ("nrc", {}),
    "`latent`": ("latent", {}),
}


def label_rows(corpora: Path, split: str) -> Iterator[list[str]]:
    sets = [corpora / "hoc/train.jsonl", corpora / "goemotions/train-small.jsonl"]
    pairs = [(notelens.read(path), notelens.read(path.with_name(f"{split}.jsonl"))) for path in sets]
    for name, (recipe, settings) in SENTENCE_SYSTEMS.items():
        cells = []
        for train, test in pairs:
            labelled = notelens.train(train, recipe, settings).label(test)
            labels = all_labels(labelled)
            counts = count(labelled.label_matrix(labels), labelled.label_matrix(labels, "predicted"))
            cells.append(f"{100 * counts.micro().f1:.1f} / {100 * counts.macro().f1:.1f}")
        yield [name, *cells]


def region_rows(corpora: Path, split: str) -> Iterator[list[str]]:
    names = ("epitome", "persuasion")
    pairs = [[notelens.read(corpora / name / f"{part}.jsonl") for part in ("train", split)] for name in names]
    for recipe, share in (
        ("nrc", 0), ("nrc-latent", 0), ("standard", 0), ("standard", 1), ("latent", 0), ("latent", 0.1), ("latent", 1),
    ):  # fmt: skip
        labelled = [notelens.train(keep_spans(train, share), recipe).label(test) for train, test in pairs]
        yield [
            f"`{recipe}`, " + (f"spans on {share:.0%} of rows" if share else "labels alone"),
            *map(token_f1, labelled),
        ]
        if (recipe, share) == ("latent", 0):
            yield ["The same labels, marking the whole text", *(token_f1(whole(each)) for each in labelled)]


def all_labels(labelled: Corpus) -> list[str]:
    return sorted({*labelled.label_names(), *labelled.label_names("predicted")})


def token_f1(labelled: Corpus) -> str:
    return f"{100 * token_counts(labelled, all_labels(labelled)).micro().f1:.1f}"


def keep_spans(corpus: Corpus, share: float) -> Corpus:
    kept = pl.Series(np.random.default_rng(0).random(len(corpus)) < share)
    return corpus.with_frame(corpus.frame.with_columns(spans=pl.when(kept).then("spans")))


def whole(labelled: Corpus) -> Corpus:
    regions = [
        [{"start": 0, "end": len(row["text"]), "label": label} for label in row["predicted"]]
        for row in labelled
    ]
    return Corpus.from_texts(
        labelled.texts,
        **{name: labelled.frame[name] for name in ("labels", "spans", "predicted")},
        regions=regions,
    )


def speed_rows(corpora: Path) -> Iterator[list[str]]:
    corpus = notelens.read(corpora / "goemotions/train-small.jsonl")
    words = [word for text in corpus.texts for word in text.lower().split() if word.isalpha()]

    def one_round(recipe: str, rows: Corpus, floor: int) -> Callable[[], Any]:
        examples = examples_of(rows, floor)
        if recipe == "latent":
            chains = latent.ChainTrainer(examples, templates_named(latent.FEATURES), 0)
            return lambda: next(chains.rounds(0.05, 0.5, 1))
        tagger = nrc_latent.TaggerTrainer(examples, templates_named(["base", "thesaurus"]), False, 0)
        return lambda: next(tagger.rounds(0.01, 5 / 15, 1 / 15, 1))

    recipes = {"nrc-latent": {"system": "submitted"}, "latent": {"c": 0.05, "balance": 0.5, "rounds": 1}}

    def row(name: str, works: list[Callable[[], Any]]) -> list[str]:
        return [name, *(duration(quickest(work)) for work in works)]

    yield row(f"One round on {len(corpus):,} sentences", [one_round(recipe, corpus, 3) for recipe in recipes])
    models = [notelens.train(corpus, recipe, settings) for recipe, settings in recipes.items()]
    for size in (1_000, 10_000, 100_000):
        text = " ".join(np.resize(np.array(words, object), size))
        run_on = Corpus.from_texts([text], labels=[["joy", "love"]])
        yield row(
            f"One round on one sentence of {size:,} tokens",
            [one_round(recipe, run_on, 1) for recipe in recipes],
        )
        yield row(
            "Labelling it, with regions", [lambda each=each, rows=run_on: each.label(rows) for each in models]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument(
        "--tables", nargs="+", choices=("labels", "regions", "speed"), default=("labels", "regions", "speed")
    )
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    given = parser.parse_args()
    if "labels" in given.tables:
        table(
            "Micro-F1 / macro-F1",
            ["", "hoc", "goemotions `train-small`"],
            label_rows(given.corpora, given.split),
        )
    if "regions" in given.tables:
        table("Token F1", ["", "epitome", "persuasion"], region_rows(given.corpora, given.split))
    if "speed" in given.tables:
        table("Latent models", ["", "`nrc-latent`", "`latent`"], speed_rows(given.corpora))


if __name__ == "__main__":
    main()
