"""The speed targets, each beside its peer on the same number of cores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import peers
from measure import command, duration, fresh, process, quickest, table
from workloads import spliced

import notelens
from notelens.solvers.sparse import Rows
from notelens.solvers.svm import fit_svm

SETS = ("hoc/train", "goemotions/train-small")


@contextmanager
def one_core() -> Iterator[None]:
    os.environ["NOTELENS_THREADS"] = "1"
    yield
    del os.environ["NOTELENS_THREADS"]


def versus(ours: float, theirs: float) -> tuple[str, str, str]:
    return duration(ours), duration(theirs), f"{theirs / ours:.1f}x"


def solver_row(corpora: Path, name: str, squared: bool, c: float = 0.25) -> tuple:
    """LIBLINEAR gets the loosest tolerance at which all its labels are within 0.1% of the optimum."""
    data = peers.Data(corpora / f"{name}.jsonl")
    matrix, gold = peers.nrc_matrix(data.texts), data.gold
    costs = c * len(gold) / 2 / np.array([(~gold).sum(axis=0), gold.sum(axis=0)])
    rows = Rows(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.uint32),
        matrix.data.astype(np.float32),
        matrix.shape[1],
    )

    def objective(weights: np.ndarray) -> np.ndarray:
        losses = np.maximum(0, 1 - np.where(gold, 1, -1) * (matrix @ weights)) ** (1 + squared)
        return (weights.astype(float) ** 2).sum(axis=0) / 2 + (
            np.where(gold, costs[1], costs[0]) * losses
        ).sum(axis=0)

    def liblinear(tolerance: float) -> np.ndarray:
        options = {
            "loss": "squared_hinge" if squared else "hinge",
            "class_weight": "balanced",
            "max_iter": 10**5,
        }
        return peers.one_vs_rest(matrix, gold, C=c, tol=tolerance, fit_intercept=False, **options)[0]

    optimum = objective(liblinear(1e-5))
    loosest = next(
        each
        for each in (1, 0.3, 0.1, 0.03, 0.01, 1e-3)
        if np.all(objective(liblinear(each)) < 1.001 * optimum)
    )
    with one_core():
        excess = (objective(fit_svm(rows, gold, costs, squared=squared)) / optimum - 1).max()
        ours = quickest(lambda: fit_svm(rows, gold, costs, squared=squared))
    loss = "squared hinge" if squared else "hinge"
    return name, loss, f"{excess:.3%}", *versus(ours, quickest(lambda: liblinear(loosest)))


def solver(corpora: Path, folder: Path) -> None:
    rows = (solver_row(corpora, name, squared) for name in SETS for squared in (False, True))
    table("Solver, one core", ("Rows", "Loss", "Above the optimum", "Ours", "LIBLINEAR", "Ratio"), rows)


def training(corpora: Path, folder: Path) -> None:
    nrc = ("--recipe", "nrc", "--set", "features=base,character", "--set", "min_documents=1")
    jobs = [("nrc", nrc, "sklearn_nrc", name) for name in SETS] + [
        ("standard", (), "sklearn_tuned", "goemotions/train")
    ]

    def row(recipe: str, options: tuple, peer: str, name: str) -> tuple:
        ours = command("train", corpora / f"{name}.jsonl", "-o", folder / "m.notelens", *options, repeats=3)
        return (
            recipe,
            name,
            *versus(ours.seconds, process(peers.__file__, peer, corpora / f"{name}.jsonl").seconds),
        )

    table(
        "Tuned training, whole process, all cores",
        ("Recipe", "Rows", "Ours", "scikit-learn", "Ratio"),
        (row(*job) for job in jobs),
    )


def prediction_rows(corpora: Path, name: str) -> Iterator[tuple]:
    path = corpora / name / "train.jsonl"
    data, texts = peers.Data(path), peers.Data(corpora / name / "test.jsonl").texts
    fasttext = peers.fasttext_tuned(
        data, peers.Data(corpora / name / "dev.jsonl", data.labels), grid=[(0.2, 10, 2)]
    )
    vectorizer = peers.tfidf()
    weights, _ = peers.one_vs_rest(vectorizer.fit_transform(data.texts).tocsr(), data.gold, C=0.1, tol=0.1)
    for recipe in ("standard", "nrc"):
        model = notelens.train(notelens.read(path), recipe)
        with one_core():
            ours = quickest(lambda model=model: model.predict(texts), 20)
        theirs = (
            quickest(lambda: fasttext(texts), 20),
            quickest(lambda: vectorizer.transform(texts) @ weights > 0),
        )
        yield (
            recipe,
            name,
            f"{len(texts) / ours:,.0f}",
            *(f"{len(texts) / each:,.0f} ({each / ours:.1f}x)" for each in theirs),
        )


def prediction(corpora: Path, folder: Path) -> None:
    rows = (row for name in ("goemotions", "hoc") for row in prediction_rows(corpora, name))
    table(
        "`model.predict` on test splits, sentences a second, one core",
        ("Recipe", "Corpus", "Ours", "fastText", "scikit-learn"),
        rows,
    )


def start_up(corpora: Path, folder: Path) -> None:
    letter = Path(__file__).parent.parent / "examples/letters/to-my-son.txt"
    empty = str(folder / "no kernels")
    rows = [
        ("`--help`", command("--help", repeats=5)),
        ("`label` on one letter", command("label", letter, repeats=5)),
        ("The same, the first time ever", command("label", letter, NUMBA_CACHE_DIR=empty)),
        (
            "Then the first `train`",
            command("train", letter.parent.with_name("coded.csv"), "-o", folder / "m", NUMBA_CACHE_DIR=empty),
        ),
    ]
    table("Start-up", ("Command", "Time, peak memory"), rows)


def scale(corpora: Path, folder: Path) -> None:
    source = notelens.read(corpora / "goemotions/train.jsonl")
    model = folder / "m.notelens"
    given = folder / "in.jsonl"

    def rows() -> Iterator[tuple]:
        for size in (50_000, 500_000):
            notelens.write(spliced(source, size), fresh(given))
            yield "`train`", f"{size:,}", command("train", given, "-o", model), ""
        notelens.train(source).save(model)
        loaded, corpus = notelens.load(model), spliced(source, 1_000_000)
        texts = corpus.texts
        rate = len(texts) / quickest(lambda: loaded.predict(texts), 2)
        yield "`model.predict`", f"{len(texts):,}", "", f"{rate:,.0f}"
        for millions in (1, 10):
            with given.open("wb") as file:
                for seed in range(millions):
                    spliced(source, 1_000_000, seed=seed).frame.drop("labels").write_ndjson(file)
            for ending in ("jsonl", "parquet"):
                cost = command("label", given, "-m", model, "-o", out := folder / f"out.{ending}")
                out.unlink()
                per_second = millions * 1e6 / cost.seconds
                yield (
                    f"`label` to .{ending}",
                    f"{millions * 10**6:,}",
                    cost,
                    f"{per_second:,.0f} ({per_second / rate:.2f} of `predict`)",
                )

    table(
        "`standard` at scale, all cores",
        ("Work", "Sentences", "Time, peak memory", "Sentences a second"),
        rows(),
    )
