"""What the models suggest for a document, why, and how well they do."""

from collections.abc import Iterator
from typing import Any

from notelens.core.corpus import Corpus
from notelens.core.errors import NotelensError
from notelens.features.wording import plainly
from notelens.models.model import Model
from notelens.stats.verdicts import DEFINITIONS, FEWEST_EXAMPLES, FEWEST_WRITERS, TOO_FEW
from notelens.study.contents import Label
from notelens.study.labels import keys_by_name
from notelens.study.learner import Learner
from notelens.study.reviewrows import SENTENCE

MOST_MISSES, LEAST_SCORE = 3, 0.03  # of the labels that are explained though not suggested
FEATURES_ASKED, MOST_SHOWN, LEAST_SHARE = 30, 6, 0.1  # the last is of the strongest feature's weight
_ENOUGH = f"{FEWEST_EXAMPLES} examples in all"  # said of a label so rare that the model leaves it out
CLEAR_GAIN = 0.02  # of F1; about the noise between two splits of a few hundred documents


def advisers(learner: Learner, labels: list[Label]) -> Iterator[tuple[Model, dict[str, str]]]:
    """Each model in use, with the keys of the labels that it suggests, by its own names for them."""
    learned, given, keys = learner.learned, learner.given, keys_by_name(labels)
    taken = {label.key for label in labels} & set(learned.lesson.taken_over)
    if learned.model and taken:
        yield learned.model, {name: key for name, key in learned.lesson.keys.items() if key in taken}
    if given and (
        kept := {name: keys[name] for name in given.labels if name in keys and keys[name] not in taken}
    ):
        yield given, kept


def suggest(learner: Learner, labels: list[Label], document: Corpus) -> dict[str, Any]:
    """For each of the `sentences`, the suggested labels, likeliest first, and their regions.

    They are None if no model is ready. `problem` says why a model would not read the document.
    """
    sentences: list[dict[str, Any]] = [
        {"scores": {}, "regions": [], "suggested": []} for _ in range(len(document))
    ]
    sources, problem = list(advisers(learner, labels)), ""
    for model, keys in sources:
        try:
            labelled = model.label(document)
        except NotelensError as error:
            problem = str(error)
            continue
        for sentence, row in zip(sentences, labelled, strict=True):
            sentence["scores"] |= {key: row["scores"][name] for name, key in keys.items()}
            sentence["regions"] += [
                each | {"label": keys[each["label"]]} for each in row["regions"] if each["label"] in keys
            ]
            sentence["suggested"] += [keys[name] for name in row["predicted"] if name in keys]
    for sentence in sentences:
        sentence["suggested"].sort(key=sentence["scores"].get, reverse=True)
    return {"sentences": sentences if sources else None, "problem": problem}


def reasons(
    learner: Learner, labels: list[Label], document: Corpus, sentence: int, also: list[str]
) -> list[dict[str, Any]]:
    """What counts for the suggested labels, for those in `also`, and for the nearest misses."""
    position, found = document.frame[SENTENCE].index_of(sentence), suggest(learner, labels, document)
    if position is None or not found["sentences"] or found["problem"]:
        raise NotelensError(
            found["problem"] or "There is no model to ask yet. It needs a few coded documents first."
        )
    scores, suggested = found["sentences"][position]["scores"], found["sentences"][position]["suggested"]
    features = {
        keys[name]: _in_plain_words(explanation.features)
        for model, keys in advisers(learner, labels)
        for name, explanation in model.explain(document.frame["text"][position], FEATURES_ASKED).items()
        if name in keys
    }
    first, *runners_up = sorted(scores, key=scores.get, reverse=True)[:MOST_MISSES]
    likeliest = [first, *(key for key in runners_up if scores[key] >= LEAST_SCORE)]
    return [
        {"key": key, "score": scores[key], "suggested": key in suggested, "features": features.get(key, [])}
        for key in dict.fromkeys([*suggested, *also, *likeliest])
        if key in scores
    ]


def _in_plain_words(features: list[tuple[str, float]]) -> list[str]:
    """What counts for a label, the strongest first. Runs of letters come last, since they mostly echo the words."""
    weighed = [(name, weight) for name, weight in features if weight > 0 and not name.startswith("bias")]
    least = LEAST_SHARE * max((weight for _, weight in weighed), default=0)
    plain = dict.fromkeys(plainly(name) for name, weight in weighed if weight >= least)
    return sorted(plain, key=lambda words: words.startswith("the letters"))[:MOST_SHOWN]


def model_status(learner: Learner, labels: list[Label]) -> dict[str, Any]:
    """Each label's held-out figures and where its suggestions come from, and a `summary` in words."""
    learned, given = learner.learned, learner.given
    given_name = "the starter model" if given and given.is_starter else "the model you gave"
    cards: dict[str, dict[str, Any]] = {label.key: {"needs": _ENOUGH} for label in labels}
    for name, card in learned.model.card["labels"].items() if learned.model else ():
        shown = ["examples", "verdict", *(("precision", "recall", "f1") if card["gold"] else ())]
        cards[learned.lesson.keys[name]] = {figure: card[figure] for figure in shown} | {
            "needs": _needs(card)
        }
    sources = list(advisers(learner, labels))
    for model, keys in sources:
        own = "your coding" if model.card["rows"] else "your codebook"
        for key in keys.values():
            cards[key]["source"] = given_name if model is given else own

    is_training = learner.is_busy_with("lesson")
    if learner.failure:
        summary = [learner.failure]
    elif learned.model and learned.model.card["rows"]:
        summary = [
            f"Learned from {learned.model.card['rows']:,} coded sentences, by the recipe {learned.model.recipe}."
        ]
    elif learned.model:
        summary = ["It goes by your codebook until a few documents are coded."]
    else:
        summary = [] if is_training else ["It starts learning once a few documents are coded."]
    if kept := sum(len(keys) for model, keys in sources if model is given):
        which = "All suggestions" if len(sources) == 1 else f"Suggestions for {kept} of {len(labels)} labels"
        caution = ", which is not validated on real notes" if given and given.is_starter else ""
        summary.append(f"{which} come from {given_name}{caution}.")
    if is_training:
        step = next((each for each in reversed(learner.steps) if each["total"]), None)
        summary.append(f"{step['description']}: {step['done'] / step['total']:.0%}…" if step else "Learning…")
    elif learner.is_busy_with("reading"):
        summary.append(f"Reading the other documents: {learner.rows_read:,} sentences so far.")
    return {
        "labels": cards,
        "verdicts": DEFINITIONS,
        "summary": " ".join(summary),
        "is_training": is_training,
        "rows": learned.model.card["rows"] if learned.model else 0,
        "can_suggest": bool(sources),
    }


def _needs(card: dict[str, Any]) -> str:
    """What a label with too few examples lacks, or ""."""
    if card["verdict"] != TOO_FEW:
        return ""
    more = FEWEST_EXAMPLES - card["gold"]
    return f"{more} more example{'s' * (more > 1)}" if more > 0 else f"examples from {FEWEST_WRITERS} writers"


def outlook(learner: Learner) -> dict[str, Any]:
    """Whether more coding still helps, in words, and each label's gain in F1 from the last doubling of it."""
    learner.want_fresh("gains")
    if learner.is_busy_with("gains"):
        return {"waiting": True, "text": "Working out whether more coding still helps…", "labels": {}}
    if learner.gains is None:
        return {
            "text": "More coding will help: there is too little yet to measure by how much.",
            "labels": {},
        }
    gain = learner.gains["overall"]
    verdict = "More coding still helps" if gain >= CLEAR_GAIN else "More of the same coding now helps little"
    text = f"{verdict}: the last doubling of it changed F1 by {100 * gain:+.1f} points."
    return {"text": text, "labels": learner.gains["labels"]}
