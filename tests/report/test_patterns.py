import numpy as np
import pytest

from notelens.stats import patterns


def test_cooccurrence_is_a_weighted_share_among_the_units_judged_for_both():
    random = np.random.default_rng(0)
    present = random.random((80, 3)) < 0.5
    weights = random.choice([1.0, 4.0], (80, 1)) * (random.random((80, 3)) < 0.8)
    shares = patterns.cooccurrence(present, weights)
    for row, column in np.ndindex(3, 3):
        among = present[:, row] & (weights[:, column] > 0)
        expected = np.average(present[among, column], weights=weights[among, row])
        assert shares[row, column] == pytest.approx(expected)


def test_a_row_lies_in_the_fifth_that_holds_its_middle_even_where_documents_interleave():
    documents = np.array([0, 1, 0, 1, 0, *[2] * 10])
    parts = patterns.parts_of(documents)
    assert parts.tolist() == [0, patterns.PARTS, 2, patterns.PARTS, 4, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    weights = np.where(documents == 0, 6.0, 1.0)[:, None]
    assert patterns.positions((documents == 0)[:, None], weights, parts).tolist() == [
        [0.75, 0, 0.75, 0, 0.75]
    ]
