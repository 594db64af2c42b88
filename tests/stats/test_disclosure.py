import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from notelens.stats.disclosure import Side, is_small, protect, small_groups

CELLS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=6).map(np.array)


def hidden_in(cells):
    """For groups' counts with a label and without, whether the total and then each group is hidden."""
    sums = np.r_[np.ones((1, len(cells)), bool), np.eye(len(cells), dtype=bool)]
    return protect(sums, [Side(each, each, each) for each in cells.T], is_small(sums @ cells).any(axis=1))


@given(CELLS)
def test_no_small_count_is_shown_or_left_by_subtraction(cells):
    total, *groups = hidden_in(cells)
    assert not any(0 < count < 10 for count in cells[~np.array(groups)].ravel())
    if not total:
        assert not any(0 < rest < 10 for rest in cells[groups].sum(axis=0))
        assert sum(groups) != 1


def test_no_more_is_hidden_than_needed():
    assert hidden_in(np.array([[3, 97], [40, 60], [15, 85], [0, 100]])).tolist() == [0, 1, 0, 1, 0]
    assert not hidden_in(np.array([[0, 100], [10, 90], [12, 88], [90, 10]])).any()


@given(CELLS)
def test_pooling_leaves_no_small_group(sizes):
    pooled = small_groups(sizes, lambda chosen: sizes[chosen].sum(axis=0))
    assert pooled.all() or not any(
        0 < size < 10 for size in [*sizes[~pooled].ravel(), *sizes[pooled].sum(axis=0)]
    )
