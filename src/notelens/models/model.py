"""A trained model, as programs use it."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from notelens.core import progress
from notelens.core.codebook import Codebook
from notelens.core.compute import in_threads
from notelens.core.corpus import Corpus, Unit, as_corpus, is_frame
from notelens.core.errors import NotelensError
from notelens.core.files import PathLike, replacing
from notelens.encoders.catalogue import MULTILINGUAL
from notelens.features.binding import held_strings, with_lexicon
from notelens.models import modelfile
from notelens.models.kinds import pack, unpack
from notelens.models.labelled import Labelled, as_columns
from notelens.models.migrations import current
from notelens.models.protocol import Predictor, Regions, Weights, logistic, uses_encoder
from notelens.models.starter import STARTER_NOTICE, starter_codebook, usable_starters
from notelens.models.units import Joined, split_narratives
from notelens.text.batch import Batch
from notelens.text.language import ENGLISH_ONLY, is_mostly_foreign
from notelens.text.lexicons.tables import WordLists
from notelens.text.units import unit_of

Result = TypeVar("Result")
# Small enough for a piece's arrays to stay in the processor's cache.
_PIECE_CHARACTERS = 100_000
# An encoder shares each piece out in lots, and a cluster needs many of those to keep its workers busy.
_ENCODED_PIECE_CHARACTERS = 600_000
# What every card holds.
_CARD = {
    "recipe": str, "settings": dict, "chosen": dict, "rows": int, "documents": int, "privacy": str, "notes": list,
}  # fmt: skip
_LABEL_CARD = {"examples", "gold", "precision", "recall", "f1", "verdict"}


class Explanation(NamedTuple):
    score: float
    threshold: float
    predicted: bool
    features: list[tuple[str, float]]  # what each adds to the label, the largest in size first


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `notelens.train` or `notelens.load`. `card` tells how it was trained and how far to trust it."""

    labels: list[str]
    card: dict[str, Any]
    predictor: Predictor
    narrative_length: int
    word_lists: dict[str, WordLists]  # users' lexicons and the spelling vocabulary, by template

    def __repr__(self) -> str:
        return f"<Model: recipe {self.recipe}, {len(self.labels)} labels>"

    @property
    def recipe(self) -> str:
        return self.card["recipe"]

    @property
    def settings(self) -> dict[str, Any]:
        """As `train` accepts them. Unlike the card's, they hold any lexicon's words."""
        settings = self.card["settings"]
        return settings | {"features": with_lexicon(settings["features"], self.word_lists)}

    @property
    def is_starter(self) -> bool:
        return self.card.get("starter", False)

    @property
    def codebook(self) -> Codebook:
        """The starter's. A study's own definitions may quote its documents, so no model file holds them."""
        return starter_codebook() if self.is_starter else ()

    @property
    def thresholds(self) -> np.ndarray:
        """The score above which each label applies."""
        return logistic(self.predictor.thresholds)

    @property
    def unit(self) -> Unit | None:
        """What its training rows were: sentences, passages or documents. A version 1 file does not say."""
        return self.card.get("unit")

    def predict(self, texts: Iterable[str] | Corpus) -> np.ndarray:
        """Booleans, texts x labels. Each text is its own document, unless they come as a corpus or a frame."""
        return self._gather(texts, lambda logits: logits > self.predictor.thresholds)

    def scores(self, texts: Iterable[str] | Corpus) -> np.ndarray:
        """Scores from 0 to 1, texts x labels: probabilities, except under the papers' recipes."""
        return self._gather(texts, logistic)

    def label(self, corpus: Corpus) -> Corpus:
        """The rows of a corpus or a frame, with `predicted`, `scores` and `regions`."""
        corpus = as_corpus(corpus, to_label=True)
        batch, order = _in_document_order(corpus)
        if (reader := self._reader_of(batch)) is not self:
            return reader.label(corpus)
        find = self._by_document if self._joins(corpus) else self._with_regions

        def label_piece(piece: Batch) -> Labelled:
            logits, regions = find(piece)
            return Labelled.of(logits, self.predictor.thresholds, regions)

        columns = as_columns(list(self._each_piece(batch, label_piece)), self.labels)
        columns = columns if order is None else columns[np.argsort(order)]
        return corpus.with_frame(corpus.frame.with_columns(columns.get_columns()))

    def explain(self, text: str, count: int = 10) -> dict[str, Explanation]:
        """Why the text gets or misses each label; for a narrative, by its sentence that scores highest."""
        batch = split_narratives(_batch_of([text]), self.narrative_length).batch
        if (reader := self._reader_of(batch)) is not self:
            return reader.explain(text, count)
        logits = self.predictor.logits(batch)
        best = logits.argmax(axis=0).tolist()
        contributions = {row: self.predictor.contributions(batch, row) for row in set(best)}
        return {
            label: Explanation(
                float(logistic(logits[row, column])),
                float(self.thresholds[column]),
                bool(logits[row, column] > self.predictor.thresholds[column]),
                _largest(contributions[row], column, count, np.abs),
            )
            for column, (label, row) in enumerate(zip(self.labels, best, strict=True))
        }

    def strongest_features(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each label, its features of largest weight, as (name, weight)."""
        weights = self.predictor.weights()
        return {
            label: _largest(weights, column, count, np.positive) for column, label in enumerate(self.labels)
        }

    def strings(self) -> dict[str, list[str]]:
        """Every string that the model holds apart from its card, for a privacy review."""
        return {"labels": self.labels, **self.predictor.strings(), **held_strings(self.word_lists)}

    def save(self, path: PathLike) -> None:
        """Write the model file, atomically and readable by its owner alone."""
        with replacing(path) as draft:
            draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The model file's contents."""
        content, file = {each.name: getattr(self, each.name) for each in fields(self)}, io.BytesIO()
        modelfile.write(file, content | {"predictor": pack(self.predictor)})
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        # joblib and Dask hand a model to other processes this way, as the bytes of its file.
        return _from_bytes, (self.to_bytes(),)

    def _reader_of(self, batch: Batch) -> "Model":
        """This model, unless it can't read the language. All the starters have the same labels and thresholds."""
        if not (self.card.get("english_only") and is_mostly_foreign(batch.texts)):
            return self
        if self.is_starter and (path := usable_starters().get(MULTILINGUAL.name)):
            return _starter_at(path)
        raise NotelensError(ENGLISH_ONLY.format(what="the starter" if self.is_starter else "this model"))

    def _joins(self, corpus: Corpus) -> bool:
        """Whether the rows are smaller than those that the model learnt from."""
        is_cut = len(corpus) > corpus.documents.max(initial=-1) + 1
        return self.unit == "documents" and is_cut and unit_of(corpus) == "sentences"

    def _logits(self, piece: Batch) -> np.ndarray:
        sentences = split_narratives(piece, self.narrative_length)
        return sentences.highest(self.predictor.logits(sentences.batch))

    def _with_regions(self, piece: Batch) -> tuple[np.ndarray, Regions]:
        sentences = split_narratives(piece, self.narrative_length)
        logits = self.predictor.logits(sentences.batch)
        regions = self.predictor.regions(sentences.batch, logits > self.predictor.thresholds)
        return sentences.highest(logits), sentences.in_rows(regions)

    def _by_document(self, piece: Batch) -> tuple[np.ndarray, Regions]:
        documents = Joined.of(piece)
        logits, regions = self._with_regions(documents.batch)
        return documents.in_sentences(logits, self.predictor.thresholds, regions)

    def _each_piece(self, batch: Batch, work: Callable[[Batch], Result]) -> Iterator[Result]:
        def run(piece: Batch) -> tuple[int, Result]:
            try:
                return len(piece), work(piece)
            finally:
                piece.forget()

        encodes = uses_encoder(self.predictor)
        pieces = batch.pieces(_ENCODED_PIECE_CHARACTERS if encodes else _PIECE_CHARACTERS)
        with progress.task("Labelling", len(batch)) as advance:
            for size, result in (map if encodes else in_threads)(run, pieces):
                advance(size)
                yield result

    def _gather(
        self, texts: Iterable[str] | Corpus, finish: Callable[[np.ndarray], np.ndarray]
    ) -> np.ndarray:
        corpus = as_corpus(texts, to_label=True) if isinstance(texts, Corpus) or is_frame(texts) else None
        batch, order = (_batch_of(texts), None) if corpus is None else _in_document_order(corpus)  # type: ignore[arg-type]
        if (reader := self._reader_of(batch)) is not self:
            return reader._gather(batch.texts if corpus is None else corpus, finish)
        joins = corpus is not None and self._joins(corpus)
        pieces = self._each_piece(
            batch, lambda piece: finish(self._by_document(piece)[0] if joins else self._logits(piece))
        )
        matrix = np.concatenate(list(pieces))
        return matrix if order is None else matrix[np.argsort(order)]


def load(path: PathLike = "starter") -> Model:
    """Open a model file, or the best starter model for the 15 i2b2 labels that can run here."""
    if str(path) == "starter" and not Path(path).is_file():
        progress.log.warning(STARTER_NOTICE)
        path = next(iter(usable_starters().values()))
    return modelfile.read(path, _from_content)


@cache
def _starter_at(path: Path) -> Model:
    progress.log.info("The text is not in English, so the multilingual starter reads it.")
    return modelfile.read(path, _from_content)


def _from_bytes(data: bytes) -> Model:
    return modelfile.read(io.BytesIO(data), _from_content)


def _from_content(content: dict[str, Any]) -> Model:
    content = current(content)
    model = Model(
        **{each.name: content[each.name] for each in fields(Model)}
        | {"predictor": unpack(content["predictor"])}
    )
    if len(model.labels) != len(model.predictor.thresholds):
        raise ValueError("the labels and the weights differ in number")
    if not all(isinstance(model.card[key], kind) for key, kind in _CARD.items()):
        raise ValueError("the card is damaged")
    if not all(model.card["labels"][label].keys() >= _LABEL_CARD for label in model.labels):
        raise ValueError("a label's card is damaged")
    return model


def _batch_of(texts: Iterable[str]) -> Batch:
    if isinstance(texts, str):
        raise NotelensError("Give a list of texts, not one string: model.predict([text]).")
    listed = texts if isinstance(texts, list) else list(texts)
    if not all(issubclass(kind, str) for kind in set(map(type, listed))):
        place = next(number for number, text in enumerate(listed) if not isinstance(text, str))
        raise NotelensError(
            f"Text {place} is a {type(listed[place]).__name__}. Give strings; '' for a missing text."
        )
    return Batch(listed)


def _in_document_order(corpus: Corpus) -> tuple[Batch, np.ndarray | None]:
    """The batch, and the rows' order in it where a document's rows had to be brought together."""
    documents = corpus.documents
    if np.all(documents[1:] >= documents[:-1]):
        return Batch(corpus.texts, documents), None
    order = np.argsort(documents, kind="stable")
    return Batch(corpus.frame["text"].gather(order).to_list(), documents[order]), order


def _largest(weights: Weights, column: int, count: int, size: np.ufunc) -> list[tuple[str, float]]:
    values = weights.values[:, column]
    chosen = np.argsort(-size(values), kind="stable")[:count]
    return [
        (weights.names[feature], float(values[feature])) for feature in chosen if size(values[feature]) > 0
    ]
