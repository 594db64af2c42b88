"""When to retrain, and the newest results. One thread waits on the trainer; requests never do."""

import threading
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.models.model import Model, load
from notelens.study.failures import without_text
from notelens.study.retraining import Lesson
from notelens.study.store import Store
from notelens.study.trainer import Trainer

LEAST_REST = 10.0  # seconds between rounds that nobody asked for


@dataclass(frozen=True)
class Learned:
    model: Model | None = None
    lesson: Lesson = field(default_factory=Lesson)
    basis: object = None  # the state of the store that it came from


class Learner:
    def __init__(
        self, store: Store, given: Model | None, given_path: str | None, training: dict[str, Any]
    ) -> None:
        self.given = given
        self.learned = Learned()
        self.doubts: list[tuple[int, str, bool]] = []
        self.is_ready = False  # the given model's kernels are compiled
        self.failure = ""
        self._store = store
        self._job = {"store": str(store.path.resolve()), "given": given_path, "training": training}
        self._trainer = Trainer()
        self._wanted = {"lesson"}
        self._doubts_basis: object = None
        self._working = ""
        self._next_round = 0.0
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._trainer.close()

    def is_busy_with(self, kind: str) -> bool:
        with self._changed:
            return kind in self._wanted or self._working == kind

    def want(self, kind: str) -> None:
        with self._changed:
            self._wanted.add(kind)
            self._changed.notify_all()
        self.start()

    def want_fresh_doubts(self) -> None:
        if self._doubts_basis != self._basis() and not self.is_busy_with("doubts"):
            self.want("doubts")

    def fresh_model(self) -> Model:
        """Wait for a model that has learned from every decision so far."""
        if self.learned.basis != self._basis():
            self.want("lesson")
        with self._changed:
            self._changed.wait_for(lambda: self._is_closed or not self.is_busy_with("lesson"))
        if self.failure or self.learned.model is None:
            raise NotelensError(
                f"There is no model to export yet. {self.failure or self.learned.lesson.problem}"
            )
        return self.learned.model

    def _basis(self) -> object:
        return self._store.last_action(), self._store.labels()

    def _run(self) -> None:
        tried = None
        while not self._is_closed:
            try:
                basis = self._basis()
                with self._changed:
                    if basis != tried and monotonic() > self._next_round:
                        self._wanted.add("lesson")
                    if not self._wanted:
                        self._changed.wait(1)
                        continue
                    self._wanted.remove(kind := min(self._wanted))
                    self._working = kind
                basis = self._basis()
                if kind == "doubts":
                    self._doubts_basis = basis
                    self.doubts = self._trainer.run(self._job | {"kind": kind})["doubts"]
                else:
                    tried = basis
                    self._learn(basis)
                self.failure = ""
            except Exception as error:
                if not self._is_closed:
                    self.failure = f"Retraining failed: {without_text(error)}"
                    log.warning("%s Your coding is safe.", self.failure)
            with self._changed:
                self._working = ""
                self._changed.notify_all()

    def _learn(self, basis: object) -> None:
        if self.given and not self.is_ready:
            _warm(self.given)
            self.is_ready = True
        began = monotonic()
        answer = self._trainer.run(self._job | {"kind": "lesson"})
        model = _warm(load(answer["model"])) if answer["model"] else None
        self.learned = Learned(model, Lesson(**answer["lesson"]), basis)
        # Resting twice as long as it works spares a laptop's battery.
        self._next_round = monotonic() + max(LEAST_REST, 2 * (monotonic() - began))


def _warm(model: Model) -> Model:
    """Load its kernels now, rather than when a document is waiting."""
    model.label(Corpus.from_texts(["Thank you for the letter."]))
    return model
