"""Draw or extend a sample to code, simply or by a model's doubt."""

from collections.abc import Sequence

from notelens.core.corpus import Corpus, as_corpus
from notelens.core.errors import NotelensError, unknown
from notelens.findings.labels import study_labels, with_parents
from notelens.findings.scoring import score_study
from notelens.models.model import Model
from notelens.stats.nesting import descendants
from notelens.stats.sample_record import recorded_sample
from notelens.stats.sampling import Focus, draw_sample, one_row_each


def sample(
    corpus: Corpus,
    size: int,
    unit: str | None = None,
    by: str | None = None,
    seed: int = 0,
    equal: bool = False,
    *,
    focus: str | Sequence[str] | None = None,
    model: Model | None = None,
) -> Corpus:
    """The rows of `size` documents (or people) to code, in random order, with their chances of selection.

    Given a study that holds a sample, it draws `size` more and returns the whole sample, the new rows last.
    `by` stratifies, in proportion or `equal`ly. `focus` names labels: units are then likelier to be drawn the
    more `model` doubts them. With no model, one is trained on the coded rows, or the corpus's `scores` are used.
    """
    corpus = as_corpus(corpus)
    wanted = list(dict.fromkeys([focus] if isinstance(focus, str) else focus or ()))
    if model is not None and not wanted:
        raise NotelensError(
            "A model is only used to focus a sample. Name a label with --focus, or leave -m out."
        )
    if not wanted:
        return draw_sample(corpus, size, unit, by, seed, equal)
    corpus = one_row_each(corpus)
    return draw_sample(corpus, size, unit, by, seed, equal, _focus(corpus, wanted, model, seed))


def _focus(corpus: Corpus, wanted: list[str], model: Model | None, seed: int) -> Focus:
    has_scores = model is not None or (
        "scores" in corpus.frame.columns and not corpus.column("predicted").null_count()
    )
    if not has_scores and not corpus.is_read.any():
        raise NotelensError(
            "--focus draws by a model's doubt. Name one with -m, or give some coded rows too."
        )
    labels = list(dict.fromkeys([*study_labels(corpus, model), *(model.labels if model else ())]))
    if missing := [label for label in wanted if label not in labels]:
        raise unknown("label", missing[0], labels)
    # Any fixed model gives a first draw known chances. An extension's must not depend on what was drawn before.
    earlier = recorded_sample(corpus)
    is_fixed = has_scores and (earlier is None or not corpus.is_read[earlier.drawn].any())
    scoring = score_study(corpus, labels, model, is_fixed, seed, corpus.is_read & (not is_fixed))
    if scoring.predictions is None:
        raise NotelensError(f"--focus needs a model. {scoring.note}")
    predictions = with_parents(scoring.predictions, descendants(labels, corpus.codebook))
    columns = [labels.index(label) for label in wanted]
    if unlearned := [
        label for label, column in zip(wanted, columns, strict=True) if not predictions.known[column]
    ]:
        raise NotelensError(f"The model gives no score for {unlearned[0]!r}, so it has no doubt to draw by.")
    return Focus(wanted, predictions.scores[:, columns])
