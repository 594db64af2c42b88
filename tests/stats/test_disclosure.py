import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from notelens.stats.disclosure import hidden_cells, small_groups
from notelens.stats.patterns import cooccurrence, positions

CELLS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=6).map(np.array)


@given(CELLS)
def test_no_small_count_is_shown_or_left_by_subtraction(cells):
    hidden = hidden_cells(cells[:, :1], cells.sum(axis=1))[:, 0]
    assert not any(0 < count < 10 for count in cells[~hidden].ravel())
    if not any(0 < total < 10 for total in cells.sum(axis=0)):
        assert not any(0 < rest < 10 for rest in cells[hidden].sum(axis=0))
        assert hidden.sum() != 1


def test_no_more_is_hidden_than_needed():
    counts = np.array([[3, 0], [40, 10], [15, 12], [0, 90]])
    assert hidden_cells(counts, np.full(4, 100)).T.tolist() == [[True, False, True, False], [False] * 4]


@given(CELLS)
def test_pooling_leaves_no_small_group(sizes):
    pooled = small_groups(sizes, lambda chosen: sizes[chosen].sum(axis=0))
    assert pooled.all() or not any(
        0 < size < 10 for size in [*sizes[~pooled].ravel(), *sizes[pooled].sum(axis=0)]
    )


def test_cooccurrence_hides_a_small_overlap_and_a_small_remainder():
    row = np.arange(200)
    present = np.c_[row < 100, (row >= 50) & (row < 150), (row >= 97) & (row < 140), row < 95]
    assert cooccurrence(present, np.ones(200), hide=False)[0] == [1, 0.5, 0.03, 0.95]
    assert cooccurrence(present, np.ones(200), hide=True)[0] == [1, 0.5, None, None]
    assert cooccurrence(present, np.where(row < 50, 3, 1), hide=True)[0][1] == 0.25


def test_positions_follow_each_documents_own_order():
    documents = np.tile(np.arange(20), 10)  # interleaved, ten sentences each
    flags = np.c_[np.arange(200) < 40, np.arange(200) >= 197]
    assert positions(flags, documents, np.ones(200), hide=True) == [[1, 0, 0, 0, 0], [0, 0, 0, 0, None]]
    assert positions(flags, np.arange(200), np.ones(200), hide=True) is None
