"""How often the regression's intervals cover the true coefficients, and how much a model narrows them.

    python benchmarks/regress.py [--studies 1000]

Each study has 3,000 invented documents whose label follows a logistic model of a group and a number. Every
model but the useless one errs differently in the two groups.
"""

import argparse

import numpy as np
from scipy.special import expit

from notelens.stats.drawing import doubt, draw
from notelens.stats.regression import fit_logistic

SIZE, TRUE = 3000, np.array([-1.2, 0.7, 0.3])
CASES = (
    ("too eager in one group", 300), ("too eager in one group", 120), ("blind in one group", 300),
    ("yes or no only", 200), ("useless", 200), ("too eager, focused sample", 300),
    ("too eager, 4 documents a writer", 400),
)  # fmt: skip


def simulate(case: str, coded: int, random: np.random.Generator) -> list[np.ndarray]:
    each = 4 if "writer" in case else 1
    writers = np.arange(SIZE) // each
    x = np.c_[np.ones(SIZE), random.random(SIZE) < 0.5, random.normal(size=SIZE)][writers]
    # Most of a writer's documents share one random number, which keeps the true coefficients as they are.
    luck = np.where(random.random(SIZE) < 0.7, random.random(SIZE)[writers], random.random(SIZE))
    truth, group = luck < expit(x @ TRUE), x[:, 1] > 0
    scores = expit(4 * truth - 2 + 1.5 * random.normal(size=SIZE) + 1.5 * group)
    if case.startswith("blind"):
        scores[group] = 0.1
    elif case.startswith("yes"):
        scores = 1.0 * (random.random(SIZE) < np.where(truth, 0.9 - 0.35 * group, 0.15 - 0.13 * group))
    elif case == "useless":
        scores = random.random(SIZE)
    weights = (np.arange(SIZE) < coded) * SIZE / coded
    if "focused" in case:
        weights = np.divide(*draw(random.random(SIZE), doubt(scores[:, None]), np.zeros(SIZE), coded))
    best, alone = (fit_logistic(x, truth, weights, writers, given) for given in (scores, None))
    covered = [(fit.low < TRUE) & (fit.high > TRUE) for fit in (best, alone)]
    return [*covered, 1 - (best.high - best.low) / (alone.high - alone.low)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--studies", type=int, default=1000)
    studies, random = parser.parse_args().studies, np.random.default_rng(0)
    print("| Model | Coded | Coverage | Coded rows alone | Narrower by |")
    print("|---" * 5 + "|")
    for case, coded in CASES:
        means = np.mean([simulate(case, coded, random) for _ in range(studies)], axis=0)[:, 1:]
        print(
            f"| {case} | {coded} | "
            + " | ".join(f"{group:.1%}, {number:.1%}" for group, number in means)
            + " |"
        )


if __name__ == "__main__":
    main()
