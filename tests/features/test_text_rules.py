"""What holds for every template: no contact details, one spelling of accents, scope and plain wording."""

import unicodedata
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import notelens
from notelens.features.catalogue import templates_named
from notelens.features.extraction import Extraction
from notelens.features.wording import plainly
from notelens.text.batch import Batch
from notelens.text.contacts import without_contacts

TEMPLATES = ["base", "character", "four-grams", "prefixes", "edges", "shape", "document", "thesaurus", "stems",
             "stem-bigrams", "affect", "skip-grams"]  # fmt: skip


def names_of(texts, features):
    extraction = Extraction(Batch(texts), np.arange(len(texts)), 1)
    counted = extraction.counted(templates_named(features))
    return [f"{each.template.name}: {name}" for each, _ in counted for name in each.names]


@pytest.mark.parametrize(
    "contact",
    ["020 7946 0958", "(555) 010-4477", "+44 (0)20 7946 0958", "٠١٢٣٤٥٦٧٨٩", "90210", "QX4455667Z",
     "qx.zz+1@mail.example.org", "https://example.org/qx?z=7", "www.example.it", "example.co.uk/qx", "qx.ly/7z"],
)  # fmt: skip
def test_a_contact_detail_leaves_no_trace_in_any_template(contact):
    texts = [f"Try {contact} soon", contact, f"{contact} is theirs"]
    assert names_of(texts, TEMPLATES) == names_of(["Try soon", "", "is theirs"], TEMPLATES)


@pytest.mark.parametrize(
    "text", ["so sad.it hurts", "Paid 12.50 in 1998, for 10-12 days.", "5 @ 3 each: fine...ok"]
)
def test_ordinary_numbers_and_run_on_sentences_stay(text):
    assert without_contacts(Batch([text])).texts == [text]


@pytest.mark.parametrize("recipe", ["standard", "nrc", "latent"])
def test_a_number_in_every_document_stays_out_of_the_model(recipe):
    texts = [f"Ring 0117 496 0321 or qx@example.org {word}" for word in ("please", "soon")] + ["Lovely day"]
    corpus = notelens.Corpus.from_texts(texts * 6, labels=[["call"], ["call"], []] * 6)
    settings = {"features": "base,character,prefixes,spelling", "min_documents": 1}
    held = " ".join(sum(notelens.train(corpus, recipe, settings).strings().values(), []))  # noqa: RUF017
    assert "ring" in held
    assert not any(piece in held for piece in ("011", "496", "321", "qx", "@", "xamp"))


@given(st.lists(st.text("Eeé ñÅǖ한が.'≠", max_size=12), min_size=1, max_size=3))
def test_composed_and_decomposed_accents_give_the_same_features(texts):
    apart = Batch([unicodedata.normalize("NFD", text) for text in texts])
    for template in templates_named(TEMPLATES):
        ours, theirs = template.extract(apart), template.extract(Batch(texts))
        np.testing.assert_equal(ours[:3], theirs[:3])
        assert ours.spell(np.arange(len(ours.keys))) == theirs.spell(np.arange(len(ours.keys)))


def test_a_batch_is_freed_with_its_last_use_whatever_was_extracted():
    for template in templates_named([*TEMPLATES, "scope"]):
        batch = Batch(["I was not glad of it, e\u0301ven so."])
        batch.analysis(template.extract)
        alive = weakref.ref(batch)
        del batch
        assert alive() is None, template.name


@given(st.lists(st.text("ab.é \t\n\xa0", max_size=14), min_size=1, max_size=4))
def test_four_grams_are_those_of_the_text_with_single_spaces(texts):
    ours = templates_named(["four-grams"])[1].extract(Batch(texts))
    theirs = templates_named(["character"])[1].extract(Batch([" ".join(text.split()) for text in texts]))
    np.testing.assert_equal(ours[:3], theirs[:3])
    assert ours.spell(np.arange(len(ours.keys))) == theirs.spell(np.arange(len(ours.keys)))


def test_offsets_are_into_the_text_as_given():
    tokens = Batch(["cafe\u0301 noir"]).tokens
    assert (tokens.begin.tolist(), tokens.end.tolist()) == ([0, 6], [5, 10])


def test_only_nrcs_template_takes_jane_for_an_anonymised_name():
    assert "sentence: an anonymised name" in names_of(["Jane will ring"], ["sentence"])
    assert names_of(["Jane will ring"], ["shape"])[1:] == [
        "shape: tokens up to 4", "shape: a capitalised word", "shape: future tense",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I am glad", "glad"),
        ("I am not at all glad", "glad (negated)"),
        ("I don’t think I am glad", "glad (negated)"),
        ("not much news but glad to write", "glad"),
        ("I can't help being glad", "glad"),
        ("My aunt is glad", "glad (of someone else)"),
        ("She was never glad", "glad (negated, of someone else)"),
        ("She makes me glad", "glad"),
        ("She thinks I am glad", "glad (of someone else)"),
        ("He left, and I am glad", "glad"),
        ("I told you how glad", "glad"),
        ("I used to be glad", "glad (in the past)"),
    ],
)
def test_scope(text, expected):
    names = names_of(["he is not", text], ["unigrams", "scope"])
    assert [name for name in names if "glad" in name] == [f"scoped-unigrams: {expected}"]


def test_a_saved_model_keeps_its_scopes(tmp_path):
    texts = ["I am glad today", "I am not glad today", "She is glad today"] * 8
    corpus = notelens.Corpus.from_texts(texts, labels=[["joy"], [], []] * 8)
    settings = {"features": "unigrams,scope", "min_documents": 1}
    notelens.train(corpus, "nrc", settings).save(tmp_path / "m.notelens")
    assert notelens.load(tmp_path / "m.notelens").predict(texts[:3]).ravel().tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("edges: closes .", 'the sentence ends with "."'),
        ("prefixes: hop-", 'a word that begins "hop"'),
        ("scoped-unigrams: afraid (negated)", 'the word "afraid" (negated)'),
        ("unigrams: :", 'the mark ":"'),
        ("roget: hope (858)", "a word that the thesaurus lists under hope"),
        ("document: document's words up to 30", "a document of up to 30 words"),
        ("the baseline, other labels and context", "the baseline, other labels and context"),
    ],
)
def test_plain_wording(feature, expected):
    assert plainly(feature) == expected


def test_no_templates_name_shows_through_the_plain_wording():
    for features in (TEMPLATES, [*TEMPLATES, "sentence", "scope"]):
        for name in names_of(["Jane, I will never hope for 3 JOYS", "ok"], features):
            assert not plainly(name).startswith(name.partition(" ")[0])
