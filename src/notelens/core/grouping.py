"""Join groups that are linked, directly or through others."""

import numpy as np


def components(left: np.ndarray, right: np.ndarray, size: int) -> np.ndarray:
    """For each of `size` things, the number of its group, once each `left[i]` is linked to `right[i]`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left), bool), (left, right)), shape=(size, size))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def joined(groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each row's group in the finest grouping that keeps whole both its `groups` and its `others`."""
    _, firsts, places = np.unique(others, return_index=True, return_inverse=True)
    linked = groups[firsts][places]
    if np.array_equal(linked, groups):
        return groups
    return components(groups, linked, int(groups.max()) + 1)[groups]
