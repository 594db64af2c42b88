"""The exact choice of one candidate classifier for each label that maximises micro-F1."""

import numpy as np

OFF = -1


def best_overall(right: np.ndarray, guessed: np.ndarray, gold: int, may_drop: bool = True) -> np.ndarray:
    """Each label's candidate or OFF, from counts [candidates, labels]. `gold` counts dropped labels too.

    F1 is at least F exactly when the sum over labels of 2 right - F guessed is at least F gold, and each label
    can maximise its own term. Doing so and updating F rises to the maximum in a few rounds. Whole numbers keep
    it exact. Of equal candidates the earliest wins, and OFF before any.
    """
    right, guessed = (
        np.pad(each.astype(np.int64), ((int(may_drop), 0), (0, 0))) for each in (right, guessed)
    )
    labels = np.arange(right.shape[1])
    top, bottom = 0, 1
    while True:
        chosen = np.argmax(2 * right * bottom - top * guessed, axis=0)
        new_top, new_bottom = 2 * int(right[chosen, labels].sum()), int(guessed[chosen, labels].sum()) + gold
        if new_top * bottom <= top * new_bottom:
            return chosen - int(may_drop)
        top, bottom = new_top, new_bottom
