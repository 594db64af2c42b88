"""Fit the probe: the codebook's prior, weighed and then corrected by people's coding.

The correction is a logistic regression whose weights are held near zero, so the prior, and with it the teacher,
counts for less as coding grows.
"""

from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from notelens.core import progress
from notelens.core.codebook import Code
from notelens.core.compute import in_threads
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.encoders.catalogue import KITS, Kit
from notelens.encoders.entailment import Entailment
from notelens.encoders.meaning import kit_for
from notelens.models.probe import Probe
from notelens.models.vector_space import VectorSpace, raw_vectors
from notelens.recipes.semantic import pool as pools
from notelens.recipes.semantic.prior import Prior, definition_of, likeness_weights, prior_of, starting_weights
from notelens.recipes.semantic.teaching import Classroom, Student, Teacher, teach
from notelens.solvers.dense_logistic import fit_dense
from notelens.solvers.logistic import fit_logistic
from notelens.stats.copies import distinct_groups
from notelens.stats.metrics import ratio
from notelens.text.language import ENGLISH_ONLY, is_mostly_foreign
from notelens.training.examples import Examples, Folds
from notelens.training.settings import Setting, Settings

SETTINGS = {
    "encoders": Setting("auto", choices=("auto", *KITS)),
    "teacher": Setting("auto"),  # auto, none, or a language-model server's address
    "teacher_model": Setting(""),
    "remote_teacher": Setting(False),
    "teacher_rows": Setting(0, most=100_000),  # for each label; 0: from the budget below
}
ENOUGH_EXAMPLES = 60  # of a label, past which a teacher adds nothing
_POOL_ROWS, _TAUGHT_POOL_ROWS = 2000, 6000
# The entailment model's budget, in word pieces: for each label and in all, within a range of rows.
_PIECES_A_LABEL, _MOST_PIECES, _ROWS_A_LABEL = 40_000, 900_000, (100, 800)
_ROWS_FOR_A_LANGUAGE_MODEL = 200
_FEWEST_JUDGEMENTS = 10
_MOST_ROWS = 50_000  # that the probe learns from, to bound memory
_PENALTY = 0.1
_SHARED_PENALTY, _INTERCEPT_PENALTY = 10.0, 1.0


class Reading(NamedTuple):
    """The study and its codebook, as the encoders and the teacher saw them. No one's coding has moved it yet."""

    space: VectorSpace
    pool: Corpus
    pool_rows: np.ndarray
    prior: Prior
    is_helped: np.ndarray  # the labels that are described, and have too little coding to do without that
    described: dict[str, Any]  # for the model card


def read_study(examples: Examples, settings: Settings) -> Reading:
    """Encode a pool of the study's rows, and have the teacher judge it for the labels that need it."""
    by_label = {code.label: code for code in examples.study.codebook}
    codes = [by_label.get(label, Code(label)) for label in examples.labels]
    gold, judged = examples.gold[examples.is_coded], examples.judged[examples.is_coded]
    is_described = np.array([bool(code.definition or code.phrases) for code in codes]) | ~gold.any(axis=0)
    is_helped = is_described & (gold.sum(axis=0) < ENOUGH_EXAMPLES)
    is_taught = settings["teacher"] != "none" and is_helped.any()
    pool = pools.pool_of(examples.study, _TAUGHT_POOL_ROWS if is_taught else _POOL_ROWS)
    kit = kit_for(pool.texts) if settings["encoders"] == "auto" else KITS[settings["encoders"]]
    if kit.is_english_only and is_mostly_foreign(pool.texts):
        raise NotelensError(ENGLISH_ONLY.format(what=f"the {kit.name} encoder"))
    teacher = _teacher(settings, kit) if is_taught else None
    if is_helped.any() and ((len(pool) < pools.FEWEST_ROWS and not len(gold)) or not len(pool)):
        pool = pools.with_borrowed_rows(pool)
    texts = pool.texts or [""]
    space = VectorSpace.around(raw_vectors(texts, kit), kit)
    rows, students = space.rows(texts), {}
    with threadpool_limits(1, "blas"):  # BLAS rounds differently with each number of threads
        likeness = likeness_weights(codes, space, rows)
        if teacher:
            room = Classroom(texts, distinct_groups(pool), rows, likeness, list(map(definition_of, codes)))
            students = _students(teacher, room, np.flatnonzero(is_helped).tolist(), settings)
        kept = {label: each for label, each in students.items() if each.writers >= examples.features.floor}
        rates = np.where(is_helped, np.nan, ratio(gold.sum(axis=0), judged.sum(axis=0)))
        # A label that the teacher hardly ever found keeps its rate, and no weights that could single out a row.
        hardly = {label: each._replace(weights=likeness[:, label]) for label, each in students.items()}
        prior = prior_of(codes, likeness, hardly | kept, rows, rates)
    described = {
        "encoders": [f"{part.model.name}@{part.model.revision}" for part in kit.parts],
        "definitions": sum(bool(code.definition) for code in codes),
        "teacher": teacher.name if teacher and students else None,
        "teacher_judgements": sum(each.judged for each in students.values()),
    }
    return Reading(space, pool, rows, prior, is_helped, described)


def _teacher(settings: Settings, kit: Kit) -> Teacher | None:
    if settings["teacher"] == "auto":
        return kit.teacher and Entailment(kit.teacher, kit)
    from notelens.encoders.language_model import LanguageModel

    return LanguageModel.at(
        settings["teacher"], settings["teacher_model"], may_be_remote=settings["remote_teacher"]
    )


def _students(teacher: Teacher, room: Classroom, wanted: list[int], settings: Settings) -> dict[int, Student]:
    # A word piece is about four characters, and a definition adds about sixteen.
    pieces = np.mean([min(len(text), 3000) for text in room.texts]) / 4 + 16
    afforded = np.clip(min(_PIECES_A_LABEL, _MOST_PIECES / len(room.definitions)) / pieces, *_ROWS_A_LABEL)
    usual = int(afforded) if isinstance(teacher, Entailment) else _ROWS_FOR_A_LANGUAGE_MODEL
    students = dict(zip(wanted, teach(teacher, room, wanted, settings["teacher_rows"] or usual), strict=True))
    answered = {label: each for label, each in students.items() if each.judged >= _FEWEST_JUDGEMENTS}
    if len(answered) < len(students) and len(room.texts) >= _FEWEST_JUDGEMENTS:
        progress.log.warning(
            f"The teacher gave too few plain answers for {len(students) - len(answered)} of the labels, "
            "so those go by likeness to their definitions alone."
        )
    return answered


def fit_probe(examples: Examples, reading: Reading, folds: Folds) -> tuple[Probe, np.ndarray]:
    """The probe, and each example's logits from one that was fitted without its fold."""
    coded = np.flatnonzero(examples.is_coded)
    used = np.sort(np.random.default_rng(0).permutation(coded)[:_MOST_ROWS])
    rows = reading.space.rows([examples.batch.texts[row] for row in used])
    weights = examples.weights[used]
    # Weights that fewer writers moved would point at their rows.
    may_learn = examples.writers_with_labels(used) >= examples.features.floor
    logits = np.zeros(examples.gold.shape, np.float32)

    def fit(fold: int) -> np.ndarray:
        own = slice(None) if fold < 0 else folds.numbers[used] != fold
        return _corrected(reading.prior, rows[own], examples.gold[used][own], weights[own], may_learn)

    with threadpool_limits(1, "blas"), progress.task("Learning from meaning", len(folds) + 1) as advance:
        matrices = []
        for matrix in in_threads(fit, range(-1, len(folds))):
            matrices.append(matrix)
            advance(1)
        for fold, matrix in enumerate(matrices[1:]):
            logits[used[folds.numbers[used] == fold]] = rows[folds.numbers[used] == fold] @ matrix
        unused = np.setdiff1d(coded, used)
        for part in np.array_split(unused, 1 + len(unused) // _POOL_ROWS):
            logits[part] = reading.space.rows([examples.batch.texts[row] for row in part]) @ matrices[0]
    return Probe(reading.space, matrices[0]), logits


def _corrected(
    prior: Prior, rows: np.ndarray, gold: np.ndarray, weights: np.ndarray, may_learn: np.ndarray
) -> np.ndarray:
    kinds, labels = len(prior.evidence), gold.shape[1]
    sample = slice(None, None, 1 + len(rows) // _POOL_ROWS)  # enough for so few weights
    evidence = (rows[sample] @ np.hstack(prior.evidence)).reshape(-1, kinds, labels).transpose(1, 0, 2)
    columns = np.concatenate([evidence, np.ones_like(evidence[:1])]).reshape(kinds + 1, -1)
    starting = (rows[sample] @ prior.matrix(starting_weights())).ravel()
    penalty = np.append(np.full(kinds, _SHARED_PENALTY), _INTERCEPT_PENALTY)
    moved = fit_logistic(columns, gold[sample].ravel(), penalty, starting, weights=weights[sample].ravel())
    matrix = prior.matrix(starting_weights() + moved[:-1])
    matrix[-1] += moved[-1]
    offsets = rows @ matrix
    for label in range(labels):
        ones, penalty = np.ones((1, len(rows)), np.float32), np.array([_INTERCEPT_PENALTY])
        shift = fit_logistic(
            ones, gold[:, label], penalty, offsets[:, label].copy(), weights=weights[:, label].copy()
        )
        matrix[-1, label] += shift[0]
        offsets[:, label] += shift[0]
    matrix[:, may_learn] += fit_dense(
        rows, gold[:, may_learn], weights[:, may_learn], offsets[:, may_learn], _PENALTY
    )
    return matrix
