"""Which figures of a whole output to withhold, so that no small count can be solved for from the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from notelens.core import progress
from notelens.core.errors import NotelensError
from notelens.stats.disclosure import is_small, protect, side_of, writers_with
from notelens.stats.shares import Share, Units, estimate_share
from notelens.stats.tally import Evidence, Tally
from notelens.stats.units import Grouping

# Shares that lie over hidden cells of unequal weight are given as they are printed: to a tenth of a point.
DIGITS = 3
# The linear programmes have a variable for each cross of all the groups, and take minutes beyond this.
MOST_ATOMS = 10_000


@dataclass(frozen=True)
class Withheld:
    """Booleans, cells x labels. The cells are the whole study, then each grouping's groups in order."""

    sizes: np.ndarray  # one a cell
    counts: np.ndarray  # the coded count, and the estimate from the coded rows alone
    estimates: np.ndarray
    model_counts: np.ndarray
    rounded: np.ndarray

    @classmethod
    def nothing(cls, cells: int, labels: int) -> "Withheld":
        return cls(np.zeros(cells, bool), *np.zeros((4, cells, labels), bool))


def withhold(
    study: Evidence, groupings: Sequence[Grouping], tallies: Sequence[Tally], below: np.ndarray, finite: bool
) -> Withheld:
    """Protect all `groupings` together. `below[parent, label]` says which labels each one includes."""
    memberships = np.array([np.zeros(len(study.units), int), *(each.rows for each in groupings)])
    crosses, row_atoms = np.unique(memberships, axis=1, return_inverse=True)
    widths = [1, *(len(each.names) for each in groupings)]
    cells = np.vstack(
        [cross == np.arange(width)[:, None] for cross, width in zip(crosses, widths, strict=True)]
    )
    tables = np.repeat(np.arange(len(widths)), widths)
    if (size := cells.shape[1]) > MOST_ATOMS:
        raise NotelensError(
            f"Together these groups make {size:,} combinations, and small counts can be protected over at most "
            f"{MOST_ATOMS:,}. Ask for fewer groupings, or wider bands."
        )
    # A unit that lies in several atoms counts in each.
    parts = replace(study, units=study.units * size + row_atoms, corrects=False)
    units, predicted = parts.gather(np.arange(len(row_atoms)))
    atoms, judged = np.unique(parts.units) % size, units.label_weights > 0

    everyone = side_of(np.c_[np.ones(len(atoms), bool), judged.any(axis=1)], units.clusters, atoms, size)
    # A study of under 10 writers has no groups, so its own size gives none away.
    sizes = protect(cells, [everyone.column(0), everyone.column(1)], np.zeros(len(cells), bool)) & (
        tables > 0
    )

    children_first = np.argsort(below.sum(axis=1), kind="stable")[:, None]

    def hide(flags: np.ndarray, counted: np.ndarray, small: np.ndarray) -> np.ndarray:
        sides = [side_of(each & counted, units.clusters, atoms, size) for each in (flags, ~flags)]
        hidden = small | sizes[:, None]
        for (label,) in progress.counting("Hiding small counts", children_first):
            if below[label].any():
                members = (each[atoms] & counted[:, label] for each in cells)
                hidden[:, label] |= [
                    _tells_of_a_child(flags[chosen], units.clusters[chosen], label, below, secret)
                    for chosen, secret in zip(members, hidden, strict=True)
                ]
            hidden[:, label] = protect(cells, [side.column(label) for side in sides], hidden[:, label])
        return hidden

    small = np.array([is_small(each.by_people.writers).any(axis=0) for each in tallies])
    small_by_model = np.array([is_small(each.by_model.writers).any(axis=0) for each in tallies])
    counts = hide(units.truth, judged, small)
    model_counts = hide(predicted, np.full(judged.shape, study.predictions is not None), small_by_model)
    withheld = Withheld(sizes, counts.copy(), counts.copy(), model_counts, np.zeros_like(counts))

    # A weighted share is a second equation in the hidden cells, beside their sum.
    for cell, label in np.argwhere(~counts & small.any(axis=0)):
        inside = cells[cell, atoms] & judged[:, label]
        weights, member = units.label_weights[inside, label], cells[:, atoms[inside]]
        secrets = np.flatnonzero(small[:, label] & member.any(axis=1))
        if len(secrets) and np.ptp(weights) > 0:
            withheld.rounded[cell, label] = True
            others = [member[counts[:, label] & (tables == tables[each])].any(axis=0) for each in secrets]
            if _is_solvable(units.truth[inside, label], weights, member[secrets], others, finite):
                best, alone = (_printed(each)[0, label] for each in (tallies[cell].best, tallies[cell].alone))
                withheld.counts[cell, label] = True
                # The model's correction is unknown to the reader, and masks the equation where it shows.
                withheld.estimates[cell, label] = best == alone
    return withheld


def _tells_of_a_child(
    flags: np.ndarray, writers: np.ndarray, parent: int, below: np.ndarray, hidden: np.ndarray
) -> bool:
    """Whether a parent's count in one cell, beside its shown children's, tells of a small or a hidden count.

    The difference is what the hidden children add, or where they add nothing, the shown ones' overlap.
    """
    shown, secret = below[parent] & ~hidden, flags[:, below[parent] & hidden]
    times = flags[:, shown & ~below[shown].any(axis=0)].sum(axis=1)
    rest = flags[:, parent] & (times == 0)
    few_add, few_overlap = is_small(writers_with(np.c_[rest, times > 1], writers))
    if not rest.any():
        return bool(few_overlap)
    return bool(secret.any() and (few_add or (secret == rest[:, None]).all(axis=0).any()))


def _is_solvable(
    truth: np.ndarray, weights: np.ndarray, secrets: np.ndarray, hidden: Sequence[np.ndarray], finite: bool
) -> bool:
    """Whether some small cell can't trade one case with another hidden cell without changing what is printed.

    Each row of `secrets` marks a small cell's units, and each of `hidden` those of all its table's hidden cells.
    """
    trades = np.repeat(truth[:, None], 2 * len(secrets) + 1, axis=1)
    for number, (inside, anywhere) in enumerate(zip(secrets, hidden, strict=True)):
        for direction, side in enumerate((truth, ~truth)):
            ours, theirs = np.flatnonzero(inside & side), np.flatnonzero(anywhere & ~inside & ~side)
            if len(ours) and len(theirs):
                trades[_nearest(ours, theirs, weights), 1 + 2 * number + direction] ^= True
    printed = _printed(estimate_share(Units(trades, weights, np.arange(len(truth))), finite))
    unnoticed = (printed == printed[:, :1]).all(axis=0) & (trades != truth[:, None]).any(axis=0)
    return not unnoticed[1:].reshape(-1, 2).any(axis=1).all()


def _nearest(ours: np.ndarray, theirs: np.ndarray, weights: np.ndarray) -> list[int]:
    """One unit of each set, as alike in weight as any two."""
    ours, theirs = (each[np.unique(weights[each], return_index=True)[1]] for each in (ours, theirs))
    first, second = divmod(int(np.abs(weights[ours, None] - weights[theirs]).argmin()), len(theirs))
    return [ours[first], theirs[second]]


def _printed(share: Share) -> np.ndarray:
    return np.round([share.estimate, share.low, share.high], DIGITS)
