"""Score a model, or a corpus's own `predicted`, against people's labels."""

from collections.abc import Sequence
from typing import Any

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError
from notelens.core.progress import log
from notelens.findings.scoring import FOLDS
from notelens.models.model import Model
from notelens.recipes.train import cross_label
from notelens.stats import evaluation
from notelens.stats.coders import merge_coders
from notelens.stats.overlap import was_trained_on
from notelens.stats.sample_record import recorded_sample


def evaluate(
    corpus: Corpus,
    labels: Sequence[str] | None = None,
    seed: int = 0,
    *,
    model: Model | None = None,
    unseen: bool = False,
) -> dict[str, Any]:
    """Scores on the coded rows, as `notelens evaluate --json` prints them. `labels` are listed first.

    With no `model`, the corpus's own `predicted` is scored. A model that trained on these rows would flatter
    them, so its recipe is scored out of fold instead, unless `unseen` says that it did not.
    """
    corpus = merge_coders(as_corpus(corpus))
    evaluation.require_labels(corpus)
    result = (
        _scores(corpus, labels, seed, model, unseen) if model else evaluation.evaluate(corpus, labels, seed)
    )
    if (sample := recorded_sample(corpus)) and sample.focus:
        result["notes"].append(
            "The sample was drawn by a model's doubt, so its rows are harder than the study's."
        )
    return result


def _scores(
    corpus: Corpus, labels: Sequence[str] | None, seed: int, model: Model, unseen: bool
) -> dict[str, Any]:
    labels = labels or model.labels
    if unseen or not was_trained_on(corpus, model.card):
        # Unread rows are labelled too: they are the context of their neighbours.
        return evaluation.evaluate(model.label(corpus), labels, seed) | {"recipe": model.recipe}
    note = (
        f"The model trained on these rows, and would flatter them. So each is scored by one of {FOLDS} "
        f"{model.recipe!r} models with its settings, trained on the other folds."
    )
    log.info("The model trained on these rows, so they are scored out of fold.")
    try:
        labelled = cross_label(corpus, model.recipe, model.settings, FOLDS, seed)
    except NotelensError as error:
        raise NotelensError(
            f"The model trained on these rows, and they can't be scored out of fold. {error} `notelens inspect` "
            "shows the model's own held-out scores."
        ) from error
    result = evaluation.evaluate(labelled, labels, seed)
    unread = int((~corpus.is_read).sum())
    return result | {"recipe": model.recipe, "out_of_fold": True, "unread_rows": unread, "notes": [note]}
