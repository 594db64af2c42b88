import numpy as np

from notelens.core.grouping import joined


def test_rows_are_joined_exactly_where_a_chain_of_shared_numbers_links_them():
    random = np.random.default_rng(0)
    for _ in range(50):
        groups, others = random.integers(20, size=(2, 15))
        linked = (groups[:, None] == groups) | (others[:, None] == others)
        found = joined(groups, others)
        np.testing.assert_array_equal(found[:, None] == found, np.linalg.matrix_power(linked, 15))
