import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from notelens import Corpus


@pytest.fixture(scope="session")
def letters():
    """Invented one-row documents, all coded and scored. `guilt` is commoner in men and rises with age."""

    def make(size=1200, seed=0, first=0):
        random = np.random.default_rng(seed)
        male, age = random.random(size) < 0.5, random.integers(18, 80, size)
        chances = {"guilt": expit(-2.5 + 0.9 * male + 0.025 * age), "love": np.full(size, 0.3)}
        truth = {label: random.random(size) < chance for label, chance in chances.items()}
        scores = {
            label: expit(5 * has - 3 + 1.5 * random.normal(size=size) + male) for label, has in truth.items()
        }

        def named(flags):
            return [[label for label in flags if flags[label][row]] for row in range(size)]

        corpus = Corpus.from_texts(
            [f"Letter {first + row:05}." for row in range(size)],
            doc=[f"d{first + row}" for row in range(size)],
            labels=named(truth),
            predicted=named({label: each > 0.5 for label, each in scores.items()}),
            sex=np.where(male, "male", "female"),
            age=age,
            site=random.choice(["east", "north", "west"], size),
            year=random.integers(2010, 2020, size),
        )
        return corpus.with_frame(corpus.frame.with_columns(scores=pl.DataFrame(scores).to_struct()))

    return make


@pytest.fixture(scope="session")
def coded_where():
    """The corpus with its labels kept only where a Polars expression, or a boolean array, is true."""

    def keep(corpus, chosen):
        chosen = pl.Series(chosen) if isinstance(chosen, np.ndarray) else chosen
        return corpus.with_frame(corpus.frame.with_columns(pl.when(chosen).then("labels")))

    return keep
