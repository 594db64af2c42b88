"""Fit the second stage on out-of-fold margins: one model for all labels, then a shrunk correction for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from notelens.core import progress
from notelens.core.compute import in_threads
from notelens.features.templates.ngrams import BIAS
from notelens.models.second_stage import Head, SecondStage, head_sizes
from notelens.models.stage_inputs import EVEN_MARGIN, LOGITS_A_MARGIN, OWN_CELLS, Inputs, Places, inputs
from notelens.solvers.logistic import fit_logistic
from notelens.stats.metrics import ratio
from notelens.training.examples import Examples, Folds

_FEWEST_DOCUMENTS = 20  # with several sentences, to learn what context is worth
_MOST_RELATED = 24  # other labels that inform each label
_MOST_ROWS, _MOST_SHARED_CELLS = 100_000, 400_000  # past these, more data no longer changes so few weights
# How firmly a label's own correction is held to zero, for each kind of input. Its intercept is the freest.
_CELL_PENALTY, _INTERCEPT_PENALTY, _ROW_PENALTY, _RELATED_PENALTY = 10.0, 1.0, 10.0, 5.0
_SHARED_INTERCEPT = 0.1  # of the other shared weights' penalty


class Trust(NamedTuple):
    """Where the second stage starts from, so that a tiny corpus can't lead it astray, and how firmly it stays."""

    # Of each source's logit. There are none for a first stage, whose margins are not logits.
    shares: tuple[float, ...] = ()
    shared: float = 1.0  # the penalty on the weights that all labels share
    own: float = 1.0  # a factor on the penalties for each label's own correction

    def weights(self, cells: int, size: int) -> np.ndarray:
        """The shared model's starting weights: the cells', then the intercept, then zeros up to `size`."""
        start, shares = np.zeros(size, np.float32), np.array(self.shares or (1.0,))
        start[0] = LOGITS_A_MARGIN * shares.sum()
        start[OWN_CELLS : OWN_CELLS + len(shares) - 1] = LOGITS_A_MARGIN * (shares[1:] - shares[0])
        start[cells] = -EVEN_MARGIN * start[0] if self.shares else 0
        return start


class Stacked(NamedTuple):
    stage: SecondStage
    held_out: np.ndarray  # logits of `rows`, each from a second stage that was fitted without its fold


def fit_second_stage(
    sources: Sequence[np.ndarray],
    examples: Examples,
    folds: Folds,
    rows: np.ndarray,
    trust: Trust = Trust(),  # noqa: B008 (it is immutable)
) -> Stacked:
    """Learn from the whole documents numbered in `rows`; the other rows' margins only need to be finite."""
    examples.features.counted([BIAS])  # which finds the rows' lengths
    gold, places = examples.gold, Places(examples.features.token_counts, examples.batch.document_starts)
    has_company = places.has_company[rows]
    opens_document = np.isin(rows, places.document_starts)
    uses_context = np.count_nonzero(has_company & opens_document) >= _FEWEST_DOCUMENTS

    def seen(chosen: np.ndarray, in_document: bool) -> Inputs:
        starts = np.flatnonzero(np.diff(examples.batch.documents[chosen], prepend=-1))
        own = Places(places.lengths[chosen], np.append(starts, len(chosen)))
        return inputs([source[chosen] for source in sources], own, in_document)

    # The inputs are 17 numbers a label a row, so they are made for a block of whole documents at a time.
    blocks = np.cumsum(opens_document) % max(-(-len(rows) // _MOST_ROWS), 1)
    learned = rows[blocks == 0]
    views = [seen(learned, in_document) for in_document in ([False, True] if uses_context else [False])]
    view_of_row = has_company & uses_context
    # Three parts are enough for so small a model, and each is made of whole folds.
    parts = folds.numbers[rows] % 3
    jobs = [(view, -1) for view in range(len(views))]
    jobs += [(view, part) for view in range(len(views)) for part in np.unique(parts[view_of_row == view])]

    def fit(job: tuple[int, int]) -> Head:
        others = np.flatnonzero(parts[blocks == 0] != job[1])
        return _fit_head(views[job[0]], gold[learned], examples.weights[learned], others, trust)

    heads, held_out = [], np.empty((len(rows), gold.shape[1]), np.float32)
    # BLAS rounds differently with each number of threads.
    with threadpool_limits(1, "blas"), progress.task("Calibrating", len(jobs)) as advance:
        for (view, part), head in zip(jobs, in_threads(fit, jobs), strict=True):
            if part < 0:
                heads.append(head)
            else:
                for block in np.unique(blocks):
                    own = (parts == part) & (view_of_row == view) & (blocks == block)
                    held_out[own] = head.logits(seen(rows[own], bool(view)))
            advance(1)
    return Stacked(SecondStage(heads[0], heads[1] if uses_context else None), held_out)


def untrained_stage(trust: Trust, shifts: np.ndarray) -> SecondStage:
    """The stage that only adds up the sources' shares of their logits, and each label's shift."""
    cells, shared = head_sizes(len(trust.shares), len(shifts), in_document=False)
    each_label = np.tile(trust.weights(cells, cells + shared)[:, None], len(shifts))
    each_label[cells] += shifts
    return SecondStage(Head(each_label[:cells], each_label[cells:]), None)


def _take(seen: Inputs, rows: np.ndarray) -> Inputs:
    return Inputs([each[rows] for each in seen.cells], seen.rows[rows], seen.evidence[rows])


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _fit_head(seen: Inputs, gold: np.ndarray, weights: np.ndarray, rows: np.ndarray, trust: Trust) -> Head:
    # A label with no example here has no frequency to go by, and takes the mean.
    has_examples = gold[rows].any(axis=0)
    judged_share = ratio(weights[rows].sum(axis=0), len(rows)).clip(1e-9)
    priors = np.log((gold[rows].sum(axis=0) / judged_share).clip(1), dtype=np.float32)
    priors = (priors - priors.sum() / max(has_examples.sum(), 1)) * has_examples
    sample = _thinned(rows, max(_MOST_SHARED_CELLS // gold.shape[1], 5_000))
    head = _fit_shared(
        _take(seen, sample), gold[sample], weights[sample], priors, has_examples | bool(trust.shares), trust
    )

    seen, gold, weights = _take(seen, rows), gold[rows], weights[rows]
    offsets, evidence, width = head.logits(seen), np.ascontiguousarray(seen.evidence.T), seen.rows.shape[1]
    centred = evidence - evidence.sum(axis=1, keepdims=True) / max(len(rows), 1)
    relatedness = np.abs(centred @ centred.T) / (np.linalg.norm(centred, axis=1)[:, None] + 1e-6)
    for label in np.flatnonzero(gold.any(axis=0)):
        related = np.argsort(-relatedness[:, label], kind="stable")[:_MOST_RELATED]
        columns = np.vstack([*(each[:, label] for each in seen.cells), seen.rows.T, evidence[related]])
        penalty = np.repeat(
            [_CELL_PENALTY, _INTERCEPT_PENALTY, _ROW_PENALTY, _RELATED_PENALTY],
            [len(seen.cells), 1, width - 1, len(related)],
        )
        correction = fit_logistic(
            columns,
            gold[:, label],
            trust.own * penalty,
            offsets[:, label].copy(),
            weights=weights[:, label].copy(),
        )
        head.cells[:, label] += correction[: len(seen.cells)]
        head.shared[np.r_[:width, width + related], label] += correction[len(seen.cells) :]
    return head


def _fit_shared(
    seen: Inputs, gold: np.ndarray, counts: np.ndarray, priors: np.ndarray, used: np.ndarray, trust: Trust
) -> Head:
    shape, cells, width = (len(gold), int(used.sum())), len(seen.cells), seen.rows.shape[1]
    columns = np.empty((cells + width + 1, *shape), np.float32)
    columns[:cells] = [each[:, used] for each in seen.cells]
    columns[cells:-1], columns[-1] = seen.rows.T[:, :, None], priors[used]
    columns = columns.reshape(len(columns), shape[0] * shape[1])
    penalty = np.full(len(columns), trust.shared)
    penalty[cells] *= _SHARED_INTERCEPT
    start = trust.weights(cells, len(columns))
    weights = start + fit_logistic(
        columns, gold[:, used].ravel(), penalty, start @ columns, weights=counts[:, used].ravel()
    )
    each_label = np.repeat(weights[:-1, None], len(priors), axis=1).astype(np.float32)
    each_label[cells] += weights[-1] * priors
    return Head(each_label[:cells], np.vstack([each_label[cells:], np.zeros((len(priors),) * 2, np.float32)]))
