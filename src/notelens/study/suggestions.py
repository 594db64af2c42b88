"""What the models suggest for a document, why, and how well they do."""

from collections.abc import Iterator
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.models.model import Model
from notelens.study.labels import keys_by_name
from notelens.study.learner import Learner
from notelens.study.reviewdb import Label
from notelens.study.reviewrows import SENTENCE
from notelens.training.card import TOO_FEW

MOST_MISSES, LEAST_SCORE = 3, 0.03  # of the labels that are explained though not suggested
MOST_FEATURES, LEAST_SHARE = 30, 0.1
# The feature templates, in a reader's terms. Any other is listed under OTHER by its own name.
KINDS = {
    "Words": ("unigrams", "bigrams", "stems", "stem-bigrams", "skip-grams"),
    "Parts of words": ("character", "prefixes"),
    "Kinds of word": ("near-synonyms", "roget", "affect", "synsets", "lexicon"),
}
OTHER = "Also"


def advisers(learner: Learner, labels: list[Label]) -> Iterator[tuple[Model, dict[str, str]]]:
    """Each model in use, with the keys of the labels that it suggests, by its own names for them."""
    learned, keys = learner.learned, keys_by_name(labels)
    taken = {label.key for label in labels} & set(learned.lesson.taken_over)
    if learned.model and taken:
        yield learned.model, {name: key for name, key in learned.lesson.keys.items() if key in taken}
    if learner.given and learner.is_ready:
        kept = {name: keys[name] for name in learner.given.labels if name in keys and keys[name] not in taken}
        if kept:
            yield learner.given, kept


def suggest(learner: Learner, labels: list[Label], document: Corpus) -> list[dict[str, Any]] | None:
    """For each sentence, the suggested labels, likeliest first, and their regions. None if no model is ready."""
    if not (sources := list(advisers(learner, labels))):
        return None
    sentences: list[dict[str, Any]] = [{"scores": {}, "regions": []} for _ in range(len(document))]
    for model, keys in sources:
        for sentence, row in zip(sentences, model.label(document), strict=True):
            sentence["scores"] |= {key: row["scores"][name] for name, key in keys.items()}
            sentence["regions"] += [
                each | {"label": keys[each["label"]]} for each in row["regions"] if each["label"] in keys
            ]
            sentence.setdefault("suggested", []).extend(
                keys[name] for name in row["predicted"] if name in keys
            )
    for sentence in sentences:
        sentence["suggested"].sort(key=sentence["scores"].get, reverse=True)
    return sentences


def reasons(
    learner: Learner, labels: list[Label], document: Corpus, sentence: int, also: list[str]
) -> list[dict[str, Any]]:
    """For the suggested labels, those in `also`, and the nearest misses."""
    position = document.frame[SENTENCE].index_of(sentence)
    if position is None or (sentences := suggest(learner, labels, document)) is None:
        raise NotelensError("There is no model to ask yet. It needs a few coded documents first.")
    scores, suggested = sentences[position]["scores"], sentences[position]["suggested"]
    features = {
        keys[name]: _in_plain_words(explanation.features)
        for model, keys in advisers(learner, labels)
        for name, explanation in model.explain(document.frame["text"][position], MOST_FEATURES).items()
        if name in keys
    }
    first, *runners_up = sorted(scores, key=scores.get, reverse=True)[:MOST_MISSES]
    likeliest = [first, *(key for key in runners_up if scores[key] >= LEAST_SCORE)]
    return [
        {"key": key, "score": scores[key], "suggested": key in suggested, "features": features.get(key, {})}
        for key in dict.fromkeys([*suggested, *also, *likeliest])
        if key in scores
    ]


def _in_plain_words(features: list[tuple[str, float]]) -> dict[str, list[str]]:
    """What counts for a label, by kind, the strongest first."""
    least = LEAST_SHARE * max((weight for name, weight in features if ": " in name), default=0)
    found: dict[str, list[str]] = {kind: [] for kind in (*KINDS, OTHER)}
    for feature, weight in features:
        template, _, name = feature.partition(": ")
        if weight > max(least, 0) and template != "bias":
            kind = next((kind for kind, templates in KINDS.items() if template in templates), OTHER)
            found[kind].append(feature if kind == OTHER else name)
    return {kind: list(dict.fromkeys(names))[:6] for kind, names in found.items() if names}


def model_status(learner: Learner, labels: list[Label]) -> dict[str, Any]:
    learned, given = learner.learned, learner.given
    given_name = "the starter model" if given and given.is_starter else "the model you gave"
    cards: dict[str, dict[str, Any]] = {label.key: {} for label in labels}
    for name, card in learned.model.card["labels"].items() if learned.model else ():
        shown = ["examples", "verdict", *(("precision", "recall", "f1") if card["gold"] else ())]
        cards[learned.lesson.keys[name]] = {figure: card[figure] for figure in shown}
        cards[learned.lesson.keys[name]]["is_too_few"] = card["verdict"] == TOO_FEW
    sources = list(advisers(learner, labels))
    for model, keys in sources:
        for key in keys.values():
            cards[key]["source"] = given_name if model is given else "your coding"

    is_training = learner.is_busy_with("lesson")
    if learner.failure:
        summary = [learner.failure]
    elif learned.model and learned.model.card["rows"]:
        summary = [f"Learned from {learned.model.card['rows']:,} coded sentences."]
    else:
        summary = [] if is_training else ["It starts learning once a few documents are coded."]
    if kept := sum(len(keys) for model, keys in sources if model is given):
        which = "All suggestions" if len(sources) == 1 else f"Suggestions for {kept} of {len(labels)} labels"
        caution = ", which is not validated on real notes" if given and given.is_starter else ""
        summary.append(f"{which} come from {given_name}{caution}.")
    return {
        "labels": cards,
        "summary": " ".join(summary + ["Learning…"] * is_training),
        "is_training": is_training,
        "rows": learned.model.card["rows"] if learned.model else 0,
        "can_suggest": bool(sources),
    }
