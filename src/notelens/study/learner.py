"""When to retrain, and the newest results. One thread waits on the worker; requests never do."""

import threading
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.models.model import Model, load
from notelens.recipes import default_recipe
from notelens.study.failures import without_text
from notelens.study.given_labels import suits_starter
from notelens.study.retraining import Lesson
from notelens.study.scratch import Scratch
from notelens.study.store import Store
from notelens.study.worker import Steps, Worker

LEAST_REST = 10.0  # seconds between rounds that nobody asked for
KINDS = ("doubts", "gains", "lesson", "reading")  # of work, the most urgent first


@dataclass(frozen=True)
class Learned:
    model: Model | None = None
    lesson: Lesson = field(default_factory=Lesson)
    basis: object = None  # the state of the store that it came from


class Learner:
    """`given` is the model that suggests until a retrained one does as well: the user's, or else the starter."""

    def __init__(
        self, store: Store, given: Model | None, given_path: str | None, training: dict[str, Any]
    ) -> None:
        self.given: Model | None = None  # once it is ready to answer
        self.learned = Learned()
        self.doubts: list[tuple[int, str, bool]] | None = None  # None where nothing could be checked
        self.gains: dict[str, Any] | None = None
        self.failure = ""
        self.steps: Steps = []
        self.rows_read = 0  # of the whole study, by the models
        self._store, self._training = store, training
        self._chosen, self._given_path = given, given_path
        self._given_for: object = None
        self._worker = Worker()
        self._scratch: Scratch | None = None
        self._wanted = {"lesson"}
        self._bases: dict[str, object] = {}
        self._working = ""
        self._next_round = 0.0
        self._changed = threading.Condition()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        with self._changed:
            if self._thread.ident is None and not self._is_closed:
                self._scratch = Scratch()
                self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
            scratch, self._scratch = self._scratch, None
        self._worker.close()
        if scratch:
            scratch.close()

    def is_busy_with(self, kind: str) -> bool:
        with self._changed:
            return kind in self._wanted or self._working == kind

    def want(self, kind: str) -> None:
        """Ask for one of the KINDS of work."""
        with self._changed:
            self._wanted.add(kind)
            self._changed.notify_all()
        self.start()

    def want_fresh(self, kind: str) -> None:
        """Ask for it unless it was done, or is being done, for the store as it stands."""
        if self._bases.get(kind) != self._basis() and not self.is_busy_with(kind):
            self.want(kind)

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
        return self._store.revision(), default_recipe()

    def _run(self) -> None:
        while not self._is_closed:
            try:
                is_due = self._basis() != self._bases.get("lesson") and monotonic() > self._next_round
                with self._changed:
                    if is_due:
                        self._wanted.add("lesson")
                    if not self._wanted:
                        self._changed.wait(1)
                        continue
                    self._wanted.remove(kind := min(self._wanted, key=KINDS.index))
                    self._working = kind
                self._bases[kind] = self._basis()
                self._work(kind)
                self.failure = ""
            except Exception as error:
                if not self._is_closed:
                    self.failure = f"Retraining failed: {without_text(error)}"
                    log.warning("%s Your coding is safe.", self.failure)
            with self._changed:
                self._working, self.steps = "", []
                self._changed.notify_all()

    def _call(self, function: str, **arguments: Any) -> Any:
        job = {"store": str(self._store.path.resolve()), "training": self._training}
        return self._worker.call(
            f"notelens.study.retraining:{function}",
            job | arguments,
            lambda steps: setattr(self, "steps", steps),
        )

    def _work(self, kind: str) -> None:
        if kind == "doubts":
            self.doubts = self._call("doubts")
        elif kind == "gains":
            self.gains = self._call("gains")
        elif kind == "lesson":
            self._learn()
        else:
            self.rows_read, is_done = self._call("read_on", start=self.rows_read, **self._models())
            self.want("lesson" if is_done else "reading")
            self._bases["all read"] = self._given_for if is_done else None

    def _models(self) -> dict[str, str | None]:
        assert self._scratch
        given = self._given_path or ("starter" if self.given else None)
        return {"given": given, "latest": str(self._scratch.path / "latest.notelens")}

    def _learn(self) -> None:
        self._worker.start()
        self._prepare_given()
        began, models = monotonic(), self._models()
        is_cached = self._bases.get("all read") == self._given_for
        lesson = Lesson(**self._call("learn", in_full=is_cached, **models))
        model = _warm(load(str(models["latest"]))) if lesson.keys else None
        self.learned = Learned(model, lesson, self._bases["lesson"])
        if not lesson.is_whole:
            self.want("reading")
        # Resting twice as long as it works spares a laptop's battery.
        self._next_round = monotonic() + max(LEAST_REST, 2 * (monotonic() - began))

    def _prepare_given(self) -> None:
        """A codebook may come or go, and a download brings a better starter, while the study is open."""
        wants_starter = self._chosen is None and suits_starter(self._store.labels())
        if self._given_for != (situation := (wants_starter, default_recipe())):
            model = load("starter") if wants_starter else self._chosen
            self.given, self._given_for, self.rows_read = model and _warm(model), situation, 0


def _warm(model: Model) -> Model:
    """Load its kernels and its encoder now, rather than when a document is waiting."""
    model.label(Corpus.from_texts(["Thank you for the letter."]))
    return model
