"""A teacher judges some of the pool by each definition, and a linear student learns to do the same.

A quarter of a label's budget goes on rows at random, which show how common it is. The rest goes, in rounds, on
the rows that the student so far finds likeliest or is least sure of.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import expit

from notelens.core import progress
from notelens.encoders.cache import remembered
from notelens.solvers.dense_logistic import fit_dense

_ROUNDS = 4
_SOFTENING = 1.5  # an entailment model is too sure of itself by about this factor
_YES = -1.0  # it leans to "no", so log odds above this count as "yes"
_PENALTY = 0.1
_LIKENESS_SCALE = 0.2  # of the likenesses as features: each counts as much as a few hundred of the others
_USUAL_LOGIT = -2.0  # the student's, before it has learnt anything


class Teacher(Protocol):
    @property
    def name(self) -> str:
        """For the model card."""

    def judge(self, texts: Sequence[str], definition: str) -> np.ndarray:
        """The log odds that each text fits the definition; NaN where the teacher would not say."""


class Student(NamedTuple):
    """What was learnt of one label."""

    weights: np.ndarray  # over the space's features
    rate: float  # the share of the pool that the teacher would say "yes" to
    judged: int
    writers: int  # of the rows that it did say "yes" to


class Classroom(NamedTuple):
    texts: list[str]  # the pool's, in random order
    writers: np.ndarray
    rows: np.ndarray  # float32 [texts, features]
    likeness: np.ndarray  # [features, definitions]: weights that give each definition's standardised likeness
    definitions: list[str]


def teach(teacher: Teacher, room: Classroom, wanted: Sequence[int], budget: int) -> list[Student]:
    """A student for each of the definitions numbered in `wanted`, from `budget` judgements each.

    Students are cached as the judgements are, so that folds and retraining take no time.
    """
    setting = repr((teacher, budget, room.texts, room.writers.tolist(), room.definitions)).encode()
    question = "student of " + hashlib.blake2b(setting + room.rows[0].tobytes()).hexdigest()

    def learn(missing: list[str]) -> Iterator[dict[str, bytes]]:
        students = _learn(teacher, room, np.array(list(map(int, missing))), budget)
        yield {
            key: np.r_[each[1:], each.weights].astype(np.float32).tobytes()
            for key, each in zip(missing, students, strict=True)
        }

    found = (np.frombuffer(each, np.float32) for each in remembered(question, list(map(str, wanted)), learn))
    return [Student(each[3:], float(each[0]), int(each[1]), int(each[2])) for each in found]


def _learn(teacher: Teacher, room: Classroom, wanted: np.ndarray, budget: int) -> list[Student]:
    lot = -(-min(budget, len(room.texts)) // _ROUNDS)
    odds = np.full((len(room.texts), len(wanted)), np.nan, np.float32)
    was_asked = np.zeros(odds.shape, bool)
    likeness = room.rows @ room.likeness
    logits = likeness[:, wanted] + _USUAL_LOGIT
    with progress.task("The teacher is judging", _ROUNDS * len(wanted)) as advance:
        for round_ in range(_ROUNDS):
            for column, number in enumerate(wanted):
                free = np.flatnonzero(~was_asked[:, column])
                chosen = free[_most_useful(logits[free, column], lot) if round_ else slice(lot)]
                odds[chosen, column] = teacher.judge(
                    [room.texts[row] for row in chosen], room.definitions[number]
                )
                was_asked[chosen, column] = True
                advance(1)
            if round_:
                matrix = _fit_students(room, likeness, odds)
                logits = room.rows @ matrix
    says_yes = odds > _YES
    rates = np.where(np.isnan(odds), _SOFTENING * logits > _YES, says_yes).mean(axis=0)
    return [
        Student(
            matrix[:, column],
            rates[column],
            np.sum(~np.isnan(odds[:, column])),
            len(np.unique(room.writers[yes])),
        )
        for column, yes in enumerate(says_yes.T)
    ]


def _most_useful(logits: np.ndarray, count: int) -> np.ndarray:
    """The places of the likeliest and the most doubtful, in turn. For a rare label they are the same rows."""
    ranks = [np.argsort(np.argsort(each, kind="stable")) for each in (-logits, np.abs(logits))]
    return np.argsort(np.minimum(*ranks), kind="stable")[:count]


def _fit_students(room: Classroom, likeness: np.ndarray, odds: np.ndarray) -> np.ndarray:
    is_judged = ~np.isnan(odds)
    used = is_judged.any(axis=1)
    rows = np.hstack([room.rows[used], _LIKENESS_SCALE * likeness[used]])
    targets = expit(np.nan_to_num(odds[used]) / _SOFTENING)
    found = fit_dense(rows, targets, is_judged[used], np.full(targets.shape, _USUAL_LOGIT), _PENALTY)
    matrix, of_likeness = np.split(found, [room.rows.shape[1]])
    matrix[-1] += _USUAL_LOGIT
    return matrix + _LIKENESS_SCALE * room.likeness @ of_likeness
