"""Regions planted in generated text, and what the latent recipes make of them."""

import random

import numpy as np
import polars as pl
import pytest

import notelens
from notelens import Corpus, NotelensError
from notelens.stats.tokens import token_counts
from notelens.text.batch import Batch

LABELS = ["love", "thanks", "worry"]
OWN_WORDS = {
    label: [f"{label[0]}{vowel}{end}" for vowel in "ae" for end in ("bik", "mun", "zor", "pel")]
    for label in LABELS
}
FILLER = [
    f"{start}{end}" for start in ("do", "ru", "ki", "fy", "go") for end in ("sh", "ck", "ng", "ft", "st", "x")
]
QUICK = {"latent": {"c": 0.05, "balance": 0.5}, "nrc-latent": {"lambda": 0.01}, "standard": {}}


def generated(rows, seed, stretch, separator=" "):
    """Rows of five stretches, of which each label may take one. `stretch(chance, label)` gives its words."""
    chance, texts, labels, spans = random.Random(seed), [], [], []
    for _ in range(rows):
        given = [label for label in LABELS if chance.random() < 0.3]
        text, own = "", []
        for label in chance.sample([*given, *[None] * (5 - len(given))], 5):
            words = " ".join(
                stretch(chance, label) if label else chance.choices(FILLER, k=chance.randint(3, 6))
            )
            own += [{"start": len(text), "end": len(text + words), "label": label}] if label else []
            text += words + separator
        texts.append(text), labels.append(given), spans.append(own)
    return Corpus.from_texts(texts, labels=labels, spans=spans)


def phrase(chance, label):
    return chance.choices(OWN_WORDS[label], k=chance.randint(2, 4))


def cue_in_filler(chance, label):
    return chance.sample([chance.choice(OWN_WORDS[label]), *chance.choices(FILLER, k=5)], 6)


def spans_on(corpus, rows):
    return corpus.with_frame(corpus.frame.with_columns(spans=pl.when(pl.row_index() < rows).then("spans")))


def token_f1(model, corpus):
    return token_counts(model.label(corpus), LABELS).micro().f1


def marked(model, text):
    row = next(iter(model.label(Corpus.from_texts([text]))))
    return [(each["label"], text[each["start"] : each["end"]]) for each in row["regions"]]


@pytest.fixture(scope="module", params=QUICK)
def model(request):
    return notelens.train(spans_on(generated(600, 0, phrase), 0), request.param, QUICK[request.param])


def test_planted_phrases_are_recovered_from_labels_alone(model):
    assert token_f1(model, generated(200, 1, phrase)) > 0.9


@pytest.mark.parametrize("before", ["👩🏽‍🌾 ", "cafe\u0301 ", "İİİİ ẞ ", "dosh\r\n", "𝔘𝔘 "])
def test_offsets_count_code_points_of_the_unchanged_text(model, before):
    text = f"{before}dosh ruck king fyft gost labik lemun lazor kift rush dock gox {before}"
    assert marked(model, text) == [("love", "labik lemun lazor")]


def test_a_run_on_sentence_of_ten_thousand_tokens_keeps_its_regions(model):
    words = random.Random(0).choices(FILLER, k=10_000)
    words[::25] = ["wabik wemun wazor"] * 400
    regions = marked(model, " ".join(words))
    assert sum(label == "worry" and "wabik wemun wazor" in text for label, text in regions) == 400


@pytest.mark.parametrize("size", ["words", "clauses", "sentences"])
def test_every_label_asked_for_has_a_region_unless_the_row_is_blank(size):
    stack = notelens.train(
        spans_on(generated(100, 0, phrase), 0), "latent", QUICK["latent"] | {"regions": size}
    ).predictor
    regions = stack.regions(Batch(["", "unseen", " \n", "dosh ruck. King, fyft", "?"]), np.ones((5, 3), bool))
    assert set(zip(regions.rows, regions.labels, strict=True)) == {
        (row, label) for row in (1, 3, 4) for label in range(3)
    }


def test_contributions_add_up_to_the_latent_margin():
    model = notelens.train(generated(100, 0, phrase), "latent", QUICK["latent"]).predictor.sources[0]
    batch = Batch(["dosh", "ruck labik lemun, but kift tabik"])
    names, values = model.contributions(batch, 1)
    np.testing.assert_allclose(values.sum(axis=0), model.logits(batch)[1], atol=1e-5)
    assert values[names.index("unigrams: labik"), 0] > 0
    assert (values[-1] < 0).all()


@pytest.mark.parametrize("recipe", ["latent", "standard"])
@pytest.mark.parametrize("rows_with_spans", [40, 400])
def test_spans_teach_regions_that_labels_cannot(recipe, rows_with_spans, tmp_path):
    train, test = generated(400, 0, cue_in_filler, ", "), generated(150, 1, cue_in_filler, ", ")
    assert token_f1(notelens.train(spans_on(train, 0), recipe, QUICK[recipe]), test) < 0.7
    notelens.train(spans_on(train, rows_with_spans), recipe, QUICK[recipe]).save(tmp_path / "m.notelens")
    assert token_f1(notelens.load(tmp_path / "m.notelens"), test) > 0.9


@pytest.mark.parametrize(("size", "separator"), [("clauses", ", "), ("sentences", ".\n")])
def test_split_points_anchor_regions_of_a_chosen_size(size, separator):
    train, test = (generated(400, seed, cue_in_filler, separator) for seed in (0, 1))
    model = notelens.train(spans_on(train, 0), "latent", QUICK["latent"] | {"regions": size})
    assert token_f1(model, test) > 0.85


def test_one_clause_can_carry_two_labels():
    corpus = spans_on(generated(300, 0, phrase), 0)
    also = pl.col("labels").list.eval(pl.element().filter(pl.element() == "love").replace("love", "care"))
    corpus = corpus.with_frame(corpus.frame.with_columns(labels=pl.concat_list("labels", also)))
    model = notelens.train(corpus, "latent", QUICK["latent"])
    assert marked(model, "dosh ruck king labik lemun lazor kift rush dock") == [
        ("care", "labik lemun lazor"),
        ("love", "labik lemun lazor"),
    ]


def test_spans_that_mark_nothing_or_only_one_label_do_no_harm():
    corpus = generated(300, 0, phrase)
    useless = [
        {"start": 3, "end": 3, "label": "thanks"},
        {"start": 9000, "end": 9001, "label": "worry"},
        {"start": 0, "end": 4, "label": "other"},
    ]
    spans = [[each for each in row["spans"] if each["label"] == "love"] + useless for row in corpus]
    model = notelens.train(
        Corpus.from_texts(corpus.texts, labels=corpus.frame["labels"], spans=spans), "latent", QUICK["latent"]
    )
    assert token_f1(model, generated(100, 1, phrase)) > 0.9


@pytest.mark.parametrize(
    ("system", "regularisation", "rounds"), [("submitted", 0.01, 1), ("post-evaluation", 0.03, 2)]
)
def test_the_papers_systems_have_names(system, regularisation, rounds):
    model = notelens.train(generated(60, 0, phrase), "nrc-latent", {"system": system})
    assert model.card["chosen"] == {
        "lambda": regularisation,
        "omission": 5 / 15,
        "commission": 1 / 15,
        "rounds": rounds,
    }


@pytest.mark.parametrize("cost", ["published", "corrected"])
def test_the_tagger_counts_the_rows_that_it_cannot_use(cost):
    corpus, many = generated(500, 0, phrase), [f"topic {number}" for number in range(12)]
    texts = [*corpus.texts, "dosh", "", "ruck " * 20]
    labels = [*corpus.frame["labels"].to_list(), LABELS, LABELS, many]
    model = notelens.train(
        Corpus.from_texts(texts, labels=labels),
        "nrc-latent",
        {"system": "submitted", "cost": cost, "min_documents": 1},
    )
    too_short, too_many = model.card["notes"]
    assert "more labels than tokens: 2." in too_short
    assert "more than 8 labels" in too_many
    assert token_f1(model, generated(50, 1, phrase)) > 0.8
    with pytest.raises(NotelensError, match="more labels than tokens"):
        notelens.train(
            Corpus.from_texts(["dosh"] * 5, labels=[LABELS] * 5), "nrc-latent", {"min_documents": 1}
        )
