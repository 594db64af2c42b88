"""An open study: its store, its documents as they stand, and the model that learns from them."""

from dataclasses import dataclass
from typing import Any

from notelens.core.codebook import Code
from notelens.models.model import Model, load, starter_codebook
from notelens.study import labels
from notelens.study.documents import Documents
from notelens.study.guide import Guide
from notelens.study.learner import Learner
from notelens.study.store import Store


@dataclass(frozen=True)
class Preferences:
    coder: str | None = None
    batch: int | None = None  # documents between breaks; by default as last chosen
    seed: int = 0


class Study:
    def __init__(
        self,
        store: Store,
        given: Model | None = None,
        given_path: str | None = None,
        training: dict[str, Any] | None = None,
        preferences: Preferences | None = None,
        *,
        starter_labels: bool = True,
    ) -> None:
        if given:
            labels.adopt(store, given.codebook or map(Code, given.labels))
        elif _suits_starter(store, starter_labels):
            given, given_path = load("starter"), "starter"
        self.store, self.preferences = store, preferences or Preferences()
        self.documents = Documents(store)
        self.learner = Learner(store, given, given_path, training or {})
        self.guide = Guide(self.documents, self.learner, self.preferences.seed)

    def close(self) -> None:
        self.learner.close()


def _suits_starter(store: Store, adopt: bool) -> bool:
    codebook = starter_codebook()
    if adopt and not store.labels():
        labels.adopt(store, codebook)
    keys = {label.key for label in store.labels()}
    return 2 * sum(code.label in keys for code in codebook) > len(keys)
