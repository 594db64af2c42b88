"""What the codebook says of each label before anyone has coded: from its definition, its phrases and a teacher.

Each kind of evidence is a linear function of a row's features, standardised on the pool, so that their weighted
sum is one too. The starting weights were chosen on the training splits of five public corpora.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from notelens.core.codebook import Code
from notelens.encoders.meaning import embed, unit_length
from notelens.models.vector_space import VectorSpace
from notelens.recipes.semantic.teaching import Student

# The weight in logits of one standard deviation of each kind of evidence, until people's coding moves it.
STARTING_WEIGHTS = {
    "the student": 1.5,
    "likeness, beside a student": 0.15,
    "likeness to a definition": 1.0,
    "likeness to a name": 0.3,
    "the other labels' evidence": -1.1,
}
_MOST_PHRASES = 40
# A teacher's scale shifts with a definition's wording, so each label's rate is drawn this far to their mean.
_TO_THE_MEAN_RATE = 0.4
_RATES = (0.003, 0.7)
_MOST_LABELS_A_ROW = 1.5  # a teacher says yes to each of several neighbouring labels, where a coder picks one
_LABELS_A_ROW = 0.8  # assumed where there is no teacher to ask


class Prior(NamedTuple):
    evidence: np.ndarray  # float32 [kinds, features, labels]
    intercepts: np.ndarray  # with which the starting weights give each label its expected rate

    def matrix(self, weights: np.ndarray) -> np.ndarray:
        """[features, labels] in logits, for these weights of the kinds of evidence."""
        matrix = np.tensordot(weights, self.evidence, 1).astype(np.float32)
        matrix[-1] += self.intercepts
        return matrix


def starting_weights() -> np.ndarray:
    return np.array(list(STARTING_WEIGHTS.values()))


def definition_of(code: Code) -> str:
    """The definition, or one made of the label's name."""
    return code.definition or f"This is about {code.label.replace('_', ' ')}."


def likeness_weights(codes: Sequence[Code], space: VectorSpace, rows: np.ndarray) -> np.ndarray:
    """[features, codes]: weights that give each row's likeness to each code's definition and phrases."""
    meanings = embed(list(map(definition_of, codes)), space.kit)
    for meaning, code in zip(meanings, codes, strict=True):
        if code.phrases:
            phrases = [phrase.rstrip("*") for phrase in code.phrases[:_MOST_PHRASES]]
            meaning[:] = unit_length(meaning + unit_length(embed(phrases, space.kit).mean(axis=0)))
    # What the definitions share ("The writer feels ...") says nothing of any one. A lone one keeps it all.
    meanings -= meanings.mean(axis=0) * (len(codes) - 1) / (len(codes) + 1)
    return _standardised(np.pad(meanings.T, ((0, space.width - meanings.shape[1]), (0, 0))), rows)


def prior_of(
    codes: Sequence[Code],
    likeness: np.ndarray,
    students: dict[int, Student],
    rows: np.ndarray,
    rates: np.ndarray,
) -> Prior:
    """`students` are by their label's number; `rates` are people's, or NaN where too little is coded to tell."""
    is_taught = np.isin(np.arange(len(codes)), list(students))
    is_described = np.array([bool(code.definition or code.phrases) for code in codes]) | np.isnan(rates)
    taught = np.zeros_like(likeness)
    expected = np.where(np.isnan(rates), _LABELS_A_ROW / (len(codes) + 2), rates)
    if students:
        taught[:, list(students)] = _standardised(
            np.column_stack([each.weights for each in students.values()]), rows
        )
        logs = np.log(np.clip([each.rate for each in students.values()], *_RATES))
        expected[list(students)] = np.exp(logs + _TO_THE_MEAN_RATE * (logs.mean() - logs))
        expected[list(students)] *= min(1, _MOST_LABELS_A_ROW / expected[list(students)].sum())
    best = np.where(is_taught, taught, likeness * is_described)
    rivals = (best.sum(axis=1, keepdims=True) - best) / (len(codes) + 2)
    kinds = [is_taught, ~is_taught & is_described, ~is_taught & ~is_described]
    prior = Prior(
        np.array([taught, *(likeness * each for each in kinds), rivals], np.float32), np.zeros(len(codes))
    )
    return prior._replace(
        intercepts=_intercepts(rows @ prior.matrix(starting_weights()), expected.clip(*_RATES))
    )


def _standardised(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The same directions, scaled and shifted to give a mean of 0 and a deviation of 1 on the rows."""
    scores = rows @ matrix
    shifted = matrix.copy()
    shifted[-1] -= scores.mean(axis=0)
    return (shifted / np.maximum(scores.std(axis=0), 1e-3)).astype(np.float32)


def _intercepts(logits: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """What to add to each column so that its mean chance is its rate. Each step shrinks the gap."""
    intercepts = logit(rates)
    for _ in range(20):
        intercepts += logit(rates) - logit(expit(logits + intercepts).mean(axis=0))
    return intercepts
