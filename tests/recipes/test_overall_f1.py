from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from notelens.recipes.oslo.overall_f1 import OFF, best_overall


def f1(right, guessed, gold, chosen):
    kept = [(candidate, label) for label, candidate in enumerate(chosen) if candidate != OFF]
    return Fraction(2 * sum(int(right[at]) for at in kept), sum(int(guessed[at]) for at in kept) + gold or 1)


@pytest.mark.parametrize("may_drop", [True, False])
def test_equals_exhaustive_search(may_drop):
    random = np.random.default_rng(0)
    for _ in range(300):
        candidates, labels = random.integers(1, 5, 2)
        gold = random.integers(0, random.choice([2, 30]), labels)
        right = random.integers(0, gold + 1, (candidates, labels))
        guessed = right + random.integers(0, random.choice([2, 60]), right.shape)
        counts = right, guessed, int(gold.sum())
        chosen = best_overall(*counts, may_drop)
        everything = product(range(OFF if may_drop else 0, candidates), repeat=labels)
        assert f1(*counts, chosen) == max(f1(*counts, each) for each in everything)
        assert may_drop or OFF not in chosen


def test_dropped_gold_still_counts_on_the_counts_of_nrcs_table_3():
    right = np.array([[0, 1, 2, 0, 0, 51, 1, 3, 149, 45, 269, 145, 0, 0, 30]])
    guessed = np.array([[0, 4, 19, 1, 0, 112, 1, 7, 291, 125, 416, 215, 0, 8, 50]])
    six = [0 if label in (5, 8, 9, 10, 11, 14) else OFF for label in range(15)]
    assert round(100 * float(f1(right, guessed, 1272, six)), 2) == 55.54
    assert f1(right, guessed, 1272, best_overall(right, guessed, 1272)) > f1(right, guessed, 1272, six)
