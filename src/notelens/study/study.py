"""An open study: its store, its documents as they stand, and the model that learns from them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from notelens.core.codebook import Code
from notelens.core.corpus import Corpus
from notelens.encoders import cache
from notelens.models.model import Model
from notelens.models.starter import starter_codebook
from notelens.study import contents, given_labels, sample
from notelens.study.documents import Documents
from notelens.study.editing import Editor
from notelens.study.guide import Guide
from notelens.study.learner import Learner
from notelens.study.progress import progress
from notelens.study.store import Store


@dataclass(frozen=True)
class Preferences:
    coder: str | None = None
    batch: int | None = None  # documents between breaks; by default as last chosen
    seed: int = 0


class Study:
    """`given` is a model to suggest with, loaded from `given_path`, and `training` holds arguments of `train`.

    With `starter_labels`, a store that has no labels takes the starter's.
    """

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
        self.store, self.preferences = store, preferences or Preferences()
        if given:
            given_labels.adopt(store, given.codebook or map(Code, given.labels))
        elif starter_labels and not store.labels():
            given_labels.adopt(store, starter_codebook())
        self._documents = Documents(store)
        self.learner = Learner(store, given, given_path, training or {})
        self.cache_folder = cache.beside(store.path)
        self._closing = ExitStack()
        self._closing.enter_context(cache.kept_in(self.cache_folder))
        self._closing.callback(self.learner.close)

    def close(self) -> None:
        """End the background work. The store stays open."""
        self._closing.close()

    @property
    def documents(self) -> Documents:
        """As they stand now."""
        with self.store.transaction():
            self._documents = self._documents.updated()
            return self._documents

    @property
    def guide(self) -> Guide:
        return Guide(self.documents, self.learner, self.preferences.seed)

    @contextmanager
    def editing(self, document: int, coder: str, queue: str, version: int) -> Iterator[Editor]:
        """For one change to a document that the coder saw at `version`. It is on disk when the block ends."""
        documents = self.documents
        with self.store.transaction(writing=True):
            yield Editor(documents.updated(), document, coder, queue, version)

    def corpus(self, numbered: bool = False) -> Corpus:
        """What `reviewdb.read` gives for the store's file."""
        with self.store.transaction() as database:
            return contents.read_corpus(database, self.documents.source, numbered)

    def progress(self, coder: str | None = None) -> dict[str, Any]:
        """Counts of documents, as `progress.progress` gives them."""
        documents = self.documents
        basis = (documents.revision, coder, self.store.setting("absent"))
        known, counts = documents.memory.get("progress", (None, None))
        if known != basis:  # the page asks every second
            documents.memory["progress"] = (basis, counts := progress(documents, coder))
        return counts

    def known_as(self, name: str) -> str:
        """The coder that a typed name means: "ann" is Ann, where there is one."""
        name, coders = " ".join(name.split()), self.documents.coders()
        return (
            name
            if name in coders
            else next((each for each in coders if each.casefold() == name.casefold()), name)
        )

    def draw_sample(self, size: int) -> None:
        """Draw a simple random sample of `size` documents, or add as many to the one that there is."""
        self.store.set_sample(sample.draw(self.documents, size, self.preferences.seed))

    def take_back_sample(self) -> None:
        """Forget the latest draw, unless some of it is coded."""
        sample.take_back(self.documents)
