"""A fine-tuned encoder as a predictor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from notelens.encoders.backend import torch
from notelens.encoders.network import Checkpoint, Network
from notelens.encoders.word_pieces import Pieces, Tokenizer, each_by_length
from notelens.models.protocol import Regions, Weights, logistic
from notelens.models.regions.evidence import TokenScores, runs_inside, strongest_runs
from notelens.models.regions.splits import CONJUNCTION, SENTENCE, split_kinds
from notelens.solvers.sparse import runs, starts_of
from notelens.text.batch import Batch

# Where no word reaches the bar, those with this share of the highest chance are marked.
_NEAR_THE_HIGHEST = 0.8


class EncodedRow(NamedTuple):
    """How the encoder read one row. Its arrays are [word pieces, labels]."""

    shares: np.ndarray  # of the logits
    attention: np.ndarray  # adds up to 1
    # The attention before its softmax: where spans taught it, the log odds of lying in one.
    inside: np.ndarray


def read_rows(network: Network, rows: Sequence[Pieces]) -> list[EncodedRow]:
    """How the network reads each row."""

    def read(group: list[Pieces]) -> list[EncodedRow]:
        reading = network.read([row.windows for row in group])
        shares, attention = reading.shares.cpu().numpy(), reading.attention.softmax(dim=1).cpu().numpy()
        arrays = shares, attention, reading.attention.cpu().numpy()
        return [EncodedRow(*(each[at, : row.size] for each in arrays)) for at, row in enumerate(group)]

    return each_by_length(rows, read)


def logits_of(rows: Sequence[EncodedRow], labels: int) -> np.ndarray:
    return np.array([row.shares.sum(axis=0) for row in rows], np.float32).reshape(len(rows), labels)


@dataclass(frozen=True, eq=False)
class Encoder:
    """It labels in float32 on any hardware, so that a saved model gives the same scores everywhere."""

    kind: ClassVar[str] = "encoder"
    uses_encoder: ClassVar[bool] = True

    checkpoint: Checkpoint
    tokenizer: Tokenizer
    network: Network
    span_bar: float | None = None  # where it learnt from spans: the chance above which a word is marked

    @classmethod
    def of(cls, checkpoint: Checkpoint, tokenizer: Tokenizer) -> Self:
        return cls(checkpoint, tokenizer, Network(checkpoint))

    @property
    def thresholds(self) -> np.ndarray:
        return np.zeros(self.checkpoint.head.shape[1] // 2, np.float32)

    def logits(self, batch: Batch) -> np.ndarray:
        return logits_of(batch.analysis(self._rows), len(self.thresholds))

    def regions(self, batch: Batch, predicted: np.ndarray) -> Regions:
        """The stretches that are likely to lie in a span or, with no spans learnt, the words most attended to."""
        rows, labels = np.nonzero(predicted)
        read = batch.analysis(self._rows)
        scores = [
            self._by_token(batch, row, by_piece[:, predicted[row]], np.maximum).T.ravel()
            for row in np.unique(rows).tolist()
            for by_piece in [read[row].attention if self.span_bar is None else logistic(read[row].inside)]
        ]
        starts = starts_of(np.diff(batch.tokens.starts)[rows])
        scored = TokenScores(rows, labels, starts, np.concatenate([np.zeros(0, np.float32), *scores]))
        if self.span_bar is None:
            return strongest_runs(batch, scored)
        return runs_inside(batch, scored, _likely_inside(batch, scored, self.span_bar))

    def contributions(self, batch: Batch, row: int) -> Weights:
        """Each word's share of the logits, measured from a row that gives no sign of any label."""
        read = batch.analysis(self._rows)[row]
        usual = self.checkpoint.head[-1, : len(self.thresholds)]
        values = self._by_token(batch, row, read.shares - read.attention * usual, np.add)
        words, places = np.unique(
            batch.words(np.arange(*batch.tokens.starts[row : row + 2])), return_inverse=True
        )
        totals = np.zeros((len(words), len(usual)), np.float32)
        np.add.at(totals, places, values)
        return Weights([f"{word} (in context)" for word in words], totals)

    def weights(self) -> Weights:
        """An encoder has no weight for a word outside a text."""
        return Weights([], np.zeros((0, len(self.thresholds)), np.float32))

    def strings(self) -> dict[str, list[str]]:
        return {"the encoder's word pieces, which training never changes": sorted(self.tokenizer.vocabulary)}

    def state(self) -> dict[str, Any]:
        return vars(self.checkpoint) | {
            "tokenizer": self.tokenizer.definition,
            "window": self.tokenizer.window,
            "span_bar": self.span_bar,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        checkpoint = Checkpoint(state["config"], state["body"], state["head"])
        try:
            encoder = cls.of(checkpoint, Tokenizer(state["tokenizer"], state["window"]))
            encoder = replace(encoder, span_bar=state["span_bar"] and float(state["span_bar"]))
            encoder.logits(Batch(["a"]))  # shows that the tokenizer, the body and the head fit together
        except (MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # the errors of transformers and tokenizers share no base
            raise ValueError("the encoder is damaged") from error
        return encoder

    def _pieces(self, batch: Batch) -> list[Pieces]:
        return self.tokenizer.split(batch.texts)

    def _rows(self, batch: Batch) -> list[EncodedRow]:
        return read_rows(self.network, batch.analysis(self._pieces))

    def _by_token(self, batch: Batch, row: int, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """From [word pieces, columns] to [the row's own tokens, columns]. The markers are left out."""
        begins = batch.tokens.begin[slice(*batch.tokens.starts[row : row + 2])]
        kept, tokens = batch.analysis(self._pieces)[row].in_tokens(begins)
        combined = np.zeros((len(begins), values.shape[1]), np.float32)
        combine.at(combined, tokens, values[kept])
        return combined


def _likely_inside(batch: Batch, scored: TokenScores, bar: float) -> np.ndarray:
    """People mark clauses and sentences, so a token's chance is averaged with those of both."""
    sizes = np.diff(scored.starts)
    kinds = batch.analysis(split_kinds)[runs(batch.tokens.starts[scored.rows], sizes)]
    chances = scored.scores / 3
    for kind in (CONJUNCTION, SENTENCE):
        stretches = np.cumsum(kinds >= kind) - 1
        chances += (np.bincount(stretches, scored.scores) / np.bincount(stretches))[stretches] / 3
    highest = np.maximum.reduceat(chances, scored.starts[:-1][sizes > 0])
    return chances >= np.repeat(np.minimum(bar, _NEAR_THE_HIGHEST * highest), sizes[sizes > 0])
