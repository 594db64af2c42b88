"""Ground a codebook in a study: encode a pool of its rows, have the teacher judge them, and form the prior."""

from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from notelens.core import progress
from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.encoders.catalogue import KITS, Kit
from notelens.encoders.entailment import Entailment
from notelens.encoders.meaning import kit_for
from notelens.models.vector_space import VectorSpace, raw_vectors
from notelens.recipes.semantic import pool as pools
from notelens.recipes.semantic.prior import Prior, definition_of, likeness_weights, prior_of
from notelens.recipes.semantic.teaching import Classroom, Student, Teacher, teach
from notelens.stats.copies import distinct_groups
from notelens.stats.metrics import ratio
from notelens.text.language import ENGLISH_ONLY, is_mostly_foreign
from notelens.training.examples import Examples
from notelens.training.settings import Setting, Settings

GROUNDING_SETTINGS = {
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


class Grounding(NamedTuple):
    """The study and its codebook, as the encoders and the teacher saw them. No one's coding has moved it yet."""

    space: VectorSpace
    pool: Corpus
    pool_rows: np.ndarray
    prior: Prior
    is_helped: np.ndarray  # the labels that are described, and have too little coding to do without that
    described: dict[str, Any]  # for the model card


def ground(examples: Examples, settings: Settings) -> Grounding:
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
    return Grounding(space, pool, rows, prior, is_helped, described)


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
