"""Every command, recipe, format and interface, from one sentence to a million and on unusual input."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import peers
import polars as pl
from measure import command, duration, fresh, quickest, table
from workloads import shapes, spliced

import notelens
from notelens.recipes import NAMES
from notelens.sklearn import SentenceClassifier

SIZES = (1, 1_000, 100_000, 1_000_000)
HEADER = ("Sentences", *(f"{size:,}" for size in SIZES))
# The largest input worth the wait, for recipes that parse or run an encoder.
LARGEST = {"semantic": 1_000, "neural": 1_000, "oslo": 1_000, "latent": 100_000, "nrc-latent": 100_000}
# Spliced rows are near-copies, on which these recipes' searches take minutes at 100,000.
HINGE = ("nrc", "nrc-latent")


def across(name: str, cell: Callable[[int], object], smallest: int = 1, largest: int = SIZES[-1]) -> tuple:
    return name, *(cell(size) if smallest <= size <= largest else "" for size in SIZES)


def prepared(corpora: Path, folder: Path) -> tuple[notelens.Corpus, Path]:
    """The largest input, with a file of each size beside it; and a `standard` model."""
    corpus = spliced(notelens.read(corpora / "goemotions/train.jsonl"), SIZES[-1])
    for size in SIZES:
        notelens.write(corpus.with_frame(corpus.frame.head(size)), folder / f"{size}.jsonl")
    notelens.train(notelens.read(corpora / "goemotions/train-small.jsonl")).save(folder / "standard.notelens")
    return corpus, folder / "standard.notelens"


def interfaces(corpora: Path, folder: Path) -> None:
    corpus, path = prepared(corpora, folder)
    data = peers.Data(corpora / "goemotions/train-small.jsonl")
    model = notelens.load(path)
    texts = corpus.texts
    estimator = SentenceClassifier().fit(data.texts, data.gold)
    fasttext, sklearn = peers.fasttext_tuned(data, data, grid=[(0.2, 10, 2)]), peers.sklearn_tuned(data, None)

    def timed(predict: Callable) -> Callable[[int], str]:
        return lambda size: duration(quickest(lambda part=texts[:size]: predict(part), 20, 1))

    def label(size: int) -> str:
        return duration(quickest(lambda: model.label(corpus.with_frame(corpus.frame.head(size))), 20, 1))

    rows = [
        across("`model.predict`", timed(model.predict)),
        across("`model.label`", label),
        across("`SentenceClassifier.predict`", timed(estimator.predict)),
        across("The starter's `predict`", timed(notelens.load().predict)),
        across("fastText (one core)", timed(fasttext)),
        across("scikit-learn, tuned (one core)", timed(sklearn), largest=100_000),
    ]
    table("In Python", HEADER, rows)


def recipes(corpora: Path, folder: Path) -> None:
    prepared(corpora, folder)

    def rows(recipe: str) -> Iterator[tuple]:
        largest = LARGEST.get(recipe, SIZES[-1])

        def train(size: int) -> object:
            return command(
                "train", folder / f"{size}.jsonl", "--recipe", recipe, "-o", folder / f"{size}.notelens"
            )

        def label(size: int) -> object:
            return command(
                "label",
                folder / f"{size}.jsonl",
                "-m",
                folder / "1000.notelens",
                "-o",
                fresh(folder / "out.jsonl"),
            )

        yield across(f"`train`, {recipe}", train, 1_000, 1_000 if recipe in HINGE else min(largest, 100_000))
        yield across(f"`label`, {recipe}", label, largest=largest)

    table("Recipes, whole process", HEADER, (row for recipe in NAMES for row in rows(recipe)))


def formats(corpora: Path, folder: Path) -> None:
    _, model = prepared(corpora, folder)

    def rows(ending: str, largest: int) -> Iterator[tuple]:
        def label(size: int) -> object:
            return command(
                "label", folder / f"{size}.jsonl", "-m", model, "-o", folder / f"out{size}{ending}"
            )

        yield across(f"`label` to {ending}", label, largest=largest)
        if ending != ".html":
            yield across(
                f"`inspect` that {ending}",
                lambda size: command("inspect", folder / f"out{size}{ending}"),
                largest=largest,
            )

    streamed = dict.fromkeys((".jsonl", ".csv", ".parquet"), SIZES[-1])
    endings = streamed | dict.fromkeys((".xlsx", ".qdpx", ".json", ".i2b2", ".html"), 100_000)
    table("Formats, whole process", HEADER, (row for each in endings.items() for row in rows(*each)))


def commands(corpora: Path, folder: Path) -> None:
    corpus, model = prepared(corpora, folder)
    for size in SIZES[1:]:
        frame = corpus.frame.head(size).with_columns(site=pl.int_range(pl.len()) // 7 % 3)
        study = frame.with_columns(
            labels=pl.when(pl.int_range(pl.len()) < min(4200, 7 * (size // 14))).then("labels")
        )
        coders = pl.concat(frame.head(size // 2).with_columns(coder=pl.lit(name)) for name in "ab")
        notelens.write(notelens.Corpus(study), folder / f"study{size}.jsonl")
        notelens.write(notelens.Corpus(coders), folder / f"coders{size}.jsonl")

    def row(
        name: str, stem: str, *options: object, out: str = "", smallest: int = 1_000, largest: int = SIZES[-1]
    ) -> tuple:
        return across(
            f"`{name}`",
            lambda size: command(
                name, folder / f"{stem}{size}.jsonl", *options, *(["-o", fresh(folder / out)] if out else [])
            ),
            smallest,
            largest,
        )

    def sample(size: int) -> object:
        return command("sample", folder / f"{size}.jsonl", "-n", 100, "-o", folder / f"sample{size}.csv")

    def rows() -> Iterator[tuple]:
        yield row("label", "", "-m", model, smallest=1, largest=100_000)
        yield row("evaluate", "", "-m", model, smallest=1)
        yield row("crossval", "", "--folds", 3, largest=100_000)
        yield row("convert", "", out="out.csv", smallest=1)
        yield across("`sample`", sample, smallest=1_000)
        yield row("prevalence", "study", "-m", model, "--by", "site")
        yield row("agreement", "coders")
        yield row("report", "study", "-m", model, out="out.html")

    table("Commands, whole process", HEADER, rows())


def unusual(corpora: Path, folder: Path) -> None:
    def row(name: str, corpus: notelens.Corpus) -> tuple:
        notelens.write(corpus, given := fresh(folder / "in.jsonl"))
        notelens.write(corpus.take(np.arange(len(corpus) // 10)), tenth := fresh(folder / "tenth.jsonl"))
        trained = command("train", tenth, "-o", folder / "m.notelens")
        model, texts = notelens.load(folder / "m.notelens"), corpus.texts
        predicted = duration(quickest(lambda: model.predict(texts), 2))
        return (
            name,
            trained,
            predicted,
            command("label", given, "-m", folder / "m.notelens", "-o", fresh(folder / "out.jsonl")),
        )

    inputs = shapes(notelens.read(corpora / "goemotions/train.jsonl"), 100_000)
    header = ("Input", "`train` on a tenth", "`model.predict`", "`label`, file to file")
    table("`standard` on 100,000 sentences' worth of text", header, (row(*each) for each in inputs.items()))
