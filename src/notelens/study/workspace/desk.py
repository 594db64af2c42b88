"""What one run of `notelens review` holds: its open studies, its background work and its private folder."""

import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from notelens.formats.options import ReadOptions
from notelens.models.model import Model
from notelens.study.jobs import Jobs
from notelens.study.scratch import Scratch
from notelens.study.store import Store
from notelens.study.study import Preferences, Study
from notelens.study.workspace import shelf


@dataclass(frozen=True)
class Launch:
    """The command's options, which hold for every study that it opens."""

    given: Model | None = None
    given_path: str | None = None
    training: dict[str, Any] = field(default_factory=dict)
    preferences: Preferences = field(default_factory=Preferences)
    reading: ReadOptions = field(default_factory=ReadOptions)
    new_path: Path | None = None  # where the first new study goes, instead of the shelf


class Desk:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._closing = ExitStack()
        self.scratch = self._closing.enter_context(closing(Scratch()))
        self.jobs = self._closing.enter_context(closing(Jobs("notelens.study.workspace")))
        self._studies: dict[Path, Study] = {}
        self._lock = threading.RLock()

    def open(self, path: Path) -> Study:
        """The study in that file, opened once however often it is asked for. It stays open for any tab."""
        with self._lock:
            if study := self._studies.get(path.resolve()):
                return study
            return self.adopt(self._closing.enter_context(closing(Store(path))), starter_labels=False)

    def adopt(self, store: Store, starter_labels: bool = True) -> Study:
        """Open a study on a store that the caller closes."""
        launch = self.launch
        study = Study(
            store, launch.given, launch.given_path, launch.training, launch.preferences,
            starter_labels=starter_labels,
        )  # fmt: skip
        self._studies[store.path.resolve()] = self._closing.enter_context(closing(study))
        shelf.remember(store.path)
        return study

    def new_path(self, name: str) -> Path:
        """Where a new study of that name is to be made."""
        chosen = self.launch.new_path
        return chosen.absolute() if chosen and not chosen.exists() else shelf.new_path(name)

    def close(self) -> None:
        """Close the studies, end the work, and remove the private folder."""
        self._closing.close()
