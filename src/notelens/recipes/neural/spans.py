"""Whether the fine-tuned encoder marks people's spans better than `standard` does, on rows that neither saw."""

from dataclasses import replace

import numpy as np

from notelens.models.finetuned import Encoder
from notelens.models.protocol import Predictor
from notelens.recipes import standard
from notelens.solvers.sparse import runs
from notelens.stats.metrics import micro_f1
from notelens.text.tokens import WORD
from notelens.training.examples import Examples
from notelens.training.regions.spans import FEWEST_MARKED_ROWS, marked_tokens
from notelens.training.settings import Settings

_BARS = (0.2, 0.3, 0.4, 0.5)
_MOST_ROWS = 1000


def span_bar(
    examples: Examples, encoder: Encoder, split: tuple[np.ndarray, np.ndarray], settings: Settings, seed: int
) -> float | None:
    """The encoder's best bar for marking a word, or None where `standard`'s regions are as good.

    `encoder` was trained on the first rows of `split`, and is tried on the second.
    """
    train, held_out = split
    has_spans = examples.corpus.column("spans").list.len().fill_null(0).to_numpy() > 0
    tried = examples.take(held_out[has_spans[held_out]][:_MOST_ROWS])
    if len(tried) < FEWEST_MARKED_ROWS:
        return None
    batch, marked = tried.batch, marked_tokens(tried, tried.batch)
    places, is_word = batch.encoded[1], batch.tokens.shape & WORD > 0
    begins = batch.tokens.begin + places[batch.token_rows]

    def token_f1(predictor: Predictor) -> float:
        found, inside = predictor.regions(batch, marked.rows), np.zeros_like(marked.tokens)
        firsts, stops = (
            begins.searchsorted(places[found.rows] + each) for each in (found.starts, found.ends)
        )
        inside[runs(firsts, stops - firsts), np.repeat(found.labels, stops - firsts)] = True
        return micro_f1(marked.tokens[is_word], inside[is_word])

    scores: dict[float | None, float] = {
        None: token_f1(standard.fit_stages(examples.take(train), settings, seed).stack)
    }
    scores |= {bar: token_f1(replace(encoder, span_bar=bar)) for bar in _BARS}
    return max(scores, key=scores.__getitem__)
